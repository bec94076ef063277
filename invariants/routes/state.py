"""One path through the code: what it has stored, assumed and done so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from referee.invariants.routes.facts import Facts
from referee.invariants.routes.terms import Kind, Term, symbol
from referee.spec.routes import Route, RouteKind, SourceLine

Trail = tuple[SourceLine, ...]


class Cell(NamedTuple):
    """The last write to a place. It may have hit any other key too, hence the new `version`."""

    version: int
    keys: tuple[Term, ...] | None = None
    value: Term | None = None


Storage = Mapping[str, Cell]
"""By place: a variable and the fields below it, without keys, such as `game:G.player[].balance`."""


def stored(storage: Storage, place: str, keys: tuple[Term, ...]) -> Term:
    cell = storage.get(place, Cell(0))
    if cell.value is not None and cell.keys == keys:
        return cell.value
    return symbol("entry", place, keys, cell.version)


def looked_up(
    storage: Storage, place: str, keys: tuple[Term, ...], inverses: Mapping[str, str]
) -> Term:
    """As `stored`, but knowing that a place undoes its inverse."""
    value = stored(storage, place, keys)
    key = keys[0].atom if place in inverses else None
    unwritten = value.atom is not None and value.atom[:3] == ("entry", place, keys)
    if unwritten and key and (key.kind, key.name) == ("entry", inverses[place]):
        return key.parts[0]
    return value


BALANCES = "token balances"
"""A place whose version rises when transfers leave a path's effects for a `Step`."""


def opening_balance(storage: Storage, token: Term, holder: Term, other_moves: int = 0) -> Term:
    version = Term(storage.get(BALANCES, Cell(0)).version)
    return symbol("balance", "", (token, holder, version), other_moves)


@dataclass(frozen=True)
class Pointer:
    """Into storage. `shape` is Slither's type of what it points at."""

    place: str
    keys: tuple[Term, ...]
    shape: Any = field(compare=False)


@dataclass(frozen=True)
class Memory:
    address: int


@dataclass(frozen=True)
class Encoded:
    """ABI-encoded values. With a signature, they are calldata."""

    values: tuple["Value", ...]
    signature: str | None = None


Value = Term | Pointer | Memory | Encoded | tuple["Value", ...]


class Block(NamedTuple):
    """A struct or array in memory. Parts not in `parts` come from `rest`."""

    parts: Mapping[str | Term, Value]
    rest: Term | tuple[Pointer, Storage]


@dataclass(frozen=True)
class Write:
    place: str
    keys: tuple[Term, ...]
    old: Term
    new: Term
    direction: Literal["+", "-"] | None
    trail: Trail
    before: Storage = field(compare=False)
    after: Storage = field(compare=False)


@dataclass(frozen=True)
class Transfer:
    token: Term
    sender: Term
    recipient: Term
    amount: Term
    trail: Trail


@dataclass(frozen=True)
class Hazard:
    """An effect that no policy allows."""

    kind: RouteKind
    asset: Term | str
    recipient: Term | str
    amount: Term | str
    trail: Trail


Effect = Write | Transfer | Hazard


@dataclass(frozen=True, eq=False)
class Step:
    """An inner call whose effects, alone in `state`, were allowed as `routes`."""

    state: "State"
    routes: tuple[Route, ...]


@dataclass(frozen=True)
class State:
    storage: Storage = field(default_factory=dict)
    memory: Mapping[int, Block] = field(default_factory=dict)
    facts: Facts = frozenset()
    effects: tuple[Effect, ...] = ()
    loose: frozenset[tuple[Write, Facts]] = frozenset()
    """Writes that keep no two paths apart: any of them may have happened."""
    steps: frozenset[Step] = frozenset()
    """Like loose writes, any of them may have happened."""
    steering: frozenset[tuple[str, str]] = frozenset()
    """Places that reached an outside call, each with the record that the policy calls it."""
    blind: bool = False
    """The path went through a gap, so its books cannot be expected to balance."""
    clock: int = 0

    def fresh(
        self, name: str, kind: Kind = "unknown", parts: tuple[Term, ...] = ()
    ) -> tuple["State", Term]:
        return replace(self, clock=self.clock + 1), symbol(kind, name, parts, self.clock + 1)

    def allocate(self, block: Block) -> tuple["State", Memory]:
        address = self.clock + 1
        return replace(self, clock=address, memory={**self.memory, address: block}), Memory(address)

    def doing(self, effect: Effect) -> "State":
        return replace(self, effects=(*self.effects, effect))


Outcome = tuple[State, Value]
