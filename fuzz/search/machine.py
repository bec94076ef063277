"""A game's Hypothesis state machine, with a rule for each action and for each scenario."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from referee.fuzz.game.definition import Game
from referee.fuzz.game.trace import Intent
from referee.fuzz.search.handler import Handler, LongGames, Targeted
from referee.fuzz.search.strategies import arguments_of
from referee.spec.actions import Action

if TYPE_CHECKING:
    from referee.fuzz.search.shard import Shard
    from referee.fuzz.search.weaknesses import Weakness

# Hypothesis draws a scenario's main choices. The rest follow from this, which is drawn once a game.
_SALT = st.tuples(st.integers(0, 99), st.integers(0, 99))


class Scenario:
    """`play(handler, *choices)` may make many calls. Hypothesis draws the choices."""

    def __init__(self, play: Callable[..., object], *choices: st.SearchStrategy[Any]) -> None:
        self.play, self.choices = play, choices


@dataclass(frozen=True, kw_only=True)
class Search:
    """How a game is searched, besides by single calls with the arguments that Hypothesis draws."""

    handler: type[Handler]
    opening: Scenario = field(default_factory=lambda: Scenario(lambda handler: None))
    scenarios: Sequence[Scenario]
    targeted: Sequence[Targeted] = ()
    long_games: LongGames
    rules_per_game: int = 60
    default_calls: Mapping[str, int]
    weaknesses: "Sequence[Weakness]" = ()
    # For the minimiser: shorter traces that may lead to the same place, given the conventions.
    shortcuts: Callable[[Sequence[Intent], Any], Iterable[list[Intent]]] = lambda *_: ()


class ShardDone(KeyboardInterrupt):
    """Ends Hypothesis's run. It would take any other kind of exception for a failing example.

    If it has a cause, that is an error of ours.
    """


class Machine(RuleBasedStateMachine):
    """One run is one game, from deployment to the final withdrawals.

    A divergence raises nothing: it is recorded and the game goes on. What a rule draws never
    depends on the game's state, so Hypothesis sees a consistent tree of choices.
    """

    def __init__(self, shard: "Shard") -> None:
        super().__init__()
        if shard.spent():
            raise ShardDone
        self.shard = shard
        self._handler: Handler | None = None
        self._cleanup = contextlib.ExitStack()

    def deploy(self, salt: tuple[int, int]) -> None:
        """The setups rotate from game to game: drawing them would favour the first."""
        # Each run begins with Hypothesis's simplest choices, which would be one rule throughout.
        assume(any(salt))
        shard = self.shard
        setup = shard.game.setting.setup_at(shard.seed + shard.games)
        openings = shard.guidance.openings if shard.games == 1 else ()
        handler = shard.game.search.handler(shard, openings[0].setup if openings else setup)
        self._handler = handler
        self._cleanup.enter_context(handler.session)
        with _ending_the_shard_on_error():
            handler.sweep("in use")
        handler.random.seed(f"{shard.seed}/{shard.games}/{salt}")
        for opening in openings:
            with _ending_the_shard_on_error(), handler.guarded():
                handler.follow(opening.steps[: 1 + shard.seed % (len(opening.steps) + 1)])

    def play(
        self, scenario: Scenario, choices: Sequence[Any], targeted: Sequence[Targeted]
    ) -> None:
        """Play it, and then one of the `targeted` scenarios if any is open."""
        if (handler := self._handler) and not handler.over:
            with _ending_the_shard_on_error(), handler.guarded():
                scenario.play(handler, *choices)
                handler.pursue(targeted)

    def teardown(self) -> None:
        if handler := self._handler:
            with self._cleanup, _ending_the_shard_on_error(), handler.guarded():
                try:
                    handler.finish()
                finally:
                    self.shard.end_game(handler.setup, handler.session)


@cache
def machine_of(game: Game) -> type[Machine]:
    search = game.search

    @initialize(salt=_SALT, choices=st.tuples(*search.opening.choices))
    def opening(machine: Machine, salt: tuple[int, int], choices: Sequence[Any]) -> None:
        machine.deploy(salt)
        machine.play(search.opening, choices, search.targeted)

    def as_rule(name: str, scenario: Scenario, targeted: Sequence[Targeted]) -> Any:
        def play(machine: Machine, **choices: Any) -> None:
            machine.play(scenario, [choices[each] for each in drawn], targeted)

        play.__name__ = name
        drawn: dict[str, Any] = {f"choice_{n}": each for n, each in enumerate(scenario.choices)}
        as_declared: Any = rule
        return as_declared(**drawn)(play)

    def as_call(action: Action) -> Scenario:
        def play(handler: Handler, who: str, *values: Any) -> None:
            given = zip(action.arguments, values, strict=True)
            handler.play_drawn(action.name, who, {n: e for n, e in given if e is not None})

        return Scenario(play, st.sampled_from(game.setting.actors), *arguments_of(game, action))

    rules = [opening]
    rules += (as_rule(f"play_{e.play.__name__}", e, search.targeted) for e in search.scenarios)
    if search.targeted:
        any_one = Scenario(
            lambda handler, each: each.play(handler), st.sampled_from(search.targeted)
        )
        rules.append(as_rule("targeted", any_one, search.targeted))
    calls = (each for each in game.spec.actions.values() if each.signatures)
    rules += (as_rule(f"call_{each.name}", as_call(each), ()) for each in calls)
    return type(f"{game.name.title()}Machine", (Machine,), {each.__name__: each for each in rules})


@contextlib.contextmanager
def _ending_the_shard_on_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ShardDone from error
