"""Any arguments for an action."""

from collections.abc import Callable
from typing import Any

from referee.invariants.proving import records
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
        **dict.fromkeys(keys, lambda name: scene.choice(name, keys[name])),
        **dict.fromkeys(("first_die", "second_die"), lambda name: scene.integer(name, 1, 6)),
        "card": lambda name: scene.integer(name, 0, len(CARDS) - 1),
        "rents": lambda _: tuple(scene.integer(f"new rent of tier {n + 1}") for n in range(TIERS)),
        "pool": lambda _: _any_pool(scene),
    }
    return records.any_arguments(scene, action, special)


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
