"""The base of each game's Hypothesis state machine."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine

from referee.fuzz.search.director import Director, LongGames, Quest

if TYPE_CHECKING:
    from referee.fuzz.search.shard import Shard

DirectorT = TypeVar("DirectorT", bound=Director)


class _Filler(int):
    """Hypothesis pads half of a short run with its simplest choices, which would be one scene."""


# Hypothesis's buffer is small, so a rule draws its main choices and one of these for the rest.
SALT = st.integers(0, 0xFFFF).map(lambda salt: salt or _Filler())


class ShardDone(KeyboardInterrupt):
    """Ends Hypothesis's run. It would take any other kind of exception for a failing example.

    If it has a cause, that is an error of ours.
    """


class Machine(RuleBasedStateMachine, Generic[DirectorT]):
    """One example is one game, from deployment to exit drill.

    A divergence raises nothing: it is recorded and the game goes on. What a rule draws never
    depends on the game's state, so Hypothesis sees a consistent tree of choices.
    """

    director_type: Callable[["Shard", Mapping[str, str]], DirectorT]
    quests: Sequence[Quest] = ()
    long_games = LongGames()

    def __init__(self, shard: "Shard") -> None:
        super().__init__()
        if shard.spent():
            raise ShardDone
        self.shard = shard
        self._director: DirectorT | None = None
        self._opened = False
        self._cleanup = contextlib.ExitStack()

    def deploy(self) -> None:
        """The setups rotate from game to game: drawing them would favour the first."""
        setup = {
            part: options[(self.shard.seed + self.shard.games) % len(options)]
            for part, options in self.shard.game.setups.items()
        }
        openings = self.shard.guidance.openings if self.shard.games == 1 else ()
        director = self.director_type(self.shard, openings[0].setup if openings else setup)
        self._director = director
        self._cleanup.enter_context(director.session)
        director.sweep("in use")
        for opening in openings:
            with _ending_the_shard_on_error(), director.guarded():
                director.follow(opening.steps[: 1 + self.shard.seed % (len(opening.steps) + 1)])

    def play(self, salt: int, scene: Callable[..., object], *choices: Any) -> None:
        """Run `scene(director, *choices)`, and then a quest if one is open."""
        director = self._director
        if director and isinstance(salt, _Filler):
            # Later scenes may count on the opening.
            director.over |= not self._opened
        elif director and not director.over:
            self._opened = True
            with _ending_the_shard_on_error(), director.guarded():
                director.random.seed(f"{self.shard.seed}/{self.shard.calls}/{salt}")
                scene(director, *choices)
                director.pursue(self.quests)

    def teardown(self) -> None:
        director = self._director
        if director and not (self._opened or director.session.steps):
            self._cleanup.close()
        elif director:
            with self._cleanup, _ending_the_shard_on_error(), director.guarded():
                try:
                    director.finish()
                finally:
                    self.shard.end_game(director.setup, director.session)


@contextlib.contextmanager
def _ending_the_shard_on_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ShardDone from error
