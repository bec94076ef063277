"""Any arguments for an action."""

from collections.abc import Callable
from typing import Any

from referee.invariants.proving import records
from referee.invariants.proving.logic import any_of
from referee.invariants.proving.scene import Scene
from referee.invariants.stockboard.any_state import (
    AGENT_ID,
    IDLER,
    PLAYER,
    QUOTE,
    STRANGER,
    TOKEN,
    squares,
)
from referee.spec.model import Action
from referee.spec.stockboard.outside import RECIPIENTS
from referee.spec.stockboard.parameters import CARDS, ITEMS, LUCKS, SQUARES, TOKEN_FEED
from referee.spec.stockboard.state import Game

CALLERS = (PLAYER, IDLER, STRANGER)
_START = 0


def any_arguments(scene: Scene, action: Action, game: Game) -> dict[str, Any]:
    # Keys take each kind of value that the state has, and one that it lacks.
    keys: dict[str, Any] = {
        "square": (*squares(game.conventions), _START),
        "pawn": CALLERS,
        "item": range(len(ITEMS) + 1),
        "agent_id": (PLAYER, AGENT_ID, AGENT_ID + 1),
        "feed": (*squares(game.conventions), TOKEN_FEED),
        "token": (TOKEN, QUOTE),
        "to": tuple(RECIPIENTS),
    }
    special: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(keys, lambda name: scene.choice(name, keys[name])),
        **dict.fromkeys(("first_die", "second_die"), lambda name: scene.integer(name, 1, 6)),
        "card": lambda name: scene.integer(name, 0, CARDS - 1),
        "luck": lambda name: scene.integer(name, 0, LUCKS - 1),
    }
    arguments = records.any_arguments(scene, action, special)
    if "first_die" in arguments and arguments["pawn"] in game.current.players:
        steps = arguments["first_die"] + arguments["second_die"]
        landing = (game.player(arguments["pawn"]).position + steps) % SQUARES
        scene.assume(any_of(landing == square for square in _one_of_each_kind(game)))
    return arguments


def _one_of_each_kind(game: Game) -> tuple[int, ...]:
    conventions = game.conventions
    return (
        _START,
        *squares(conventions),
        min(conventions.chance_squares),
        min(conventions.tax_squares),
        min(conventions.earnings_squares),
        min(conventions.dividend_squares),
        conventions.halt_square,
        conventions.exchange_square,
    )
