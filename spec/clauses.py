"""What a game's rules are made of: clauses that can be checked, and assumptions that cannot."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Observed = Literal["fully", "through money", "not at all"]
Tier = Literal["published", "convention"]

# The two facts that are seen in token transfers rather than in views.
WALLET = "wallet"
CUSTODY = "custody"


@dataclass(frozen=True, eq=False)
class Clause:
    """One checkable statement.

    `sources` are the published sentences behind it, as paragraph.sentence. `changes` are the
    facts that its effect decides, directly or downstream: they are compared whenever the effect
    happens, and a difference in them points back here.
    """

    id: str
    tier: Tier
    topic: str
    text: str
    sources: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    changes: frozenset[str] = frozenset()

    def __deepcopy__(self, memo: object) -> "Clause":
        return self


class Refusal(NamedTuple):
    """One reason to refuse a call."""

    clause: Clause
    reason: str


@dataclass(frozen=True)
class Assumption:
    """Something that a pass takes on trust."""

    id: str
    text: str
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Power:
    """Something that the owner may lawfully do, how far it goes, and what it means for users."""

    power: str
    limit: str
    effect: str
    clause: Clause


@dataclass
class Rulebook:
    """A game's clauses and assumptions, in the order in which they are declared."""

    prefix: str
    # Shown with every verdict on the game.
    caveat: str = ""
    clauses: dict[str, Clause] = field(default_factory=dict)
    assumptions: list[Assumption] = field(default_factory=list)
    powers: list[Power] = field(default_factory=list)
    _topic: str = "play"

    def topic(self, name: str) -> None:
        """File the clauses that follow under `name`."""
        self._topic = name

    def published(self, id: str, sources: str, text: str, *, changes: str = "") -> Clause:
        """Declare what the game's rules state."""
        return self._add(id, "published", text, sources, "", changes)

    def convention(self, id: str, parameters: str, text: str, *, changes: str = "") -> Clause:
        """Declare what we chose where the rules are silent, and the parameters that alter it."""
        return self._add(id, "convention", text, "", parameters, changes)

    def assume(self, id: str, sources: str, text: str) -> None:
        self.assumptions.append(Assumption(f"{self.prefix}-{id}", text, tuple(sources.split())))

    def add(self, clause: Clause) -> Clause:
        if clause.id in self.clauses:
            raise ValueError(f"clause {clause.id} is declared twice")
        self.clauses[clause.id] = clause
        return clause

    def _add(
        self,
        id: str,
        tier: Tier,
        text: str,
        sources: str,
        parameters: str,
        changes: str,
    ) -> Clause:
        clause = Clause(
            f"{self.prefix}-{id}",
            tier,
            self._topic,
            text,
            tuple(sources.split()),
            tuple(parameters.split()),
            frozenset(changes.split()),
        )
        return self.add(clause)
