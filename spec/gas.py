"""How the gas of an action grows with a game."""

from typing import NamedTuple


class Point(NamedTuple):
    size: int
    gas: int


class Curve(NamedTuple):
    """`crossing` is the size at which the gas would pass the cap of a transaction.

    It is `unshown` if that lies within the lifetime, and beyond what could be played.
    """

    action: str
    dimension: str
    points: tuple[Point, ...]
    crossing: int
    unshown: bool
