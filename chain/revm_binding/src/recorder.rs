//! Counts the outcomes of comparisons, and notices transactions that show a new one.
//!
//! `referee.chain.evm.recording` says what each figure means.

use std::hash::BuildHasher;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use revm::bytecode::opcode as op;
use revm::context::LocalContext;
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
    position: usize,
    outcomes: [u64; 2],
    least: [U256; 2],
    most: [U256; 2],
}

type Report = ((u64, u64), (Word, Word), (Word, Word));

/// `places` gives each position's place in `comparisons`, counted from 1.
struct Program {
    number: u32,
    places: Vec<u32>,
    comparisons: Vec<Comparison>,
}

impl Program {
    #[inline(always)]
    fn count(&mut self, position: usize, outcome: bool, operands: [U256; 2]) {
        if self.places.get(position).is_none_or(|&it| it == 0) {
            self.comparisons.push(Comparison {
                position,
                outcomes: [0; 2],
                least: operands,
                most: operands,
            });
            self.places.resize(self.places.len().max(position + 1), 0);
            self.places[position] = self.comparisons.len() as u32;
        }
        let comparison = &mut self.comparisons[self.places[position] as usize - 1];
        comparison.outcomes[usize::from(outcome)] += 1;
        for (index, operand) in operands.into_iter().enumerate() {
            if operand < comparison.least[index] {
                comparison.least[index] = operand;
            } else if operand > comparison.most[index] {
                comparison.most[index] = operand;
            }
        }
    }
}

/// The place of its program, if that is recorded, and where its open internal calls return to.
struct Frame {
    program: Option<usize>,
    returns: Vec<usize>,
}

#[derive(Default)]
pub struct Tally {
    identify: Option<Py<PyAny>>,
    by_code: HashMap<B256, Option<usize>>,
    programs: Vec<Program>,
    seen: HashSet<u64>,
    // The rest is of the transaction that is running. A frame is entered at its first noted step.
    frames: Vec<Frame>,
    entry: Option<u64>,
    met: HashMap<u64, u8>,
    pub error: Option<PyErr>,
}

impl Tally {
    pub fn leave(&mut self, interpreter: &mut Interpreter, local: &LocalContext) {
        let depth = self.depth_of(interpreter, local);
        self.frames.truncate(depth + 1);
    }

    #[inline(always)]
    fn depth_of(&mut self, interpreter: &mut Interpreter, local: &LocalContext) -> usize {
        let depth = interpreter.input.depth;
        if depth >= self.frames.len() {
            self.enter(interpreter, local);
        }
        depth
    }

    #[cold]
    fn enter(&mut self, interpreter: &mut Interpreter, local: &LocalContext) {
        let hash = interpreter.bytecode.get_or_calculate_hash();
        let program = match self.by_code.get(&hash) {
            Some(&known) => known,
            None => self.program_of(interpreter.bytecode.bytecode_slice()),
        };
        self.by_code.insert(hash, program);
        if let (Some(program), None) = (program, self.entry) {
            let selector = interpreter
                .input
                .input
                .as_bytes_local(local)
                .first_chunk()
                .copied();
            let selector = selector.map_or(0, u32::from_be_bytes);
            self.entry = Some(mix((self.programs[program].number, selector)));
        }
        let returns = Vec::new();
        self.frames.push(Frame { program, returns });
    }

    /// Codes that differ only in their immutables are one program.
    fn program_of(&mut self, code: &[u8]) -> Option<usize> {
        let identify = self.identify.as_ref()?;
        let number: PyResult<Option<u32>> = Python::attach(|py| {
            identify
                .bind(py)
                .call1((PyBytes::new(py, code),))?
                .extract()
        });
        let number = number.map_err(|error| self.error = Some(error)).ok()??;
        let known = self.programs.iter().position(|it| it.number == number);
        known.or_else(|| {
            let (places, comparisons) = (Vec::new(), Vec::new());
            self.programs.push(Program {
                number,
                places,
                comparisons,
            });
            Some(self.programs.len() - 1)
        })
    }

    #[inline(always)]
    pub fn watch<const OPCODE: u8>(&mut self, interpreter: &mut Interpreter, local: &LocalContext) {
        let depth = self.depth_of(interpreter, local);
        let Frame {
            program: Some(program),
            returns,
        } = &mut self.frames[depth]
        else {
            return;
        };
        // The counter has already moved on.
        let position = interpreter.bytecode.pc() - 1;
        let operands = match (OPCODE, &interpreter.stack.data()[..]) {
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
        let program = &mut self.programs[*program];
        let outcome = outcome(OPCODE, operands[0], operands[1]);
        if matches!(OPCODE, op::JUMPI | op::LT..=op::ISZERO) {
            let callers = &returns[returns.len().saturating_sub(MOST_CALLERS)..];
            let site = (position << 1 | usize::from(outcome)) as u128;
            let site = callers.iter().fold(site, |all, &it| all << 32 | it as u128);
            let repeats = self
                .met
                .entry(mix((program.number, callers.len() as u8, site)))
                .or_default();
            *repeats = MOST_REPEATS.min(*repeats + 1);
        }
        program.count(position, outcome, operands);
    }

    /// End a transaction. Give its new features, if it has any.
    pub fn finish(&mut self, changes: &EvmState) -> Option<Vec<u64>> {
        self.frames.clear();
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

#[inline(always)]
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
        let mut all = Vec::new();
        for program in &self.tally.programs {
            all.extend(program.comparisons.iter().map(|it| {
                let report = (it.outcomes.into(), pair(it.least), pair(it.most));
                ((program.number, it.position), report)
            }));
        }
        all
    }

    fn take_witnesses(&mut self) -> Vec<Py<PyAny>> {
        std::mem::take(&mut self.witnesses)
    }
}
