"""Any arguments for an action."""

from collections.abc import Callable
from typing import Any

from referee.invariants.proving import records
from referee.invariants.proving.inputs import Inputs
from referee.invariants.stockboard.proofs.any_state import (
    AGENT_ID,
    IDLER,
    PLAYER,
    QUOTE,
    STRANGER,
    TOKEN,
    squares,
)
from referee.spec.model import Transition
from referee.spec.stockboard.money.outside import RECIPIENTS
from referee.spec.stockboard.parameters import CARDS, ITEMS, LUCKS, TOKEN_FEED, Conventions

CALLERS = (PLAYER, IDLER, STRANGER)
_START = 0


def any_arguments(inputs: Inputs, action: Transition, conventions: Conventions) -> dict[str, Any]:
    # Keys take each kind of value that the state has, and one that it lacks.
    keys: dict[str, Any] = {
        "square": (*squares(conventions), _START),
        "pawn": CALLERS,
        "item": range(len(ITEMS) + 1),
        "agent_id": (PLAYER, AGENT_ID, AGENT_ID + 1),
        "feed": (*squares(conventions), TOKEN_FEED),
        "token": (TOKEN, QUOTE),
        "to": tuple(RECIPIENTS),
    }
    special: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(keys, lambda name: inputs.choice(name, keys[name])),
        **dict.fromkeys(("first_die", "second_die"), lambda name: inputs.integer(name, 1, 6)),
        "card": lambda name: inputs.integer(name, 0, CARDS - 1),
        "luck": lambda name: inputs.integer(name, 0, LUCKS - 1),
    }
    return records.any_arguments(inputs, action, special)
