"""The skeleton of every model action: guards, `admit`, effects."""

from typing import NamedTuple

from referee.spec.clauses import Clause, Refusal

ON_THE_LIMIT = "on the limit"
JUST_PAST = "one past the limit"


class Halted(Exception):
    """The action stopped at `admit`, having changed nothing."""


class Note(NamedTuple):
    """A clause that had a say in a call. It is evidence only if it `counts`."""

    clause: Clause
    case: str
    counts: bool


class Call:
    """One call to a model action, and the record of the clauses that decided it.

    An action states all of its guards on every call, so that a refusal lists every reason and
    one call is enough to learn which guards the action has. A `dry` call stops after them.
    """

    __slots__ = ("action", "dry", "edges", "effects", "failed", "guards", "permits", "sender")

    def __init__(self, action: str, sender: int, *, dry: bool = False) -> None:
        self.action = action
        self.sender = sender
        self.dry = dry
        self.guards: list[Refusal] = []
        self.failed: list[Refusal] = []
        self.edges: list[tuple[Refusal, str]] = []
        self.permits: list[Note] = []
        self.effects: list[Note] = []

    def require(self, holds: bool, refusal: Refusal, *, when: bool = True) -> None:
        """Refuse unless `holds`. The guard is moot if `when` is false."""
        self.guards.append(refusal)
        if when and not holds:
            self.failed.append(refusal)

    def at_most(self, value: int, limit: int, refusal: Refusal, *, when: bool = True) -> None:
        """Refuse if `value` exceeds `limit`. A run must try both sides of the limit."""
        self.guards.append(refusal)
        if not when:
            return
        if value > limit:
            self.failed.append(refusal)
            if value == limit + 1:
                self.edges.append((refusal, JUST_PAST))
        elif value == limit:
            self.edges.append((refusal, ON_THE_LIMIT))

    def at_least(self, value: int, limit: int, refusal: Refusal, *, when: bool = True) -> None:
        self.at_most(limit, value, refusal, when=when)

    def permit(self, clause: Clause, case: str = "", *, when: bool = True) -> None:
        """Name a clause that is broken if this call passes its guards and is refused anyway."""
        if when:
            self.permits.append(Note(clause, case, True))

    def admit(self) -> None:
        """End the guards."""
        if self.failed or self.dry:
            raise Halted

    def effect(self, clause: Clause, amount: int = 1, case: str = "", *, when: bool = True) -> None:
        """Name the clause behind an effect. One of zero amount shows nothing about the clause."""
        if when:
            self.effects.append(Note(clause, case, amount != 0))
