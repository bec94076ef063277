"""Has idle workers play the long games, while the analysis runs.

A game depends on its seed alone, so it comes out as it would in its turn. One in which anything
goes wrong is played again in its turn, where it can be triaged.
"""

import contextlib
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

from referee.fuzz.campaign import Campaign, Plan
from referee.fuzz.directed.player import Grown, Growth, Player
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.pools import PROCESSES, open_pool

_POLL_SECONDS = 0.1
# In a worker: set once its games are no longer wanted.
_stop: Any = None
# So that a worker deploys each setup once.
_unpacked = cache(pickle.loads)


class Ahead:
    def __init__(self) -> None:
        self.games: dict[Growth, Future[Grown | None]] = {}

    def take(self, growth: Growth, interrupted: Callable[[], bool]) -> Grown | None:
        game = self.games.get(growth)
        while game and not interrupted():
            if wait([game], _POLL_SECONDS).done:
                # An error comes again in the game's turn, with its traceback.
                return None if game.exception() else game.result()
        return None


@contextlib.contextmanager
def playing_ahead(subject: Subject, campaign: Campaign) -> Iterator[Ahead]:
    plan, ahead = campaign.plan, Ahead()
    if plan.workers == 1 or campaign.failures:
        yield ahead
        return
    player, stop = _player(subject, plan, lambda: False), PROCESSES.Event()
    packed = pickle.dumps(subject)
    with open_pool(plan.workers, None, _join, stop) as pool:
        try:
            for place, dimension in enumerate(player.long_games.dimensions):
                for size in player.sizes_of(dimension):
                    game = pool.submit(_play, packed, plan, place, size)
                    ahead.games[Growth(dimension, size)] = game
            yield ahead
        finally:
            stop.set()


def _player(subject: Subject, plan: Plan, interrupted: Callable[[], bool]) -> Player:
    return Player(subject, plan.engine, plan.seed, Tally(), (), (), interrupted)


def _join(stop: Any) -> None:
    global _stop
    _stop = stop


def _play(packed: bytes, plan: Plan, place: int, size: int) -> Grown | None:
    player = _player(_unpacked(packed), plan, _stop.is_set)
    handler, grown = player.play_grown(Growth(player.long_games.dimensions[place], size))
    return None if handler.over or handler.shard.failures else grown
