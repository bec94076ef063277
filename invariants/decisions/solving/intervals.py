"""The least and the greatest value that a term can have."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from referee.chain.bytecode import WORD, Op, signed
from referee.invariants.decisions.dataflow.memory import word_at
from referee.invariants.decisions.dataflow.run import Jump, Run
from referee.invariants.decisions.dataflow.terms import (
    LOOKUP,
    ONES,
    SLICE,
    Source,
    Term,
    Word,
    bottom_up,
    is_op,
    is_variable,
    ones,
    support_of,
    value_of,
    without_negation,
)
from referee.spec.limits import Limits

Range = tuple[int, int]
# Nobody can find a hash within this much of zero.
HASHES = 2**128, WORD - 2**128
# The first is at most the second plus the third.
_Order = tuple[Word, Word, int]


_EXACT = {Op.ADD: operator.add, Op.SUB: operator.sub, Op.MUL: operator.mul}


class Intervals:
    """Given a range for each variable, and that the first `jumps` of a run went as they did.

    Arithmetic that did not wrap around in the run is taken never to, except a difference that tests
    for equality and, if `strict`, any on what a caller can choose.
    """

    def __init__(
        self,
        of_variable: Callable[[Term], Range],
        run: Run | None = None,
        jumps: int = 0,
        *,
        strict: bool = False,
    ) -> None:
        self._strict = strict
        self._of_variable, self._jumps = of_variable, jumps
        self._orders = _orders_in(run) if run else {}
        self._ranges: dict[Term, Range] = {}

    def of(self, word: Word) -> Range:
        if isinstance(word, int):
            return word, word
        for term in bottom_up(word, self._ranges.__contains__):
            if is_variable(term):
                low, high = self._of_variable(term)
            else:
                low, high = _result(term, list(map(self.of, term.args)), self._may_wrap(term))
            is_capped = term.is_amount and not (self._strict and term.sources & Source.ARGUMENT)
            high = min(high, term.support, term.most if is_capped else ONES)
            self._ranges[term] = min(low, high), high
            self._narrow(term)
        return self._ranges[word]

    def _may_wrap(self, term: Term) -> bool:
        if term.op not in _EXACT:
            return True
        if term.jumps or (Op.ISZERO, term) in term.users or (Op.EQ, term, 0) in term.users:
            return True
        wrapped = term.value != _EXACT[term.op](*map(value_of, term.args))
        return wrapped or (self._strict and bool(term.sources & Source.CHOSEN))

    def _narrow(self, term: Term) -> None:
        low, high = self._ranges[term]
        for jump, (less, more, margin) in self._orders.get(term, ()):
            if jump < self._jumps and less is term:
                high = min(high, self.of(more)[1] + margin)
            elif jump < self._jumps and isinstance(less, int):
                low = max(low, less - margin)
        self._ranges[term] = max(min(low, high), 0), max(high, 0)


@lru_cache(maxsize=4096)
def _orders_in(run: Run) -> dict[Term, list[tuple[int, _Order]]]:
    orders = defaultdict(list)
    for number, jump in enumerate(run.jumps):
        for order in _orders_of(jump) if jump.is_premise else ():
            less, more, _ = order
            # An overflow check compares a sum with its own part, and tells nothing of that.
            if isinstance(less, Term) and not (isinstance(more, Term) and less in more.args):
                orders[less].append((number, order))
            elif isinstance(less, int) and isinstance(more, Term):
                orders[more].append((number, order))
    return orders


def _orders_of(jump: Jump) -> Iterator[_Order]:
    for less, more, margin in _implied(jump.condition, jump.taken):
        yield less, more, margin
        # `x - 1 < 8` bounds x on both sides.
        if is_op(less, Op.SUB) and isinstance(less.args[1], int):
            yield less.args[0], more, margin + less.args[1]


def _implied(condition: Word, holds: bool) -> Iterator[_Order]:
    term, holds = without_negation(condition, holds)
    if isinstance(term, int):
        return
    yield (1, term, 0) if holds else (term, 0, 0)
    op, args = term.op, term.args
    if op in (Op.LT, Op.GT):
        less, more = args if op == Op.LT else args[::-1]
        yield (less, more, -1) if holds else (more, less, 0)
    elif op == Op.EQ if holds else op in (Op.SUB, Op.XOR):
        for a, b in (args, args[::-1]):
            is_own_part = is_op(b, SLICE) and b.args[0] is a
            yield a, support_of(b) if is_own_part else b, 0
    elif op == (Op.AND if holds else Op.OR):
        for each in args:
            yield from _implied(each, holds)
    elif op == SLICE and not holds and isinstance(whole := args[0], Term):
        low, width = map(value_of, args[1:])
        if not whole.support >> low + width:
            yield whole, ones(low), 0


def _looked_up(lookup: Term, first: int, last: int) -> Range:
    if last > len(lookup.about):
        return 0, max(lookup.value, Limits.supply)
    first += (value_of(lookup.args[0]) - first) % 32
    words = [lookup.value, *(word_at(lookup.about, at) for at in range(first, last + 1, 32))]
    least = min(each if isinstance(each, int) else 0 for each in words)
    return least, max(map(support_of, words))


def _result(term: Term, ranges: Sequence[Range], may_wrap: bool) -> Range:
    op = term.op
    if op == LOOKUP:
        return _looked_up(term, *ranges[0])
    if op == Op.KECCAK256:
        return HASHES
    (a, most_a), (b, most_b) = ranges[0], ranges[-1]
    if op == SLICE:
        low, width = value_of(term.args[1]), value_of(term.args[2])
        return (a >> low, most_a >> low) if most_a >> low <= ones(width) else (0, ONES)
    if op == Op.SUB and most_a < b:
        return a - most_b + WORD, most_a - b + WORD
    if op == Op.SIGNEXTEND and most_b < 1 << 8 * min(a, 31) + 7:
        return b, most_b
    if op == Op.SAR and signed(most_b) >= 0:
        op = Op.SHR
    if op in (Op.SHL, Op.EXP) and (most_a if op == Op.SHL else most_b) > 255:
        return 0, ONES
    low, high = _MONOTONE.get(op, lambda *_: (0, ONES))(a, most_a, b, most_b)
    if may_wrap and not 0 <= low <= high <= ONES:
        return 0, ONES
    return min(max(low, 0), ONES), min(max(high, 0), ONES)


_MONOTONE: dict[int, Callable[[int, int, int, int], Range]] = {
    Op.ADD: lambda a, most_a, b, most_b: (a + b, most_a + most_b),
    Op.SUB: lambda a, most_a, b, most_b: (a - most_b, most_a - b),
    Op.MUL: lambda a, most_a, b, most_b: (a * b, most_a * most_b),
    Op.DIV: lambda a, most_a, b, most_b: (b and a // most_b, most_a // max(b, 1)),
    Op.MOD: lambda a, most_a, b, most_b: (0, min(most_a, max(most_b - 1, 0))),
    Op.ADDMOD: lambda a, most_a, n, most_n: (0, max(most_n - 1, 0)),
    Op.MULMOD: lambda a, most_a, n, most_n: (0, max(most_n - 1, 0)),
    Op.EXP: lambda a, most_a, b, most_b: (a and a**b, max(most_a, 1) ** most_b),
    Op.AND: lambda a, most_a, b, most_b: (0, min(most_a, most_b)),
    Op.OR: lambda a, most_a, b, most_b: (max(a, b), min(most_a + most_b, ONES)),
    Op.XOR: lambda a, most_a, b, most_b: (0, min(most_a + most_b, ONES)),
    Op.NOT: lambda a, most_a, *_: (ONES - most_a, ONES - a),
    Op.SHL: lambda by, most_by, b, most_b: (b << by, most_b << most_by),
    Op.SHR: lambda by, most_by, b, most_b: (b >> min(most_by, 256), most_b >> min(by, 256)),
    Op.LT: lambda a, most_a, b, most_b: (int(most_a < b), int(a < most_b)),
    Op.GT: lambda a, most_a, b, most_b: (int(a > most_b), int(most_a > b)),
    Op.EQ: lambda a, most_a, b, most_b: (
        int(a == most_a == b == most_b),
        int(a <= most_b and b <= most_a),
    ),
    Op.ISZERO: lambda a, most_a, *_: (int(not most_a), int(not a)),
    Op.BYTE: lambda *_: (0, 255),
    Op.CLZ: lambda *_: (0, 256),
}
