"""What a game gives the harness, and how games are found."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from referee.fuzz.game.bindings.binding import Binding
from referee.fuzz.game.cases import Cases
from referee.fuzz.game.lazy import Lazy
from referee.fuzz.game.mutants import KnownFault
from referee.fuzz.game.narration import Narrator
from referee.fuzz.game.setting import Setting
from referee.fuzz.game.standard import StandardDeployment, standard_setting
from referee.fuzz.game.trace import Intent, Trace, TraceError, first_problem
from referee.invariants.monitor import Monitor
from referee.invariants.watcher import Watcher
from referee.spec.clauses import Rulebook
from referee.spec.declaration import Spec
from referee.spec.invariants import Invariant

if TYPE_CHECKING:
    from referee.fuzz.deployed.live import Live
    from referee.fuzz.search.machine import Search
    from referee.invariants.proving.induction import Induction

ENTRY_POINT_GROUP = "referee.games"
_STANDARD: Any = None
_STANDARD_SEARCH = Lazy("referee.fuzz.search.standard:standard_search")
_STANDARD_LIVE = Lazy("referee.fuzz.deployed.live:Live")
_STANDARD_INDUCTION = Lazy("referee.invariants.proving.standard:standard_induction")


class UnknownGameError(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Game:
    """A declaration and its reference contracts. The rest refines what is derived from those."""

    name: str
    spec: Spec
    contracts: Path

    setting: Setting = _STANDARD
    cases: Cases = field(default_factory=Cases)
    narrator: Narrator = field(default_factory=Narrator)
    monitor: type[Monitor] = Monitor
    watcher: type[Watcher] = Watcher
    # Gives the class that plays it on a real chain.
    live: Callable[[], "type[Live]"] = _STANDARD_LIVE.load
    steering: Callable[[Spec], "Search"] = _STANDARD_SEARCH
    # Called with the declaration and the conventions.
    induction: Callable[[Spec, Any], "Induction"] = _STANDARD_INDUCTION
    # For `referee mutate`: edits to `contracts`, and whether the rules say anything of events.
    known_faults: Callable[[], Sequence[KnownFault]] = tuple
    checks_events: bool = False

    # What the user has chosen and added.
    binding: type[Binding] = _STANDARD
    added_invariants: tuple[Invariant, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "setting", self.setting or standard_setting(self.spec))
        object.__setattr__(self, "binding", self.binding or self.setting.stock_binding)

    @cached_property
    def rules(self) -> Rulebook:
        added = {each.clause.id: each.clause for each in self.added_invariants}
        return dataclasses.replace(self.spec.rules, clauses=self.spec.rules.clauses | added)

    @property
    def can_be_forked(self) -> bool:
        """The usual `Live` knows only the usual deployment."""
        return self.setting.deployment is StandardDeployment or self.live != _STANDARD_LIVE.load

    @cached_property
    def uncounted_actions(self) -> frozenset[str]:
        """Those that change nothing in the game's contracts."""
        return frozenset(name for name, each in self.spec.actions.items() if not each.is_counted)

    @cached_property
    def lasting_actions(self) -> frozenset[str]:
        return frozenset(name for name, e in self.spec.actions.items() if e.lasting or e.by_owner)

    @cached_property
    def serials(self) -> dict[str, str]:
        return {name: each.creates for name, each in self.spec.actions.items() if each.creates}

    @cached_property
    def search(self) -> "Search":
        return self.steering(self.spec)

    def narrate(self, step: Intent) -> str:
        return self.narrator.describe(self.spec, self.setting.further_arguments, step)

    def read_conventions(self, changed: Mapping[str, Any]) -> Any:
        """The conventions with some parameters changed. Raises ValueError on a bad one."""
        known = {each.name for each in dataclasses.fields(self.spec.conventions)}
        if unknown := sorted(changed.keys() - known):
            raise ValueError(f"{self.name} has no parameter {unknown[0]!r}")
        try:
            return TypeAdapter(self.spec.conventions).validate_python(changed)
        except ValidationError as error:
            raise ValueError(f"parameter {first_problem(error)}") from error

    def fit(self, trace: Trace) -> Trace:
        """Check a loaded trace against this game, and give its values their types."""
        try:
            self.read_conventions(trace.conventions)
        except ValueError as error:
            raise TraceError(str(error)) from error
        return self.setting.fit(trace, self.spec.actions)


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
