"""Long lives: far dates, another chain, large amounts, and each of a game's counters run up."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence

from referee.chain.engine import DeploymentError
from referee.chain.environment import FORKS
from referee.fuzz.directed.player import Growth, Player
from referee.fuzz.director import Dimension
from referee.fuzz.faults import Fault
from referee.fuzz.session import OUT_OF_GAS
from referee.fuzz.setups import CHAIN, START_BLOCK, START_TIME, Setup
from referee.spec.gas import Curve, Point, Status, crossing, rounded
from referee.spec.limits import LAUNCH, YEAR
from referee.spec.model import DAY

# The last is past what a byte holds.
SIZES = (65, 130, 260)
_LARGER_GAMES = 3
_LAST_SIGNED_SECOND, _LAST_UNSIGNED_SECOND = 2**31 - 1, 2**32 - 1
# A tour and its exit drill last from weeks to years.
_TOUR = 4 * YEAR


class Lives:
    def __init__(self, player: Player) -> None:
        self._player, self._subject = player, player.subject
        self.cap = FORKS[self._subject.build.fork]
        self._faults: list[Fault] = []
        self._points: defaultdict[tuple[Dimension, str], list[Point]] = defaultdict(list)
        # Actions that have run out of gas, and the dimensions in which the rules were left.
        self._exhausted: set[str] = set()
        self._ended: set[Dimension] = set()
        self._largest: dict[Dimension, int] = {}
        self._steps_a_unit: dict[Dimension, float] = {}

    def play(self, widest: int) -> None:
        """`widest` is the number of bits that each counter should outgrow."""
        limits, dimensions = self._subject.limits, self._player.long_games.dimensions
        self._tour({}, limits.supply // 1_000)
        for setup in self._elsewhere():
            if setup.keys() <= self._subject.game.numbers.keys():
                # Contracts that refuse to be deployed there can do no harm there.
                with contextlib.suppress(DeploymentError):
                    self._tour(setup)
        for dimension in dimensions:
            for size in self._sizes(dimension, widest):
                self._measure(Growth(dimension, size))
        for _ in range(_LARGER_GAMES * len(dimensions)):
            if (growth := min(self._larger_games(), key=self._steps_for, default=None)) is None:
                break
            self._measure(growth)

    def curves(self) -> list[Curve]:
        found = []
        for (dimension, action), points in self._points.items():
            # Until a larger game bears it out, a rise may be chance.
            is_borne_out = points[-1].size > SIZES[-1] or action in self._exhausted
            if is_borne_out and (size := crossing(points, self.cap)):
                status: Status = "shown" if action in self._exhausted else "unshown"
                status = "late" if size > self._player.reach_of(dimension) else status
                found.append(Curve(action, dimension.name, tuple(points), size, status))
        return found

    def _elsewhere(self) -> Iterator[Setup]:
        limits = self._subject.limits
        yield {CHAIN: "1"}
        yield {START_BLOCK: str(limits.blocks[1])}
        # Each of these is to be passed in the midst of play.
        ends = (_LAST_SIGNED_SECOND - 7 * DAY, _LAST_UNSIGNED_SECOND - 7 * DAY)
        for start in sorted({*ends, max(limits.end - _TOUR, LAUNCH)}):
            yield {START_TIME: str(start)}

    def _sizes(self, dimension: Dimension, widest: int) -> list[int]:
        sizes = [*SIZES, 2**widest + 4]
        if dimension.is_waiting:
            sizes.append((self._subject.limits.lifetime - _TOUR) // DAY)
        most = min(self._player.reach_of(dimension), dimension.most)
        return sorted({each for each in sizes if SIZES[0] <= each <= most})

    def _larger_games(self) -> Iterator[Growth]:
        """For each rise that goes on: the size at which it fails, if that can be played."""
        for (dimension, action), points in self._points.items():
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

    def _tour(self, setup: Setup, unit: int = 0) -> None:
        if self._player.interrupted():
            return
        with self._player.game(setup) as director:
            self._player.tour(director, self._player.someone, unit)
            director.finish()
        self._faults += self._player.triage(director, self._faults)

    def _measure(self, growth: Growth) -> None:
        player, dimension = self._player, growth.dimension
        if dimension in self._ended or player.interrupted():
            return
        self._largest[dimension] = growth.size
        with player.game(growth.added_to({})) as director:
            growth.play(director, player.someone)
            self._steps_a_unit[dimension] = len(director.session.steps) / growth.size
            player.tour(director, player.someone)
            player.end(director, growth)
        if director.shard.sightings:
            self._ended.add(dimension)
            self._note(player.triage(director, self._faults), growth)
            return
        for action, gas in director.shard.tally.gas.items():
            if action not in self._subject.game.uncounted_actions:
                self._points[dimension, action].append(Point(growth.size, gas))

    def _note(self, faults: Sequence[Fault], growth: Growth) -> None:
        self._faults += faults
        for fault in (each for each in faults if OUT_OF_GAS in each.divergence.traits):
            action = fault.divergence.action
            self._exhausted.add(action)
            points = self._points.get((growth.dimension, action), [])
            summary = (
                f"{self._function(action)} cannot run beyond about "
                f"{rounded(crossing(points, self.cap) or growth.size):,} {growth.dimension.name}: "
                f"it needs more than {self.cap:,} gas"
            )
            fault.divergence = dataclasses.replace(fault.divergence, summary=summary)

    def _function(self, action: str) -> str:
        contracts = self._subject.table(self._player.engine, {}).contracts.values()
        names = (
            name for each in contracts for name, known in each.known.items() if known == action
        )
        return next(names, action).partition("(")[0]
