"""Plays one directed game at a time beside the model, and has what diverges triaged."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from referee.fuzz.differential.faults import Fault, Sighting
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.setups import CROWD, Setup
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.director import Dimension, Director
from referee.fuzz.search.shard import Shard
from referee.fuzz.triage.grouping import Triage
from referee.spec.limits import COUNT

_UNLIMITED = 10**9
_LARGE = 300


class Growth(NamedTuple):
    dimension: Dimension
    size: int

    @property
    def is_large(self) -> bool:
        """Too large to compare all along, and to wind up with an exit drill."""
        return self.size > _LARGE

    def added_to(self, setup: Setup) -> Setup:
        return {**setup, CROWD: str(self.size)} if self.dimension.crowd else setup

    def play(self, director: Director, actor: str) -> None:
        session, usual = director.session, director.sweep_interval
        director.sweep_interval = math.inf
        with session.hurrying() if self.is_large else contextlib.nullcontext():
            self.dimension.grow(director, self.size, actor)
        director.sweep("in use")
        # A sweep takes as long as the game is large.
        director.sweep_interval = max(usual, self.size)


class _Shard(Shard):
    """Stops at the first divergence that is not known."""

    is_known: Callable[[Sighting], bool]

    def sight(self, sighting: Sighting) -> None:
        if not (self.stopped() or self.is_known(sighting)):
            super().sight(sighting)
            self.stop()


class Player:
    def __init__(
        self,
        subject: Subject,
        engine: str,
        seed: int,
        tally: Tally,
        known: Sequence[Fault],
        seen: Sequence[Sighting],
        interrupted: Callable[[], bool],
    ) -> None:
        """`tally`, `known` and `seen` are what ordinary play came to."""
        self.subject, self.engine, self.seed, self.interrupted = subject, engine, seed, interrupted
        self.long_games = subject.game.machine().long_games
        # Games list their roles first.
        self.someone = subject.game.actors[:5][-1]
        self._tally, self._known = tally, known
        self._seen: set[object] = set()
        self.pass_over([each for each in seen if not each.beyond])
        self.faults: list[Fault] = []
        self.games = self.calls = 0
        self.gas: Counter[str] = Counter()

    def pass_over(self, sightings: Sequence[Sighting]) -> None:
        """Later games play on past divergences like these."""
        self._seen.update(each.divergence.signature for each in sightings)

    def reach_of(self, dimension: Dimension) -> int:
        """The most that it can come to within the lifetime."""
        pace = dimension.pace(self.subject.conventions)
        return min(self.subject.limits.lifetime // pace, COUNT) if pace else COUNT

    @contextlib.contextmanager
    def game(self, setup: Setup, *, record: bool = False) -> Iterator[Director]:
        """The block is left at the first new divergence."""
        shard = _Shard(
            self.subject,
            self.engine,
            self.seed,
            _UNLIMITED,
            check_in=lambda *_: self.interrupted(),
            record=record,
        )
        shard.is_known = lambda sighting: sighting.divergence.signature in self._seen
        shard.untried.clear()
        setup = self.subject.game.whole_setup(setup)
        director = self.subject.game.machine().director_type(shard, setup)
        director.random.seed(f"directed/{self.seed}")
        with director.session, director.guarded():
            try:
                director.sweep("in use")
                yield director
            finally:
                self.gas |= shard.tally.gas
                self.games, self.calls = self.games + 1, self.calls + len(director.session.steps)

    def tour(self, director: Director, actor: str, unit: int = 0) -> None:
        # The same tour whatever came before it, so that its gas can be compared.
        director.random.seed(f"tour/{self.seed}")
        self.long_games.tour(director, actor, unit)
        self.try_refusals(director, actor)

    def try_refusals(self, director: Director, actor: str) -> None:
        """Send all that one guard alone forbids this actor now."""
        if type(director).variants is not Director.variants:
            director.shard.exhausted.clear()
            for action in self.subject.game.actions:
                director.exhaust(actor, action)

    def play_quests(self, director: Director) -> None:
        """Reach every goal that quests can, in this one game."""
        quests = self.subject.game.machine().quests
        director.shard.hunt_goals()
        for _ in quests:
            director.pursue(quests)

    def end(self, director: Director, growth: Growth | None) -> None:
        director.sweep("in use") if growth and growth.is_large else director.finish()

    def triage(self, director: Director, others: Sequence[Fault] = ()) -> list[Fault]:
        """The game's new faults. It may have met one of the `others` again."""
        known = [*self._known, *others]
        judge = Triage(
            self.subject,
            self.engine,
            self._tally,
            self.interrupted,
            lambda _: None,
            known=known,
            directed=True,
        )
        found = judge.run(director.shard.sightings)
        self.faults += found
        return found
