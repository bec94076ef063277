"""The roundings that the formulas share."""

import math

from referee.extending import rising


def divide_up(dividend: int, divisor: int) -> int:
    return (dividend + divisor - 1) // divisor


def percent(amount: int, rate: int) -> int:
    return amount * rate // 100


def clamp(value: int, least: int, most: int) -> int:
    return max(least, min(value, most))


def square_root(value: int) -> int:
    """The r for which r² ≤ value < (r + 1)²."""
    return rising(math.isqrt, value)
