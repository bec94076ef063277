"""An action: a function of the model, and the call that puts the same to the contracts."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_type_hints

from referee.spec.call import Call
from referee.spec.kinds import Kind, Signature, kind_of, within_type
from referee.spec.model import Model, Transition

BLOCK = "block_wallet"
SEQUENCES = (tuple, list)


@dataclass(frozen=True, eq=False)
class Action:
    """The parameters of `run` follow the model and the call, and begin with the signature's.

    An action without `signatures` happens outside the game. Further ones are shorter overloads.
    `steps` has the arguments that a trace gives, where they are not the parameters. `inputs` work
    out other parameters, such as dice, from the model, the sender and any arguments they name.
    """

    run: Transition
    at: int
    signatures: tuple[Signature, ...]
    story: str = ""
    steps: Mapping[str, Kind] | None = None
    inputs: Mapping[str, Callable[..., int]] = field(default_factory=dict)
    by_owner: bool = False
    reads_only: bool = False
    # Its effects reach every key in use, and not only those near the call.
    wide: bool = False
    # A much later step may depend on it, so the minimiser does not cut it with a stretch of others.
    lasting: bool = False
    # The argument, of any action, that takes the id which this one's nth success creates.
    creates: str = ""

    def __post_init__(self) -> None:
        if self.steps is None and self.signatures:
            own = [name for name, kind in self.arguments.items() if kind.unit != "value"]
            if len(own) != len(self.signatures[0].types):
                raise ValueError(
                    f"{self.name} takes ({', '.join(own)}) after the model and the call, which "
                    f"does not fit {self.signatures[0]}"
                )
        for name, needed in self._needed.items():
            if not {name, *needed} <= self.parameters.keys() or self.inputs.keys() & needed:
                raise ValueError(
                    f"the input {name} must be a parameter of {self.name}. Its function takes the "
                    "model, the sender, and then any of the call's arguments by name"
                )

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def is_counted(self) -> bool:
        """Whether it can change the game's contracts."""
        return bool(self.signatures) and not self.reads_only

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """Each with its annotation."""
        hints = get_type_hints(self.run, include_extras=True)
        return {e: hints.get(e, int) for e in list(inspect.signature(self.run).parameters)[2:]}

    @cached_property
    def arguments(self) -> dict[str, Kind]:
        """Those of its steps in a trace."""
        if self.steps is not None:
            return dict(self.steps)
        kinds = {n: kind_of(each) for n, each in self.parameters.items() if n not in self.inputs}
        types = self.signatures[0].types if self.signatures else ()
        sent = [name for name, kind in kinds.items() if kind.unit != "value"]
        return kinds | {
            n: within_type(kinds[n], each) for n, each in zip(sent, types, strict=False)
        }

    def words(self, arguments: Mapping[str, Any]) -> list[int]:
        """Those of the call, from the model's arguments."""
        sent = [name for name in self._sent if name in arguments]
        values = (arguments[name] for name in sent[: len(self.signatures[0].types)])
        return [w for each in values for w in (each if isinstance(each, SEQUENCES) else [each])]

    def value(self, arguments: Mapping[str, Any]) -> int:
        return sum(arguments[n] for n, kind in self.arguments.items() if kind.unit == "value")

    def with_inputs(self, model: Model, sender: int, given: dict[str, Any]) -> dict[str, Any]:
        return given | {
            name: work(model, sender, *(given[each] for each in self._needed[name]))
            for name, work in self.inputs.items()
        }

    def blank_arguments(self) -> dict[str, Any]:
        """With these it can be asked for its guards."""
        lengths = {name: kind.length for name, kind in self.arguments.items()}
        return {
            name: (0,) * lengths[name] if lengths.get(name) else annotation()
            for name, annotation in self.parameters.items()
        }

    @cached_property
    def _needed(self) -> dict[str, list[str]]:
        return {n: list(inspect.signature(e).parameters)[2:] for n, e in self.inputs.items()}

    @cached_property
    def _sent(self) -> list[str]:
        given = {n: each for n, each in self.parameters.items() if n not in self.inputs}
        return [name for name, each in given.items() if kind_of(each).unit != "value"]


def block_wallet(game: Model, call: Call, token: int, blocked: bool) -> None:
    """A token starts or stops failing the caller's transfers. The game has no part in it."""
    call.admit(None)

    if blocked:
        game.ledger.blocked.add((token, call.sender))
    else:
        game.ledger.blocked.discard((token, call.sender))
