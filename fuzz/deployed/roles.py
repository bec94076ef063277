"""Who may call a function that looks its caller up in a mapping, as `AccessControl` does.

A mapping cannot be listed, and has no one layout. So an account is taken to hold the role if the
lookup sends its call another way than a stranger's.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from referee.chain.abi.codec import Function, decode_words
from referee.chain.bytecode import Op
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.recording import Frame, RecordingEngine
from referee.chain.hashing import keccak
from referee.chain.rpc.pinned import Pinned
from referee.chain.rpc.transactions import transactions_in
from referee.fuzz.game.setups import address_of

Holders = tuple[int, ...]

ROLE_GRANTED = int.from_bytes(keccak(b"RoleGranted(bytes32,address,address)"))
# Several, as a refusal that spells its caller out may branch on the digits.
_STRANGERS = [address_of(f"stranger {number}") for number in range(8)]
# Zeros decode as arguments of any type.
_ARGUMENTS = bytes(32 * 64)
# Smaller words are amounts.
_ADDRESSES = range(2**112, 2**160)


class _Step(NamedTuple):
    address: int
    position: int
    slot: int | None


class Guard(NamedTuple):
    """Strangers all take this `path`. Its step `lookup` reads a slot of `keeper` by the caller."""

    engine: RecordingEngine | ForkEngine
    contract: int
    data: bytes
    path: list[int]
    lookup: int
    keeper: int

    def admitted(self, accounts: Collection[int]) -> Holders:
        if isinstance(self.engine, ForkEngine):
            self.engine.prefetch(partial(self._admits, each) for each in accounts)
        return tuple(sorted(filter(self._admits, accounts)))

    def _admits(self, account: int) -> bool:
        frame = self.engine.trace(account, self.contract, self.data)
        path = [each.position for each in _steps(frame)][: len(self.path)]
        return path != self.path and path[: self.lookup + 1] == self.path[: self.lookup + 1]


def guard_of(engine: RecordingEngine | ForkEngine, contract: int, signature: str) -> Guard | None:
    """None unless it looks a stranger up, and then refuses."""
    data = Function(signature).selector + _ARGUMENTS
    frames = [engine.trace(each, contract, data) for each in _STRANGERS]
    if any(each.ok for each in frames):
        return None
    together = zip(*map(_steps, frames), strict=False)
    shared = list(takewhile(lambda steps: len({e.position for e in steps}) == 1, together))
    for lookup, steps in enumerate(shared):
        if len({each.slot for each in steps}) > 1:
            path = [each[0].position for each in shared]
            return Guard(engine, contract, data, path, lookup, steps[0].address)
    return None


def _steps(frame: Frame) -> Iterator[_Step]:
    inner, load = dict(frame.calls), bytes([Op.SLOAD])
    for step, position in enumerate(frame.positions):
        is_load = frame.code.startswith(load, position)
        yield _Step(frame.address, position, frame.top(step) if is_load else None)
        if step in inner:
            yield from _steps(inner[step])


class Named(NamedTuple):
    """The accounts that a contract's history names. `creators` are those that may have made it."""

    accounts: set[int]
    grantees: set[int]
    creators: set[int]


def named_by(chain: Pinned, contract: int, from_block: int | None) -> Named:
    """A constructor seldom logs the roles that it gives, so the block of its birth counts too."""
    born, named = chain.birth(contract, quietly=from_block is not None), Named(set(), set(), set())
    for each in transactions_in(chain, [born])[born] if born else ():
        named.creators.update(filter(None, (each.sender, each.to)))
        named.accounts.update(_addresses(_last_words(each.data[-len(_ARGUMENTS) :])))
    for mined in chain.logs(born if from_block is None else from_block, [contract]):
        topics = mined.log.topics
        named.accounts.update(_addresses((*topics, *_last_words(mined.log.data))))
        if topics[:1] == (ROLE_GRANTED,):
            named.grantees.update(each for each in topics[2:3] if each < _ADDRESSES.stop)
    named.accounts.update(named.grantees, named.creators)
    return named


def _last_words(data: bytes) -> tuple[int, ...]:
    return decode_words(data[len(data) % 32 :]) if len(data) >= 32 else ()


def _addresses(words: Iterable[int]) -> Iterator[int]:
    return (each for each in words if each in _ADDRESSES)
