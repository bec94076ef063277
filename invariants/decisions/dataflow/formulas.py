"""Tests an internal function, on its own, against the exact arithmetic that it seems to do.

A square root or a 512-bit product has branches for sizes that no game reaches. They are no
decisions of the game's if the function gives the same formula on both sides of them.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import isqrt
from random import Random
from typing import NamedTuple

from referee.chain.bytecode import ARITHMETIC, COMPARISONS, WORD, Op
from referee.chain.evm.engines import fastest_engine, new_engine
from referee.chain.evm.recording import Frame, RecordingEngine
from referee.invariants.decisions.dataflow.reach import Reach

TRIES = 400
_ADDRESS = 0xF0 << 152
_PURE = {*ARITHMETIC, Op.POP, Op.JUMP, Op.JUMPI, Op.JUMPDEST, *range(Op.PUSH0, Op.LOG0)}
# A call that succeeds must use none of these.
_FAILING = {Op.MLOAD, Op.MSTORE, Op.REVERT, Op.INVALID}
_UNKNOWN_STACK = (None,) * 64


class Formula(NamedTuple):
    """`tail` are further arguments, such as a way of rounding."""

    name: str
    arguments: int
    exact: Callable[..., int]
    tail: tuple[int, ...] = ()


FORMULAS = (
    Formula("a square root", 1, isqrt),
    Formula("a logarithm", 1, lambda a: max(a.bit_length() - 1, 0)),
    Formula("a quotient, rounded up", 2, lambda a, b: -(-a // b)),
    Formula("a product of fractions, rounded up", 2, lambda a, b: -(-a * b // 10**18)),
    Formula("a quotient of fractions, rounded up", 2, lambda a, b: -(-a * 10**18 // b)),
    Formula("a product over a divisor", 3, lambda a, b, c: a * b // c),
    Formula("a product over a divisor, rounded up", 3, lambda a, b, c: -(-a * b // c)),
    Formula("a product over a divisor, rounded up", 3, lambda a, b, c: -(-a * b // c), (1,)),
)


class Formulas:
    def __init__(self, reach: Reach, ran: set[int]) -> None:
        self._reach, self._ran = reach, ran

    def behind(self, position: int, outcome: bool) -> str | None:
        """The formula that a function gave while this outcome came about in it."""
        return self._formulas.get((position, outcome))

    @cached_property
    def _formulas(self) -> dict[tuple[int, bool], str]:
        reach = self._reach
        entries = {
            push.pushed
            for push, jump in pairwise(reach.instructions)
            if jump.opcode == Op.JUMP and jump.position in self._ran and push.pushed
        }
        # Where functions share code, the first one names it.
        return dict(ChainMap(*map(self._match, sorted(entries & reach.destinations))))

    def _match(self, entry: int) -> dict[tuple[int, bool], str]:
        if not self._reach.keeps_to(_PURE | _FAILING, (entry, _UNKNOWN_STACK)):
            return {}
        for formula in FORMULAS:
            # The two code generators put arguments on the stack in opposite orders.
            for order in (1, -1):
                if (outcomes := self._test(entry, formula, order)) and self._is_whole(outcomes):
                    return dict.fromkeys(outcomes, formula.name)
        return {}

    def _test(self, entry: int, formula: Formula, order: int) -> set[tuple[int, bool]]:
        random, outcomes, size = Random(0), set[tuple[int, bool]](), len(self._reach.code)
        for number in range(TRIES):
            args = [draw(random) if number else 7 + 4 * n for n in range(formula.arguments)]
            if (len(args) > 1 and not args[-1]) or (exact := formula.exact(*args)) >= WORD:
                continue
            frame = self._call(entry, [*args, *formula.tail][::order])
            is_pure = _PURE.issuperset(frame.code[at] for at in frame.positions if at < size)
            if not (frame.ok and is_pure and frame.output == exact.to_bytes(32)):
                return set()
            outcomes.update(self._outcomes(frame))
        return outcomes

    def _outcomes(self, frame: Frame) -> Iterator[tuple[int, bool]]:
        for step, (at, following) in enumerate(pairwise(frame.positions)):
            if frame.code[at] == Op.JUMPI:
                yield at, following != at + 1
            elif frame.code[at] in COMPARISONS and at in self._reach.deciding:
                yield at, bool(frame.top(step + 1))

    def _is_whole(self, outcomes: set[tuple[int, bool]]) -> bool:
        """Whether the code that only these tests ran hides no outcome of its own."""
        reach = self._reach
        for at, came in outcomes:
            if at not in self._ran and (at, not came) not in outcomes:
                target = at + 1 if came else reach.instructions[reach.number[at] - 1].pushed
                if reach.code[at] != Op.JUMPI or not target:
                    return False
                if not reach.only_reverts((target, _UNKNOWN_STACK)):
                    return False
        return True

    def _call(self, entry: int, args: Sequence[int]) -> Frame:
        data = b"".join(each.to_bytes(32) for each in (*args, entry))
        return self._engine.trace(0, _ADDRESS + len(args), data)

    @cached_property
    def _engine(self) -> RecordingEngine:
        """With a copy of the code for each number of arguments, which starts by calling one."""

        def push(number: int) -> bytes:
            return bytes([Op.PUSH2]) + number.to_bytes(2)

        # The zeros end any push that the code's last bytes begin.
        code = self._reach.code + bytes(32)
        back = bytes([Op.JUMPDEST, Op.PUSH0, Op.MSTORE, *push(32), Op.PUSH0, Op.RETURN])
        start = push(len(code) + len(back)) + bytes([Op.JUMP])
        kept = next(each.position for each in self._reach.instructions if each.position >= 4)
        engine = new_engine(fastest_engine(), "osaka")
        for count in range(1, 5):
            loads = b"".join(push(32 * n) + bytes([Op.CALLDATALOAD]) for n in range(count + 1))
            call = bytes([Op.JUMPDEST, *push(len(code)), *loads, Op.JUMP])
            patched = start.ljust(kept, b"\0") + code[kept:] + back + call
            engine.set_account(_ADDRESS + count, 1, patched)
        return engine


def draw(random: Random) -> int:
    """Numbers of every size, with the edges and the squares among them."""
    number = random.getrandbits(random.choice((2, random.randint(1, 256), 256)))
    edge = random.choice((isqrt(number) ** 2, 1 << number.bit_length() >> 1))
    return random.choice((number, number, edge, max(edge - 1, 0)))
