"""How the gas of an action grows with a game."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

Status = Literal["late", "shown", "unshown", "untried"]
# A loop that does nothing costs about as much a round.
_LEAST_SLOPE = 30


class Point(NamedTuple):
    size: int
    gas: int


class Curve(NamedTuple):
    """`crossing` is the size at which the gas would pass the cap of a transaction.

    That lies beyond the lifetime, or led to a finding, or is beyond what could be played. An
    untried one rests on the smallest games alone.
    """

    action: str
    dimension: str
    points: tuple[Point, ...]
    crossing: int
    status: Status

    @property
    def about(self) -> int:
        return rounded(self.crossing)


def crossing(points: Sequence[Point], cap: int) -> int | None:
    """The size at which the gas would pass the cap, if it rises all along as a loop's does."""
    if len(points) < 3:
        return None
    before, slope = ((b.gas - a.gas) / (b.size - a.size) for a, b in pairwise(points[-3:]))
    if min(before, slope) < _LEAST_SLOPE or slope < before / 2:
        return None
    return points[-1].size + int((cap - points[-1].gas) / slope) + 1


def rounded(size: int) -> int:
    return int(float(f"{size:.3g}"))
