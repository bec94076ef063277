//! A thin binding to revm. `referee.chain.evm.revm` is its only user, and `_revm.pyi` gives its types.

mod inspector;
mod instructions;
mod readings;
mod recorder;
mod state;
mod word;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use revm::bytecode::Bytecode;
use revm::context::result::{ExecutionResult, Output};
use revm::context::{CfgEnv, TxEnv};
use revm::handler::{MainnetContext, MainnetEvm};
use revm::primitives::hardfork::SpecId;
use revm::primitives::{Address, B256, Bytes, HashMap, TxKind, U256};
use revm::state::{AccountInfo, EvmState};
use revm::{Context, ExecuteEvm, InspectEvm, MainBuilder};

use inspector::{Frame, Watcher};
use readings::Readings;
use recorder::Recorder;
use state::State;
use word::{Account, Word};

type Log<'py> = (Word, Bound<'py, PyTuple>, Bound<'py, PyBytes>);
type Access = (Word, Word, Word, Word);
type Balance = (Word, Word, Word);
type Outcome<'py> = (bool, Bound<'py, PyBytes>, Vec<Log<'py>>, Vec<Balance>);

struct Machine(MainnetEvm<instructions::Host, Watcher>);

// SAFETY: revm's `Rc`s never leave the machine, which is only used through `&mut Evm`.
unsafe impl Send for Machine {}
unsafe impl Sync for Machine {}

#[pyclass(module = "referee.chain._revm")]
struct Evm {
    machine: Machine,
    gas_limit: u64,
    #[pyo3(get, set)]
    recorder: Option<Py<Recorder>>,
    #[pyo3(get)]
    gas_used: u64,
    /// What the last transaction read and wrote.
    changes: EvmState,
    /// One object for each code, so that pickling witnesses writes it once.
    codes: HashMap<B256, Py<PyBytes>>,
}

impl Evm {
    fn state(&mut self) -> &mut State {
        &mut self.machine.0.ctx.journaled_state.database
    }

    fn run(
        &mut self,
        py: Python<'_>,
        sender: Address,
        kind: TxKind,
        data: &[u8],
        value: U256,
    ) -> PyResult<ExecutionResult> {
        self.state().caller = kind.is_call().then_some(sender);
        let transaction = TxEnv {
            caller: sender,
            kind,
            data: Bytes::copy_from_slice(data),
            value,
            gas_limit: self.gas_limit,
            chain_id: Some(self.machine.0.ctx.cfg.chain_id),
            nonce: self.state().starting_nonce(sender),
            ..TxEnv::default()
        };
        let evm = &mut self.machine.0;
        let tracing = !evm.inspector.frames.is_empty();
        let recorder = self.recorder.as_ref().filter(|_| !tracing);
        let mut recorder = recorder.map(|it| it.bind(py).borrow_mut());
        let done = match &mut recorder {
            Some(recorder) => {
                evm.ctx.chain = Some(std::mem::take(&mut recorder.tally));
                let done = evm.transact(transaction);
                recorder.tally = evm.ctx.chain.take().unwrap_or_default();
                recorder.tally.error.take().map_or(Ok(done), Err)?
            }
            None if tracing => evm.inspect_tx(transaction),
            None => evm.transact(transaction),
        }
        .map_err(|error| PyValueError::new_err(error.to_string()))?;

        (self.gas_used, self.changes) = (done.result.tx_gas_used(), done.state);
        if let Some(recorder) = &mut recorder
            && let Some(features) = recorder.tally.finish(&self.changes)
        {
            let block = &self.machine.0.ctx.block;
            let clock = (Word(block.number), Word(block.timestamp));
            let to = kind.into_to().map(Word::from);
            let call = (Word::from(sender), to, data, Word(value));
            let (accounts, chain) = (self.accounts(py), self.machine.0.ctx.cfg.chain_id);
            let (storage, ether) = (self.accesses(), self.balances());
            let witness = (features, clock, call, accounts, storage, chain, ether);
            recorder.witnesses.push(witness.into_pyobject(py)?.into());
        }
        Ok(done.result)
    }

