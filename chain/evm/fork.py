"""An engine on a real chain's state, which is fetched as calls come to need it.

A call runs with zeros in place of what is missing. If it met any, it is undone, and run again once
that has been fetched. So many calls can fetch together, and no EVM waits on the network.
"""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import TypeVar

from referee.chain.batching import Deferred, Read, deferred_among
from referee.chain.engine import DeploymentError, Outcome
from referee.chain.evm.engines import new_engine
from referee.chain.evm.recording import Access, Frame
from referee.chain.fetched import Clock, Fetched, Slot

T = TypeVar("T")


class ForkEngine:
    """`used` is the state that its calls have needed so far."""

    def __init__(self, name: str, state: Fetched, clock: Clock) -> None:
        self.name, self.chain_id = name, state.chain_id
        self._is_deferring = False
        # Set it to have the views noted that are asked.
        self.answers: dict[tuple[int, bytes], bytes | None] | None = None
        self.start_from(state, clock)

    def start_from(self, state: Fetched, clock: Clock) -> None:
        """Forget all that has happened."""
        self.state, self.hashes = state, clock.hashes
        self.used = Fetched(state.chain_id, state.fork)
        self._engine = new_engine(self.name, state.fork)
        self._engine.set_chain_id(state.chain_id)
        self._engine.set_block_hashes(clock.hashes)
        self._engine.set_block(clock.number, clock.timestamp)
        self._addresses: set[int] = set()
        self._slots: set[Slot] = set()

    def carry_over(self, contracts: Collection[int], state: Fetched) -> None:
        """Put what is known of these contracts, as they are now, into another state."""
        now = {(address, slot): value for address, slot, value in self._engine.storage()}
        for slot, value in self.state.storage.items():
            if slot[0] in contracts:
                state.storage[slot] = now.get(slot, 0) if slot in self.used.storage else value

    def touched(self) -> list[int]:
        return self._engine.touched()

    @property
    def gas_used(self) -> int:
        return self._engine.gas_used

    def accesses(self) -> list[Access]:
        return self._engine.accesses()

    def set_block(self, number: int, timestamp: int) -> None:
        self._engine.set_block(number, timestamp)

    def code(self, address: int) -> bytes:
        self.load([address])
        return self._engine.code(address)

    def balance(self, address: int) -> int:
        self.load([address])
        return self._engine.balance(address)

    def stored(self, address: int, slot: int) -> int:
        """As of the block that was forked."""
        self.load([address], [(address, slot)])
        return self.used.storage[address, slot]

    def deploy(self, sender: int, initcode: bytes) -> int:
        self.trace(sender, None, initcode)
        return self._engine.deploy(sender, initcode)

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        if value > self.balance(sender):
            return Outcome(False, b"", ())
        while True:
            self._engine.snapshot()
            outcome = self._engine.transact(sender, to, data, value)
            if not self._note_missing():
                self._engine.release()
                return outcome
            self._engine.revert()
            self._load_missing()

    def view(self, to: int, data: bytes) -> bytes | None:
        answer = self._read(partial(self._engine.view, to, data))
        if self.answers is not None:
            self.answers[to, data] = answer
        return answer

    def trace(self, sender: int, to: int | None, data: bytes, value: int = 0) -> Frame:
        if value > self.balance(sender):
            raise DeploymentError("the sender lacks the ether")
        return self._read(partial(self._engine.trace, sender, to, data, value))

    def snapshot(self) -> None:
        self._engine.snapshot()

    def revert(self) -> None:
        self._engine.revert()

    def release(self) -> None:
        self._engine.release()

    @contextlib.contextmanager
    def undone(self) -> Iterator[None]:
        self.snapshot()
        try:
            yield
        finally:
            self.revert()

    def load(self, addresses: Iterable[int], slots: Iterable[Slot] = ()) -> None:
        if self._note(addresses, slots):
            self._load_missing()

    def prefetch(self, reads: Iterable[Read]) -> None:
        """Fetch together what these need. They must leave the chain as it is."""
        waiting = [] if self._is_deferring else list(reads)
        while waiting:
            self._is_deferring = True
            try:
                waiting = deferred_among(waiting)
            finally:
                self._is_deferring = False
            self._load_missing()

    def _read(self, call: Callable[[], T]) -> T:
        while True:
            result = call()
            if not self._note_missing():
                return result
            self._load_missing()

    def _note_missing(self) -> bool:
        return self._note(self._engine.touched(), (each[:2] for each in self._engine.accesses()))

    def _note(self, addresses: Iterable[int], slots: Iterable[Slot]) -> bool:
        accounts, storage = self.used.accounts, self.used.storage
        self._addresses.update(lacking := [each for each in addresses if each not in accounts])
        self._slots.update(unread := [each for each in slots if each not in storage])
        return bool(lacking or unread)

    def _load_missing(self) -> None:
        state, addresses, slots = self.state, self._addresses, self._slots
        unknown = sorted(addresses - state.accounts.keys()), sorted(slots - state.storage.keys())
        if any(unknown):
            if self._is_deferring:
                raise Deferred
            state.fetch(*unknown)
        for address in addresses:
            self.used.accounts[address] = state.accounts[address]
            self._engine.preload_account(address, *state.accounts[address])
        for slot in slots:
            self.used.storage[slot] = state.storage[slot]
            self._engine.preload_storage(*slot, state.storage[slot])
        self._addresses, self._slots = set(), set()
