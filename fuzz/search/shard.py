"""A shard: a seeded series of Hypothesis runs. Its outcome depends on its seed and budget alone."""

import dataclasses
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, cycle, islice
from typing import Any, NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.stateful import run_state_machine_as_test

from referee.chain.processes import collecting_rarely
from referee.fuzz.differential.faults import Failure
from referee.fuzz.differential.recorders import Recorders
from referee.fuzz.differential.session import Session
from referee.fuzz.game.evidence import GoalKey, Tally, goals_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.fuzz.search.constants import fixed_constants
from referee.fuzz.search.discoveries import Discovery, First
from referee.fuzz.search.machine import ShardDone, machine_of
from referee.invariants.decisions.dataflow.evidence import Evidence

_PROGRESS_INTERVAL = 16


@dataclass(frozen=True)
class ShardResult:
    calls: int
    games: int
    tally: Tally
    digest: bytes
    failures: list[Failure]
    discoveries: list[Discovery]
    evidence: Evidence
    divergent: list[Failure]


class Guidance(NamedTuple):
    """From the corpus: the clauses that it does not exercise, and games to go on from."""

    unseen: frozenset[str] = frozenset()
    openings: tuple[Discovery, ...] = ()

    def for_shard(self, number: int) -> "Guidance":
        """Every second shard goes on from one game. The others start afresh."""
        if number % 2 == 0 or not self.openings:
            return Guidance(self.unseen)
        return Guidance(self.unseen, (self.openings[number // 2 % len(self.openings)],))


class Shard:
    def __init__(
        self,
        subject: Subject,
        engine: str,
        seed: int,
        budget: int,
        *,
        stops_at: Callable[[Failure], bool] = lambda failure: False,
        # Told of calls made and of failures, and answers whether to stop now.
        check_in: Callable[[int, int], bool] = lambda calls, failures: False,
        out_of_time: Callable[[], bool] = lambda: False,
        guidance: Guidance | None = None,
        record: bool = False,
    ) -> None:
        self.recorders = Recorders(engine, subject.codes) if record else None
        self.guidance = guidance or Guidance()
        self.subject, self.game, self.engine = subject, subject.game, engine
        self.seed, self.budget, self._stops_at = seed, budget, stops_at
        self.calls = self.games = 0
        self.tally = Tally()
        self.goals = goals_of(subject.game, subject.conventions)
        self.untried: defaultdict[str, set[GoalKey]] = defaultdict(set)
        self.hunt_goals()
        self.target_attempts: Counter[object] = Counter()
        self.exhausted: set[str] = set()
        # Those after which the model has lost track of a game.
        self.troubled_actions: set[str] = set()
        self._check_in, self._out_of_time = check_in, out_of_time
        self._stopped = check_in(0, 0)
        self._unreported = 0
        self._digest = hashlib.sha256()
        self._failures: dict[tuple[object, ...], Failure] = {}
        self._divergent: list[Failure] = []
        self._discoveries: list[Discovery] = []
        self._firsts: list[First] = []
        self._observations = 0

    def hunt_goals(self) -> None:
        for goal in chain.from_iterable(self.goals.values()):
            self.untried[goal.action].add(goal)

    def run(self) -> ShardResult:
        machine, longest = machine_of(self.game), self.game.search.rules_per_game
        # Long games go deep, and short ones see more openings and exits for their cost.
        lengths = cycle((longest, longest // 4, longest // 2))
        try:
            with fixed_constants(), collecting_rarely():
                for seed, steps in enumerate(lengths, self.seed):
                    settings = hypothesis.settings(_SETTINGS, stateful_step_count=max(steps, 1))
                    new_game: Any = hypothesis.seed(seed)(lambda: machine(self))
                    run_state_machine_as_test(new_game, settings=settings)
        except ShardDone as done:
            if done.__cause__:
                raise done.__cause__ from None
        return self.result()

    def replay(self, setup: Mapping[str, str], steps: Sequence[Intent]) -> None:
        """Play a stored game as if the search had come up with it."""
        handler = self.game.search.handler(self, setup)
        with handler.session, handler.guarded():
            try:
                handler.sweep("in use")
                handler.follow(steps)
                handler.sweep("every")
            finally:
                self.end_game(setup, handler.session)

    def result(self) -> ShardResult:
        self._check_in(self._unreported, 0)
        return ShardResult(
            self.calls,
            self.games,
            self.tally,
            self._digest.digest(),
            self.failures,
            self._discoveries,
            self.recorders.evidence() if self.recorders else Evidence(),
            self._divergent,
        )

    @property
    def failures(self) -> list[Failure]:
        return list(self._failures.values())

    def stopped(self) -> bool:
        return self._stopped

    def stop(self) -> None:
        self._stopped = True

    def spent(self) -> bool:
        return self._stopped or self.calls >= self.budget or self._out_of_time()

    def count(self, action: str) -> None:
        if action not in self.game.uncounted_actions:
            self.calls += 1
            self._unreported += 1
            if self._unreported == _PROGRESS_INTERVAL:
                self._stopped |= self._check_in(self._unreported, 0)
                self._unreported = 0

    def record(self, failure: Failure) -> None:
        """Keep the best failure of each kind, and the last of each game."""
        failure = dataclasses.replace(failure, steps=tuple(failure.steps))
        if self._divergent and failure.goes_on_from(self._divergent[-1]):
            self._divergent.pop()
        self._divergent.append(failure)
        known = self._failures.get(failure.signature)
        if known is None or failure.cost < known.cost:
            self._failures[failure.signature] = failure
        if known is None and not failure.beyond:
            self._stopped |= self._check_in(0, 1)
        self._stopped |= self._stops_at(failure)

    def note_firsts(self, session: Session) -> None:
        """Put whatever the tally has gained down to the game's latest step."""
        seen = self.tally.seen
        if len(seen) > self._observations:
            news = sorted(islice(seen, self._observations, None))
            self._firsts += [First(each, len(session.steps) - 1, self.calls) for each in news]
            self._observations = len(seen)

    def end_game(self, setup: Mapping[str, str], session: Session) -> None:
        self.games += 1
        self._digest.update(session.digest.digest())
        self.note_firsts(session)
        if discovery := Discovery(setup, session.steps, self._firsts).without(set()):
            self._discoveries.append(discovery)
        self._firsts = []
        deployment = session.deployment
        party = cache(deployment.party)
        for token, source, target, amount in deployment.transfers(session.logs):
            if amount:
                flow = (deployment.tokens[token][:2], party(source), party(target))
                self.tally.transfers[flow] += 1
                self.tally.volume[flow] += amount


# Everything is set, because Hypothesis's defaults change with the CI variable and with profiles.
_SETTINGS = hypothesis.settings(
    parent=hypothesis.settings.get_profile("default"),
    # In a longer run, most games would be padded with its simplest choices, or copy another.
    max_examples=1,
    phases=[Phase.generate],
    database=None,
    derandomize=False,
    deadline=None,
    print_blob=False,
    report_multiple_bugs=False,
    verbosity=Verbosity.quiet,
    suppress_health_check=list(HealthCheck),
    backend="hypothesis",
)
