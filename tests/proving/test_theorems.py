"""Swarmopoly's theorems hold of the model, and each fails of a model that is broken on purpose."""

from functools import partial

import pytest

from referee.fuzz.game.extensions import theorems_of
from referee.invariants.proving.prover import prove
from referee.spec.swarmopoly import (
    SPEC,
    board,
    deeds,
    funds,
    guards,
    owner,
    rent,
    rolls,
    scores,
    seasons,
    sponsors,
)
from referee.spec.swarmopoly.parameters import Conventions
from support.broken_models import break_model, prove_alone, prove_case

theorems = partial(theorems_of, "swarmopoly", ())
STOCK = Conventions()
NAMES = [theorem.name for theorem in theorems(STOCK)]

# By theorem: the case that shows the fault, the function, its text, and what replaces that.
FAULTS = {
    "money_is_conserved": [
        ("deposit", funds.deposit, "balance += amount", "balance += amount - 1"),
        ("reveal", rent.charge_rent, "rent_index += to_holders", "rent_index += (to_holders // 2)"),
    ],
    "play_balances_are_solvent": [
        ("pay_bail", rolls.pay_bail, "player.balance, BAIL", "player.balance, BAIL - 1"),
    ],
    "rent_is_solvent": [
        ("buy_deed", deeds.buy_deed, "settled_index=tile.rent_index", "settled_index=0"),
        ("reveal", rent.charge_rent, "// tile.weight\n", "// tile.weight + 1\n"),
    ],
    "pot_and_prizes_are_solvent": [
        ("claim_prize", seasons.claim_prize, "prizes[call.sender] = 0", "prizes[call.sender] += 0"),
    ],
    "deed_tokens_are_solvent": [
        ("redeem", deeds.redeem, "call.sender, held.tokens)", "call.sender, held.weight)"),
        ("list_tile", owner.list_tile, "tile.weight == 0", "True"),
    ],
    "sponsorships_are_solvent": [
        ("withdraw_sponsor", sponsors.withdraw_sponsor, "remaining = 0", "remaining = 1"),
    ],
    "reserve_never_exceeds_balance": [
        ("withdraw", funds.withdraw, "- player.roll.reserve", "- player.roll.reserve + 1"),
    ],
    "records_stay_consistent": [
        ("commit", rolls.commit, "player.can_buy = False", "pass"),
    ],
    "owner_cannot_reduce_user_claims": [
        ("start_season", owner.start_season, "deed.season_rent = 0", "deed.rent = 0"),
        ("list_tile", owner.list_tile, "tile.unclaimed == 0", "True"),
    ],
    "only_the_owner_holds_the_office": [
        ("set_paused", owner._admit_owner, "NOT_THE_OWNER)", "NOT_THE_OWNER, when=game.active)"),
    ],
    "pause_blocks_no_exit": [
        (
            "claim_prize",
            guards.require_exit,
            "    _require_transfer(",
            "    call.require(not game.buys_paused, ROLLS_PAUSED)\n    _require_transfer(",
        ),
    ],
    "reserve_covers_any_landing_charge": [
        ("commit", rolls.dearest_charge, "*game.rents", "game.rents[-1]"),
        ("set_params", owner.set_params, "call.require(", "game.active or call.require("),
    ],
    "withholding_never_beats_revealing": [
        ("expire", rolls.expire, "player, roll.reserve)", "player, roll.reserve // 2)"),
        ("reveal", rent.charge_rent, "rents[tile.tier - 1]", "rents[tile.tier - 1] + 1"),
    ],
    "rewards_never_exceed_the_pot": [
        ("reward size", board.pot_share, "// BPS", "// BPS + 1"),
        ("reveal", board._reward, "pot_share(game.pot,", "pot_share(game.pot + game.reserved,"),
    ],
    "rent_parts_sum_to_the_payment": [
        ("rent split", rent.split_rent, "paid - to_holders", "paid * 20 // 100"),
        ("reveal", rent.charge_rent, "to_holders, to_pot = split", "to_pot, to_holders = split"),
    ],
    "prizes_follow_the_table": [
        ("finalize", seasons.finalize, "zip(season.leaders,", "zip(season.leaders[::-1],"),
    ],
    "prizes_take_at_most_60_percent": [
        ("prize table", seasons.prize_table, "budget * percent //", "(budget * percent + 99) //"),
    ],
    "scores_never_fall": [
        ("claim_rent", scores.add_score, "season.scores.get(who, 0) + amount", "amount"),
    ],
    "leaderboard_is_the_top_ten": [
        ("one insertion", scores.is_ahead, "one < other", "one > other"),
        ("one insertion", scores.rerank, "[:RANKS]", "[: RANKS - 1]"),
    ],
    "formulas_fit_uint256": [
        ("claim_prize", seasons.claim_prize, "-= prize", "-= (prize << 128) >> 128"),
    ],
}


def test_the_stock_model_proves_every_theorem():
    proofs = prove(theorems, STOCK, workers=2)
    assert [(each.name, each.status, each.detail) for each in proofs] == [
        (name, "proved", "") for name in NAMES
    ]
    assert all(proof.bounds and proof.clauses for proof in proofs)
    cases = {case.name for theorem in theorems(STOCK) for case in theorem.cases}
    assert cases > {*SPEC.actions, "the start", "time passes"}


def test_every_theorem_has_a_fault():
    assert sorted(FAULTS) == sorted(NAMES)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        pytest.param(name, fault, id=f"{name}-{fault[1].__name__}")
        for name, faults in FAULTS.items()
        for fault in faults
    ],
)
def test_a_broken_model_is_refuted(monkeypatch, name, fault):
    case_name, *edit = fault
    break_model(monkeypatch, *edit)
    proof = prove_alone(theorems, STOCK, name, case_name)
    assert proof.status == "refuted", proof.detail
    assert proof.counterexample


@pytest.mark.parametrize(
    ("name", "case_name", "conventions"),
    [
        ("rewards_never_exceed_the_pot", "reward size", Conventions(max_salary_bps=10_001)),
        ("formulas_fit_uint256", "redeem", Conventions(rent_scale=10**50)),
    ],
)
def test_unsafe_conventions_are_refuted(name, case_name, conventions):
    assert prove_alone(theorems, conventions, name, case_name).status == "refuted"


@pytest.mark.parametrize("case_name", ["set_params", "start_season", "join", "prize table"])
def test_other_conventions_are_proved(case_name):
    flipped = {name: not value for name, value in vars(STOCK).items() if isinstance(value, bool)}
    proofs = prove_case(theorems, Conventions(commit_margin=0, **flipped), case_name)
    assert {proof.status for proof in proofs} == {"proved"}
