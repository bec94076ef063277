"""py-evm's state, kept in dictionaries with an undo journal instead of tries.

py-evm's own database drops its checkpoints at the end of each transaction, so it cannot hold a
snapshot across calls, and it spends most of its time on roots that nobody reads.
"""

from collections.abc import Mapping
from typing import Any

from eth.vm.execution_context import ExecutionContext
from eth.vm.forks.cancun.computation import CancunComputation
from eth.vm.forks.cancun.state import CancunState
from eth.vm.forks.prague.state import PragueState
from eth_typing import Address, BlockNumber, Hash32

from referee.chain import environment
from referee.chain.engine import CHAIN_ID
from referee.chain.hashing import block_hash, keccak

_Slot = tuple[Address, int]
_ZERO_HASH = Hash32(bytes(32))
_BLOCKHASH_WINDOW = 256


class JournalledState(CancunState):
    def __init__(self, computation: type[CancunComputation]) -> None:
        # The base constructor only builds the database that this class replaces.
        self.computation_class = computation
        self.slots: dict[_Slot, int] = {}
        self._balances: dict[Address, int] = {}
        self._nonces: dict[Address, int] = {}
        self._codes: dict[Address, bytes] = {}
        # What the transaction has read or written, as it was before. `begin_transaction` clears it.
        self.original: dict[_Slot, int] = {}
        self.accounts: dict[Address, tuple[int, bytes]] = {}
        self.ether: dict[Address, int] = {}
        # These three last for one transaction.
        self._sender: Address | None = None
        self._transient: dict[_Slot, bytes] = {}
        self._warm: dict[Address | _Slot, bool] = {}
        # A table, a key, and its earlier value or None.
        self._journal: list[tuple[dict[Any, Any], Any, Any]] = []
        self.chain_id = CHAIN_ID
        # Those of a real chain.
        self.hashes: Mapping[int, int] = {}
        self.set_block(*environment.FIRST_BLOCK)

    def set_block(self, number: int, timestamp: int) -> None:
        self.execution_context = ExecutionContext(
            coinbase=Address(bytes(20)),
            timestamp=timestamp,
            block_number=BlockNumber(number),
            difficulty=0,
            mix_hash=_ZERO_HASH,
            gas_limit=environment.GAS_LIMIT,
            prev_hashes=(),
            chain_id=self.chain_id,
            base_fee_per_gas=0,
            excess_blob_gas=0,
        )

    def get_ancestor_hash(self, block_number: int) -> Hash32:
        if 0 < self.block_number - block_number <= _BLOCKHASH_WINDOW:
            real = self.hashes.get(block_number)
            return Hash32(block_hash(block_number) if real is None else real.to_bytes(32))
        return _ZERO_HASH

    def preload_account(self, address: Address, nonce: int, balance: int, code: bytes) -> None:
        self._nonces[address], self._balances[address], self._codes[address] = nonce, balance, code

    def _write(self, table: dict[Any, Any], key: object, value: object) -> None:
        self._journal.append((table, key, table.get(key)))
        table[key] = value

    def snapshot(self) -> Any:
        return len(self._journal)

    def revert(self, snapshot: Any) -> None:
        journal = self._journal
        while len(journal) > snapshot:
            table, key, earlier = journal.pop()
            if earlier is None:
                del table[key]
            else:
                table[key] = earlier

    def commit(self, snapshot: Any) -> None:
        """The entries stay, for an outer snapshot to undo."""

    def begin_transaction(self, sender: Address) -> int:
        self._sender = sender
        self.original.clear()
        self.accounts.clear()
        self.ether.clear()
        return len(self._journal)

    def end_transaction(self, start: int) -> None:
        """Forget what lasts for one transaction. `start` is the snapshot taken before it."""
        self._journal[start:] = [
            entry
            for entry in self._journal[start:]
            if entry[0] is not self._warm and entry[0] is not self._transient
        ]
        self._transient.clear()
        self._warm.clear()

    def forget_journal(self) -> None:
        self._journal.clear()

    def get_storage(self, address: Address, slot: int, from_journal: bool = True) -> int:
        value = self.slots.get((address, slot), 0)
        original = self.original.setdefault((address, slot), value)
        return value if from_journal else original

    def set_storage(self, address: Address, slot: int, value: int) -> None:
        self.get_storage(address, slot)
        self._write(self.slots, (address, slot), value)

    def delete_storage(self, address: Address) -> None:
        for key in [key for key in self.slots if key[0] == address]:
            self._write(self.slots, key, 0)

    def get_transient_storage(self, address: Address, slot: int) -> bytes:
        return self._transient.get((address, slot), b"")

    def set_transient_storage(self, address: Address, slot: int, value: bytes) -> None:
        self._write(self._transient, (address, slot), value)

    def is_storage_warm(self, address: Address, slot: int) -> bool:
        return (address, slot) in self._warm

    def mark_storage_warm(self, address: Address, slot: int) -> None:
        self._write(self._warm, (address, slot), True)

    def is_address_warm(self, address: Address) -> bool:
        return address in self._warm or address in self.computation_class.get_precompiles()

    def mark_address_warm(self, address: Address) -> None:
        if address not in self._warm:
            self._write(self._warm, address, True)

    def get_balance(self, address: Address) -> int:
        balance = self._balances.get(address, 0)
        self.ether.setdefault(address, balance)
        return balance

    def set_balance(self, address: Address, balance: int) -> None:
        self.get_balance(address)
        self._write(self._balances, address, balance)

    def get_nonce(self, address: Address) -> int:
        nonce = self._nonces.get(address, 0)
        self.accounts.setdefault(address, (nonce, self._codes.get(address, b"")))
        return nonce

    def set_nonce(self, address: Address, nonce: int) -> None:
        self._write(self._nonces, address, nonce)

    def increment_nonce(self, address: Address) -> None:
        self.set_nonce(address, self.get_nonce(address) + 1)

    def get_code(self, address: Address) -> bytes:
        self.get_nonce(address)
        return self._codes.get(address, b"")

    def set_code(self, address: Address, code: bytes) -> None:
        self._write(self._codes, address, code)

    def get_code_hash(self, address: Address) -> Hash32:
        return Hash32(keccak(self.get_code(address)))

    def has_code_or_nonce(self, address: Address) -> bool:
        return bool(self.get_nonce(address) or self.get_code(address))

    def account_is_empty(self, address: Address) -> bool:
        # On a chain the sender has a nonce by now. Here only deployments are counted.
        in_use = self.has_code_or_nonce(address) or self.get_balance(address)
        return not in_use and address != self._sender

    def account_exists(self, address: Address) -> bool:
        # Since EIP-161 no opcode can tell an empty account from a missing one.
        return not self.account_is_empty(address)

    def touch_account(self, address: Address) -> None:
        """Empty accounts are not stored."""

    def delete_account(self, address: Address) -> None:
        self.delete_storage(address)
        self.set_code(address, b"")
        self.set_nonce(address, 0)
        self.set_balance(address, 0)


class DelegatingState(JournalledState, PragueState):
    """Since Prague, a call asks whether its target has delegated its code."""
