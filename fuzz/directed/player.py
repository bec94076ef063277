"""Plays one directed game at a time beside the model, and has what diverges triaged."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from referee.fuzz.differential.faults import Failure, Fault
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.setups import CROWD, Setup
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.handler import Dimension, Handler
from referee.fuzz.search.shard import Shard
from referee.fuzz.triage.grouping import Triage
from referee.spec.limits import COUNT, YEAR
from referee.spec.model import DAY

_UNLIMITED = 10**9
_LARGE = 300
# The last is past what a byte holds.
SIZES = (65, 130, 260)
# A tour and its final withdrawals last from weeks to years.
TOUR = 4 * YEAR


class Growth(NamedTuple):
    dimension: Dimension
    size: int

    @property
    def is_large(self) -> bool:
        """Too large to compare all along, and to wind up with withdrawals."""
        return self.size > _LARGE

    def added_to(self, setup: Setup) -> Setup:
        return {**setup, CROWD: str(self.size)} if self.dimension.crowd else setup

    def play(self, handler: Handler, actor: str) -> None:
        session, usual = handler.session, handler.sweep_interval
        handler.sweep_interval = math.inf
        hurries = self.is_large or not session.game.spec.selective
        with session.hurrying() if hurries else contextlib.nullcontext():
            self.dimension.grow(handler, self.size, actor)
        handler.sweep("in use")
        # A sweep takes as long as the game is large.
        handler.sweep_interval = max(usual, self.size)


class Grown(NamedTuple):
    """A long game's steps, how many of them the growth took, and the most gas of each action.

    It `is_reached` unless the rules or play allow no such growth.
    """

    steps: int
    growing: int
    gas: Counter[str]
    is_reached: bool


class _Shard(Shard):
    """Stops at the first divergence that is not known."""

    is_known: Callable[[Failure], bool]

    def record(self, failure: Failure) -> None:
        if not (self.stopped() or self.is_known(failure)):
            super().record(failure)
            self.stop()


class Player:
    def __init__(
        self,
        subject: Subject,
        engine: str,
        seed: int,
        tally: Tally,
        known: Sequence[Fault],
        seen: Sequence[Failure],
        interrupted: Callable[[], bool],
    ) -> None:
        """`tally`, `known` and `seen` are what ordinary play came to."""
        self.subject, self.engine, self.seed, self.interrupted = subject, engine, seed, interrupted
        self.long_games = subject.game.search.long_games
        # Games list their roles first.
        self.someone = subject.game.setting.actors[:5][-1]
        self._tally, self._known = tally, known
        self._seen: set[object] = set()
        self.pass_over([each for each in seen if not each.beyond])
        self.faults: list[Fault] = []
        self.games = self.calls = 0
        self.gas: Counter[str] = Counter()

    def pass_over(self, failures: Sequence[Failure]) -> None:
        """Later games play on past divergences like these."""
        self._seen.update(each.divergence.signature for each in failures)

    def reach_of(self, dimension: Dimension) -> int:
        """The most that it can come to within the lifetime."""
        pace = dimension.pace(self.subject.conventions)
        return min(self.subject.limits.lifetime // pace, COUNT) if pace else COUNT

    def sizes_of(self, dimension: Dimension, bits: int = 0) -> list[int]:
        """Those of its first games. One of them outgrows a counter of so many `bits`."""
        sizes = [*SIZES, 2**bits + 4]
        if dimension.is_waiting:
            sizes.append((self.subject.limits.lifetime - TOUR) // DAY)
        most = min(self.reach_of(dimension), dimension.most)
        return sorted({each for each in sizes if SIZES[0] <= each <= most})

    def play_grown(self, growth: Growth) -> tuple[Handler, Grown]:
        """Grow a game, and then tour it."""
        dimension, growing, is_reached = growth.dimension, 0, True
        with self.game(growth.added_to({})) as handler:
            growth.play(handler, self.someone)
            handler.over, growing = not _has_grown(handler, growth), len(handler.session.steps)
            is_reached = not (handler.over and dimension.action and not handler.shard.failures)
            # To read all views for a whole crowd after each call would take minutes.
            hurries = dimension.crowd and not self.subject.game.spec.selective
            if is_reached:
                with handler.session.hurrying() if hurries else contextlib.nullcontext():
                    self.tour(handler, self.someone)
                    self.end(handler, growth)
        steps, gas = len(handler.session.steps), handler.shard.tally.gas
        return handler, Grown(steps, growing, gas, is_reached)

    def count(self, steps: int, gas: Counter[str]) -> None:
        """One more game has been played."""
        self.gas |= gas
        self.games, self.calls = self.games + 1, self.calls + steps

    @contextlib.contextmanager
    def game(self, setup: Setup, *, record: bool = False) -> Iterator[Handler]:
        """The block is left at the first new divergence."""
        shard = _Shard(
            self.subject,
            self.engine,
            self.seed,
            _UNLIMITED,
            check_in=lambda *_: self.interrupted(),
            record=record,
        )
        shard.is_known = lambda failure: failure.divergence.signature in self._seen
        shard.untried.clear()
        setup = self.subject.game.setting.whole_setup(setup)
        handler = self.subject.game.search.handler(shard, setup)
        handler.random.seed(f"directed/{self.seed}")
        with handler.session, handler.guarded():
            try:
                handler.sweep("in use")
                yield handler
            finally:
                self.count(len(handler.session.steps), shard.tally.gas)

    def tour(self, handler: Handler, actor: str, unit: int = 0) -> None:
        # The same tour whatever came before it, so that its gas can be compared.
        handler.random.seed(f"tour/{self.seed}")
        self.long_games.tour(handler, actor, unit)
        self.try_refusals(handler, actor)

    def try_refusals(self, handler: Handler, actor: str) -> None:
        """Send all that one guard alone forbids this actor now."""
        handler.shard.exhausted.clear()
        for action in self.subject.game.spec.actions:
            handler.exhaust(actor, action)

    def play_targeted(self, handler: Handler) -> None:
        """Reach every goal that targeted scenarios can, in this one game."""
        targeted = self.subject.game.search.targeted
        handler.shard.hunt_goals()
        for _ in targeted:
            handler.pursue(targeted)

    def end(self, handler: Handler, growth: Growth | None) -> None:
        handler.sweep("in use") if growth and growth.is_large else handler.finish()

    def triage(self, handler: Handler, others: Sequence[Fault] = ()) -> list[Fault]:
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
        found = judge.run(handler.shard.failures)
        self.faults += found
        return found


def _has_grown(handler: Handler, growth: Growth) -> bool:
    session = handler.session
    accepted = Counter(each.action for each in compress(session.steps, session.took_effect))
    if action := growth.dimension.action:
        return accepted[action] >= growth.size
    return growth.dimension.is_waiting or max(accepted.values(), default=0) >= growth.size
