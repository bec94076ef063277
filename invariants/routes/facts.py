"""What the conditions passed on a path say about its values."""

from functools import lru_cache
from typing import Literal, NamedTuple

from referee.invariants.routes.terms import NOUGHT, ONE, Atom, Term, operation


class Fact(NamedTuple):
    says: Literal["zero", "not zero", "not negative"]
    term: Term


Facts = frozenset[Fact]


def equality(left: Term, right: Term) -> Term:
    difference = left - right
    if not difference.atoms:
        return Term(int(difference == NOUGHT))
    return operation("is zero", difference)


def at_least(left: Term, right: Term) -> Term:
    """For unsigned operands."""
    difference = left - right
    if not difference.atoms:
        return Term(int(difference.constant >= 0))
    if left == NOUGHT:
        return equality(right, NOUGHT)
    return operation("is not negative", difference)


def negation(condition: Term) -> Term:
    return operation("!", condition) if condition.atoms else Term(int(condition == NOUGHT))


def assume(facts: Facts, condition: Term, holds: bool) -> list[Facts]:
    """One set of facts for each way in which the condition can come out so; none if it cannot."""
    if not condition.atoms:
        return [facts] if (condition != NOUGHT) == holds else []
    atom = condition.atom
    match (atom.name, atom.parts) if atom and atom.kind == "op" else None:
        case ("!", (inner,)):
            return assume(facts, inner, not holds)
        case ("&&" | "||" as name, (left, right)):
            decisive = name == "||"
            both = [
                after
                for before in assume(facts, left, not decisive)
                for after in assume(before, right, holds)
            ]
            return assume(facts, left, holds) + both if holds == decisive else both
        case ("is zero", (term,)):
            return _with_zero(facts, term, holds)
        case ("is not negative", (term,)):
            return [facts | {Fact("not negative", term if holds else term.times(-1) - ONE)}]
    return _with_zero(facts, condition, not holds)


def is_zero(facts: Facts, term: Term) -> bool:
    return term == NOUGHT or _reduce(_pivots(facts), term) == NOUGHT


def is_not_zero(facts: Facts, term: Term) -> bool:
    return Fact("not zero", term) in facts or Fact("not zero", term.times(-1)) in facts


def is_not_negative(facts: Facts, term: Term) -> bool:
    bounds = (fact.term for fact in facts if fact.says == "not negative")
    return term.is_sum or any((term - bound).is_sum for bound in bounds)


def _with_zero(facts: Facts, term: Term, zero: bool) -> list[Facts]:
    if zero:
        return [] if is_not_zero(facts, term) else [facts | {Fact("zero", term)}]
    known = Fact("zero", term) in facts or Fact("zero", term.times(-1)) in facts
    return [] if known else [facts | {Fact("not zero", term)}]


_Pivots = list[tuple[Atom, int, Term]]


@lru_cache(maxsize=4096)
def _pivots(facts: Facts) -> _Pivots:
    pivots: _Pivots = []
    for says, term in facts:
        if says == "zero" and (rest := _reduce(pivots, term)).atoms:
            pivots.append((*next(iter(rest.atoms)), rest))
    return pivots


def _reduce(pivots: _Pivots, term: Term) -> Term:
    """Gaussian elimination. The result is scaled, so only its being zero has a meaning."""
    for atom, factor, equation in pivots:
        if present := dict(term.atoms).get(atom):
            term = term.times(factor) - equation.times(present)
    return term
