"""The games of a search that were the first to show something, which are the ones worth keeping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.fuzz.game.evidence import EFFECT, Goal, GoalKey
from referee.fuzz.game.trace import Intent


class First(NamedTuple):
    """An observation, the step of its game that made it, and the calls made by then."""

    observation: GoalKey
    step: int
    calls: int


class Discovery(NamedTuple):
    """A game, up to the last of its `firsts`."""

    setup: Mapping[str, str]
    steps: Sequence[Intent]
    firsts: Sequence[First]

    def without(self, known: set[GoalKey], earlier_calls: int = 0) -> "Discovery | None":
        firsts = [
            each._replace(calls=earlier_calls + each.calls)
            for each in self.firsts
            if each.observation not in known
        ]
        return Discovery(self.setup, self.steps[: firsts[-1].step + 1], firsts) if firsts else None


class Moment(NamedTuple):
    calls: int
    goals: int
    clauses: int


@dataclass
class Discoveries:
    """Their number is bounded by that of the observations, however long the search."""

    kept: list[Discovery] = field(default_factory=list)
    known: set[GoalKey] = field(default_factory=set)

    def add(self, discovery: Discovery, earlier_calls: int) -> None:
        if news := discovery.without(self.known, earlier_calls):
            self.kept.append(news)
            self.known.update(each.observation for each in news.firsts)

    def timeline(self, goals: Mapping[str, Sequence[Goal]], calls: int) -> list[Moment]:
        """The start, each call that reached a goal, and the end."""
        missing = {clause: set[GoalKey](needed) for clause, needed in goals.items()}
        total = sum(map(len, missing.values()))
        moments = {0: Moment(0, 0, 0)}
        for first in (each for discovery in self.kept for each in discovery.firsts):
            clause, kind, _, _ = first.observation
            # Any case of an effect shows the effect.
            shown = {first.observation, *([Goal(clause, EFFECT)] if kind == EFFECT else [])}
            if shown & missing.get(clause, set()):
                missing[clause] -= shown
                left = [len(each) for each in missing.values()]
                moments[first.calls] = Moment(first.calls, total - sum(left), left.count(0))
        moments[calls] = max(moments.values())._replace(calls=calls)
        return list(moments.values())
