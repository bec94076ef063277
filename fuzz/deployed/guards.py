"""Who may call a function that looks its caller up in a mapping, as `AccessControl` does.

A mapping cannot be listed, and has no one layout. So an account is taken to hold the role if the
lookup sends its call another way than a stranger's.
"""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from referee.chain.abi.codec import Function
from referee.chain.bytecode import Op
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.recording import Frame, RecordingEngine
from referee.fuzz.game.setups import address_of

Holders = tuple[int, ...]

# Several, as a refusal that spells its caller out may branch on the digits.
_STRANGERS = [address_of(f"stranger {number}") for number in range(8)]
# Zeros decode as arguments of any type.
_ARGUMENTS = bytes(32 * 64)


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