    /// The nonce and code that each account of the last transaction had before it.
    fn accounts(&mut self, py: Python<'_>) -> Vec<(Word, u64, Py<PyBytes>)> {
        let state = &self.machine.0.ctx.journaled_state.database;
        self.changes
            .keys()
            .filter_map(|&address| {
                let info = state.account(address)?;
                let code = self.codes.entry(info.code_hash);
                let code = code.or_insert_with(|| PyBytes::new(py, code_of(info)).unbind());
                Some((address.into(), info.nonce, code.clone_ref(py)))
            })
            .collect()
    }

    /// The ether that accounts of the last transaction had before and after it, if any.
    fn balances(&self) -> Vec<Balance> {
        let state = &self.machine.0.ctx.journaled_state.database;
        self.changes
            .iter()
            .map(|(&address, it)| (address, state.balance(address), it.info.balance))
            .filter(|(_, before, after)| !(before.is_zero() && after.is_zero()))
            .map(|(address, before, after)| (address.into(), Word(before), Word(after)))
            .collect()
    }

    fn commit(&mut self) {
        let state = &mut self.machine.0.ctx.journaled_state.database;
        state.commit(&self.changes);
    }
}

fn code_of(info: &AccountInfo) -> &[u8] {
    info.code
        .as_ref()
        .map_or(&[], Bytecode::original_byte_slice)
}

#[pymethods]
impl Evm {
    #[new]
    fn new(fork: &str, gas_limit: u64, block_gas_limit: u64) -> PyResult<Self> {
        let unknown = |_| PyValueError::new_err(format!("revm has no fork {fork}"));
        let spec: SpecId = fork.parse().map_err(unknown)?;
        let mut context: MainnetContext<State> = Context::new(State::default(), spec);
        context.cfg = CfgEnv::new().with_spec_and_mainnet_gas_params(spec);
        context.cfg.disable_eip3607 = true;
        context.block.gas_limit = block_gas_limit;
        let mut evm = context
            .with_chain(None)
            .build_mainnet_with_inspector(Watcher::default());
        instructions::install(evm.instruction.instruction_table_mut());
        Ok(Evm {
            machine: Machine(evm),
            gas_limit,
            recorder: None,
            gas_used: 0,
            changes: EvmState::default(),
            codes: HashMap::default(),
        })
    }

    fn set_chain_id(&mut self, chain_id: u64) {
        self.machine.0.ctx.cfg.chain_id = chain_id;
    }

    fn set_block(&mut self, number: u64, timestamp: u64) {
        let block = &mut self.machine.0.ctx.block;
        (block.number, block.timestamp) = (U256::from(number), U256::from(timestamp));
    }

