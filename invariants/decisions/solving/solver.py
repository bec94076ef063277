"""Asks Z3 whether conditions can hold together.

Words are integers and the arithmetic is linear, as Z3 can take minutes over anything else. What
does not fit that may have any value in its range, which can only keep a decision open.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import z3

from referee.chain.bytecode import ARITHMETIC, WORD, Op
from referee.invariants.decisions.dataflow.run import Run
from referee.invariants.decisions.dataflow.terms import (
    ONES,
    SLICE,
    Condition,
    Term,
    Values,
    Word,
    bottom_up,
    evaluate,
    is_variable,
    operands,
    support_of,
    value_of,
    variables,
)
from referee.invariants.decisions.solving.intervals import Intervals, Range

# Counted in Z3's own steps, so that the answer does not depend on the machine.
_EFFORT = 200_000
# Some of its steps on long numbers go uncounted.
_MILLISECONDS = 3_000
_CASES = 255


class Query:
    """Each variable is free within its range, as far as the first `jumps` of a run leave it."""

    def __init__(
        self, of_variable: Callable[[Term], Range], run: Run | None = None, jumps: int = 0
    ) -> None:
        self._intervals = Intervals(of_variable, run, jumps, strict=True)
        self._of_variable = of_variable
        self._solver = z3.SimpleSolver()
        self._solver.set(rlimit=_EFFORT, timeout=_MILLISECONDS)
        self._encoded: dict[Term, Any] = {}
        self._products: dict[frozenset[Word], Any] = {}

    def rules_out(self, condition: Condition) -> bool:
        """Whether the ranges alone do, which takes no solver."""
        low, high = self._intervals.of(condition[0])
        return not high if condition[1] else low > 0

    def fails_for_each_value(self, condition: Condition) -> bool:
        """Whether it has one free variable, of few values, and each has been tried in vain."""
        word, holds = condition
        free = [each for each in variables(word) if not self._is_held(each)]
        if len(free) != 1:
            return False
        low, high = self._intervals.of(free[0])
        results = (evaluate(word, {free[0]: value}) for value in range(low, high + 1))
        return high - low <= _CASES and all(e is not None and bool(e) != holds for e in results)

    def require(self, conditions: Sequence[Condition]) -> None:
        for word, holds in conditions:
            self._solver.add(self._truth(word) if holds else z3.Not(self._truth(word)))

    def solve(self) -> Values | Literal["impossible", "unknown"]:
        answer = self._solver.check()
        if answer != z3.sat:
            return "impossible" if answer == z3.unsat else "unknown"
        model = self._solver.model()
        return {
            term: model.eval(each, model_completion=True).as_long()
            for term, each in self._encoded.items()
            if is_variable(term) and not isinstance(each, int)
        }

    def _truth(self, word: Word) -> Any:
        encoded = self._number(word)
        if isinstance(encoded, int):
            return z3.BoolVal(bool(encoded))
        return encoded if z3.is_bool(encoded) else encoded != 0

    def _number(self, word: Word) -> Any:
        """An integer of Python's or of Z3's, or a truth value of Z3's."""
        if isinstance(word, int):
            return word
        for term in bottom_up(word, self._is_encoded):
            self._encoded[term] = self._encode(term)
        return self._encoded[word]

    def _is_encoded(self, term: Term) -> bool:
        if term not in self._encoded and all(map(self._is_held, variables(term))):
            self._encoded[term] = term.value
        return term in self._encoded

    def _is_held(self, variable: Term) -> bool:
        return self._of_variable(variable) == (variable.value, variable.value)

    def _integer(self, word: Word) -> Any:
        encoded = self._number(word)
        if isinstance(encoded, int):
            return z3.IntVal(encoded)
        return z3.If(encoded, 1, 0) if z3.is_bool(encoded) else encoded

    def _unknown(self, term: Term) -> Any:
        low, high = self._intervals.of(term)
        unknown = z3.Int(f"x{len(self._encoded)}")
        self._solver.add(low <= unknown, unknown <= high)
        return unknown

    def _encode(self, term: Term) -> Any:
        op, args = term.op, term.args
        if is_variable(term) or op == Op.KECCAK256:
            return self._unknown(term)
        if op == Op.ISZERO:
            return z3.Not(self._truth(args[0]))
        if op in (Op.AND, Op.OR) and all(support_of(each) <= 1 for each in args):
            return (z3.And if op == Op.AND else z3.Or)(*map(self._truth, args))
        exact = self._arithmetic(term, *map(self._integer, args))
        if term.is_amount and op not in (Op.ADD, Op.SUB):
            self._solver.add(exact <= self._intervals.of(term)[1])
        return exact

    def _arithmetic(self, term: Term, a: Any, b: Any = None, c: Any = None) -> Any:
        op, args = term.op, term.args
        most = [self._intervals.of(each)[1] for each in args]
        if op in _RELATIONS:
            return _RELATIONS[op](a, b)
        if op == Op.ADD:
            return a + b if sum(most) < WORD else z3.If(a + b < WORD, a + b, a + b - WORD)
        if op == Op.SUB:
            return z3.If(a >= b, a - b, a - b + WORD)
        if op == Op.MUL:
            product = self._product(*args)
            return product if most[0] * most[1] < WORD else product % WORD
        if op == Op.DIV:
            return z3.If(b == 0, 0, self._quotient(term, a, b))
        if op == Op.MOD and z3.is_int_value(b) and b.as_long():
            return a % b
        if op == Op.MULMOD and isinstance(args[2], int) and most[0] * most[1] < args[2]:
            return self._product(*args[:2])
        if op == Op.NOT:
            return ONES - a
        if op == SLICE:
            low, size = 1 << value_of(args[1]), 1 << value_of(args[2])
            return a / low if most[0] // low < size else a / low % size
        if isinstance(args[0], int) and op in (Op.SHL, Op.SAR, Op.SIGNEXTEND):
            return _shift(op, args[0], b)
        if op in (Op.OR, Op.XOR) and not support_of(args[0]) & support_of(args[1]):
            return a + b
        table = self._table(term, a, b) if op in (Op.SHL, Op.SHR, Op.BYTE, Op.EXP) else None
        return self._bounded(term, a, b) if table is None else table

    def _table(self, term: Term, a: Any, b: Any) -> Any:
        """A constant that an index picks from, such as a bitmap, goes case by case."""
        index, constant, word = (b, a, term.args[1]) if term.op == Op.EXP else (a, b, term.args[0])
        low, high = self._intervals.of(word)
        if not z3.is_int_value(constant) or (term.op == Op.EXP and high > _CASES):
            return None
        known, table = constant.as_long(), z3.IntVal(0)
        for each in range(low, min(high, _CASES) + 1):
            args = (known, each) if term.op == Op.EXP else (each, known)
            if value := ARITHMETIC[term.op](*args):
                table = z3.If(index == each, value, table)
        return table

    def _product(self, *factors: Word) -> Any:
        a, b = map(self._integer, factors)
        if z3.is_int_value(a) or z3.is_int_value(b):
            return a * b
        if (key := frozenset(factors)) not in self._products:
            (least_a, most_a), (least_b, most_b) = map(self._intervals.of, factors)
            self._products[key] = product = z3.Int(f"product{len(self._products)}")
            self._solver.add(product <= a * most_b, product <= b * most_a)
            self._solver.add(product >= a * least_b, product >= b * least_a)
            self._solver.add(z3.Or(a == 0, b == 0, z3.And(product >= a, product >= b)))
        return self._products[key]

    def _quotient(self, term: Term, a: Any, b: Any) -> Any:
        dividend, divisor = term.args
        # This is how a product is checked for overflow.
        if divisor in (factors := operands(dividend, Op.MUL)):
            x, y = factors
            if self._intervals.of(x)[1] * self._intervals.of(y)[1] < WORD:
                return self._integer(y if divisor == x else x)
        if z3.is_int_value(b):
            return a / max(b.as_long(), 1)
        quotient = self._unknown(term)
        self._solver.add(quotient <= a, z3.Or(b == 0, (quotient == 0) == (a < b)))
        return quotient

    def _bounded(self, term: Term, a: Any, b: Any) -> Any:
        result = self._unknown(term)
        if term.op == Op.AND:
            self._solver.add(result <= a, result <= b)
        elif term.op == Op.OR:
            self._solver.add(result >= a, result >= b, result <= a + b)
        elif term.op == Op.MOD:
            self._solver.add(z3.If(a < b, result == a, z3.Or(result < b, b == 0)))
        elif term.op == Op.XOR:
            self._solver.add((result == 0) == (a == b), result <= a + b)
        return result


def _signed(word: Any) -> Any:
    return z3.If(word < WORD // 2, word, word - WORD)


def _shift(op: int, by: int, word: Any) -> Any:
    if op == Op.SHL:
        return word * (1 << by)
    if op == Op.SAR:
        scale = 1 << min(by, 256)
        return z3.If(word < WORD // 2, word / scale, word / scale + (WORD - WORD // scale))
    size = 1 << 8 * min(by, 31) + 8
    return z3.If(word % size < size // 2, word % size, word % size + (WORD - size))


_RELATIONS: dict[int, Callable[[Any, Any], Any]] = {
    Op.LT: lambda a, b: a < b,
    Op.GT: lambda a, b: a > b,
    Op.EQ: lambda a, b: a == b,
    Op.SLT: lambda a, b: _signed(a) < _signed(b),
    Op.SGT: lambda a, b: _signed(a) > _signed(b),
}
