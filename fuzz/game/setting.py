"""What surrounds a game's contracts, and which steps a trace may take in it."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from referee.chain.engine import Engine
from referee.fuzz.game.bindings.binding import Binding
from referee.fuzz.game.deployment import NOBODY, Deployment
from referee.fuzz.game.foreign import FOREIGN, ForeignCall
from referee.fuzz.game.setups import CHAIN, Number, Setup, crowd_of, numbers_for
from referee.fuzz.game.trace import Trace, TraceError, first_problem
from referee.fuzz.game.world import ODD_TOKENS, TOKEN_STYLES, World, compile_fixtures
from referee.spec.actions import Action
from referee.spec.kinds import Kind

_ADDRESS = re.compile("0x[0-9a-fA-F]{40}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting:
    # Called with an engine, the `fixtures` and a setup.
    world: Callable[[Engine, Any, Setup], World]
    deployment: type[Deployment]
    # The one that referee.toml can rename, and the base of those that users may write.
    stock_binding: type[Binding]
    binding_type: type[Binding] | None = None
    # Compiles whatever the world needs besides the contracts under test.
    fixtures: Callable[[], Any] = compile_fixtures
    # Roles come first.
    actors: Sequence[str]
    # Who calls the entry points that the binding does not know: each role, and then a stranger.
    probers: Sequence[str]
    # The choices for each part of a trace's setup. The first is the default.
    setups: Mapping[str, Sequence[str]]
    # Parts of a setup besides those of any world, which a directed search may change.
    further_numbers: Mapping[str, Number] = field(default_factory=dict)
    any_chain: bool = True
    # By unit, the names that an argument can have. Those of an address are the actors.
    choices: Mapping[str, Sequence[str]]
    # Those that any step may have besides its action's.
    further_arguments: Mapping[str, Kind] = field(default_factory=dict)

    @cached_property
    def numbers(self) -> dict[str, Number]:
        usual = numbers_for(self.actors).items()
        return {p: e for p, e in usual if self.any_chain or p != CHAIN} | dict(self.further_numbers)

    @property
    def token_parts(self) -> list[str]:
        """The parts of a setup that choose a token's style."""
        return [part for part, choices in self.setups.items() if {*choices} <= {*TOKEN_STYLES}]

    def whole_setup(self, setup: Setup) -> dict[str, str]:
        return {part: choices[0] for part, choices in self.setups.items()} | dict(setup)

    def setup_at(self, turn: int) -> dict[str, str]:
        """As turns go by, each part takes each of its choices."""
        return {part: choices[turn % len(choices)] for part, choices in self.setups.items()}

    def choices_of(self, kind: Kind) -> Sequence[str]:
        names = self.actors if kind.unit == "address" else self.choices.get(kind.unit, ())
        return kind.choices or names

    def fit(self, trace: Trace, actions: Mapping[str, Action]) -> Trace:
        """Check a loaded trace's setup and steps, and give its values their types."""
        if trace.fork:
            actions = {}
        for part, choice in trace.setup.items():
            if part in self.numbers:
                self.numbers[part].check(part, choice)
            else:
                _choose("part of the setup", part, self.setups)
                odd = ODD_TOKENS * (part in self.token_parts)
                _choose(f"setup of {part}", choice, [*self.setups[part], *odd])
        setup, crowd, steps = self.whole_setup(trace.setup), set(crowd_of(trace.setup)), []
        for number, step in enumerate(trace.steps, 1):
            _choose(f"action in step {number}", step.action, [*actions, FOREIGN])
            if step.actor not in crowd and not (trace.fork and _ADDRESS.fullmatch(step.actor)):
                actors = trace.fork.addresses if trace.fork else self.actors
                _choose(f"actor in step {number}", step.actor, actors)
            try:
                adapter = adapter_of(self, actions.get(step.action))
                args = adapter.validate_python(step.args, extra="forbid")
            except ValidationError as error:
                problem = f"step {number} ({step.action}): {first_problem(error)}"
                raise TraceError(problem) from error
            steps.append(step._replace(args=args))
        return dataclasses.replace(trace, setup=setup, steps=tuple(steps))


@cache
def adapter_of(setting: Setting, action: Action | None) -> TypeAdapter[Any]:
    """For the arguments of its steps, or with None for those of a foreign call."""
    if action is None:
        return TypeAdapter(ForeignCall)
    kinds = {**action.arguments, **setting.further_arguments}
    shape: Any = TypedDict
    return TypeAdapter(shape(action.name, {n: _type_of(setting, e) for n, e in kinds.items()}))


def _type_of(setting: Setting, kind: Kind) -> Any:
    def check(choice: str) -> str:
        if choice not in choices and (kind.unit, choice) != ("address", NOBODY):
            raise ValueError(f"{choice!r} is not one of {', '.join(map(repr, choices))}")
        return choice

    one: Any = bool if kind.unit == "flag" else Annotated[int, Field(ge=kind.least, le=kind.most)]
    if choices := setting.choices_of(kind):
        one = Annotated[str, AfterValidator(check)]
    if kind.length:
        one = Annotated[tuple[one, ...], Field(min_length=kind.length, max_length=kind.length)]
    return one if kind.phrase is None else NotRequired[one]


def _choose(what: str, choice: str, choices: Iterable[str]) -> None:
    if choice not in choices:
        raise TraceError(f"unknown {what}: {choice!r}; expected one of {', '.join(choices)}")
