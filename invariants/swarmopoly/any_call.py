"""Any arguments for an action."""

import inspect
from typing import Any

from referee.invariants.proving.scene import Scene
from referee.invariants.swarmopoly import any_state
from referee.invariants.swarmopoly.any_state import CURRENCY, DEEDS, PLAYERS, SEASONS, TOKENS
from referee.spec.model import Action
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.deployment import MISTAKES, NO_MISTAKE
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import LOCKS, TIERS, Conventions


def any_arguments(scene: Scene, action: Action, conventions: Conventions) -> dict[str, Any]:
    """They are read from the signature, so a new action or argument cannot be left out."""
    _, _, *parameters = inspect.signature(action).parameters.values()
    return {each.name: _any_argument(scene, each, conventions) for each in parameters}


def _any_argument(scene: Scene, parameter: inspect.Parameter, conventions: Conventions) -> Any:
    name = parameter.name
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
    if name in keys:
        return scene.choice(name, keys[name])
    if name in ("first_die", "second_die"):
        return scene.integer(name, 1, 6)
    if name == "card":
        return scene.integer(name, 0, len(CARDS) - 1)
    if name == "rents":
        return tuple(scene.integer(f"new rent of tier {tier + 1}") for tier in range(TIERS))
    if name == "pool":
        return _any_pool(scene)
    if parameter.annotation not in (int, bool):
        raise TypeError(f"the proofs have no values for the argument {name}")
    return scene.flag(name) if parameter.annotation is bool else scene.integer(name)


def _any_pool(scene: Scene) -> Pool:
    return Pool(
        id=scene.integer("pool.id"),
        token=scene.integer("pool.token", min(TOKENS), max(TOKENS)),
        fee=scene.integer("pool.fee"),
        tick_spacing=scene.integer("pool.tick_spacing", None),
        in_order=scene.flag("pool.in_order"),
        trades_currency=scene.flag("pool.trades_currency"),
        token_deployed=scene.flag("pool.token_deployed"),
        hook_deployed_or_absent=scene.flag("pool.hook_deployed_or_absent"),
    )
