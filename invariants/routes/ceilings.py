"""How large an amount can be, as a share of the ledger that it is drawn from."""

from collections.abc import Callable
from math import inf

from referee.invariants.routes.terms import Atom, Term

_Bound = Callable[[Atom], float]


def ceiling(term: Term, of_origin: _Bound) -> float:
    """An upper bound, given one for each origin. Infinite for an operation not listed here."""
    added = (factor * _of_atom(atom, of_origin) for atom, factor in term.atoms if factor > 0)
    return term.constant + sum(added)


def is_scaled(term: Term, is_scale: Callable[[Atom], bool]) -> bool:
    """Whether the term is zero whenever the origins that `is_scale` picks are."""
    added = (atom for atom, factor in term.atoms if factor > 0)
    return term.constant <= 0 and all(_is_scaled_atom(atom, is_scale) for atom in added)


def _is_scaled_atom(atom: Atom, is_scale: Callable[[Atom], bool]) -> bool:
    if atom.kind != "op":
        return is_scale(atom)
    scaled = (is_scaled(each, is_scale) for each in atom.parts)
    if atom.name == "/":
        return next(scaled)
    if atom.name in ("*", "min"):
        return any(scaled)
    return atom.name in ("one of", "max") and all(scaled)


def _of_atom(atom: Atom, of_origin: _Bound) -> float:
    if atom.kind != "op":
        return of_origin(atom)
    if atom.name == "*":
        for share, count in (atom.parts, atom.parts[::-1]):
            if share.atom and share.atom.name == "/" and share.atom.parts[1] == count:
                return ceiling(share.atom.parts[0], of_origin)
    parts = [ceiling(each, of_origin) for each in atom.parts]
    if atom.name == "*":
        return parts[0] * parts[1]
    if atom.name == "/" and not atom.parts[1].atoms and parts[1]:
        return parts[0] / parts[1]
    if atom.name == "min":
        return min(parts)
    return max(parts) if atom.name in ("one of", "max") else inf
