"""What is proved of Swarmopoly's model."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from referee.invariants.proving.induction import Induction
from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.invariants.swarmopoly.proofs import formulas, induction, step_claims, word_size
from referee.invariants.swarmopoly.proofs import state_invariants as invariant
from referee.invariants.swarmopoly.proofs.any_state import BOUNDS, state_of
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.swarmopoly import EXITS, OWNER_ACTIONS, SPEC, clauses
from referee.spec.swarmopoly.parameters import Conventions

_EXACT_TOKENS = "Tokens move exactly the amount asked, and no tile's token is IMD itself."
_NO_DEPOSIT = "The player deposits nothing between the commit and the reveal."
_STEPS = (*SPEC.actions, induction.TIME_PASSES)


def own_induction(spec: Spec, conventions: Conventions) -> Induction:
    def step(name: str, inputs: Inputs) -> Sequence[Any]:
        return induction.any_step(name, conventions, inputs)[0][2:]

    return Induction(
        partial(induction.new_game, conventions),
        {name: partial(step, name) for name in _STEPS},
        invariant.invariants,
        state_of,
        BOUNDS,
        theorems(conventions),
        invariant.INVARIANTS,
        (*invariant.DECLARED, induction.VAULT_SOLVENCY, formulas.TOP_TEN, step_claims.PRIZE_CAP),
    )


def theorems(conventions: Conventions) -> list[Theorem]:
    def case(name: str, run: Callable[[Conventions, Inputs], Iterable[Obligation]]) -> Case:
        return Case(name, partial(run, conventions))

    calls = {name: case(name, partial(induction.one_step, name)) for name in _STEPS}
    # The longest come first, so that no worker is left with one at the end.
    slow = [calls["reveal"], calls["commit"]]
    steps = (*slow, *(each for each in calls.values() if each not in slow))
    always = (*steps, case("initial state", induction.initial_state))
    office = tuple(calls[name] for name in sorted(OWNER_ACTIONS))
    prizes = (case("prize table", formulas.prize_shares), calls["finalize"])
    return [
        _from_any_state(
            step_claims.CONSERVATION,
            "No call makes or loses money. A contract owes all that it gains, but for direct "
            "gifts and rent dust: under 1 wei a settlement, and weight / scale a payment.",
            (clauses.CONSERVATION, clauses.DONATION),
            always,
        ),
        _from_any_state(
            invariant.BALANCES,
            "The game always holds the sum of the play balances, and none is negative.",
            (clauses.SOLVENCY,),
            always,
        ),
        _from_any_state(
            invariant.RENT,
            "The vault always holds what it owes, even with each deed's rent unrounded.",
            (clauses.SOLVENCY,),
            (*always, case("rent as claimed", induction.vault_is_solvent)),
        ),
        _from_any_state(
            invariant.PRIZES,
            "The pot's contract always holds the pot and every unclaimed prize.",
            (clauses.SOLVENCY,),
            always,
        ),
        _from_any_state(
            invariant.DEED_TOKENS,
            "The vault always holds the tokens of every live deed, beside the sponsors' tokens.",
            (clauses.SOLVENCY,),
            always,
        ),
        _from_any_state(
            invariant.SPONSORSHIPS,
            "The vault always holds all sponsorships and awards, beside the deeds' tokens.",
            (clauses.SOLVENCY,),
            always,
        ),
        _from_any_state(
            invariant.RESERVES,
            "No reserve is ever above its player's balance.",
            (clauses.RESERVE_COVERED, clauses.RESERVE_LOCKED),
            always,
        ),
        _from_any_state(
            invariant.RECORDS,
            "What the other proofs assume of the records always holds: no wallet is overdrawn, "
            "a right to buy is on a listed tile, a rolling player is free, and so on.",
            (clauses.SOLVENCY,),
            always,
        ),
        _from_any_state(
            step_claims.OWNER_TAKES_NOTHING,
            "No call of the owner's office moves a token, or lowers, delays or reassigns a "
            "balance, deed, rent, prize, award or refund.",
            (clauses.OWNER_TAKES_NOTHING,),
            office,
        ),
        _from_any_state(
            step_claims.OWNER_ONLY,
            "Only the owner lists tiles, starts seasons, sets parameters and pauses.",
            (clauses.OWNER_ONLY,),
            office,
        ),
        _from_any_state(
            induction.PAUSE,
            "A withdrawal, redemption or claim is accepted and pays the same whatever is paused.",
            (clauses.EXITS_WHILE_PAUSED,),
            tuple(calls[name] for name in EXITS),
        ),
        _from_any_state(
            step_claims.RESERVE_COVERS,
            "From commit to reveal, the reserve covers any landing charge, up to the balance at "
            "the commit.",
            (clauses.RESERVE,),
            always,
            _NO_DEPOSIT,
        ),
        _from_any_state(
            step_claims.WITHHOLDING,
            "Withholding a reveal never leaves a larger balance than revealing.",
            (clauses.RESERVE, clauses.FORFEIT),
            (calls["reveal"], calls["expire"]),
            _NO_DEPOSIT,
            also_rests_on=step_claims.RESERVE_COVERS,
        ),
        _from_any_state(
            step_claims.REWARDS,
            "Salary, parking and card rewards never exceed the pot, or touch the prizes.",
            (clauses.SOLVENCY,),
            (calls["reveal"], case("reward size", formulas.reward_size)),
        ),
        _from_any_state(
            step_claims.RENT_PARTS,
            "Holders get 80% of a rent, rounded down, or nothing if there are none. The pot gets "
            "all the rest.",
            (clauses.RENT_SPLIT, clauses.RENT_UNHELD),
            (case("rent split", formulas.rent_split), calls["reveal"]),
        ),
        _from_any_state(
            step_claims.PRIZE_TABLE,
            "Each prize is its published share of 60% of the pot, less under 2 wei, and none is "
            "above that of a better rank.",
            (clauses.PRIZE_SHARES,),
            prizes,
        ),
        _from_any_state(
            step_claims.PRIZE_CAP,
            "Prizes come to at most 60% of the pot, and all the rest, at least 40%, carries.",
            (clauses.PRIZE_CAP, clauses.PRIZE_CARRY),
            prizes,
        ),
        _from_any_state(
            step_claims.SCORES_RISE,
            "No call lowers a score, so the leaderboard only ever needs an insertion.",
            (clauses.TOP_TEN,),
            steps,
        ),
        Theorem(
            formulas.TOP_TEN,
            "After a player scores, the leaderboard still holds the ten highest scores above "
            "zero, best first, with ties in address order.",
            (clauses.TOP_TEN, clauses.TIES, clauses.TIE_DIRECTION, clauses.POSITIVE_SCORES),
            (case("one insertion", formulas.one_insertion),),
            "One insertion into a correct board of 0 to 10 leaders, by any of them or a newcomer. "
            "One outsider stands for all the rest. Scores and addresses are unbounded.",
            rests_on=(step_claims.SCORES_RISE,),
        ),
        _from_any_state(
            word_size.FITS,
            "No intermediate result of any action is 2^256 or more in size, so no amount wraps "
            "round and makes or loses money.",
            (clauses.CONSERVATION,),
            always,
            word_size.LIMITS,
        ),
    ]


def _from_any_state(
    name: str,
    claim: str,
    tied_to: tuple[Clause, ...],
    cases: tuple[Case, ...],
    *assumptions: str,
    also_rests_on: str = "",
) -> Theorem:
    """Its cases start from any state that satisfies the invariants, so it needs them all."""
    rests_on = tuple(each for each in (*invariant.INVARIANTS, also_rests_on) if each)
    return Theorem(name, claim, tied_to, cases, BOUNDS, (_EXACT_TOKENS, *assumptions), rests_on)
