"""Works out which other value of an input would take a decision the other way."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import z3

from referee.chain.bytecode import ARITHMETIC, Op
from referee.chain.hashing import keccak
from referee.invariants.decisions.dataflow.memory import word_at
from referee.invariants.decisions.dataflow.run import Sample
from referee.invariants.decisions.dataflow.terms import (
    LOOKUP,
    SLICE,
    Condition,
    Term,
    Values,
    Word,
    is_variable,
    ones,
    subterms,
    value_of,
    variables,
)
from referee.invariants.decisions.solving.intervals import Range
from referee.invariants.decisions.solving.paths import path_to, solve
from referee.invariants.decisions.solving.solver import Query

_NEAR, _GUESSES = 300, 40_000
# Steps of Z3's, and of ours in guessing.
_EFFORT, _GUESSING = 2_000_000, 250_000


class Formula:
    """Conditions, as a function of some of their variables."""

    def __init__(self, conditions: Sequence[Condition], free: Sequence[Term]) -> None:
        self.conditions, self.free = conditions, free
        terms = subterms(*(word for word, _ in conditions))
        self.terms = [e for e in terms if not (is_variable(e) or variables(e).isdisjoint(free))]

    def holds(self, values: Values) -> bool:
        known: dict[Word, int] = {**values}  # type: ignore[dict-item]
        for term in self.terms:
            known[term] = _computed(term, [known.get(each, value_of(each)) for each in term.args])
        return all(bool(known.get(word, value_of(word))) == way for word, way in self.conditions)

    def solved_exactly(self, of_variable: Callable[[Term], Range]) -> Values | None:
        """On words of 256 bits, which suits masks and shifts, and little else."""
        solver = z3.SolverFor("QF_BV")
        solver.set(rlimit=_EFFORT)
        known: dict[Word, Any] = {e: z3.BitVec(f"x{n}", 256) for n, e in enumerate(self.free)}
        for each in self.free:
            low, high = of_variable(each)
            solver.add(z3.ULE(low, known[each]), z3.ULE(known[each], high))

        def encoded(word: Word) -> Any:
            return known[word] if word in known else z3.BitVecVal(value_of(word), 256)

        for term in self.terms:
            if term.op not in _ON_BITS:
                return None
            known[term] = _ON_BITS[term.op](*map(encoded, term.args))
        solver.add(*((encoded(word) != 0) == way for word, way in self.conditions))
        if solver.check() != z3.sat:
            return None
        return {each: solver.model().eval(known[each], True).as_long() for each in self.free}


def invert(
    sample: Sample,
    free: Sequence[Term],
    of_variable: Callable[[Term], Range],
    *,
    hard: bool = True,
) -> Values | None:
    """Values that turn the decision, and keep its run on its path if there are such.

    Unless it is to try `hard`, it does only what is quick.
    """

    def held(variable: Term) -> Range:
        return of_variable(variable) if variable in free else (variable.value, variable.value)

    path = [each for each in path_to(sample) if not variables(each[0]).isdisjoint(free)]
    alone, on_path = Formula([sample.goal], free), Formula([sample.goal, *path], free)

    def candidates() -> Iterator[Values | str | None]:
        yield solve(sample, [sample.goal], held)
        query = Query(held)
        query.require([sample.goal])
        yield query.solve()
        if hard:
            yield _guessed(alone, held) if len(free) == 1 else None
            yield alone.solved_exactly(held)

    for found in candidates():
        if found and not isinstance(found, str):
            values = {each: found.get(each, each.value) for each in free}
            if alone.holds(values):
                formula = on_path if on_path.holds(values) else alone
                return _nearest(formula, values, held) if len(free) == 1 else values
    return None


def _guessed(formula: Formula, of_variable: Callable[[Term], Range]) -> Values | None:
    """One in some thousands will do if a hash is only taken modulo something small."""
    (variable,) = formula.free
    low, high = of_variable(variable)
    tries = min(_GUESSES, _GUESSING // (len(formula.terms) + 1))
    start = max(variable.value + 1, low)
    guesses = chain(range(start, min(start + tries, high + 1)), range(low, min(low + _NEAR, high)))
    return next(filter(formula.holds, ({variable: each} for each in guesses)), None)


def _nearest(formula: Formula, values: Values, of_variable: Callable[[Term], Range]) -> Values:
    """A count or a date should go no further than it must."""
    ((variable, far),) = values.items()
    low, high = of_variable(variable)
    near = min(max(variable.value, low), high)
    way = 1 if far > near else -1
    for each in range(near, far, way)[:_NEAR]:
        if formula.holds({variable: each}):
            return {variable: each}
    while abs(far - near) > 1:
        middle = (near + far) // 2
        near, far = (near, middle) if formula.holds({variable: middle}) else (middle, far)
    return {variable: far}


def _computed(term: Term, args: Sequence[int]) -> int:
    if term.op == SLICE:
        return args[0] >> args[1] & ones(args[2])
    if term.op == Op.KECCAK256:
        return int.from_bytes(keccak(b"".join(each.to_bytes(32) for each in args)[: term.about]))
    if term.op == LOOKUP:
        return value_of(word_at(term.about, args[0])) if args[0] < len(term.about) else 0
    return ARITHMETIC[term.op](*args)


def _flag(truth: Any) -> Any:
    return z3.If(truth, z3.BitVecVal(1, 256), z3.BitVecVal(0, 256))


_ON_BITS: dict[int, Callable[..., Any]] = {
    Op.ADD: lambda a, b: a + b,
    Op.SUB: lambda a, b: a - b,
    Op.MUL: lambda a, b: a * b,
    Op.DIV: lambda a, b: z3.If(b == 0, b, z3.UDiv(a, b)),
    Op.MOD: lambda a, b: z3.If(b == 0, b, z3.URem(a, b)),
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.XOR: lambda a, b: a ^ b,
    Op.NOT: lambda a: ~a,
    Op.SHL: lambda by, b: b << by,
    Op.SHR: lambda by, b: z3.LShR(b, by),
    Op.SAR: lambda by, b: b >> by,
    Op.LT: lambda a, b: _flag(z3.ULT(a, b)),
    Op.GT: lambda a, b: _flag(z3.UGT(a, b)),
    Op.SLT: lambda a, b: _flag(a < b),
    Op.SGT: lambda a, b: _flag(a > b),
    Op.EQ: lambda a, b: _flag(a == b),
    Op.ISZERO: lambda a: _flag(a == 0),
    SLICE: lambda word, low, width: z3.LShR(word, low) & (1 << width) - 1,
}
