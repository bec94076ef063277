//! Accounts and storage in memory, with a journal that snapshots go back along.

use std::convert::Infallible;

use revm::Database;
use revm::bytecode::Bytecode;
use revm::primitives::{Address, B256, HashMap, KECCAK_EMPTY, U256, keccak256};
use revm::state::{AccountInfo, EvmState};

use crate::readings::Readings;

enum Earlier {
    Account(Address, Option<AccountInfo>),
    Slot(Address, U256, U256),
}

#[derive(Default)]
pub struct State {
    /// The sender of the transaction, unless that is a deployment.
    pub caller: Option<Address>,
    pub accounts: HashMap<Address, AccountInfo>,
    pub slots: HashMap<(Address, U256), U256>,
    pub readings: Readings,
    /// Those of a real chain.
    pub hashes: HashMap<u64, B256>,
    journal: Vec<Earlier>,
    snapshots: Vec<usize>,
}

impl State {
    pub fn account(&self, address: Address) -> Option<&AccountInfo> {
        self.accounts.get(&address)
    }

    pub fn nonce(&self, address: Address) -> u64 {
        self.account(address).map_or(0, |info| info.nonce)
    }

    pub fn balance(&self, address: Address) -> U256 {
        self.account(address).map_or(U256::ZERO, |it| it.balance)
    }

    /// revm counts calls too. An address must not depend on them, so a caller starts one lower.
    pub fn starting_nonce(&self, address: Address) -> u64 {
        let calls = u64::from(self.caller == Some(address));
        self.nonce(address).saturating_sub(calls)
    }

    pub fn slot(&self, address: Address, slot: U256) -> U256 {
        self.slots
            .get(&(address, slot))
            .copied()
            .unwrap_or_default()
    }

    pub fn set_account(&mut self, address: Address, info: AccountInfo) {
        let earlier = self.put_account(address, Some(info));
        self.remember(Earlier::Account(address, earlier));
    }

    pub fn set_slot(&mut self, address: Address, slot: U256, value: U256) {
        let earlier = self.put_slot(address, slot, value);
        self.remember(Earlier::Slot(address, slot, earlier));
    }

    pub fn put_account(
        &mut self,
        address: Address,
        info: Option<AccountInfo>,
    ) -> Option<AccountInfo> {
        let code = |info: Option<&AccountInfo>| info.map_or(KECCAK_EMPTY, |it| it.code_hash);
        if code(info.as_ref()) != code(self.account(address)) {
            self.readings.note_new_code();
        }
        match info {
            Some(info) => self.accounts.insert(address, info),
            None => self.accounts.remove(&address),
        }
    }

    pub fn put_slot(&mut self, address: Address, slot: U256, value: U256) -> U256 {
        self.readings.note_write(address, slot);
        match value {
            U256::ZERO => self.slots.remove(&(address, slot)),
            _ => self.slots.insert((address, slot), value),
        }
        .unwrap_or_default()
    }

    fn remember(&mut self, earlier: Earlier) {
        if !self.snapshots.is_empty() {
            self.journal.push(earlier);
        }
    }

    pub fn commit(&mut self, changes: &EvmState) {
        // Since Cancun, only an account made in the same transaction can be destroyed.
        for (&address, account) in changes.iter().filter(|(_, it)| !it.is_selfdestructed()) {
            let info = &account.info;
            if info.nonce != self.nonce(address) || info.balance != self.balance(address) {
                self.set_account(address, info.clone());
            }
            for (&slot, value) in account.changed_storage_slots() {
                self.set_slot(address, slot, value.present_value);
            }
        }
    }

    pub fn snapshot(&mut self) {
        self.snapshots.push(self.journal.len());
    }

    pub fn revert(&mut self) {
        let start = self.snapshots.pop().unwrap_or_default();
        for earlier in self.journal.split_off(start).into_iter().rev() {
            match earlier {
                Earlier::Account(address, info) => drop(self.put_account(address, info)),
                Earlier::Slot(address, slot, value) => _ = self.put_slot(address, slot, value),
            }
        }
    }

    pub fn release(&mut self) {
        self.snapshots.pop();
        if self.snapshots.is_empty() {
            self.journal.clear();
        }
    }
}

impl Database for State {
    type Error = Infallible;

    fn basic(&mut self, address: Address) -> Result<Option<AccountInfo>, Infallible> {
        Ok(self.account(address).map(|info| AccountInfo {
            nonce: self.starting_nonce(address),
            ..info.clone()
        }))
    }

    fn code_by_hash(&mut self, _: B256) -> Result<Bytecode, Infallible> {
        unreachable!("every account carries its code")
    }

    fn storage(&mut self, address: Address, slot: U256) -> Result<U256, Infallible> {
        Ok(self.slot(address, slot))
    }

    /// Stored traces depend on this formula.
    fn block_hash(&mut self, number: u64) -> Result<B256, Infallible> {
        let real = self.hashes.get(&number).copied();
        Ok(real.unwrap_or_else(|| keccak256(number.to_string())))
    }
}
