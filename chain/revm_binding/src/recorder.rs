//! Counts the outcomes of comparisons, and notices transactions that show a new one.
//!
//! `referee.chain.evm.recording` says what each figure means.

use std::hash::BuildHasher;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use revm::bytecode::opcode as op;
use revm::interpreter::Interpreter;
use revm::interpreter::interpreter_types::{Jumps, LegacyBytecode};
use revm::primitives::alloy_primitives::I256;
use revm::primitives::map::foldhash::fast::FixedState;
use revm::primitives::{B256, HashMap, HashSet, U256};
use revm::state::EvmState;

use crate::word::Word;

const MOST_REPEATS: u8 = 3;
const MOST_WRITES: usize = 4;
const MOST_CALLERS: usize = 2;

struct Comparison {
    outcomes: [u64; 2],
    least: [U256; 2],
    most: [U256; 2],
}

type Report = ((u64, u64), (Word, Word), (Word, Word));

#[derive(Default)]
pub struct Tally {
    identify: Option<Py<PyAny>>,
    programs: HashMap<B256, Option<u32>>,
    comparisons: HashMap<(u32, usize), Comparison>,
    seen: HashSet<u64>,
    // The rest is of the transaction that is running.
    // For each open frame: its program, and where its open internal calls return to.
    frames: Vec<Option<(u32, Vec<usize>)>>,
    entry: Option<u64>,
    met: HashMap<u64, u8>,
    pub error: Option<PyErr>,
}

impl Tally {
    pub fn enter(&mut self, interpreter: &mut Interpreter, selector: u32) {
        let hash = interpreter.bytecode.get_or_calculate_hash();
        let program = *self.programs.entry(hash).or_insert_with(|| {
            let identify = self.identify.as_ref()?;
            Python::attach(|py| {
                let code = PyBytes::new(py, interpreter.bytecode.bytecode_slice());
                identify.bind(py).call1((code,))?.extract()
            })
            .unwrap_or_else(|error| {
                self.error = Some(error);
                None
            })
        });
        if let (Some(program), None) = (program, self.entry) {
            self.entry = Some(mix((program, selector)));
        }
        self.frames.truncate(interpreter.input.depth);
        self.frames.resize(interpreter.input.depth, None);
        self.frames.push(program.map(|it| (it, Vec::new())));
    }

    #[inline]
    pub fn step(&mut self, interpreter: &Interpreter) {
        let opcode = interpreter.bytecode.opcode();
        if WATCHED[opcode as usize] && self.frames[interpreter.input.depth].is_some() {
            self.watch(interpreter, opcode);
        }
    }

    fn watch(&mut self, interpreter: &Interpreter, opcode: u8) {
        let Some((program, returns)) = &mut self.frames[interpreter.input.depth] else {
            return;
        };
        let position = interpreter.bytecode.pc();
        let operands = match (opcode, &interpreter.stack.data()[..]) {
            (op::PUSH2, _) => {
                let code = interpreter.bytecode.bytecode_slice();
                return returns.extend(return_address(code, position));
            }
            (op::JUMP, [.., target]) => {
                let target: usize = target.saturating_to();
                let outer = returns.iter().rposition(|&it| it == target);
                return returns.truncate(outer.unwrap_or(returns.len()));
            }
            (op::ISZERO, &[.., a]) => [a, U256::ZERO],
            (_, &[.., b, a]) => [a, b],
            _ => return,
        };
        let outcome = outcome(opcode, operands[0], operands[1]);
        if matches!(opcode, op::JUMPI | op::LT..=op::ISZERO) {
            let callers = &returns[returns.len().saturating_sub(MOST_CALLERS)..];
            let feature = mix((*program, position, outcome, callers));
            let repeats = self.met.entry(feature).or_default();
            *repeats = MOST_REPEATS.min(*repeats + 1);
        }
        let comparison = self
            .comparisons
            .entry((*program, position))
            .or_insert(Comparison {
                outcomes: [0; 2],
                least: operands,
                most: operands,
            });
        comparison.outcomes[usize::from(outcome)] += 1;
        for (index, operand) in operands.into_iter().enumerate() {
            comparison.least[index] = comparison.least[index].min(operand);
            comparison.most[index] = comparison.most[index].max(operand);
        }
    }

