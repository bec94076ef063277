"""One step of an induction: a call with any arguments, or the passing of time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, Self, TypeVar, get_type_hints

from referee.invariants.proving.inputs import Inputs
from referee.spec.actions import Action
from referee.spec.kinds import NUMBER, Kind
from referee.spec.model import Model

AnyModel = TypeVar("AnyModel", bound=Model)
Values = Sequence[Any] | Kind | Callable[[Inputs], Any]
_hints = cache(get_type_hints)


@dataclass
class Step(Generic[AnyModel]):
    """Two copies of a model, of which `after` takes the step.

    A call fills in the other fields. `results` are those of its arithmetic operations.
    """

    before: AnyModel
    after: AnyModel
    action: str = ""
    sender: int = 0
    arguments: dict[str, Any] = field(default_factory=dict)
    results: list[int] = field(default_factory=list)

    def call(
        self, inputs: Inputs, action: Action, sender: int, values: Mapping[str, Values]
    ) -> Self:
        """Any accepted call. Its arguments are the declared ones, so none can be left out.

        `values` gives some of them a sequence of options, a `Kind`, or a function of the inputs.
        Each other is any of its declared choices, a flag, or any integer from 0 up.
        """
        self.action, self.sender = action.name, sender
        self.arguments = {
            e: _any_argument(inputs, action, e, values.get(e)) for e in action.parameters
        }
        with inputs.recording() as self.results:
            inputs.perform(action.run, self.after, sender, **self.arguments)
        return self

    def wait(self, inputs: Inputs, longest: int | None = None) -> Self:
        """Any number of blocks pass, and of seconds up to `longest`."""
        self.after.now += inputs.integer("seconds passed", 0, longest)
        self.after.block += inputs.integer("blocks passed")
        return self


def _any_argument(inputs: Inputs, action: Action, name: str, values: Values | None) -> Any:
    declared, label = action.arguments.get(name, NUMBER), f"the argument {name}"
    if callable(values):
        return values(inputs)

    def one(label: str) -> Any:
        if isinstance(values, Kind):
            is_flag = values.unit == "flag"
            return (
                inputs.flag(label) if is_flag else inputs.integer(label, values.least, values.most)
            )
        if choices := values or declared.choices:
            return inputs.choice(label, choices)
        hint = int if declared.length else _hints(action.run).get(name)
        if hint not in (int, bool):
            raise TypeError(f"the proofs have no values for the argument {name}")
        return inputs.flag(label) if hint is bool else inputs.integer(label)

    return tuple(one(f"{label}[{n}]") for n in range(declared.length)) or one(label)
