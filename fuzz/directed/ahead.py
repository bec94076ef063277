"""Has idle workers play the long games and measure the coverage, while the analysis runs.

Each task depends on its inputs alone, so it comes out as it would in its turn. One in which
anything goes wrong is done again in its turn, where it can be triaged.
"""

import contextlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from typing import Any

from referee.fuzz.campaign import Campaign, Plan
from referee.fuzz.directed.player import Grown, Growth, Player
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.coverage import Coverage, Reached
from referee.fuzz.search.discoveries import Discovery
from referee.fuzz.search.pools import PROCESSES, ends_soon, open_pool, unpacked

# In a worker: set once its tasks are no longer wanted.
_stop: Any = None


class Ahead:
    """Without a pool, it does nothing."""

    def __init__(self, pool: Executor | None = None, packed: bytes = b"") -> None:
        self._pool, self._packed = pool, packed
        self._tasks: dict[object, Future[Any]] = {}

    def start(self, key: object, task: Callable[..., object], *arguments: object) -> None:
        if self._pool:
            self._tasks[key] = self._pool.submit(task, self._packed, *arguments)

    def measure(self, kept: Sequence[Discovery]) -> None:
        """Take the result by the key `Reached`."""
        self.start(Reached, _measure, kept)

    def take(self, key: object, interrupted: Callable[[], bool]) -> Any:
        task = self._tasks.get(key)
        while task and not interrupted():
            if ends_soon(task):
                # An error comes again in the task's turn, with its traceback.
                return None if task.exception() else task.result()
        return None


@contextlib.contextmanager
def playing_ahead(subject: Subject, campaign: Campaign) -> Iterator[Ahead]:
    """Take each long game by its `Growth`."""
    plan = campaign.plan
    if plan.workers == 1 or campaign.failures:
        yield Ahead()
        return
    player, stop = _player(subject, plan, lambda: False), PROCESSES.Event()
    with open_pool(plan.workers, None, _join, stop) as pool:
        ahead = Ahead(pool, pickle.dumps(subject))
        try:
            for place, dimension in enumerate(player.long_games.dimensions):
                for size in player.sizes_of(dimension):
                    ahead.start(Growth(dimension, size), _play, plan, place, size)
            yield ahead
        finally:
            stop.set()


def _player(subject: Subject, plan: Plan, interrupted: Callable[[], bool]) -> Player:
    return Player(subject, plan.engine, plan.seed, Tally(), (), (), interrupted)


def _join(stop: Any) -> None:
    global _stop
    _stop = stop


def _play(packed: bytes, plan: Plan, place: int, size: int) -> Grown | None:
    player = _player(unpacked(packed), plan, _stop.is_set)
    handler, grown = player.play_grown(Growth(player.long_games.dimensions[place], size))
    return None if handler.over or handler.shard.failures else grown


def _measure(packed: bytes, kept: Sequence[Discovery]) -> Reached:
    return Coverage(unpacked(packed)).measure(kept, _stop.is_set)