    /// End a transaction. Give its new features, if it has any.
    pub fn finish(&mut self, changes: &EvmState) -> Option<Vec<u64>> {
        let entry = self.entry.take()?;
        let written: usize = changes
            .values()
            .map(|account| account.changed_storage_slots().count())
            .sum();
        let mut features = Vec::with_capacity(self.met.len());
        for (feature, repeats) in self.met.drain() {
            features.push(feature);
            features.extend((repeats == MOST_REPEATS).then_some(!feature));
        }
        features.push(mix((entry, written.min(MOST_WRITES))));
        features.retain(|&feature| self.seen.insert(feature));
        (!features.is_empty()).then_some(features)
    }
}

const WATCHED: [bool; 256] = {
    let opcodes = [
        op::PUSH2,
        op::JUMP,
        op::JUMPI,
        op::LT,
        op::GT,
        op::SLT,
        op::SGT,
        op::EQ,
        op::ISZERO,
        op::AND,
        op::SIGNEXTEND,
        op::MOD,
        op::DIV,
        op::SHL,
        op::SHR,
    ];
    let (mut table, mut index) = ([false; 256], 0);
    while index < opcodes.len() {
        table[opcodes[index] as usize] = true;
        index += 1;
    }
    table
};

fn outcome(opcode: u8, a: U256, b: U256) -> bool {
    match opcode {
        op::JUMPI => !b.is_zero(),
        op::LT => a < b,
        op::GT => a > b,
        op::SLT => I256::from_raw(a) < I256::from_raw(b),
        op::SGT => I256::from_raw(a) > I256::from_raw(b),
        op::EQ => a == b,
        op::ISZERO => a.is_zero(),
        op::AND => cuts(a, b),
        op::SIGNEXTEND => {
            let unused = 248 - 8 * a.saturating_to::<usize>().min(31);
            I256::from_raw(b << unused).asr(unused).into_raw() != b
        }
        op::SHL => !b.is_zero() && b.leading_zeros() < a.saturating_to(),
        op::MOD | op::DIV => a >= b,
        _ => b.bit_len() > a.saturating_to(),
    }
}

/// Whether a mask of low bits cuts the other operand. With no such mask, whether they share a bit.
fn cuts(a: U256, b: U256) -> bool {
    let is_mask = |word: U256| word.bit_len() >= 8 && word.trailing_ones() == word.bit_len();
    match (is_mask(a), is_mask(b)) {
        (true, true) => false,
        (true, false) => b > a,
        (false, true) => a > b,
        (false, false) => !(a & b).is_zero(),
    }
}

/// What the PUSH2 at this position pushes, if an internal call is to return there.
fn return_address(code: &[u8], position: usize) -> Option<usize> {
    let &[high, low, next] = code.get(position + 1..position + 4)? else {
        return None;
    };
    let address = usize::from(u16::from_be_bytes([high, low]));
    let follows_jump = code.get(address.checked_sub(1)?..=address)? == [op::JUMP, op::JUMPDEST];
    (follows_jump && !matches!(next, op::JUMP | op::JUMPI)).then_some(address)
}

fn mix(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

#[pyclass(module = "referee.chain._revm")]
pub struct Recorder {
    pub tally: Box<Tally>,
    pub witnesses: Vec<Py<PyAny>>,
}

#[pymethods]
impl Recorder {
    #[new]
    fn new(identify: Py<PyAny>) -> Self {
        let tally = Box::new(Tally {
            identify: Some(identify),
            ..Tally::default()
        });
        let witnesses = Vec::new();
        Recorder { tally, witnesses }
    }

    fn comparisons(&self) -> Vec<((u32, usize), Report)> {
        let pair = |[a, b]: [U256; 2]| (Word(a), Word(b));
        self.tally
            .comparisons
            .iter()
            .map(|(&at, it)| (at, (it.outcomes.into(), pair(it.least), pair(it.most))))
            .collect()
    }

    fn take_witnesses(&mut self) -> Vec<Py<PyAny>> {
        std::mem::take(&mut self.witnesses)
    }
}