    fn account<'py>(&mut self, py: Python<'py>, address: Account) -> (u64, Bound<'py, PyBytes>) {
        let info = self.state().account(address.0);
        let (nonce, code) = info.map_or((0, &[][..]), |info| (info.nonce, code_of(info)));
        (nonce, PyBytes::new(py, code))
    }

    fn set_account(&mut self, address: Account, nonce: u64, code: &[u8]) {
        let code = Bytecode::new_legacy(Bytes::copy_from_slice(code));
        let info = AccountInfo::new(
            self.state().balance(address.0),
            nonce,
            code.hash_slow(),
            code,
        );
        self.state().set_account(address.0, info);
    }

    fn balance(&mut self, address: Account) -> Word {
        Word(self.state().balance(address.0))
    }

    fn set_balance(&mut self, address: Account, balance: Word) {
        let info = self.state().account(address.0).cloned().unwrap_or_default();
        self.state()
            .set_account(address.0, info.with_balance(balance.0));
    }

    fn set_storage(&mut self, address: Account, slot: Word, value: Word) {
        self.state().set_slot(address.0, slot.0, value.0);
    }

    fn preload_account(&mut self, address: Account, nonce: u64, balance: Word, code: &[u8]) {
        // An account that has delegated its code (EIP-7702) holds only a pointer to it.
        let code = Bytes::copy_from_slice(code);
        let code = Bytecode::new_raw_checked(code.clone()).unwrap_or(Bytecode::new_legacy(code));
        let info = AccountInfo::new(balance.0, nonce, code.hash_slow(), code);
        self.state().put_account(address.0, Some(info));
    }

    fn preload_storage(&mut self, address: Account, slot: Word, value: Word) {
        self.state().put_slot(address.0, slot.0, value.0);
    }

    fn set_block_hashes(&mut self, hashes: Vec<(u64, Word)>) {
        let hashes = hashes.into_iter().map(|(n, hash)| (n, hash.0.into()));
        self.state().hashes = hashes.collect();
    }

    fn touched(&self) -> Vec<Word> {
        self.changes.keys().map(|&it| it.into()).collect()
    }

    fn addresses(&mut self) -> Vec<Word> {
        self.state().accounts.keys().map(|&it| it.into()).collect()
    }

    fn storage(&mut self) -> Vec<(Word, Word, Word)> {
        let slots = self.state().slots.iter();
        slots
            .map(|(&(address, slot), &value)| (address.into(), Word(slot), Word(value)))
            .collect()
    }

    fn accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        for (&address, account) in &self.changes {
            accesses.extend(account.storage.iter().map(|(&slot, value)| {
                let (before, after) = (Word(value.original_value), Word(value.present_value));
                (address.into(), Word(slot), before, after)
            }));
        }
        accesses
    }

    fn deploy<'py>(
        &mut self,
        py: Python<'py>,
        sender: Account,
        initcode: &[u8],
    ) -> PyResult<(Option<Word>, Bound<'py, PyBytes>, Option<String>)> {
        let result = self.run(py, sender.0, TxKind::Create, initcode, U256::ZERO)?;
        let (address, data, halt) = match result {
            ExecutionResult::Success {
                output: Output::Create(_, address),
                ..
            } => {
                self.commit();
                (address.map(Word::from), Bytes::new(), None)
            }
            ExecutionResult::Halt { reason, .. } => {
                (None, Bytes::new(), Some(format!("{reason:?}")))
            }
            reverted => (None, reverted.into_output().unwrap_or_default(), None),
        };
        Ok((address, PyBytes::new(py, &data), halt))
    }

    fn transact<'py>(
        &mut self,
        py: Python<'py>,
        sender: Account,
        to: Account,
        data: &[u8],
        value: Word,
    ) -> PyResult<Outcome<'py>> {
        let result = self.run(py, sender.0, TxKind::Call(to.0), data, value.0)?;
        let (mut logs, ether) = (Vec::new(), self.balances());
        if result.is_success() {
            // A nonce of 0 could not start one lower.
            if self.state().nonce(sender.0) == 0
                && let Some(account) = self.changes.get_mut(&sender.0)
            {
                account.info.nonce -= 1;
            }
            self.commit();
            for log in result.logs() {
                let topics = PyTuple::new(py, log.topics().iter().map(|&it| Word(it.into())))?;
                logs.push((log.address.into(), topics, PyBytes::new(py, &log.data.data)));
            }
        }
        let output = result.output().map_or(&[][..], |data| data);
        Ok((result.is_success(), PyBytes::new(py, output), logs, ether))
    }

    fn view<'py>(
        &mut self,
        py: Python<'py>,
        to: Account,
        data: &[u8],
    ) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let result = self.run(py, Address::ZERO, TxKind::Call(to.0), data, U256::ZERO)?;
        let state = &mut self.machine.0.ctx.journaled_state.database;
        state.readings.note_view(&self.changes);
        let answer = result.output().filter(|_| result.is_success());
        Ok(answer.map(|data| PyBytes::new(py, data)))
    }

    fn start_reading(&mut self, number: u32) {
        let readings = &mut self.state().readings;
        (readings.current, readings.is_volatile) = (Some(number), false);
    }

    fn end_reading(&mut self) -> bool {
        let readings = &mut self.state().readings;
        readings.current = None;
        !readings.is_volatile
    }

    fn take_outdated(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.state().readings.outdated)
    }

    fn forget_readings(&mut self) {
        self.state().readings = Readings::default();
    }

    fn trace<'py>(
        &mut self,
        py: Python<'py>,
        sender: Account,
        to: Option<Account>,
        data: &[u8],
        value: Word,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.machine.0.inspector.frames.push(Frame::default());
        let result = self.run(py, sender.0, to.map(|to| to.0).into(), data, value.0);
        let outermost = std::mem::take(&mut self.machine.0.inspector.frames).remove(0);
        result.and_then(|_| outermost.into_python(py))
    }

    fn snapshot(&mut self) {
        self.state().snapshot();
    }

    fn revert(&mut self) {
        self.state().revert();
    }

    fn release(&mut self) {
        self.state().release();
    }
}

#[pymodule]
mod _revm {
    #[pymodule_export]
    use super::{Evm, Recorder};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
