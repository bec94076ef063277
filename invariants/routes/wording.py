"""Symbolic values in a reviewer's words."""

from referee.invariants.routes.books import Books
from referee.invariants.routes.terms import Atom, Term, origins


def place_name(books: Books, place: str) -> str:
    record = books.records.get(place)
    return record.name if record else place.partition(":")[2]


def describe(books: Books, value: Term | str) -> str:
    if isinstance(value, str):
        return value
    if not value.atoms:
        return hex(value.constant) if value.constant >> 96 else str(value.constant)
    if value.atom and value.atom.kind != "op":
        return _atom(books, value.atom)
    names = sorted({_atom(books, each) for each in origins(value)})
    return f"computed from {', '.join(names)}" if names else "a constant"


def _atom(books: Books, atom: Atom) -> str:
    if atom.kind == "entry":
        return f"the {place_name(books, atom.name)}"
    if atom.kind == "argument":
        return f"the argument {atom.name.rpartition(' ')[2]}".strip()
    if atom.kind == "balance":
        return "a token balance"
    return f"the {atom.name}" if atom.kind == "party" else atom.name
