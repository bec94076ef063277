"""The base of each game's Hypothesis state machine."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine

from referee.fuzz.search.handler import Handler, LongGames, Targeted

if TYPE_CHECKING:
    from referee.fuzz.search.shard import Shard

HandlerT = TypeVar("HandlerT", bound=Handler)


class _Filler(int):
    """Hypothesis pads half of a short run with its simplest choices, which are one scenario."""


# Hypothesis's buffer is small, so a rule draws its main choices and one of these for the rest.
SALT = st.integers(0, 0xFFFF).map(lambda salt: salt or _Filler())


class ShardDone(KeyboardInterrupt):
    """Ends Hypothesis's run. It would take any other kind of exception for a failing example.

    If it has a cause, that is an error of ours.
    """


class Machine(RuleBasedStateMachine, Generic[HandlerT]):
    """One example is one game, from deployment to the final withdrawals.

    A divergence raises nothing: it is recorded and the game goes on. What a rule draws never
    depends on the game's state, so Hypothesis sees a consistent tree of choices.
    """

    handler_type: Callable[["Shard", Mapping[str, str]], HandlerT]
    targeted: Sequence[Targeted] = ()
    long_games = LongGames()

    def __init__(self, shard: "Shard") -> None:
        super().__init__()
        if shard.spent():
            raise ShardDone
        self.shard = shard
        self._handler: HandlerT | None = None
        self._opened = False
        self._cleanup = contextlib.ExitStack()

    def deploy(self) -> None:
        """The setups rotate from game to game: drawing them would favour the first."""
        setup = {
            part: options[(self.shard.seed + self.shard.games) % len(options)]
            for part, options in self.shard.game.setups.items()
        }
        openings = self.shard.guidance.openings if self.shard.games == 1 else ()
        handler = self.handler_type(self.shard, openings[0].setup if openings else setup)
        self._handler = handler
        self._cleanup.enter_context(handler.session)
        handler.sweep("in use")
        for opening in openings:
            with _ending_the_shard_on_error(), handler.guarded():
                handler.follow(opening.steps[: 1 + self.shard.seed % (len(opening.steps) + 1)])

    def play(self, salt: int, scenario: Callable[..., object], *choices: Any) -> None:
        """Run `scenario(handler, *choices)`, and then a targeted one if any is open."""
        handler = self._handler
        if handler and isinstance(salt, _Filler):
            # Later scenarios may count on the opening.
            handler.over |= not self._opened
        elif handler and not handler.over:
            self._opened = True
            with _ending_the_shard_on_error(), handler.guarded():
                handler.random.seed(f"{self.shard.seed}/{self.shard.calls}/{salt}")
                scenario(handler, *choices)
                handler.pursue(self.targeted)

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


@contextlib.contextmanager
def _ending_the_shard_on_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ShardDone from error
