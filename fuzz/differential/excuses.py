"""Tells an error that faulty contracts have caused from a bug in the model."""

import contextlib
import inspect
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

from referee.fuzz.game.definition import Game
from referee.spec.call import Call, Halted
from referee.spec.model import Model

# What a state that cannot be leads to: a missing key, or a division by zero.
IMPOSSIBLE_STATE = (LookupError, ArithmeticError)

# A call that was put to the model: its time, block, action, sender, arguments, and if it was dry.
Request = tuple[int, int, str, int, Mapping[str, Any], bool]


def is_in_model(game: Game, error: Exception) -> bool:
    functions = (
        *(each.run for each in game.spec.actions.values()),
        *(view.expect for view in game.spec.views.values()),
    )
    codes = {getattr(inspect.unwrap(each), "__code__", None) for each in functions}
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


def fails_alone(game: Game, model: Model, requests: Sequence[Request]) -> bool:
    """Whether a new model fails on these calls too, with no value of the contracts' in it."""
    try:
        for model.now, model.block, action, sender, arguments, dry in requests:
            with contextlib.suppress(Halted):
                game.spec.actions[action].run(model, Call(action, sender, dry=dry), **arguments)
        for view in game.spec.views.values():
            for key in view.in_use(model):
                view.expect(model, *key)
    except IMPOSSIBLE_STATE:
        return True
    return False
