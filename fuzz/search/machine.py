"""A game's Hypothesis state machine, with a rule for each action and for each scenario."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from referee.fuzz.game.definition import Game
from referee.fuzz.game.trace import Intent
from referee.fuzz.search.handler import Handler, LongGames, Targeted
from referee.fuzz.search.strategies import arguments_of

if TYPE_CHECKING:
    from referee.fuzz.search.shard import Shard
    from referee.fuzz.search.weaknesses import Weakness

# Hypothesis's buffer is small, so a rule draws its main choices and one of these for the rest.
_SALT = st.tuples(st.integers(0, 254), st.integers(0, 254))
# Hypothesis pads half of a short run with its simplest choices, which would be one rule.
_FILLER = (0, 0)


class Scenario:
    """`play(handler, *choices)` may make many calls. Hypothesis draws the choices."""

    def __init__(self, play: Callable[..., object], *choices: st.SearchStrategy[Any]) -> None:
        self.play, self.choices = play, st.tuples(*choices)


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
    """One example is one game, from deployment to the final withdrawals.

    A divergence raises nothing: it is recorded and the game goes on. What a rule draws never
    depends on the game's state, so Hypothesis sees a consistent tree of choices.
    """

    def __init__(self, shard: "Shard") -> None:
        super().__init__()
        if shard.spent():
            raise ShardDone
        self.shard = shard
        self._handler: Handler | None = None
        self._opened = False
        self._cleanup = contextlib.ExitStack()

    def deploy(self) -> None:
        """The setups rotate from game to game: drawing them would favour the first."""
        shard = self.shard
        setup = {
            part: options[(shard.seed + shard.games) % len(options)]
            for part, options in shard.game.setting.setups.items()
        }
        openings = shard.guidance.openings if shard.games == 1 else ()
        handler = shard.game.search.handler(shard, openings[0].setup if openings else setup)
        self._handler = handler
        self._cleanup.enter_context(handler.session)
        with _ending_the_shard_on_error():
            handler.sweep("in use")
        for opening in openings:
            with _ending_the_shard_on_error(), handler.guarded():
                handler.follow(opening.steps[: 1 + shard.seed % (len(opening.steps) + 1)])

    def play(
        self, salt: object, scenario: Scenario, choices: Sequence[Any], targeted: Sequence[Targeted]
    ) -> None:
        """Play it, and then one of the `targeted` scenarios if any is open."""
        handler = self._handler
        if handler and salt == _FILLER:
            # Later scenarios may count on the opening.
            handler.over |= not self._opened
        elif handler and not handler.over:
            self._opened = True
            with _ending_the_shard_on_error(), handler.guarded():
                handler.random.seed(f"{self.shard.seed}/{self.shard.calls}/{salt}")
                scenario.play(handler, *choices)
                handler.pursue(targeted)

    def teardown(self) -> None:
        handler = self._handler
        if handler and not (self._opened or handler.session.steps):
            self._cleanup.close()
        elif handler:
            with self._cleanup, _ending_the_shard_on_error(), handler.guarded():
                try:
                    handler.finish()
                finally:
                    self.shard.end_game(handler.setup, handler.session)


@cache
def machine_of(game: Game) -> type[Machine]:
    search, actors = game.search, st.sampled_from(game.setting.actors)

    def as_rule(name: str, scenario: Scenario, targeted: Sequence[Targeted]) -> Any:
        def play(machine: Machine, salt: object, choices: Sequence[Any]) -> None:
            if scenario is search.opening:
                machine.deploy()
            machine.play(salt, scenario, choices, targeted)

        play.__name__ = name
        kind = initialize if scenario is search.opening else rule
        return kind(salt=_SALT, choices=scenario.choices)(play)

    rules = [as_rule("opening", search.opening, search.targeted)]
    rules += (as_rule(f"play_{e.play.__name__}", e, search.targeted) for e in search.scenarios)
    if search.targeted:
        any_one = Scenario(
            lambda handler, each: each.play(handler), st.sampled_from(search.targeted)
        )
        rules.append(as_rule("targeted", any_one, search.targeted))
    for name, action in game.spec.actions.items():
        if action.signatures:
            drawn = Scenario(
                search.handler.play_drawn, st.just(name), actors, arguments_of(game, action)
            )
            rules.append(as_rule(f"call_{name}", drawn, ()))
    return type(f"{game.name.title()}Machine", (Machine,), {each.__name__: each for each in rules})


@contextlib.contextmanager
def _ending_the_shard_on_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ShardDone from error
