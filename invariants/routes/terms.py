"""Symbolic values: sums of atoms, so that amounts can be shown to cancel."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["caller", "origin", "party", "argument", "entry", "balance", "op", "unknown"]


class Atom(NamedTuple):
    """An `entry` is a read of storage: `name` is its place and `parts` are its keys.

    `serial` tells apart values that look alike, such as reads before and after a write.
    """

    kind: Kind
    name: str
    parts: tuple["Term", ...] = ()
    serial: int = 0


@dataclass(frozen=True, slots=True)
class Term:
    constant: int = 0
    atoms: frozenset[tuple[Atom, int]] = frozenset()

    def __add__(self, other: "Term") -> "Term":
        factors = dict(self.atoms)
        for each, factor in other.atoms:
            factors[each] = factors.get(each, 0) + factor
        kept = frozenset(pair for pair in factors.items() if pair[1])
        return Term(self.constant + other.constant, kept)

    def __sub__(self, other: "Term") -> "Term":
        return self + other.times(-1)

    def times(self, factor: int) -> "Term":
        if not factor:
            return NOUGHT
        return Term(self.constant * factor, frozenset((a, n * factor) for a, n in self.atoms))

    @property
    def atom(self) -> Atom | None:
        """The atom, if the term is nothing else."""
        if self.constant or len(self.atoms) != 1:
            return None
        ((only, factor),) = self.atoms
        return only if factor == 1 else None

    @property
    def is_sum(self) -> bool:
        """Whether nothing in it is subtracted, so that it cannot be negative."""
        return self.constant >= 0 and all(factor > 0 for _, factor in self.atoms)


NOUGHT, ONE = Term(0), Term(1)


def symbol(kind: Kind, name: str, parts: Iterable[Term] = (), serial: int = 0) -> Term:
    return Term(0, frozenset({(Atom(kind, name, tuple(parts), serial), 1)}))


SENDER, ORIGIN = symbol("caller", "the caller"), symbol("origin", "tx.origin")


def party(name: str) -> Term:
    return symbol("party", name)


def party_of(term: Term) -> str | None:
    return term.atom.name if term.atom and term.atom.kind == "party" else None


def total(terms: Iterable[Term]) -> Term:
    return sum(terms, NOUGHT)


def operation(name: str, *parts: Term) -> Term:
    """The same operation on the same operands gives the same atom."""
    if name == "*":
        left, right = parts
        if not left.atoms:
            return right.times(left.constant)
        if not right.atoms:
            return left.times(right.constant)
    elif name == "/":
        left, right = parts
        if left == NOUGHT:
            return NOUGHT
        if not left.atoms and not right.atoms and right.constant:
            return Term(left.constant // right.constant)
    elif name == "**" and not any(part.atoms for part in parts) and parts[1].constant <= 256:
        return Term(parts[0].constant ** parts[1].constant)
    return symbol("op", name, parts)


@lru_cache(maxsize=1 << 16)
def origins(term: Term) -> frozenset[Atom]:
    """What the value is computed from. Keys and indexes only select, so they are left out."""
    found: set[Atom] = set()
    for each, _ in term.atoms:
        if each.kind != "op":
            found.add(each)
            continue
        for part in each.parts[:1] if each.name == "[]" else each.parts:
            found |= origins(part)
    return frozenset(found)


def alternatives(term: Term) -> set[Term]:
    """The values that it had on the paths which were joined to make it."""
    if term.atom and term.atom.kind == "op" and term.atom.name == "one of":
        return {each for part in term.atom.parts for each in alternatives(part)}
    return {term}


def rewrite(term: Term, replace: Callable[[Atom], Term | None]) -> Term:
    """Replace atoms from the inside out, simplifying on the way."""
    result = Term(term.constant)
    for each, factor in term.atoms:
        parts = tuple(rewrite(part, replace) for part in each.parts)
        if each.kind == "op" and not each.serial:
            value = operation(each.name, *parts)
        else:
            value = replace(each._replace(parts=parts)) or symbol(*each[:2], parts, each.serial)
        result += value.times(factor)
    return result
