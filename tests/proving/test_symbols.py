"""The stand-ins must agree with Python's own integers, whatever the signs."""

import operator
from itertools import product

import pytest

from referee.invariants.proving.logic import Table, all_of, any_of, implies, negate, pick
from referee.invariants.proving.prover import prove
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.spec.clauses import Clause

RULE = Clause("TOY-1", "published", "toys", "Symbols mean what integers do.")

OPERATIONS = {
    **{
        name: getattr(operator, name)
        for name in ("add", "sub", "mul", "floordiv", "mod", "lt", "le", "gt", "ge", "eq", "ne")
    },
    "min": min,
    "max": max,
    "abs": lambda a, b: abs(a) - abs(-b),
    "power": lambda a, b: a**3 - b**2,
    "shifts": lambda a, b: (a << 2) + (b >> 1),
    "divmod": lambda a, b: 100 * divmod(a, 4)[0] + divmod(b, -3)[1],
    "truthiness": lambda a, b: 1 if a - 3 else 2 if not b + 2 else 3,
    "booleans as numbers": lambda a, b: (a > 0) + 2 * (b > 0) + a * (b < 0) - (a < 0) * (b < 0),
    "and, or": lambda a, b: ((a > 0) & (b > 0)) | (a == b),
    "equal booleans": lambda a, b: (a > 0) == (b > 0),
    "logic": lambda a, b: pick(implies(a > 0, negate(b > 0)), a, b),
    "quantifiers": lambda a, b: all_of([a > -7, any_of([b > 0, a == 3]), True]),
    "key": lambda a, b: {3: 10, -7: 20}.get(a, b),
    "table": lambda a, b: Table((10, 20, 30, 40))[a % 4] + Table((1, 2, 3))[b % 3 - 3],
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_agrees_with_python(name):
    operation = OPERATIONS[name]

    def agree(inputs):
        a, b = inputs.choice("operands", list(product((-7, 0, 3, 8), (-2, 3))))
        x, y = inputs.integer("x", a, a), inputs.integer("y", b, b)
        yield Obligation("two symbols agree", operation(x, y) == operation(a, b))
        yield Obligation("a symbol on the left agrees", operation(x, b) == operation(a, b))
        yield Obligation("a symbol on the right agrees", operation(a, y) == operation(a, b))

    [proof] = prove(lambda _: [Theorem(name, "", (RULE,), (Case(name, agree),))], None)
    assert (proof.status, proof.detail) == ("proved", "")
