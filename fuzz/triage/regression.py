"""Whether a fault is still what it was in an earlier build: both play the games that show it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError
from referee.chain.solc.artifacts import Build
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.faults import MOST_STEPS_TO_CUT, Failure, Fault
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, Trace, TraceError
from referee.spec.results.findings import Difference


class Change(NamedTuple):
    """`is_worse` if the contracts leave the rules further, or where they did not before."""

    text: str
    is_worse: bool = False
    was_played: bool = False


class Regression:
    def __init__(self, subject: Subject, earlier: Build, engine: str, met: Sequence[Failure]):
        """`met` are the games of this run in which anything diverged."""
        self._now, self._before = subject, replace(subject, build=earlier, _deployments={})
        self._engine, self._met = engine, met
        self._played: dict[tuple[int, int], Sequence[Divergence]] = {}

    def change(self, fault: Fault) -> Change | None:
        """The first that is worse, or else the first."""
        first = None
        try:
            for each in self._changes(fault):
                if each.is_worse:
                    return each
                first = first or each
        except (BuildError, DeploymentError, TraceError) as error:
            return Change(f"the earlier build cannot play the same games ({error})")
        return first

    def _changes(self, fault: Fault) -> Iterator[Change]:
        shown = False
        games: list[Trace | Failure] = [fault.trace, fault.original, *self._met]
        for game in games:
            for now in self._divergences(self._now, game.setup, game.steps):
                if fault.clause in (*now.clauses, *now.invariants):
                    shown, before = True, self._divergences(self._before, game.setup, game.steps)
                    alike = [e for e in before if (e.step, e.symptom) == (now.step, now.symptom)]
                    yield from _between([d for each in alike for d in each.differences], now)
        if not shown:
            yield Change("its games do not show it when they are played again")

    def _divergences(
        self, subject: Subject, setup: Mapping[str, str], steps: Sequence[Intent]
    ) -> Sequence[Divergence]:
        if (key := (id(subject), id(steps))) not in self._played:
            hurry = len(steps) > 3 * MOST_STEPS_TO_CUT
            self._played[key] = replay(subject, self._engine, setup, steps, hurry=hurry).divergences
        return self._played[key]


def _between(before: Sequence[Difference], now: Divergence) -> Iterator[Change]:
    for each in now.differences:
        earlier = [e for e in before if e.subject == each.subject]
        said = f"in {now.action}, {each.subject} is {each.actual.text}"
        if not earlier:
            yield Change(f"{said}, and kept the rules before", is_worse=True, was_played=True)
        elif all(_values(e) != _values(each) for e in earlier):
            is_worse = all(_gap(each) > _gap(e) for e in earlier)
            yield Change(f"{said}, and was {earlier[0].actual.text}", is_worse, was_played=True)


def _values(difference: Difference) -> tuple[int | None, int | None]:
    return difference.expected.raw, difference.actual.raw


def _gap(difference: Difference) -> int:
    return abs((difference.actual.raw or 0) - (difference.expected.raw or 0))
