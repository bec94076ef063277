"""A finished path, read in the terms of a policy."""

from collections.abc import Iterator
from dataclasses import replace

from referee.invariants.routes.books import Books
from referee.invariants.routes.facts import is_zero
from referee.invariants.routes.policy import ANYONE, ARGUMENT, CALLER, COMPUTED, ZERO, Record
from referee.invariants.routes.roles import Role
from referee.invariants.routes.state import State, Write
from referee.invariants.routes.terms import NOUGHT, ONE, SENDER, Atom, Term, party, rewrite


class Path:
    def __init__(self, state: State, role: Role, books: Books) -> None:
        self.state, self.role, self.books = state, role, books
        written = [each for each in state.effects if isinstance(each, Write)]
        self._opened = set(self._openings(written))
        self.writes = [
            replace(each, old=self.settled(each.old), new=self.settled(each.new))
            for each in written
        ]

    def is_zero(self, term: Term) -> bool:
        return is_zero(self.state.facts, term)

    def is_new(self, record: Record, keys: tuple[Term, ...]) -> bool:
        return bool(keys) and (record.opened_by, keys[0]) in self._opened

    def settled(self, term: Term) -> Term:
        """The term, given that the entries which this path opens were empty."""

        def empty(atom: Atom) -> Term | None:
            record = self.books.records.get(atom.name) if atom.kind == "entry" else None
            return NOUGHT if record and self.is_new(record, atom.parts) else None

        return rewrite(term, empty) if self._opened else term

    def writes_to(self, name: str) -> list[Write]:
        records = self.books.records
        return [w for w in self.writes if w.place in records and records[w.place].name == name]

    def is_one_of(self, value: Term | None, names: tuple[str, ...]) -> bool:
        if ANYONE in names or value is None:
            return ANYONE in names
        known = {CALLER: SENDER, ZERO: NOUGHT}
        known |= {name: Term(int(name, 16)) for name in names if name.startswith("0x")}
        if any(self.is_zero(value - known.get(name, party(name))) for name in names):
            return True
        if ARGUMENT in names and self.books.sources(value) == {ARGUMENT} and value.atom:
            return True
        if COMPUTED in names and value.atoms and ARGUMENT not in self.books.sources(value):
            return True
        atom = value.atom
        record = self.books.records.get(atom.name) if atom and atom.kind == "entry" else None
        return record is not None and record.name in names

    def _openings(self, writes: list[Write]) -> Iterator[tuple[str, Term]]:
        for write in writes:
            if (record := self.books.records.get(write.place)) is None:
                continue
            if record.counts and write.new - write.old == ONE:
                yield record.name, write.old if record.counts == "next" else write.new
            elif write.keys and write.new == ONE and self.is_zero(write.old):
                yield record.name, write.keys[0]
