"""Recognises exact arithmetic that the optimiser has left no function around."""

from itertools import islice, permutations
from math import prod
from random import Random

from referee.chain.bytecode import WORD, Op
from referee.invariants.decisions.clearing.uses import uses
from referee.invariants.decisions.dataflow.formulas import FORMULAS, TRIES, Formula, draw
from referee.invariants.decisions.dataflow.run import Sample
from referee.invariants.decisions.dataflow.terms import (
    ONES,
    Term,
    Word,
    breadth_first,
    evaluate,
    is_op,
    operands,
    parts_of,
    value_of,
)

_NEAREST = 150
_FAR_BELOW = 2**232
_DIFFERENCES = (Op.SUB, Op.LT, Op.GT, Op.EQ, Op.ISZERO, Op.ADD, Op.XOR)


def inlined_around(sample: Sample) -> str | None:
    """The formula that a comparison is part of, if it has no jumps and no other use."""
    test = sample.result
    if not isinstance(test, Term):
        return None
    for result in islice(breadth_first([test], lambda each: each.users.values()), _NEAREST):
        parts = list(islice(breadth_first(list[Word]([result]), parts_of), _NEAREST))
        for formula in (each for each in FORMULAS if each.arguments <= 2):
            for args in permutations(parts, formula.arguments):
                values = list(map(value_of, args))
                is_telling = isinstance(args[0], Term) and values[-1] > 1
                fits = is_telling and formula.exact(*values) == result.value
                if fits and _only_feeds(test, result) and _agrees(formula, args, result, test):
                    return formula.name
    return None


def _only_feeds(test: Term, result: Term) -> bool:
    beyond = {each.term for each in uses(result)}
    return not any(e.term.escapes or e.term.jumps for e in uses(test) if e.term not in beyond)


def _agrees(formula: Formula, args: tuple[Word, ...], result: Term, test: Term) -> bool:
    random, turned = Random(0), False
    for _ in range(TRIES):
        values = {each: draw(random) for each in args if isinstance(each, Term)}
        given = [values[each] if isinstance(each, Term) else each for each in args]
        if (len(args) == 1 or given[-1]) and (exact := formula.exact(*given)) < WORD:
            if evaluate(result, values) != exact:
                return False
            turned |= evaluate(test, values) != test.value
    return turned


def needs_wide_product(sample: Sample) -> bool:
    """Whether only the upper word of a 512-bit product decides it, and this one is far smaller."""
    parts = breadth_first([sample.result], lambda each: operands(each, *_DIFFERENCES))
    leaves = {each for each in parts if not is_op(each, *_DIFFERENCES)} - {0}
    products = {each.op: each for each in leaves if isinstance(each, Term)}
    if len(leaves) != 2 or products.keys() != {Op.MUL, Op.MULMOD}:
        return False
    low, wide = products[Op.MUL], products[Op.MULMOD]
    if {*low.args, ONES} != {*wide.args} or prod(map(value_of, low.args)) >= _FAR_BELOW:
        return False
    # While the product fits a word, the two are equal.
    turns = (evaluate(sample.result, {low: n, wide: n}) for n in (0, 1, 2**128, ONES - 1))
    return all(bool(each) == sample.outcome for each in turns)
