"""Numbers of which only the bounds are known, for a model that starts from what the views show."""

from collections.abc import Callable
from typing import Any, NoReturn, cast

from referee.spec.kinds import LARGEST


class Undetermined(Exception):
    """What comes next depends on something that the views do not show."""


def unknown(least: int = 0, most: int = LARGEST) -> Any:
    """Some number in these bounds. It can be computed with, and compared if they decide that."""
    return least if least == most else _Interval(least, most)


def rising(function: Callable[[int], int], value: int) -> int:
    """Apply a function that never falls, to a number that may be unknown."""
    if isinstance(value, _Interval):
        return cast(int, unknown(function(value.least), function(value.most)))
    return function(value)


def nearest(value: Any, actual: int) -> int:
    """What a number that may be unknown comes to, if it is to be as near to another as it can."""
    least, most = _bounds(value)
    return max(least, min(actual, most))


def _bounds(value: Any) -> tuple[int, int]:
    return (value.least, value.most) if isinstance(value, _Interval) else (value, value)


def _over(operation: Callable[[int, int], int], left: Any, right: Any) -> Any:
    corners = [operation(a, b) for a in _bounds(left) for b in _bounds(right)]
    return unknown(min(corners), max(corners))


def _quotient(dividend: Any, divisor: Any) -> Any:
    least, most = _bounds(divisor)
    if least <= 0 <= most:
        raise Undetermined
    return _over(int.__floordiv__, dividend, divisor)


def _is_less(left: Any, right: Any) -> bool:
    (least, most), (others_least, others_most) = _bounds(left), _bounds(right)
    if most >= others_least and least < others_most:
        raise Undetermined
    return most < others_least


class _Interval:
    __slots__ = ("least", "most")

    def __init__(self, least: int, most: int) -> None:
        self.least, self.most = least, most

    def __add__(self, other: Any) -> Any:
        least, most = _bounds(other)
        return _Interval(self.least + least, self.most + most)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> "_Interval":
        return _Interval(-self.most, -self.least)

    def __mul__(self, other: Any) -> Any:
        return _over(int.__mul__, self, other)

    def __floordiv__(self, other: Any) -> Any:
        return _quotient(self, other)

    def __rfloordiv__(self, other: Any) -> Any:
        return _quotient(other, self)

    def __lt__(self, other: Any) -> bool:
        return _is_less(self, other)

    def __gt__(self, other: Any) -> bool:
        return _is_less(other, self)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __eq__(self, other: Any) -> bool:
        least, most = _bounds(other)
        if least <= self.most and self.least <= most:
            raise Undetermined
        return False

    def __bool__(self) -> bool:
        return self != 0

    def __repr__(self) -> str:
        return f"unknown({self.least}, {self.most})"

    def _undetermined(self, *_: object) -> NoReturn:
        raise Undetermined

    __radd__, __rmul__ = __add__, __mul__
    __index__ = __hash__ = __mod__ = __rmod__ = __divmod__ = __pow__ = __abs__ = _undetermined
    __and__ = __rand__ = __or__ = __ror__ = __lshift__ = __rshift__ = _undetermined
