//! Takes a note of every step of a transaction.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use revm::Inspector;
use revm::context::ContextTr;
use revm::handler::FrameResult;
use revm::interpreter::interpreter_types::{Jumps, LegacyBytecode};
use revm::interpreter::{FrameInput, Interpreter};
use revm::primitives::{Address, Bytes};

use crate::word::Word;

/// The fields of `referee.chain.evm.recording.Frame`.
#[derive(Default)]
pub struct Frame {
    address: Address,
    code: Vec<u8>,
    input: Bytes,
    positions: Vec<usize>,
    tops: Vec<u8>,
    calls: Vec<(usize, Frame)>,
    ok: bool,
    output: Bytes,
}

impl Frame {
    pub fn into_python<'py>(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let calls = self
            .calls
            .into_iter()
            .map(|(step, frame)| Ok((step, frame.into_python(py)?)))
            .collect::<PyResult<Vec<_>>>()?;
        let bytes = |data: &[u8]| PyBytes::new(py, data);
        let fields = (
            Word::from(self.address),
            bytes(&self.code),
            bytes(&self.input),
            self.positions,
            bytes(&self.tops),
            calls,
            self.ok,
            bytes(&self.output),
        );
        Ok(fields.into_pyobject(py)?.into_any())
    }
}

#[derive(Default)]
pub struct Watcher {
    /// The open frames. The first only holds the transaction's own.
    pub frames: Vec<Frame>,
}

impl<Context: ContextTr> Inspector<Context> for Watcher {
    fn frame_start(
        &mut self,
        context: &mut Context,
        input: &mut FrameInput,
    ) -> Option<FrameResult> {
        let mut frame = Frame::default();
        if let FrameInput::Call(call) = input {
            (frame.address, frame.input) = (call.target_address, call.input.bytes(context));
        }
        self.frames.push(frame);
        None
    }

    fn initialize_interp(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        if let Some(frame) = self.frames.last_mut() {
            frame.address = interpreter.input.target_address;
            frame.code = interpreter.bytecode.bytecode_slice().to_vec();
        }
    }

    #[inline]
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        if let Some(frame) = self.frames.last_mut() {
            let top = interpreter.stack.data().last().copied().unwrap_or_default();
            frame.positions.push(interpreter.bytecode.pc());
            frame.tops.extend(top.to_be_bytes::<32>());
        }
    }

    fn frame_end(&mut self, _: &mut Context, _: &FrameInput, result: &mut FrameResult) {
        if let Some(mut frame) = self.frames.pop()
            && let Some(caller) = self.frames.last_mut()
        {
            frame.ok = result.instruction_result().is_ok();
            frame.output = result.interpreter_result().output.clone();
            let step = caller.positions.len().saturating_sub(1);
            caller.calls.push((step, frame));
        }
    }
}
