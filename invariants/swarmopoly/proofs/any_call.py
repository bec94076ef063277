"""Any arguments for an action."""

from collections.abc import Callable
from typing import Any

from referee.invariants.proving import records
from referee.invariants.proving.inputs import Inputs
from referee.invariants.swarmopoly.proofs import any_state
from referee.invariants.swarmopoly.proofs.any_state import CURRENCY, DEEDS, PLAYERS, SEASONS, TOKENS
from referee.spec.model import Transition
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.deployment import MISTAKES, NO_MISTAKE
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import LOCKS, TIERS, Conventions


def any_arguments(inputs: Inputs, action: Transition, conventions: Conventions) -> dict[str, Any]:
    # Keys take each value that the state has, and one that it lacks.
    keys: dict[str, Any] = {
        "slot": any_state.slots(conventions),
        "deed": range(1, DEEDS + 2),
        "season": range(1, SEASONS + 2),
        "player": (*PLAYERS, any_state.OUTSIDER),
        "lock_days": (*LOCKS, max(LOCKS) + 1),
        "token": (CURRENCY, *TOKENS),
        "to": tuple(CUSTODIANS),
        "mistake": (NO_MISTAKE, *MISTAKES),
    }
    special: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(keys, lambda name: inputs.choice(name, keys[name])),
        **dict.fromkeys(("first_die", "second_die"), lambda name: inputs.integer(name, 1, 6)),
        "card": lambda name: inputs.integer(name, 0, len(CARDS) - 1),
        "rents": lambda _: tuple(inputs.integer(f"new rent of tier {n + 1}") for n in range(TIERS)),
        "pool": lambda _: _any_pool(inputs),
    }
    return records.any_arguments(inputs, action, special)


def _any_pool(inputs: Inputs) -> Pool:
    return Pool(
        id=inputs.integer("pool.id"),
        token=inputs.integer("pool.token", min(TOKENS), max(TOKENS)),
        fee=inputs.integer("pool.fee"),
        tick_spacing=inputs.integer("pool.tick_spacing", None),
        in_order=inputs.flag("pool.in_order"),
        trades_currency=inputs.flag("pool.trades_currency"),
        token_deployed=inputs.flag("pool.token_deployed"),
        hook_deployed_or_absent=inputs.flag("pool.hook_deployed_or_absent"),
    )
