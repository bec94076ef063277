"""The cases of the induction: the initial state, each action, and the passing of time."""

from collections.abc import Iterator

from referee.invariants.proving.induction import obligations
from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.logic import all_of, any_of
from referee.invariants.proving.theorem import Obligation
from referee.invariants.swarmopoly.proofs import step_claims, word_size
from referee.invariants.swarmopoly.proofs.any_call import any_arguments
from referee.invariants.swarmopoly.proofs.any_state import (
    CALLER,
    CURRENCY,
    OUTSIDER,
    PLAYERS,
    RIVAL,
    TOKENS,
    any_game,
    state_of,
)
from referee.invariants.swarmopoly.proofs.state_invariants import (
    highest_salary,
    invariants,
    surplus,
)
from referee.invariants.swarmopoly.proofs.step_claims import Step
from referee.spec.swarmopoly import EXITS, OWNER_ACTIONS, SPEC
from referee.spec.swarmopoly.parameters import Conventions
from referee.spec.swarmopoly.scores import RANKS
from referee.spec.swarmopoly.state import Swarmopoly

TIME_PASSES = "time passes"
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


def initial_state(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = new_game(conventions, inputs)
    rolling = any_of(game.players[who].roll.pending for who in PLAYERS)
    yield Obligation("no roll is pending", not rolling, step_claims.RESERVE_COVERS)
    even = all_of(each == 0 for each in surplus(game).values())
    yield Obligation("each contract holds what it owes", even, step_claims.CONSERVATION)
    yield Obligation(
        "running totals start at 0", word_size.has_grown_at_most(game, 0), word_size.FITS
    )
    yield from invariants(game)


def any_step(name: str, conventions: Conventions, inputs: Inputs) -> tuple[Step, list[int]]:
    """With the result of each of its arithmetic operations."""
    leaders: tuple[int, ...] = _LEADERS
    if name == "finalize":
        leaders = tuple(range(1, inputs.choice("leaders", range(RANKS + 1)) + 1))
    before = _any_sound_game(inputs, conventions, leaders)
    after = any_game(inputs, conventions, leaders)
    if name == TIME_PASSES:
        after.now += inputs.integer("seconds passed")
        after.block += inputs.integer("blocks passed")
        return Step("", {}, before, after), []
    arguments = any_arguments(inputs, SPEC.actions[name].run, conventions)
    with inputs.recording() as results:
        inputs.perform(SPEC.actions[name].run, after, CALLER, **arguments)
    return Step(name, arguments, before, after), results


def one_step(name: str, conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    step, results = any_step(name, conventions, inputs)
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


def vault_is_solvent(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    """It follows from the lemmas. In each step, its rounded rents would treble the time."""
    state = state_of(_any_sound_game(inputs, conventions))
    return obligations(SPEC.invariant_named(VAULT_SOLVENCY), "", state)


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
    action, game = (
        SPEC.actions[step.action].run,
        any_game(inputs, step.before.conventions, _LEADERS),
    )
    game.rolls_paused = inputs.flag("rolls paused instead")
    game.buys_paused = inputs.flag("buys paused instead")
    accepted = bool(inputs.accepts(action, game, CALLER, **step.arguments))
    yield Obligation("the call is accepted whatever is paused", accepted, PAUSE)
    if accepted:
        inputs.perform(action, game, CALLER, **step.arguments)
        paid = step.after.ledger.balances
        same = all_of(game.ledger.balances[key] == held for key, held in paid.items())
        yield Obligation("the call pays the same whatever is paused", same, PAUSE)
