"""The skeleton of every model action: guards, `admit`, effects."""

from typing import Any, NamedTuple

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


class Rounding(NamedTuple):
    clause: Clause
    dust: int
    free: bool


class Call:
    """One call to a model action, and the record of the clauses that decided it.

    An action states all of its guards on every call, so that a refusal lists every reason and
    one call is enough to learn which guards the action has. A `dry` call stops after them.
    """

    __slots__ = (
        "action",
        "dry",
        "edges",
        "effects",
        "failed",
        "passed",
        "permits",
        "roundings",
        "sender",
    )

    def __init__(self, action: str, sender: int, *, dry: bool = False) -> None:
        self.action = action
        self.sender = sender
        self.dry = dry
        self.passed: list[Refusal] = []
        self.failed: list[Refusal] = []
        self.edges: list[tuple[Refusal, str]] = []
        self.permits: list[Note] = []
        self.effects: list[Note] = []
        self.roundings: list[Rounding] = []

    def require(self, holds: bool, refusal: Refusal, *, when: bool = True) -> None:
        """Refuse unless `holds`. The guard is moot if `when` is false."""
        if when:
            (self.passed if holds else self.failed).append(refusal)

    def at_most(self, value: int, limit: int, refusal: Refusal, *, when: bool = True) -> None:
        """Refuse if `value` exceeds `limit`. A run must try both sides of the limit."""
        if not when:
            return
        if value > limit:
            self.failed.append(refusal)
            if value == limit + 1:
                self.edges.append((refusal, JUST_PAST))
        else:
            self.passed.append(refusal)
            if value == limit:
                self.edges.append((refusal, ON_THE_LIMIT))

    def at_least(self, value: int, limit: int, refusal: Refusal, *, when: bool = True) -> None:
        self.at_most(limit, value, refusal, when=when)

    def admit(self, clause: Clause | None) -> None:
        """End the guards. `clause` entitles the caller to it; None if it is not the game's."""
        if clause:
            self.permits.insert(0, Note(clause, "", True))
        if self.failed or self.dry:
            raise Halted

    def effect(self, clause: Clause, amount: int = 1, *, when: bool = True, **about: Any) -> None:
        """Name the clause behind an effect. One of zero amount shows nothing about the clause.

        `about` is for the tests of its cases, if they cannot find it in the model.
        """
        if when:
            self.effects.append(Note(clause, "", amount != 0))

    def rounds(self, clause: Clause, amount: int, dust: int, *, free: bool = False) -> None:
        """Name the convention by which an amount was rounded.

        A difference of up to `dust` is put down to it, and is no finding if the rounding is `free`.
        """
        self.effect(clause, amount)
        self.roundings.append(Rounding(clause, dust, free))
