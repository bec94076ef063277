"""What is proved of Swarmopoly's model."""

from referee.extending import Induction, Spec
from referee.invariants.swarmopoly.proofs import formulas, induction, step_claims, word_size
from referee.invariants.swarmopoly.proofs import state_invariants as invariant
from referee.invariants.swarmopoly.proofs.any_state import BOUNDS, state_of
from referee.spec.swarmopoly import EXITS, OWNER_ACTIONS, clauses
from referee.spec.swarmopoly.parameters import Conventions

_EXACT_TOKENS = "Tokens move exactly the amount asked, and no tile's token is IMD itself."
_NO_DEPOSIT = "The player deposits nothing between the commit and the reveal."


def own_induction(spec: Spec, conventions: Conventions) -> Induction:
    proofs = Induction(
        conventions=conventions,
        initial=induction.new_game,
        steps=induction.STEPS,
        lemmas=invariant.invariants,
        initial_claims=induction.initial_claims,
        step_claims=induction.claims,
        state=state_of,
        bounds=BOUNDS,
        assumptions=(_EXACT_TOKENS,),
        premises=invariant.INVARIANTS,
        stated=(
            *invariant.DECLARED,
            induction.VAULT_SOLVENCY,
            formulas.TOP_TEN,
            step_claims.PRIZE_CAP,
        ),
        is_reachable=True,
    )
    office = sorted(OWNER_ACTIONS)
    proofs.by_induction(
        step_claims.CONSERVATION,
        "No call makes or loses money. A contract owes all that it gains, but for direct "
        "gifts and rent dust: under 1 wei a settlement, and weight / scale a payment.",
        (clauses.CONSERVATION, clauses.DONATION),
    )
    proofs.by_induction(
        invariant.BALANCES,
        "The game always holds the sum of the play balances, and none is negative.",
        (clauses.SOLVENCY,),
    )
    proofs.by_induction(
        invariant.RENT,
        "The vault always holds what it owes, even with each deed's rent unrounded.",
        (clauses.SOLVENCY,),
        induction.rent_as_claimed,
    )
    proofs.by_induction(
        invariant.PRIZES,
        "The pot's contract always holds the pot and every unclaimed prize.",
        (clauses.SOLVENCY,),
    )
    proofs.by_induction(
        invariant.DEED_TOKENS,
        "The vault always holds the tokens of every live deed, beside the sponsors' tokens.",
        (clauses.SOLVENCY,),
    )
    proofs.by_induction(
        invariant.SPONSORSHIPS,
        "The vault always holds all sponsorships and awards, beside the deeds' tokens.",
        (clauses.SOLVENCY,),
    )
    proofs.by_induction(
        invariant.RESERVES,
        "No reserve is ever above its player's balance.",
        (clauses.RESERVE_COVERED, clauses.RESERVE_LOCKED),
    )
    proofs.by_induction(
        invariant.RECORDS,
        "What the other proofs assume of the records always holds: no wallet is overdrawn, "
        "a right to buy is on a listed tile, a rolling player is free, and so on.",
        (clauses.SOLVENCY,),
    )
    proofs.by_induction(
        step_claims.OWNER_TAKES_NOTHING,
        "No call of the owner's office moves a token, or lowers, delays or reassigns a "
        "balance, deed, rent, prize, award or refund.",
        (clauses.OWNER_TAKES_NOTHING,),
        after=office,
    )
    proofs.by_induction(
        step_claims.OWNER_ONLY,
        "Only the owner lists tiles, starts seasons, sets parameters and pauses.",
        (clauses.OWNER_ONLY,),
        after=office,
    )
    proofs.by_induction(
        induction.PAUSE,
        "A withdrawal, redemption or claim is accepted and pays the same whatever is paused.",
        (clauses.EXITS_WHILE_PAUSED,),
        after=EXITS,
    )
    proofs.by_induction(
        step_claims.RESERVE_COVERS,
        "From commit to reveal, the reserve covers any landing charge, up to the balance at "
        "the commit.",
        (clauses.RESERVE,),
        assumptions=(_NO_DEPOSIT,),
    )
    proofs.by_induction(
        step_claims.WITHHOLDING,
        "Withholding a reveal never leaves a larger balance than revealing.",
        (clauses.RESERVE, clauses.FORFEIT),
        after=("reveal", "expire"),
        assumptions=(_NO_DEPOSIT,),
        rests_on=(step_claims.RESERVE_COVERS,),
    )
    proofs.by_induction(
        step_claims.REWARDS,
        "Salary, parking and card rewards never exceed the pot, or touch the prizes.",
        (clauses.SOLVENCY,),
        formulas.reward_size,
        after=("reveal",),
    )
    proofs.by_induction(
        step_claims.RENT_PARTS,
        "Holders get 80% of a rent, rounded down, or nothing if there are none. The pot gets "
        "all the rest.",
        (clauses.RENT_SPLIT, clauses.RENT_UNHELD),
        formulas.rent_split,
        after=("reveal",),
    )
    proofs.by_induction(
        step_claims.PRIZE_TABLE,
        "Each prize is its published share of 60% of the pot, less under 2 wei, and none is "
        "above that of a better rank.",
        (clauses.PRIZE_SHARES,),
        formulas.prize_table,
        after=("finalize",),
    )
    proofs.by_induction(
        step_claims.PRIZE_CAP,
        "Prizes come to at most 60% of the pot, and all the rest, at least 40%, carries.",
        (clauses.PRIZE_CAP, clauses.PRIZE_CARRY),
        formulas.prize_table,
        after=("finalize",),
    )
    proofs.by_induction(
        step_claims.SCORES_RISE,
        "No call lowers a score, so the leaderboard only ever needs an insertion.",
        (clauses.TOP_TEN,),
        after=induction.STEPS,
    )
    proofs.by_cases(
        formulas.TOP_TEN,
        "After a player scores, the leaderboard still holds the ten highest scores above "
        "zero, best first, with ties in address order.",
        (clauses.TOP_TEN, clauses.TIES, clauses.TIE_DIRECTION, clauses.POSITIVE_SCORES),
        formulas.one_insertion,
        bounds="One insertion into a correct board of 0 to 10 leaders, by any of them or a "
        "newcomer. One outsider stands for all the rest. Scores and addresses are unbounded.",
        rests_on=(step_claims.SCORES_RISE,),
    )
    proofs.by_induction(
        word_size.FITS,
        "No intermediate result of any action is 2^256 or more in size, so no amount wraps "
        "round and makes or loses money.",
        (clauses.CONSERVATION,),
        assumptions=(word_size.LIMITS,),
    )
    return proofs
