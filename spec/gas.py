"""How the gas of an action grows with a game."""

from typing import Literal, NamedTuple


class Point(NamedTuple):
    size: int
    gas: int


class Curve(NamedTuple):
    """`crossing` is the size at which the gas would pass the cap of a transaction.

    That lies beyond the lifetime, or led to a finding, or is beyond what could be played.
    """

    action: str
    dimension: str
    points: tuple[Point, ...]
    crossing: int
    status: Literal["late", "shown", "unshown"]

    @property
    def about(self) -> int:
        return rounded(self.crossing)


def rounded(size: int) -> int:
    return int(float(f"{size:.3g}"))
