"""Logic that forks no path, and means the same on plain and on symbolic values."""

from collections.abc import Iterable
from typing import Any, cast

from referee.invariants.proving.symbols import SymbolicBool, SymbolicInt


def _truth(value: Any) -> bool:
    """Like `bool`."""
    if isinstance(value, SymbolicInt):
        return cast(bool, value != 0)
    return cast(bool, value) if isinstance(value, SymbolicBool) else bool(value)


def negate(condition: bool) -> bool:
    """Like `not`."""
    value: Any = _truth(condition)
    if isinstance(value, SymbolicBool):
        return cast(bool, SymbolicBool(value.trail, f"(not {value.formula})"))
    return not value


def implies(premise: bool, conclusion: bool) -> bool:
    """The conclusion holds, or the premise does not."""
    return negate(premise) | _truth(conclusion)


def all_of(conditions: Iterable[bool]) -> bool:
    """Like `all`."""
    values: list[Any] = [_truth(each) for each in conditions]
    if any(each is False for each in values):
        return False
    undecided = [each for each in values if each is not True]
    if not undecided:
        return True
    formulas = " ".join(dict.fromkeys(each.formula for each in undecided))
    return cast(bool, SymbolicBool(undecided[0].trail, f"(and {formulas})"))


def any_of(conditions: Iterable[bool]) -> bool:
    """Like `any`."""
    return negate(all_of(negate(each) for each in conditions))


def between(low: int, value: int, high: int) -> bool:
    """Like `low <= value <= high`."""
    return (low <= value) & (value <= high)


def pick(condition: bool, if_true: int, if_false: int) -> int:
    """Like `if_true if condition else if_false`."""
    value: Any = _truth(condition)
    if isinstance(value, SymbolicBool):
        return cast(int, value.select(if_true, if_false))
    return if_true if value else if_false


class Table(tuple[int, ...]):
    """A tuple of integers that a symbolic index reads without a path for each place."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, SymbolicInt) or not between(0, cast(int, index), len(self) - 1):
            return super().__getitem__(index)
        *rest, value = self
        for place, each in enumerate(rest):
            value = pick(index == place, each, value)
        return value
