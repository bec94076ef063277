"""The cases of the induction: the initial state, each action, and the passing of time."""

from collections.abc import Iterator

from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.logic import all_of
from referee.invariants.proving.theorem import Obligation
from referee.invariants.swarmopoly.proofs import step_claims, word_size
from referee.invariants.swarmopoly.proofs.any_call import any_arguments
from referee.invariants.swarmopoly.proofs.any_state import (
    CALLER,
    CONTRACTS,
    CURRENCY,
    OUTSIDER,
    PLAYERS,
    RIVAL,
    TOKENS,
    any_game,
)
from referee.invariants.swarmopoly.proofs.state_invariants import (
    RENT,
    highest_salary,
    invariants,
    surplus,
)
from referee.invariants.swarmopoly.proofs.step_claims import Step
from referee.spec.swarmopoly.actions import ACTIONS, OWNER_ACTIONS
from referee.spec.swarmopoly.parameters import Conventions
from referee.spec.swarmopoly.rent import pending_rent
from referee.spec.swarmopoly.scores import RANKS
from referee.spec.swarmopoly.state import VAULT, Swarmopoly

PAUSE = "pause_blocks_no_exit"
EXITS = ("withdraw", "redeem", "claim_rent", "claim_prize", "claim_sponsor", "withdraw_sponsor")

_LEADERS = (RIVAL, CALLER)


def initial_state(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = Swarmopoly(
        owner=inputs.integer("owner", min(PLAYERS), OUTSIDER),
        currency=CURRENCY,
        conventions=conventions,
        now=inputs.integer("now"),
        block=inputs.integer("block"),
    )
    for who in PLAYERS:
        yield Obligation(
            "no roll is pending", not game.players[who].roll.pending, step_claims.RESERVE_COVERS
        )
        for token in (CURRENCY, *TOKENS):
            game.ledger.balances[token, who] = inputs.integer(f"token {token} held by player {who}")
    even = all_of(
        surplus(game, token, at) == 0 for token in (CURRENCY, *TOKENS) for at in CONTRACTS
    )
    yield Obligation("each contract holds what it owes", even, step_claims.CONSERVATION)
    yield Obligation(
        "running totals start at 0", word_size.has_grown_at_most(game, 0), word_size.FITS
    )
    yield from invariants(game)


def time_passes(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    before, after = _any_sound_game(inputs, conventions), any_game(inputs, conventions, _LEADERS)
    after.now += inputs.integer("seconds passed")
    after.block += inputs.integer("blocks passed")
    yield from _claims_of_every_step(inputs, Step("", {}, before, after), [])


def one_call(name: str, conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    leaders: tuple[int, ...] = _LEADERS
    if name == "finalize":
        leaders = tuple(range(1, inputs.choice("leaders", range(RANKS + 1)) + 1))
    before = _any_sound_game(inputs, conventions, leaders)
    after = any_game(inputs, conventions, leaders)
    arguments = any_arguments(inputs, ACTIONS[name], conventions)
    with inputs.recording() as results:
        inputs.perform(ACTIONS[name], after, CALLER, **arguments)

    step = Step(name, arguments, before, after)
    yield from _claims_of_every_step(inputs, step, results)
    if name in OWNER_ACTIONS:
        yield from step_claims.owner_office(step)
    if name in EXITS:
        yield from _same_under_any_pause(inputs, step)
    if name == "reveal":
        yield from step_claims.rewards(step)
        yield from step_claims.rent_payment(step)
    if name == "finalize":
        yield from step_claims.prizes(step)


def rent_as_claimed(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    """The invariant is about unrounded rent. This ties it to what the model would pay."""
    game = _any_sound_game(inputs, conventions)
    due = sum(pending_rent(game, deed) for deed in game.deeds.values())
    yield Obligation(
        "the vault can pay every deed", due <= game.ledger.balances[CURRENCY, VAULT], RENT
    )


def _any_sound_game(
    inputs: Inputs, conventions: Conventions, leaders: tuple[int, ...] = _LEADERS
) -> Swarmopoly:
    game = any_game(inputs, conventions, leaders)
    for invariant in invariants(game):
        inputs.assume(invariant.holds)
    inputs.hint_product(game.pot, highest_salary(conventions) - game.salary_bps)
    for deed in game.deeds.values():
        tile = game.tiles[deed.slot]
        inputs.hint_product(deed.weight, tile.season_start_index - deed.settled_index)
    return game


def _claims_of_every_step(inputs: Inputs, step: Step, results: list[int]) -> Iterator[Obligation]:
    yield from invariants(step.after)
    yield from step_claims.conservation(step)
    yield from step_claims.reserves(step)
    yield from step_claims.scores(step)
    yield from word_size.fits(inputs, step, results)


def _same_under_any_pause(inputs: Inputs, step: Step) -> Iterator[Obligation]:
    action, game = ACTIONS[step.action], any_game(inputs, step.before.conventions, _LEADERS)
    game.rolls_paused = inputs.flag("rolls paused instead")
    game.buys_paused = inputs.flag("buys paused instead")
    accepted = bool(inputs.accepts(action, game, CALLER, **step.arguments))
    yield Obligation("the call is accepted whatever is paused", accepted, PAUSE)
    if accepted:
        inputs.perform(action, game, CALLER, **step.arguments)
        paid = step.after.ledger.balances
        same = all_of(game.ledger.balances[key] == held for key, held in paid.items())
        yield Obligation("the call pays the same whatever is paused", same, PAUSE)
