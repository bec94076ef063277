"""The induction: the start, each action, and the passing of time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from referee.extending import Inputs, Kind, Obligation, Step, all_of, any_of, obligations
from referee.invariants.swarmopoly.proofs import any_state, step_claims, word_size
from referee.invariants.swarmopoly.proofs.any_state import (
    CALLER,
    CURRENCY,
    OUTSIDER,
    PLAYERS,
    RIVAL,
    TOKENS,
    any_game,
)
from referee.invariants.swarmopoly.proofs.state_invariants import (
    highest_salary,
    invariants,
    surplus,
)
from referee.spec.swarmopoly import EXITS, OWNER_ACTIONS, SPEC
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import LOCKS, Conventions
from referee.spec.swarmopoly.scores import RANKS
from referee.spec.swarmopoly.state import Swarmopoly

VAULT_SOLVENCY = "vault_holds_what_it_owes"
PAUSE = "pause_blocks_no_exit"

_LEADERS = (RIVAL, CALLER)


def new_game(conventions: Conventions, inputs: Inputs) -> Swarmopoly:
    game = Swarmopoly(
        owner=inputs.integer("owner", min(PLAYERS), OUTSIDER),
        currency=CURRENCY,
        conventions=conventions,
        users=PLAYERS,
        now=inputs.integer("now"),
        block=inputs.integer("block"),
    )
    for who in PLAYERS:
        for token in (CURRENCY, *TOKENS):
            game.ledger.balances[token, who] = inputs.integer(f"token {token} held by player {who}")
    return game


def initial_claims(game: Swarmopoly) -> Iterator[Obligation]:
    rolling = any_of(game.players[who].roll.pending for who in PLAYERS)
    yield Obligation("no roll is pending", not rolling, step_claims.RESERVE_COVERS)
    even = all_of(each == 0 for each in surplus(game).values())
    yield Obligation("each contract holds what it owes", even, step_claims.CONSERVATION)
    at_zero = word_size.has_grown_at_most(game, 0)
    yield Obligation("running totals start at 0", at_zero, word_size.FITS)


def _any_step(name: str, conventions: Conventions, inputs: Inputs) -> Step[Swarmopoly]:
    leaders: tuple[int, ...] = _LEADERS
    if name == "finalize":
        leaders = tuple(range(1, inputs.choice("leaders", range(RANKS + 1)) + 1))
    before = _any_sound_game(inputs, conventions, leaders)
    step = Step(before, any_game(inputs, conventions, leaders))
    if name not in SPEC.actions:
        return step.wait(inputs)
    # Keys take each value that the state has, and one that it lacks.
    values: dict[str, Any] = {
        "slot": any_state.slots(conventions),
        "deed": range(1, any_state.DEEDS + 2),
        "season": range(1, any_state.SEASONS + 2),
        "player": (*PLAYERS, OUTSIDER),
        "lock_days": (*LOCKS, max(LOCKS) + 1),
        "token": (CURRENCY, *TOKENS),
        **dict.fromkeys(("first_die", "second_die"), Kind(least=1, most=6)),
        "card": Kind(most=len(CARDS) - 1),
        "pool": _any_pool,
    }
    return step.call(inputs, SPEC.actions[name], CALLER, values)


# The longest come first, so that no worker is left with one at the end.
STEPS = {
    name: partial(_any_step, name) for name in ("reveal", "commit", *SPEC.actions, "time passes")
}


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


def claims(inputs: Inputs, step: Step[Swarmopoly]) -> Iterator[Obligation]:
    yield from step_claims.conservation(step)
    yield from step_claims.reserves(step)
    yield from step_claims.scores(step)
    yield from word_size.fits(inputs, step)
    if step.action in OWNER_ACTIONS:
        yield from step_claims.owner_office(step)
    if step.action in EXITS:
        yield from _same_under_any_pause(inputs, step)
    if step.action == "reveal":
        yield from step_claims.rewards(step)
        yield from step_claims.rent_payment(step)
    if step.action == "finalize":
        yield from step_claims.prizes(step)


def rent_as_claimed(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    """It follows from the lemmas. In each step, its rounded rents would treble the time."""
    state = any_state.state_of(_any_sound_game(inputs, conventions))
    return obligations(SPEC.invariant_named(VAULT_SOLVENCY), "", state)


def _any_sound_game(
    inputs: Inputs, conventions: Conventions, leaders: tuple[int, ...] = _LEADERS
) -> Swarmopoly:
    game = any_game(inputs, conventions, leaders)
    inputs.assume_all(invariants(game))
    inputs.hint_product(game.pot, highest_salary(conventions) - game.salary_bps)
    for deed in game.deeds.values():
        tile = game.tiles[deed.slot]
        inputs.hint_product(deed.weight, tile.season_start_index - deed.settled_index)
    return game


def _same_under_any_pause(inputs: Inputs, step: Step[Swarmopoly]) -> Iterator[Obligation]:
    action = SPEC.actions[step.action].run
    game = any_game(inputs, step.before.conventions, _LEADERS)
    game.rolls_paused = inputs.flag("rolls paused instead")
    game.buys_paused = inputs.flag("buys paused instead")
    accepted = bool(inputs.accepts(action, game, CALLER, **step.arguments))
    yield Obligation("the call is accepted whatever is paused", accepted, PAUSE)
    if accepted:
        inputs.perform(action, game, CALLER, **step.arguments)
        paid = step.after.ledger.balances
        same = all_of(game.ledger.balances[key] == held for key, held in paid.items())
        yield Obligation("the call pays the same whatever is paused", same, PAUSE)
