"""Stockboard's theorems hold of the model, and each fails of a model that is broken on purpose."""

from functools import partial

import pytest

from referee.fuzz.game.extensions import theorems_of
from referee.invariants.proving.prover import prove
from referee.spec.stockboard import SPEC, arithmetic
from referee.spec.stockboard.money import (
    locks,
    outside,
    payouts,
    release,
    revenue,
    seasons,
    tickets,
    upkeep,
)
from referee.spec.stockboard.parameters import ONE, Conventions
from referee.spec.stockboard.play import (
    board,
    coins,
    holdings,
    index,
    items,
    levels,
    rent,
    rolls,
    saved_rolls,
    shares,
)
from support.broken_models import break_model, prove_alone, prove_case

theorems = partial(theorems_of, "stockboard", ())
STOCK = Conventions()
NAMES = [theorem.name for theorem in theorems(STOCK)]

# By theorem: the case that shows the fault, the function, its text, and what replaces that.
FAULTS = {
    "coins_are_conserved": [
        ("renew", coins.burn, "burned += amount", "burned += amount - 1"),
        ("renew", levels.renew, "burn(game, player, cost)", "burn(game, player, -cost)"),
        ("resolve", rent.credit_share, "// total_stake)", "// total_stake + 1)"),
        ("resolve", rent.charge_rent, "cash -= paid", "cash -= rent"),
    ],
    "coins_are_never_negative": [
        ("renew", levels.renew, "coins_of(game, player),", "coins_of(game, player) + 1,"),
        ("resolve", board.draw_card, "min(-coins, coins_of(game, player))", "-coins"),
    ],
    "tokens_are_conserved": [
        ("commit", tickets.burn_tickets, "game_burns += amount", "game_burns += amount - 1"),
        ("pay_platform", payouts.pay_platform, "VAULT, game.platform,", "VAULT, call.sender,"),
        ("claim", payouts.claim, "call.sender, amount)\n    call.e", "call.sender, 0)\n    call.e"),
    ],
    "quote_stock_is_solvent": [
        ("claim", payouts.claim, "pawn.claimable = 0", "pass"),
        ("a day closes", release.close_day, "closing.to_pawns + closing.to_season", "0"),
        ("catching up", upkeep.plan_upkeep, "reserve -= closing", "reserve += closing"),
        ("finalize_season", seasons._award, "season.pool - awarded, 0", "season.pool, 0"),
    ],
    "locks_are_solvent": [
        ("withdraw_lock", locks.withdraw_lock, "pawn.locked = pawn.unlock_at", "pawn.unlock_at"),
    ],
    "a_lock_counts_after_3_days": [
        ("lock", locks.lock, "now + LOCK_WAIT", "now + LOCK_WAIT - 1"),
        ("eligibility", release.is_eligible, "< day_end", "<= day_end"),
    ],
    "unlocking_waits_7_days": [
        ("request_unlock", locks.request_unlock, "now + UNLOCK_WAIT", "now + LOCK_WAIT"),
        ("withdraw_lock", locks.withdraw_lock, "at_least(game.now,", "at_least(game.now + 1,"),
    ],
    "index_moves_at_most_10_percent_a_day": [
        ("index clamp", index.next_index, "index + step", "index + step + 1"),
        ("update_index", index.update_index, "updated_on != game.day", "updated_on <= game.day"),
    ],
    "shop_ticket_is_never_below_roll_ticket": [
        ("next tickets", tickets.ticket_prices, "max(roll,", "max(0,"),
    ],
    "at_most_3_rolls_are_saved": [
        ("rolls as shown", saved_rolls.added, "rolls >= MAX_SAVED", "rolls == MAX_SAVED"),
        ("commit", rolls.commit, "at_least(game.now,", "at_least(game.now + 1,"),
    ],
    "at_most_10_items_are_held": [
        ("shop", items.shop, "sum(pawn.items) + 1", "sum(pawn.items)"),
        ("resolve", items.draw_item, "< MAX_ITEMS", "<= MAX_ITEMS"),
    ],
    "at_most_3_shop_buys_a_day": [
        ("place_banner", items._require_shop_buy, "pawn) + 1", "pawn)"),
        ("shop", items._pay_shop, "+ 1, game.day", "+ 1, game.day - 1"),
    ],
    "records_stay_consistent": [
        ("commit", rolls.commit, "BLOCKS, game.season_id", "BLOCKS, game.season_id + 1"),
    ],
    "rent_splits_70_30": [
        ("rent split", rent.split_rent, "paid - to_builders", "percent(paid, 70)"),
        ("rent paid", rent.charge_rent, "to_holders, to_builders =", "to_builders, to_holders ="),
    ],
    "trades_pay_2_percent": [
        ("trade tax", revenue.split_trade_tax, "tax - to_flap", "percent(tax, 90)"),
        ("trade made", outside.trade, "to_flap, to_vault =", "to_vault, to_flap ="),
    ],
    "revenue_splits_10_90": [
        ("revenue split", revenue.split_revenue, "PLATFORM_PERCENT", "11"),
        ("revenue collected", revenue.collect, "owed += to_platform", "owed += to_reserve"),
    ],
    "release_splits_55_28_17": [
        ("release split", release.split_release, "release, ACTIVE", "reserve, ACTIVE"),
        ("day released", release.plan_closing, "landlords, active,", "active, landlords,"),
    ],
    "a_release_covers_its_rewards": [
        ("closing", release.landlord_reward, "// total_weight", "// total_weight + 1"),
        ("closing", release.plan_closing, "    return", "    game.reserve += 1\n    return"),
    ],
    "ticket_price_is_clamped": [
        ("ticket clamp", arithmetic.clamp, "min(value, most)", "value"),
    ],
    "tax_is_at_most_300": [("tax cap", board.tax_on, "MAX_TAX", "MAX_TAX + 1")],
    "dividend_is_3_to_6_percent": [
        ("dividend range", board.dividend_on, "min(groups, MAX_DIVIDEND_GROUPS)", "groups"),
    ],
    "multiplier_is_at_most_4": [
        ("multiplier", rent.multiplier, "min(MAX_MULTIPLIER", "min(2 * MAX_MULTIPLIER"),
    ],
    "charges_are_never_negative": [
        ("order cost", shares.share_price, "ONE + sold", "ONE - sold"),
        ("rent due", rent.rent_formula, "base * index", "-base * index"),
    ],
    "formulas_fit_uint256": [
        ("formulas fit", seasons.prize, "pool * weight", "((pool << 128) >> 128) * weight"),
    ],
    "prices_never_fall_with_supply": [
        ("curve", shares.share_price, "ONE + sold", "ONE + sold % ONE"),
        ("one more share", shares.order_cost, "sold + each * ONE", "sold"),
    ],
    "shares_lose_8_percent_a_day": [
        ("one day of decay", holdings.decay_today, "% SEASON_DAYS", "% 7"),
    ],
    "no_purchase_passes_30_shares": [("purchase", shares.room_for, "// ONE", "// ONE + 1")],
    "buying_and_selling_mint_no_coins": [
        ("first purchase", shares.buy_shares, "units(game, cost)", "units(game, cost + 1)"),
        ("sale", shares.sell_shares, "book -= book", "book -= book // 2"),
    ],
    "a_sale_pays_70_or_100_percent": [("sale rate", shares.sale_proceeds, "SALE_PERCENT", "71")],
    "a_sale_takes_no_more_than_is_held": [
        ("units sold", shares.units_sold, "holding.units, holding.book", "holding.units, shares"),
    ],
    "ranking_keeps_the_top_50": [
        ("one insertion", seasons.inserted, "place > 0", "place > 1"),
        ("one insertion", seasons.inserted, "[:size]", "[: size - 1]"),
        ("one insertion", seasons.outranks, "entry[0] < other[0]", "entry[0] > other[0]"),
    ],
    "prizes_share_the_pool": [
        ("prizes", seasons._award, "zip(season.top,", "zip(season.top[::-1],"),
    ],
}


