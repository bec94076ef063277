//! Which slots each reading of a view has loaded, so that a write can outdate it.

use revm::primitives::{Address, HashMap, HashSet, U256};
use revm::state::EvmState;

#[derive(Default)]
pub struct Readings {
    /// The number of the reading that views now belong to.
    pub current: Option<u32>,
    /// Whether it has asked for anything that can change without a write to storage.
    pub is_volatile: bool,
    pub outdated: Vec<u32>,
    by_slot: HashMap<(Address, U256), HashSet<u32>>,
    all: HashSet<u32>,
}

impl Readings {
    pub fn note_view(&mut self, loaded: &EvmState) {
        if let Some(reading) = self.current.filter(|_| !self.is_volatile) {
            self.all.insert(reading);
            for (&address, account) in loaded {
                for &slot in account.storage.keys() {
                    let readings = self.by_slot.entry((address, slot)).or_default();
                    readings.insert(reading);
                }
            }
        }
    }

    pub fn note_write(&mut self, address: Address, slot: U256) {
        if let Some(readings) = self.by_slot.get_mut(&(address, slot)) {
            self.outdated.extend(readings.drain());
        }
    }

    pub fn note_new_code(&mut self) {
        self.outdated.extend(self.all.drain());
    }
}
