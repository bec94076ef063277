"""Finds the storage behind each record of a policy, by running the public view that shows it."""

from dataclasses import dataclass, field

from referee.invariants.routes.data import flatten
from referee.invariants.routes.deployment import arguments_of
from referee.invariants.routes.interpreter import Interpreter
from referee.invariants.routes.policy import ARGUMENT, CALLER, Ledger, Policy, Record, View
from referee.invariants.routes.state import State, Storage, looked_up, stored
from referee.invariants.routes.terms import NOUGHT, SENDER, Atom, Term, origins, rewrite
from referee.spec.routes import Gap


@dataclass(frozen=True)
class Formula:
    """What an accruing ledger owes under a key, as its view computes it."""

    ledger: Ledger
    term: Term
    inputs: frozenset[str]
    """The places that it reads under that key."""
    indexes: frozenset[str]
    scale: int

    def value(self, storage: Storage, keys: tuple[Term, ...]) -> Term:
        def fill(atom: Atom) -> Term | None:
            if atom.kind == "argument":
                return keys[atom.serial]
            return stored(storage, atom.name, atom.parts) if atom.kind == "entry" else None

        return rewrite(self.term, fill)


@dataclass
class Books:
    ledgers: dict[str, Ledger]
    records: dict[str, Record] = field(default_factory=dict)
    """By place."""
    places: dict[str, str] = field(default_factory=dict)
    """By the record's name."""
    formulas: list[Formula] = field(default_factory=list)
    feeders: set[str] = field(default_factory=set)
    """Places that no view shows, but from which a record's growth is computed."""
    inverses: dict[str, str] = field(default_factory=dict)
    """For a place, the one whose values it maps back to their keys."""
    inert: set[str] = field(default_factory=set)
    """Places that the policy leaves out of its `Inputs`."""

    @property
    def ordered(self) -> frozenset[str]:
        return frozenset(place for place, record in self.records.items() if not record.shuffled)

    def related(self, which: int | str | None, keys: tuple[Term, ...], at: Storage) -> Term | None:
        """An entry's holder or group."""
        if isinstance(which, str):
            return looked_up(at, self.places[which], keys, self.inverses)
        return None if which is None else keys[which]

    def source_of(self, atom: Atom) -> str:
        """The name by which a policy refers to a value's origin."""
        if atom.kind == "entry":
            record = self.records.get(atom.name)
            return record.name if record else atom.name.partition(":")[0]
        return {"argument": ARGUMENT, "caller": CALLER}.get(atom.kind, atom.name)

    def sources(self, term: Term) -> set[str]:
        return {self.source_of(each) for each in origins(term)}

    def key_sources(self, key: Term) -> set[str]:
        """As `sources`, but a key that was looked up for an address comes from that address."""
        found = set()
        for each in origins(key):
            looked_up_for = each.kind == "entry" and each.name in self.inverses.values()
            found |= self.key_sources(each.parts[0]) if looked_up_for else {self.source_of(each)}
        return found


def find_books(interpreter: Interpreter, policy: Policy) -> Books | None:
    """None, with a gap for each, if a view does not show which storage it stands for."""
    books = Books({each.record.name: each for each in policy.ledgers})
    missing = []
    for record in (*(each.record for each in policy.ledgers if not each.accrual), *policy.records):
        if record.view is None:
            continue
        parts = _summands if record.view.summand else origins
        read = {each for term in _results(interpreter, record.view) for each in parts(term)}
        places = {each.name for each in read if each.kind == "entry"}
        if len(places) != 1 or places & books.records.keys():
            missing.append((record.name, record.view))
            continue
        (books.places[record.name],) = places
        books.records[books.places[record.name]] = record
    for ledger in policy.ledgers:
        if ledger.is_surplus:
            place = f"{ledger.custodian}:the {ledger.record.name}"
            books.places[ledger.record.name], books.records[place] = place, ledger.record
        if ledger.accrual and (view := ledger.record.view):
            if formula := _formula(ledger, _results(interpreter, view)):
                books.formulas.append(formula)
                books.records = (
                    dict.fromkeys(formula.inputs | formula.indexes, ledger.record) | books.records
                )
            else:
                missing.append((ledger.record.name, view))
    for name, view in missing:
        reason = f"cannot tell from {view.signature} where the {view.contract} keeps the {name}"
        interpreter.gaps[Gap(reason, None)] = None
    if missing:
        return None
    for inert in (view for each in policy.inputs for view in each.apart_from):
        shown = (term.atom for term in _results(interpreter, inert))
        books.inert |= {atom.name for atom in shown if atom and atom.kind == "entry"}
    books.inverses = {
        books.places[each.inverse_of]: books.places[each.name]
        for each in policy.records
        if each.inverse_of
    }
    return books


def _summands(term: Term) -> frozenset[Atom]:
    return frozenset(atom for atom, factor in term.atoms if factor == 1)


def _results(interpreter: Interpreter, view: View) -> list[Term]:
    function = interpreter.program.entry_points[view.contract].get(view.signature)
    if function is None:
        return []
    results = []
    arguments = arguments_of(function)
    for state, words in interpreter.enter(view.contract, function, arguments, SENDER, State()):
        assert isinstance(words, tuple)
        if len(words) == 1 and (fields := interpreter.data.spread(state, function, words[0])):
            words = fields
        if view.word < len(words):
            results.append(flatten(state, words[view.word]))
    return results


def _formula(ledger: Ledger, results: list[Term]) -> Formula | None:
    # Other paths through the view are shortcuts for entries that earn nothing.
    term = max(results, key=lambda each: len(set(origins(each))), default=NOUGHT)
    entries: set[Atom] = set()
    scales: set[int] = set()
    pending = [term]
    while pending:
        for atom, _ in pending.pop().atoms:
            pending += atom.parts
            if atom.kind == "entry":
                entries.add(atom)
            elif atom.name == "/" and not atom.parts[1].atoms:
                scales.add(atom.parts[1].constant)
    inputs = {
        each.name
        for each in entries
        if each.parts and all(key.atom and key.atom.kind == "argument" for key in each.parts)
    }
    indexes = {each.name for each in entries} - inputs
    if not inputs or not indexes or len(scales) != 1:
        return None
    return Formula(ledger, term, frozenset(inputs), frozenset(indexes), scales.pop())