def test_the_stock_model_proves_every_theorem():
    proofs = prove(theorems, STOCK, workers=2)
    assert [(each.name, each.status, each.detail) for each in proofs] == [
        (name, "proved", "") for name in NAMES
    ]
    assert all(proof.bounds for proof in proofs)
    cases = {case.name for theorem in theorems(STOCK) for case in theorem.cases}
    assert cases > {*SPEC.actions, "the start", "time passes", "a day closes"}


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
        ("formulas_fit_uint256", "formulas fit", Conventions(credit_scale=10**50)),
        ("buying_and_selling_mint_no_coins", "first purchase", Conventions(unit_scale=10**9)),
    ],
)
def test_unsafe_conventions_are_refuted(name, case_name, conventions):
    assert prove_alone(theorems, conventions, name, case_name).status == "refuted"


@pytest.mark.parametrize("case_name", ["join", "lock", "advance", "multiplier", "prizes", "curve"])
def test_other_conventions_are_proved(case_name):
    conventions = Conventions(
        starting_rolls=3,
        curve_shares=7,
        level_bps=(10_000, 20_000, 30_000, 40_000),
        days_per_upkeep=2,
        prize_weights=(1,) * 50,
        lock_threshold=ONE,
    )
    assert {proof.status for proof in prove_case(theorems, conventions, case_name)} == {"proved"}
