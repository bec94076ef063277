"""Long lives: far dates, another chain, large amounts, and each of a game's counters run up."""

import dataclasses
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import UTC, datetime

from referee.chain.engine import DeploymentError
from referee.chain.environment import FORKS
from referee.fuzz.differential.faults import Failure, Fault
from referee.fuzz.differential.session import OUT_OF_GAS
from referee.fuzz.directed.ahead import Ahead
from referee.fuzz.directed.player import SIZES, TOUR, Grown, Growth, Player
from referee.fuzz.game.setups import CHAIN, START_BLOCK, START_TIME, Setup
from referee.fuzz.search.handler import Dimension, Handler
from referee.spec.limits import LAUNCH
from referee.spec.model import DAY
from referee.spec.results.gas import Curve, Point, Status, crossing, rounded

_LARGER_GAMES = 3
_LAST_SIGNED_SECOND, _LAST_UNSIGNED_SECOND = 2**31 - 1, 2**32 - 1


class Lives:
    def __init__(self, player: Player, ahead: Ahead | None = None) -> None:
        self._player, self._subject, self._ahead = player, player.subject, ahead or Ahead()
        self.cap = FORKS[self._subject.build.fork]
        self._points: defaultdict[tuple[Dimension, str], list[Point]] = defaultdict(list)
        # Actions that have run out of gas, and the dimensions in which the rules were left.
        self._exhausted: set[str] = set()
        self._ended: set[Dimension] = set()
        self._largest: dict[Dimension, int] = {}
        self._steps_a_unit: dict[Dimension, float] = {}
        # What the game or its binding does not offer, and the games that stopped short.
        self.left_out: list[str] = []
        self.unfinished: list[str] = []

    def play(self, widest: int) -> None:
        """`widest` is the number of bits that each counter should outgrow."""
        limits, dimensions = self._subject.limits, self._player.long_games.dimensions
        self._tour("with amounts near the supply", {}, limits.supply // 1_000)
        for where, setup in self._elsewhere():
            if not setup.keys() <= self._subject.game.setting.numbers.keys():
                self.left_out.append(f"a game {where}, which the binding does not offer")
                continue
            try:
                self._tour(where, setup)
            except DeploymentError:
                # They can do no harm there.
                self.left_out.append(f"a game {where}, where the contracts cannot be deployed")
        for dimension in dimensions:
            for size in self._player.sizes_of(dimension, widest):
                self._measure(Growth(dimension, size))
        for _ in range(_LARGER_GAMES * len(dimensions)):
            if (growth := min(self._larger_games(), key=self._steps_for, default=None)) is None:
                break
            self._measure(growth)

    def curves(self) -> list[Curve]:
        found = []
        for (dimension, action), points in self._points.items():
            if not (size := crossing(points, self.cap)):
                continue
            is_late = size > self._player.reach_of(dimension)
            # Until a larger game bears it out, a rise may be chance.
            if points[-1].size > SIZES[-1] or action in self._exhausted:
                status: Status = "shown" if action in self._exhausted else "unshown"
                status = "late" if is_late else status
                found.append(Curve(action, dimension.name, tuple(points), size, status))
            elif not is_late:
                found.append(Curve(action, dimension.name, tuple(points), size, "untried"))
        return found

    def _elsewhere(self) -> Iterator[tuple[str, Setup]]:
        limits = self._subject.limits
        yield "on another chain", {CHAIN: "1"}
        yield "at the highest block", {START_BLOCK: str(limits.blocks[1])}
        # Each of these is to be passed in the midst of play.
        ends = (_LAST_SIGNED_SECOND - 7 * DAY, _LAST_UNSIGNED_SECOND - 7 * DAY)
        for start in sorted({*ends, max(limits.end - TOUR, LAUNCH)}):
            year = datetime.fromtimestamp(start, UTC).year
            yield f"that starts in {year}", {START_TIME: str(start)}

    def _larger_games(self, actions: Container[str] | None = None) -> Iterator[Growth]:
        """For each rise that goes on: the size at which it fails, if that can be played."""
        for (dimension, action), points in self._points.items():
            if actions is not None and action not in actions:
                continue
            size, played = crossing(points, self.cap), points[-1].size
            if size and action not in self._exhausted and dimension not in self._ended:
                most = min(self._player.reach_of(dimension), dimension.most)
                size += size // 200 + 1
                # First only far enough to see whether it ends, before a game that takes minutes.
                size = min(size, 8 * SIZES[-1], most) if played < 8 * SIZES[-1] else size
                if self._largest[dimension] < size <= most:
                    yield Growth(dimension, size)

    def _steps_for(self, growth: Growth) -> float:
        """Where an action fails in several ways, the first to be played gives the trace."""
        return growth.size * self._steps_a_unit[growth.dimension]

    def _tour(self, where: str, setup: Setup, unit: int = 0) -> None:
        if self._player.interrupted():
            return
        with self._player.game(setup) as handler:
            self._player.tour(handler, self._player.someone, unit)
            handler.finish()
        self._player.triage(handler, self._player.faults)
        if handler.over and not _is_late(handler):
            self.unfinished.append(f"the game {where} stopped short")

    def _measure(self, growth: Growth) -> None:
        player, dimension = self._player, growth.dimension
        if dimension in self._ended or player.interrupted():
            return
        self._largest[dimension] = growth.size
        grown: Grown | None = self._ahead.take(growth, player.interrupted)
        if grown:
            player.count(grown.steps, grown.gas)
        elif not (grown := self._play(growth)):
            self._ended.add(dimension)
            return
        self._steps_a_unit[dimension] = grown.growing / growth.size
        for action, gas in grown.gas.items():
            if action not in self._subject.game.uncounted_actions:
                self._points[dimension, action].append(Point(growth.size, gas))

    def _play(self, growth: Growth) -> Grown | None:
        """None if the game did not come to its end."""
        player, what = self._player, f"{growth.size} {growth.dimension.name}"
        handler, grown = player.play_grown(growth)
        if not grown.is_reached:
            self.left_out.append(f"a game with {what}, which play did not reach")
        elif handler.over or handler.shard.failures:
            self._try_shorter(handler.shard.failures, grown.steps)
            self._note(player.triage(handler, player.faults), growth)
            # A larger game is only played for a rise in gas or a mask, which speak for themselves.
            if not (growth.is_large or _is_late(handler)):
                self.unfinished.append(f"the game with {what} stopped short")
        else:
            return grown
        return None

    def _try_shorter(self, failures: Sequence[Failure], steps: int) -> None:
        """A game that raises several counters must not give the finding where one alone does."""
        actions = {e.divergence.action for e in failures if OUT_OF_GAS in e.divergence.traits}
        growth = min(self._larger_games(actions), key=self._steps_for, default=None)
        if growth and self._steps_for(growth) < steps:
            self._measure(growth)

    def _limit(self, action: str, failed: Growth) -> int | None:
        """The size at which the gas runs out. Smaller games stand in for those that failed."""
        points = self._points[failed.dimension, action]
        size = points[0].size if points else failed.size
        while len(points) < len(SIZES) and (size := size // 2) and not self._player.interrupted():
            handler, grown = self._player.play_grown(Growth(failed.dimension, size))
            if handler.shard.failures:
                self._player.triage(handler, self._player.faults)
            elif not handler.over:
                points.insert(0, Point(size, grown.gas[action]))
        limit = crossing(points, self.cap)
        return limit if limit and limit <= failed.size else None

    def _note(self, faults: Sequence[Fault], growth: Growth) -> None:
        for fault in (each for each in faults if OUT_OF_GAS in each.divergence.traits):
            action = fault.divergence.action
            self._exhausted.add(action)
            limit = self._limit(action, growth)
            size = f"beyond about {rounded(limit):,}" if limit else f"with {growth.size:,}"
            summary = (
                f"{self._function(action)} cannot run {size} {growth.dimension.name}: "
                f"it needs more than {self.cap:,} gas"
            )
            fault.divergence = dataclasses.replace(fault.divergence, summary=summary)

    def _function(self, action: str) -> str:
        contracts = self._subject.deploy(self._player.engine, {}).contracts.values()
        names = (
            name for each in contracts for name, known in each.known.items() if known == action
        )
        return next(names, action).partition("(")[0]


def _is_late(handler: Handler) -> bool:
    return bool(handler.shard.subject.outlives(handler.setup, handler.session.steps))
