"""Long lives: far dates, another chain, large amounts, and each of a game's counters run up."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from referee.chain.environment import FORKS
from referee.fuzz.directed.player import Growth, Player
from referee.fuzz.director import Dimension
from referee.fuzz.faults import Fault
from referee.fuzz.session import OUT_OF_GAS
from referee.fuzz.setups import CHAIN, START_BLOCK, START_TIME, Setup
from referee.spec.gas import Curve, Point, rounded
from referee.spec.limits import COUNT, LAUNCH, YEAR
from referee.spec.model import DAY

# The last is past what a byte holds.
SIZES = (65, 130, 260)
# A loop that does nothing costs about as much a round.
_LEAST_SLOPE = 30
_ROUNDS = 4
_LAST_SIGNED_SECOND, _LAST_UNSIGNED_SECOND = 2**31 - 1, 2**32 - 1


class Lives:
    def __init__(self, player: Player) -> None:
        self._player, self._subject = player, player.subject
        self._actor = self._subject.game.actors[-1 if len(self._subject.game.actors) < 5 else 4]
        self.cap = FORKS[self._subject.build.fork]
        self.faults: list[Fault] = []
        self.curves: list[Curve] = []
        # Actions that have been seen to run out of gas.
        self._exhausted: set[str] = set()

    def play(self) -> None:
        limits = self._subject.limits
        self._tour({}, limits.supply // 1_000)
        for setup in self._elsewhere():
            if setup.keys() <= self._subject.game.numbers.keys():
                self._tour(setup)
        for dimension in self._player.long_games.dimensions:
            self._grow(dimension)

    def _elsewhere(self) -> Iterator[Setup]:
        limits = self._subject.limits
        yield {CHAIN: "1"}
        yield {START_BLOCK: str(limits.blocks[1])}
        # A tour lasts from weeks to years, and each of these is to be passed in the midst of play.
        ends = (_LAST_SIGNED_SECOND - 7 * DAY, _LAST_UNSIGNED_SECOND - 7 * DAY)
        for start in sorted({*ends, max(limits.end - 4 * YEAR, LAUNCH)}):
            yield {START_TIME: str(start)}

    def _tour(self, setup: Setup, unit: int = 0) -> None:
        with self._player.game(setup) as director:
            self._player.tour(director, self._actor, unit)
            director.finish()
        self.faults += self._player.triage(director, self.faults)

    def _grow(self, dimension: Dimension) -> None:
        """Measure at three sizes, and then go as far as it takes to see where a rise ends."""
        reach = reach_of(dimension, self._player)
        points: defaultdict[str, list[Point]] = defaultdict(list)
        sizes = [each for each in SIZES if each <= reach]
        for _ in range(len(sizes) + _ROUNDS):
            if not sizes:
                unblamed = (e for action, e in points.items() if action not in self._exhausted)
                crossings = [n for each in unblamed if (n := self._crossing(each))]
                played = max((each[-1].size for each in points.values()), default=reach)
                if not crossings or played >= min(reach, dimension.most):
                    break
                # Far enough to be sure of the slope, before a game that may take minutes.
                farthest = dimension.most if played > SIZES[-1] else 8 * played
                wanted = min(crossings) + min(crossings) // 200 + 1
                sizes = [min(wanted, farthest, reach, dimension.most)]
            if not self._measure(Growth(dimension, sizes.pop(0)), points):
                break
        for action, measured in points.items():
            if crossing := self._crossing(measured):
                shown = action in self._exhausted
                status: Any = "late" if crossing > reach else "shown" if shown else "unshown"
                self.curves.append(Curve(action, dimension.name, (*measured,), crossing, status))

    def _measure(self, growth: Growth, points: Mapping[str, list[Point]]) -> bool:
        """Tell whether the contracts kept to the rules."""
        with self._player.game(growth.added_to({})) as director:
            growth.play(director, self._actor)
            self._player.tour(director, self._actor)
            self._player.end(director, growth)
        if not director.shard.sightings:
            for action, gas in director.shard.tally.gas.items():
                if action not in self._subject.game.uncounted_actions:
                    points[action].append(Point(growth.size, gas))
            return not self._player.interrupted()
        for fault in self._player.triage(director, self.faults):
            self.faults.append(fault)
            action = fault.divergence.action
            if OUT_OF_GAS in fault.divergence.traits:
                self._exhausted.add(action)
                about = rounded(self._crossing(points.get(action, [])) or growth.size)
                summary = (
                    f"{self._function(action)} cannot run beyond about {about:,} "
                    f"{growth.dimension.name}: it needs more than {self.cap:,} gas"
                )
                fault.divergence = dataclasses.replace(fault.divergence, summary=summary)
        return False

    def _crossing(self, points: list[Point]) -> int | None:
        """The size at which the gas would pass the cap, if it rises all along as a loop's does."""
        if len(points) < len(SIZES):
            return None
        first, middle, last = points[-3:]
        before, slope = (
            (b.gas - a.gas) / (b.size - a.size) for a, b in ((first, middle), (middle, last))
        )
        if min(before, slope) < _LEAST_SLOPE or slope < before / 2:
            return None
        return last.size + int((self.cap - last.gas) / slope) + 1

    def _function(self, action: str) -> str:
        contracts = self._subject.table(self._player.engine, {}).contracts.values()
        names = (
            name for each in contracts for name, known in each.known.items() if known == action
        )
        return next(names, action).partition("(")[0]


def reach_of(dimension: Dimension, player: Player) -> int:
    """The most that it can come to within the lifetime."""
    pace = dimension.pace(player.subject.conventions)
    return min(player.subject.limits.lifetime // pace, COUNT) if pace else COUNT
