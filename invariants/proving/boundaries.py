"""Solving an action's guards for the values at which they change their answer."""

import contextlib
import copy
import functools
import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from referee.invariants.proving.calls import SilentCall
from referee.invariants.proving.inputs import Excluded
from referee.invariants.proving.path import Path, TooManyPaths, every_path
from referee.invariants.proving.solver import Solver
from referee.invariants.proving.symbols import formula_of, symbol
from referee.spec.clauses import Refusal
from referee.spec.model import Model, Transition

CLOCKS = ("now", "block")
LARGEST = 2**256 - 1
MAX_LIMITS = 32
_MAX_PATHS = 64
_UNKNOWN = "unknown"
_X = symbol(_UNKNOWN)

Holder = TypeVar("Holder")
_local = threading.local()


def solve_boundaries(
    model: Model, action: Transition, sender: int, arguments: Mapping[str, Any], unknown: str
) -> list[int]:
    """The values of `unknown` on and one past each limit that a guard puts on it, in order.

    `unknown` is an integer argument, "now" or "block". One that the guards use as a key, such as
    an id, has no limits. Nor has one for which they change their answer over `MAX_LIMITS` times.
    """
    is_clock = unknown in CLOCKS and unknown not in arguments
    lowest = getattr(model, unknown) if is_clock else 0
    # The present may itself be one past a limit.
    start = max(lowest - 1, 0)
    # For each guard, the conditions under which it refuses: one for each path to it.
    refusals: defaultdict[tuple[Refusal, int], list[str]] = defaultdict(list)
    try:
        for path in every_path(_solver(), _MAX_PATHS, _KeylessPath):
            scratch, given = _readable_copy(model), dict(arguments)
            scratch.ledger = _readable_copy(model.ledger)
            if is_clock:
                setattr(scratch, unknown, path.integer(_UNKNOWN, start))
            else:
                given[unknown] = path.integer(_UNKNOWN, start)
            for guard, condition in _refusals(path, scratch, action, sender, given):
                refusals[guard].append(condition)
    except TooManyPaths:
        return []
    limits: set[int] = set()
    for paths in refusals.values():
        if _X in (refused := f"(or {' '.join(dict.fromkeys(paths))})"):
            if (own := _limits(refused)) is None:
                return []
            limits.update(each for each in own if each >= start)
    sides = {x + step for x in limits for step in (0, 1)} if len(limits) <= MAX_LIMITS else ()
    return sorted(value for value in sides if lowest <= value <= LARGEST)


class _KeylessPath(Path):
    def pin(self, term: str) -> int:
        raise TooManyPaths(f"{term} is used as a key")


def _refusals(
    path: Path, model: Model, action: Transition, sender: int, arguments: dict[str, Any]
) -> list[tuple[tuple[Refusal, int], str]]:
    found = []
    repeats: defaultdict[Refusal, Iterator[int]] = defaultdict(itertools.count)

    def collect(holds: bool, refusal: Refusal) -> None:
        guard = refusal, next(repeats[refusal])
        if holds is not True:
            condition = f"(and {' '.join(path.conditions)} (not {formula_of(holds)}))"
            for name, term in reversed(path.definitions.items()):
                condition = f"(let (({name} {term})) {condition})"
            found.append((guard, condition))

    # A path that turns out to be impossible has no guards left to state.
    with contextlib.suppress(Excluded):
        SilentCall(action.__name__, sender, collect, dry=True).run(action, model, arguments)
    return found


@functools.lru_cache(maxsize=4096)
def _limits(guard: str) -> tuple[int, ...] | None:
    """Each x such that the guard refuses one of x and x + 1, or None if they cannot be listed."""
    facts = [f"(<= 0 {_X} {LARGEST})", f"(xor {guard} (let (({_X} (+ {_X} 1))) {guard}))"]
    solver, limits = _solver(), list[int]()
    while (answer := solver.check(facts, *(f"(distinct {_X} {x})" for x in limits))) == "sat":
        if len(limits) == MAX_LIMITS:
            break
        limits.append(solver.value(_UNKNOWN))
    # Part of the solutions would depend on what Z3 was asked before.
    return tuple(limits) if answer == "unsat" else None


def _solver() -> Solver:
    """One for each thread, since starting Z3 costs more than a solution does."""
    if not hasattr(_local, "solver"):
        _local.solver = Solver()
    solver: Solver = _local.solver
    return solver


def _readable_copy(holder: Holder) -> Holder:
    """Guards only read, but reading a defaultdict adds to it."""
    duplicate = copy.copy(holder)
    for name, value in vars(holder).items():
        if isinstance(value, defaultdict):
            setattr(duplicate, name, value.copy())
    return duplicate
