"""Each parameter changes what the model does, to the figure that its meaning implies."""

from dataclasses import fields
from fractions import Fraction as F

import pytest

from referee.spec.stockboard.parameters import Conventions

ONE = 10**18


def landing_on(square, **draws):
    return lambda driver: driver.enter().change("land", square, **draws)


def wait_after_landing_on_1(driver):
    pawn = driver.enter()
    pawn.land(1)
    return pawn.next_refill - driver.game.now


def with_a_share_of_39(then):
    def probe(driver):
        pawn = driver.enter()
        pawn.acquire(39, 1)
        return then(pawn)

    return probe


def sale_on_1(pawn):
    pawn.land(1)
    return pawn.change("sell", 39)


def late_roll(driver):
    pawn = driver.enter()
    pawn.commit()
    driver.wait(blocks=100)
    pawn.resolve(1, 1, 1, 0, 0)
    return pawn.position


def bought_on_day_1(driver):
    """At a scale of 1, a share on day 1 is 2 units of 0.92."""
    pawn = driver.enter()
    driver.wait(days=1)
    pawn.acquire(1, 1)
    return pawn.at(1).shares


def on_a_built_square(then):
    def probe(driver):
        builder, lander = driver.enter(), driver.enter()
        builder.develop(1, 1)
        return then(builder, lander)

    return probe


def rent_received(builder, lander):
    before = builder.coins
    lander.land(1)
    return builder.coins - before


def rebated_rent(builder, lander):
    lander.shop(0)
    lander.use_item(0)
    return lander.change("land", 1)


def banner(pawn):
    pawn.place_banner(39)
    return pawn.at(39).mult // 10**10, pawn.at(39).banner_until - pawn.game.now


def limit_order(driver):
    pawn = driver.enter()
    pawn.shop(3)
    pawn.stand(1)
    return pawn.change("buy", 1, 1, limit_order=True)


def hour_old_price_of_1000(driver):
    driver.stranger.set_price(1, 1_000, driver.game.now - 3_600, False)
    return driver.stranger.refused("update_index", 1)


def days_closed_of_5(driver):
    driver.next_day(5)
    return driver.game.open_day


def two_tie(driver):
    """The calls to finalize, the winner, and the first prize out of 1,275."""
    for _ in range(2):
        driver.enter(locked=True)
    driver.next_day(14)
    driver.game.season(1).pool = 1_275 * ONE
    calls = driver.finalize()
    return calls, *driver.top()[0][::2]


CASES = {
    "chance_squares": ((1, 18, 34), landing_on(1), 0, 25),
    "tax_squares": ((1, 26), landing_on(1), 0, -150),
    "halt_square": (1, wait_after_landing_on_1, 7_200, 14_400),
    "earnings_squares": ((1, 30), landing_on(1), 0, 150),
    "dividend_squares": ((1, 37), with_a_share_of_39(lambda p: p.change("land", 1)), 0, F("1.92")),
    "exchange_square": (1, with_a_share_of_39(sale_on_1), F("44.8"), 64),
    "card_coins": ((7 * ONE,) * 12, landing_on(3, card=0), -150, 7),
    "starting_rolls": (3, lambda driver: driver.enter().saved_rolls, 1, 3),
    "hash_window": (97, late_roll, 2, 0),
    "base_coins": ((100 * ONE,) * 28, with_a_share_of_39(lambda p: p.book), 64, 100),
    "rent_base_coins": ((8 * ONE,) * 28, on_a_built_square(rent_received), F("12.5"), 10),
    "curve_shares": (4, with_a_share_of_39(lambda p: p.at(39).price), F("64.64"), 80),
    "unit_scale": (1, bought_on_day_1, 1, F("1.84")),
    "credit_scale": (10, on_a_built_square(rent_received), F("12.5"), 10),
    "level_bps": (
        (10_000, 30_000, 30_000, 30_000),
        on_a_built_square(rent_received),
        F("12.5"),
        30,
    ),
    "build_price_factor": (2, with_a_share_of_39(lambda p: p.change("build", 39)), -320, -128),
    "renewal_price_factor": (3, on_a_built_square(lambda b, _: b.change("renew", 1)), -10, -30),
    "banner_bps": (15_000, with_a_share_of_39(banner), (120, 86_400), (150, 86_400)),
    "banner_seconds": (60, with_a_share_of_39(banner), (120, 86_400), (120, 60)),
    "fee_rebate_percent": (20, on_a_built_square(rebated_rent), F("-6.25"), -10),
    "limit_order_percent": (30, limit_order, -9, -7),
    "shop_ticket_worth": (10**12, lambda driver: driver.board.shop_ticket, 10, 2),
    "max_price_age": (3_599, hour_old_price_of_1000, set(), {"INDEX-3"}),
    "price_limit": (1_000, hour_old_price_of_1000, set(), {"INDEX-3"}),
    "days_per_upkeep": (2, days_closed_of_5, 5, 2),
    "ranking_page": (1, two_tie, (1, 1, 50), (2, 1, 50)),
    "prize_weights": ((1,) * 50, two_tie, (1, 1, 50), (1, 1, F("25.5"))),
    "lower_id_wins_tie": (False, two_tie, (1, 1, 50), (1, 2, 50)),
    "lock_threshold": (10_001 * ONE, lambda t: t.enter(locked=True).counts_from > 0, True, False),
}


@pytest.mark.parametrize("name", [field.name for field in fields(Conventions)])
def test_each_parameter_changes_behaviour(new_driver, name):
    value, probe, by_default, changed = CASES[name]
    assert probe(new_driver()) == by_default
    assert probe(new_driver(**{name: value})) == changed


@pytest.mark.parametrize(
    "change",
    [
        {"tax_squares": (6,)},
        {"halt_square": 6},
        {"halt_square": 0},
        {"curve_shares": 0},
        {"level_bps": (10_000,) * 3},
        {"base_coins": (2, *[1] * 27)},
        {"card_coins": (201 * ONE,) * 12},
        {"starting_rolls": 4},
    ],
    ids=lambda change: next(iter(change)),
)
def test_no_parameter_may_contradict_the_rules(change):
    with pytest.raises(ValueError, match=r"needs|must"):
        Conventions(**change)
