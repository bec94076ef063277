"""Where a case gets its inputs: as symbols for a proof, and as plain values for a re-run."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from referee.invariants.proving.calls import SilentCall
from referee.invariants.proving.logic import all_of
from referee.spec.call import Call
from referee.spec.model import Model, Transition

Option = TypeVar("Option")


class Excluded(Exception):
    """The path breaks an assumption or a guard, so nothing is claimed of it."""


class Inputs(ABC):
    """What a case ranges over. Asking twice for an input of the same name gives the same value."""

    results: list[Any] | None = None

    @abstractmethod
    def integer(self, name: str, low: int | None = 0, high: int | None = None) -> int:
        """Any integer from `low` to `high`, both included. None is no limit."""

    @abstractmethod
    def flag(self, name: str) -> bool:
        """Either truth value."""

    @abstractmethod
    def choice(self, name: str, options: Sequence[Option]) -> Option:
        """Each option, on a path of its own."""

    @abstractmethod
    def assume(self, condition: bool) -> None:
        """Leave out the inputs for which `condition` is false."""

    @abstractmethod
    def call(self, action: str, sender: int) -> Call:
        """A call that goes on only where its guards hold."""

    def assume_all(self, claims: Iterable[tuple[Any, ...]]) -> None:
        """Assume each obligation, or each pair of a text and a condition."""
        for _, holds, *_ in claims:
            self.assume(holds)

    def perform(
        self, action: Transition, model: Model, sender: int, /, **arguments: Any
    ) -> int | None:
        """Run an action, leaving out the inputs for which it is refused."""
        return action(model, self.call(action.__name__, sender), **arguments)

    def accepts(self, action: Transition, model: Model, sender: int, /, **arguments: Any) -> bool:
        """Whether an action's guards all hold. Its effects are not run."""
        guards: list[bool] = []
        call = SilentCall(action.__name__, sender, lambda holds, _: guards.append(holds), dry=True)
        call.run(action, model, arguments)
        return all_of(guards)

    def hint_product(self, left: int, right: int) -> None:
        """Point out that a product is not negative if its factors are not. It assumes nothing."""
        _ = left * right

    @contextlib.contextmanager
    def recording(self) -> Iterator[list[int]]:
        """Collect the result of each arithmetic operation on the inputs, to bound them all."""
        results: list[int] = []
        self.results = results
        try:
            yield results
        finally:
            self.results = None


class PlainInputs(Inputs):
    """Fixed inputs, and the same `Call` as the fuzzer uses. `read` lists those that were read."""

    def __init__(self, values: Mapping[str, int]) -> None:
        self._values = values
        self.read: dict[str, str] = {}
        self._watched_type = _watched_type(self)

    def integer(self, name: str, low: int | None = 0, high: int | None = None) -> int:
        value = self._values.get(name, low or 0)
        self.assume((low is None or low <= value) and (high is None or value <= high))
        self.read[name] = str(value)
        return self._watched_type(value)

    def flag(self, name: str) -> bool:
        value = bool(self._values.get(name))
        self.read[name] = str(value)
        return value

    def choice(self, name: str, options: Sequence[Option]) -> Option:
        option = options[self._values.get(name, 0)]
        self.read[name] = str(option)
        return option

    def assume(self, condition: bool) -> None:
        if not condition:
            raise Excluded

    def call(self, action: str, sender: int) -> Call:
        return Call(action, sender)


def _watched_type(inputs: Inputs) -> type[int]:
    """An `int` whose arithmetic is Python's own, but can be seen by `recording`."""

    def watching(operator: str) -> Any:
        def operate(*operands: int) -> Any:
            result = getattr(int, operator)(*operands)
            if not isinstance(result, int):
                return result
            if inputs.results is not None:
                inputs.results.append(result)
            return watched(result)

        return operate

    names = ("add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift")
    operators = ["__neg__", *(f"__{side}{name}__" for name in names for side in ("", "r"))]
    watched: type[int] = type("WatchedInt", (int,), {each: watching(each) for each in operators})
    return watched
