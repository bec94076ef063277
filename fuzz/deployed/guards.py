"""Who may call a function that looks its caller up in a mapping, as `AccessControl` does.

A mapping cannot be listed, and has no one layout. So an account is taken to hold the role if the
lookup sends its call another way than a stranger's.
"""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from referee.chain.abi.codec import encode_dynamic
from referee.chain.abi.types import AbiType, parse_signature
from referee.chain.bytecode import Op
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.recording import Frame, RecordingEngine
from referee.fuzz.game.setups import address_of

Holders = tuple[int, ...]

# Several, as a refusal that spells its caller out may branch on the digits.
_STRANGERS = [address_of(f"stranger {number}") for number in range(8)]
# A function may refuse its arguments, or have nothing to do, before it looks at its caller.
_NUMBERS = (0, 1, 10**18)
_SOMEONE = address_of("someone else")


class _Step(NamedTuple):
    address: int
    position: int
    is_load: bool
    top: int


class Call(NamedTuple):
    """Each argument is as near to `number` as its type allows."""

    engine: RecordingEngine | ForkEngine
    contract: int
    signature: str
    number: int

    def by(self, account: int) -> Frame:
        arguments = (_value(each, self.number) for each in parse_signature(self.signature).parts)
        return self.engine.trace(account, self.contract, encode_dynamic(self.signature, *arguments))


class Guard(NamedTuple):
    """Strangers all take this `path`. Its step `lookup` reads a slot of `keeper` by the caller."""

    call: Call
    path: list[int]
    lookup: int
    keeper: int

    def admitted(self, accounts: Collection[int]) -> Holders:
        if isinstance(engine := self.call.engine, ForkEngine):
            engine.prefetch(partial(self._admits, each) for each in accounts)
        return tuple(sorted(filter(self._admits, accounts)))

    def may_be_balance(self, holders: Holders) -> bool:
        """A role admits its holder to any amount. A balance does not admit to more than it is."""
        for holder in holders if self.call.number else ():
            held = next(islice(_steps(self.call.by(holder)), self.lookup + 1, None)).top
            beyond = _guard(self.call._replace(number=max(held + 1, self.call.number)))
            if not (beyond and beyond.admitted([holder])):
                return True
        return False

    def _admits(self, account: int) -> bool:
        path = [each.position for each in islice(_steps(self.call.by(account)), len(self.path))]
        return path != self.path and path[: self.lookup + 1] == self.path[: self.lookup + 1]


def guard_of(engine: RecordingEngine | ForkEngine, contract: int, signature: str) -> Guard | None:
    """None unless it looks a stranger up, and then refuses."""
    calls = (Call(engine, contract, signature, each) for each in _NUMBERS)
    return next(filter(None, map(_guard, calls)), None)


def refuses_alike(
    engine: RecordingEngine, contract: int, signature: str, accounts: Collection[int]
) -> bool:
    """Whether each of them, and a stranger, is always refused in the same way."""
    for call in (Call(engine, contract, signature, each) for each in _NUMBERS):
        frames = [call.by(each) for each in (_STRANGERS[0], *accounts)]
        if frames[0].ok or len({tuple(e.position for e in _steps(f)) for f in frames}) > 1:
            return False
    return True


def _guard(call: Call) -> Guard | None:
    frames = [call.by(each) for each in _STRANGERS]
    if any(each.ok for each in frames):
        return None
    together = zip(*map(_steps, frames), strict=False)
    shared = list(takewhile(lambda steps: len({e.position for e in steps}) == 1, together))
    for lookup, steps in enumerate(shared):
        if steps[0].is_load and len({each.top for each in steps}) > 1:
            return Guard(call, [each[0].position for each in shared], lookup, steps[0].address)
    return None


def _value(kind: AbiType, number: int) -> object:
    if kind.element:
        length = int(kind.text.rpartition("[")[2][:-1] or bool(number))
        return [_value(kind.element, number)] * length
    if kind.parts:
        return [_value(each, number) for each in kind.parts]
    base = kind.text.rstrip("0123456789")
    if base in ("uint", "int"):
        return min(number, 2 ** (int(kind.text.removeprefix(base)) - 1) - 1)
    some = bool(number)
    others = {"address": _SOMEONE * some, "string": "a" * some, "bytes": b"a" * some}
    return bytes(24) if kind.text == "function" else others.get(kind.text, int(some))


def _steps(frame: Frame) -> Iterator[_Step]:
    inner, load = dict(frame.calls), bytes([Op.SLOAD])
    for step, position in enumerate(frame.positions):
        yield _Step(frame.address, position, frame.code.startswith(load, position), frame.top(step))
        if step in inner:
            yield from _steps(inner[step])
