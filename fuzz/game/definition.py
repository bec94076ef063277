"""What a game gives the harness, and how games are found."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from referee.chain.engine import Engine
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.binding import Binding
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.foreign import FOREIGN, ForeignCall
from referee.fuzz.game.mutants import KnownFault
from referee.fuzz.game.narration import Narrator
from referee.fuzz.game.setups import Number, crowd_of
from referee.fuzz.game.trace import Intent, Trace, TraceError, first_problem
from referee.fuzz.game.views import View
from referee.fuzz.game.world import ODD_TOKENS, TOKEN_STYLES, compile_fixtures
from referee.invariants.custom import Invariant
from referee.invariants.monitor import Monitor
from referee.spec.clauses import Clause, Rulebook
from referee.spec.model import Action, Model

if TYPE_CHECKING:
    from referee.fuzz.search.machine import Machine
    from referee.fuzz.search.weaknesses import Weakness
    from referee.invariants.watcher import Watcher

ENTRY_POINT_GROUP = "referee.games"


class UnknownGameError(Exception):
    pass


@dataclass(frozen=True)
class NoConventions:
    pass


def _no_theorems(conventions: Any) -> Sequence[Any]:
    return ()


def _narrate_plainly(step: Intent) -> str:
    arguments = ", ".join(f"{name}={value}" for name, value in step.args.items())
    return f"calls {step.action}({arguments})"


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    name: str
    rules: Rulebook
    # A frozen dataclass whose defaults are the stock conventions.
    conventions: type[Any] = NoConventions
    actions: Mapping[str, Action]
    # Arguments with which any action can be asked for its guards, and a model to ask on.
    blank_arguments: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    blank_model: Callable[[Any], Model]

    contracts: Path
    # Compiles whatever the world needs besides the contracts under test.
    fixtures: Callable[[], Any] = compile_fixtures
    # Called as `deploy(engine, build, fixtures, setup, conventions)`.
    deploy: Callable[[Engine, Build, Any, Mapping[str, str], Any], Deployment]
    # The choices for each part of a trace's setup. The first is the default.
    setups: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    # The further parts of a setup that the deployment reads, which a directed search may change.
    numbers: Mapping[str, Number] = dataclasses.field(default_factory=dict)
    actors: Sequence[str]
    # A TypedDict for each action: the arguments of its intents.
    intents: Mapping[str, Any]
    # Says a step in the game's words, without its actor.
    describe: Callable[[Intent], str] = _narrate_plainly
    narrator: Narrator = dataclasses.field(default_factory=Narrator)

    views: Sequence[View]
    # Read after every accepted call, whatever its effects.
    usual_views: frozenset[str] = frozenset()
    # Actions whose effects reach every key in use, not only those near the call.
    wide_actions: frozenset[str] = frozenset()
    # Actions that change nothing in the game's contracts, and so are not counted as calls.
    uncounted_actions: frozenset[str] = frozenset()
    monitor: type[Monitor]
    machine: Callable[[], "type[Machine[Any]]"]
    default_calls: Mapping[str, int] = dataclasses.field(
        default_factory=lambda: {"revm": 10_000, "py-evm": 2_000}
    )

    solvency_clause: Clause
    # Blamed for tokens that move when no effect should move any.
    conservation_clause: Clause
    # Exercised by a full exit, and by reading every view.
    exit_clause: Clause
    views_clause: Clause
    # Blamed first when the owner gains more than the model allows, and for any back door.
    owner_clause: Clause

    # Called with the conventions, in another process: it must be picklable.
    theorems: Callable[[Any], Sequence[Any]] = _no_theorems
    # Who calls the entry points that the binding does not know: each role, and a stranger.
    probers: Sequence[str] = ()
    weaknesses: Callable[[], "Sequence[Weakness]"] = tuple
    # Judges a deployment, for `referee watch`.
    watcher: Callable[[], "type[Watcher]"] | None = None

    # For `referee mutate`: edits to `contracts`, and whether the rules say anything of events.
    known_faults: Callable[[], Sequence[KnownFault]] = tuple
    checks_events: bool = False

    # For the minimiser: which argument holds the id that an action's nth success creates, and
    # shorter traces that may lead to the same place.
    serials: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Actions that a later season may still depend on. The others are cut a stretch at a time.
    lasting_actions: frozenset[str] = frozenset()
    shortcuts: Callable[[Sequence[Intent], Any], Iterable[list[Intent]]] = lambda *_: ()

    # The base of the game's bindings, if `deploy` takes another as its keyword `binding`.
    binding_type: type[Binding] | None = None
    # The one that `deploy` takes by default, if it has `interfaces` that referee.toml can rename.
    stock_binding: type[Binding] | None = None
    # What the binding in use lacks, and what the user has added.
    missing_facts: frozenset[str] = frozenset()
    missing_actions: frozenset[str] = frozenset()
    added_invariants: tuple[Invariant, ...] = ()

    def narrate(self, step: Intent) -> str:
        if step.action != FOREIGN:
            return self.describe(step)
        name = step.args["signature"].partition("(")[0]
        return f"calls {step.args['contract']}.{name}({step.args['arguments']})"

    def read_conventions(self, changed: Mapping[str, Any]) -> Any:
        """The conventions with some parameters changed. Raises ValueError on a bad one."""
        known = {field.name for field in dataclasses.fields(self.conventions)}
        if unknown := sorted(changed.keys() - known):
            raise ValueError(f"{self.name} has no parameter {unknown[0]!r}")
        try:
            return TypeAdapter(self.conventions).validate_python(changed)
        except ValidationError as error:
            raise ValueError(f"parameter {first_problem(error)}") from error

    @property
    def token_parts(self) -> list[str]:
        """The parts of a setup that choose a token's style."""
        return [part for part, choices in self.setups.items() if {*choices} == {*TOKEN_STYLES}]

    def whole_setup(self, setup: Mapping[str, str]) -> dict[str, str]:
        return {part: choices[0] for part, choices in self.setups.items()} | dict(setup)

    def fit(self, trace: Trace) -> Trace:
        """Check a loaded trace against this game, and give its values their types."""
        try:
            self.read_conventions(trace.conventions)
        except ValueError as error:
            raise TraceError(str(error)) from error
        for part, choice in trace.setup.items():
            if part in self.numbers:
                self.numbers[part].check(part, choice)
            else:
                _choose("part of the setup", part, self.setups)
                odd = ODD_TOKENS * (part in self.token_parts)
                _choose(f"setup of {part}", choice, [*self.setups[part], *odd])
        setup, crowd = self.whole_setup(trace.setup), set(crowd_of(trace.setup))
        shapes = {**self.intents, FOREIGN: ForeignCall}
        adapters = {action: TypeAdapter(shape) for action, shape in shapes.items()}
        steps = []
        for number, step in enumerate(trace.steps, 1):
            _choose(f"action in step {number}", step.action, adapters)
            if step.actor not in crowd:
                _choose(f"actor in step {number}", step.actor, self.actors)
            try:
                args = adapters[step.action].validate_python(step.args, extra="forbid")
            except ValidationError as error:
                problem = f"step {number} ({step.action}): {first_problem(error)}"
                raise TraceError(problem) from error
            steps.append(step._replace(args=args))
        return dataclasses.replace(trace, setup=setup, steps=tuple(steps))


def _choose(what: str, choice: str, choices: Iterable[str]) -> None:
    if choice not in choices:
        raise TraceError(f"unknown {what}: {choice!r}; expected one of {', '.join(choices)}")


def game_names() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names)


def load_game(name: str) -> Game:
    """In any case of letters."""
    names = game_names()
    if name not in names:
        name = next((each for each in names if each.casefold() == name.casefold()), name)
    for entry_point in entry_points(group=ENTRY_POINT_GROUP, name=name):
        source = f"the game {name!r} from {entry_point.value}"
        try:
            game = entry_point.load()
        except Exception as error:
            problem = f"cannot load {source}: {type(error).__name__}: {error}"
            raise UnknownGameError(problem) from error
        # Workers and traces find a game by its own name, which must not lead to another game.
        if not (isinstance(game, Game) and game.name == name):
            raise UnknownGameError(f"{source} is not a Game with that name")
        return game
    raise UnknownGameError(f"unknown game {name!r}; installed: {', '.join(names)}")
