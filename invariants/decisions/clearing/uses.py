"""What the result of a comparison or a mask goes on to decide."""

from collections.abc import Iterator
from typing import NamedTuple

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.terms import SLICE, Term


class Use(NamedTuple):
    """`rises` says which way the term moves if the result does, or is None if that is unclear."""

    term: Term
    rises: bool | None


def uses(result: Term, rises: bool | None = None) -> Iterator[Use]:
    waiting, seen = [Use(result, rises)], set()
    while waiting:
        if (use := waiting.pop()) not in seen:
            seen.add(use)
            yield use
            for user in use.term.users.values():
                if use.rises is None or user.op not in (Op.ISZERO, Op.AND, Op.OR, SLICE):
                    waiting.append(Use(user, None))
                else:
                    waiting.append(Use(user, use.rises != (user.op == Op.ISZERO)))


def is_used(result: Term) -> bool:
    return any(each.term.escapes or each.term.jumps for each in uses(result))
