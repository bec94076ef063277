"""One path through a case. The case is run again for each, following a list of turns."""

import inspect
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from types import FrameType
from typing import Any, cast

from referee.invariants.proving.calls import SilentCall
from referee.invariants.proving.inputs import Excluded, Inputs, Option
from referee.invariants.proving.solver import Solver
from referee.invariants.proving.symbols import (
    SymbolicBool,
    SymbolicInt,
    formula_of,
    numeral,
    symbol,
)
from referee.spec.model import Model, Transition

MAX_KEY_VALUES = 64
MAX_TURNS = 500
_PINNED = "#pinned"


class TooManyPaths(Exception):
    """The case cannot be covered path by path."""


class Path(Inputs):
    """A turn is left untaken only if Z3 shows that it is impossible."""

    def __init__(self, solver: Solver, turns: Sequence[int]) -> None:
        self.solver = solver
        self.facts: list[str] = []
        self.known: set[str] = {"true"}
        # What the names of products, quotients and selections stand for, innermost first.
        self.definitions: dict[str, str] = {}
        self.products: dict[str, tuple[str, ...]] = {}
        self.choices: dict[str, int] = {}
        self.conditions: list[str] = []
        self.untaken: list[list[int]] = []
        # Where it made new turns, by a choice's name or a line of the model.
        self.forks: list[str] = []
        self._turns, self._taken = list(turns), 0
        self._names: dict[str, str] = {}
        self._pins: dict[str, int] = {}

    def integer(self, name: str, low: int | None = 0, high: int | None = None) -> int:
        variable = self._input(name, "Int")
        if low is not None:
            self.know(f"(>= {variable} {numeral(low)})")
        if high is not None:
            self.know(f"(<= {variable} {numeral(high)})")
        return cast(int, SymbolicInt(self, {(name,): 1}))

    def flag(self, name: str) -> bool:
        return cast(bool, SymbolicBool(self, self._input(name, "Bool")))

    def choice(self, name: str, options: Sequence[Option]) -> Option:
        if name not in self.choices:
            self.choices[name] = self._turn(iter(range(len(options))), name)
        return options[self.choices[name]]

    def assume(self, condition: bool) -> None:
        formula = formula_of(condition)
        if formula == "false":
            raise Excluded
        self.know(formula)

    def call(self, action: str, sender: int) -> SilentCall:
        return SilentCall(action, sender, lambda holds, _: self.assume(holds))

    def perform(
        self, action: Transition, model: Model, sender: int, /, **arguments: Any
    ) -> int | None:
        return self.call(action.__name__, sender).run(action, model, arguments)

    def know(self, fact: str) -> None:
        if fact not in self.known:
            self.known.add(fact)
            self.facts.append(fact)

    def decide(self, condition: str) -> bool:
        opposite = f"(not {condition})"
        if condition in self.known or condition == "false" or opposite in self.known:
            return condition in self.known
        outcome = bool(self._turn(self._outcomes(condition, opposite)))
        self.conditions.append(condition if outcome else opposite)
        self.know(self.conditions[-1])
        return outcome

    def pin(self, term: str) -> int:
        if term not in self._pins:
            self._pins[term] = self._turn(self._values(term))
            self.conditions.append(f"(= {term} {numeral(self._pins[term])})")
            self.know(self.conditions[-1])
        return self._pins[term]

    def name_product(self, factors: tuple[str, ...]) -> None:
        name = symbol(*factors)
        if name not in self.products:
            self.solver.declare(name, "Int")
            self.products[name] = factors
            self.definitions[name] = f"(* {' '.join(map(symbol, factors))})"

    def name_term(self, term: str) -> str:
        if term not in self._names:
            name = self._names[term] = f"#{len(self._names)}"
            self.solver.declare(symbol(name), "Int")
            self.definitions[symbol(name)] = term
        return self._names[term]

    def _input(self, name: str, sort: str) -> str:
        if "*" in name or "#" in name or "|" in name or "\\" in name:
            raise ValueError(f"the name {name!r} has one of the reserved characters * # | \\")
        self.solver.declare(symbol(name), sort)
        return symbol(name)

    def _turn(self, options: Iterator[int], name: str = "") -> int:
        """`options` is lazy, so that following known turns costs no query."""
        if self._taken == len(self._turns):
            if self._taken == MAX_TURNS:
                raise TooManyPaths(f"a path forks more than {MAX_TURNS} times")
            possible = sorted(options)
            if not possible:
                raise Excluded
            self.untaken += ([*self._turns, other] for other in reversed(possible[1:]))
            self._turns.append(possible[0])
            if possible[1:]:
                place = name or line_of(traceback.walk_stack(inspect.currentframe()))
                self.forks += [place] * len(possible[1:])
        self._taken += 1
        return self._turns[self._taken - 1]

    def _outcomes(self, condition: str, opposite: str) -> Iterator[int]:
        for outcome, formula in enumerate((opposite, condition)):
            if self.solver.check(self.facts, formula, about="is this turn possible?") != "unsat":
                yield outcome

    def _values(self, term: str) -> Iterator[int]:
        self.solver.declare(symbol(_PINNED), "Int")
        wanted = [f"(= {symbol(_PINNED)} {term})"]
        for _ in range(MAX_KEY_VALUES + 1):
            answer = self.solver.check(self.facts, *wanted, about="has this key another value?")
            if answer == "unsat":
                return
            if answer == "unknown":
                break
            value = self.solver.value(_PINNED)
            wanted.append(f"(distinct {symbol(_PINNED)} {numeral(value)})")
            yield value
        raise TooManyPaths(f"{term} is used as a key or an index, and has too many values")


def every_path(solver: Solver, most: int, kind: type[Path] = Path) -> Iterator[Path]:
    """Run the case on each path before asking for the next: that is how the next is found."""
    waiting: list[list[int]] = [[]]
    forks = Counter[str]()
    for _ in range(most):
        path = kind(solver, waiting.pop())
        yield path
        waiting += path.untaken
        forks.update(path.forks)
        if not waiting:
            return
    places = ", ".join(place for place, _ in forks.most_common(3))
    raise TooManyPaths(f"there are more than {most:,} paths, which fork most at {places}")


def line_of(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The first that is not the prover's own."""
    return next(
        (
            f"{PurePath(frame.f_code.co_filename).name}:{line}"
            for frame, line in frames
            if frame.f_globals.get("__package__") != __package__
        ),
        "",
    )
