"""Replacing a name in a model's module for one run, so that a path need not go through it."""

import builtins
import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any

from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.logic import pick


@contextlib.contextmanager
def replaced(module: ModuleType, **stand_ins: Any) -> Iterator[None]:
    """Replace names in a module. The whole process sees it, so yield no claim while it lasts."""
    names = vars(module)
    if unknown := [name for name in stand_ins if name not in names and name not in vars(builtins)]:
        raise AttributeError(f"{module.__name__} has no {unknown[0]} to replace")
    originals = {name: names[name] for name in stand_ins if name in names}
    names.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins.keys() - originals.keys():
            del names[name]
        names.update(originals)


@contextlib.contextmanager
def unforked(modules: Iterable[ModuleType]) -> Iterator[None]:
    """Give the modules a `min` and a `max` of integers that fork no path."""
    with contextlib.ExitStack() as stack:
        for module in modules:
            stack.enter_context(replaced(module, min=_least, max=_greatest))
        yield


def any_root(inputs: Inputs) -> Callable[[int], int]:
    """`math.isqrt`, whose result is an input r with r² ≤ x < (r + 1)². Just one r is so."""
    numbers = itertools.count(1)

    def root(value: int) -> int:
        # Branching on the sign lets a negative value raise, where an assumption would hide it.
        if value < 0:
            raise ValueError("a negative number has no root")
        if isinstance(value, int):
            return math.isqrt(value)
        result = inputs.integer(f"root {next(numbers)}")
        inputs.assume((result * result <= value) & (value < (result + 1) * (result + 1)))
        return result

    return root


def _least(*values: Any) -> int:
    return functools.reduce(lambda one, other: pick(other < one, other, one), _spread(values))


def _greatest(*values: Any) -> int:
    return functools.reduce(lambda one, other: pick(other > one, other, one), _spread(values))


def _spread(values: tuple[Any, ...]) -> list[int]:
    return list(values[0] if len(values) == 1 else values)
