"""Rent, levels and banners. Squares 1, 2, 4 and 5 are a group, with bases of 10 to 16."""

from fractions import Fraction as F

import pytest

WEI = F(1, 10**18)


def received(pawn, before, amount):
    """Credit rounds down, so one wei may be missing."""
    return F(amount) - WEI <= pawn.coins - before <= F(amount)


def test_new_shares_earn_nothing_until_tomorrow(driver, alice, bob):
    alice.acquire(1, 25)
    assert bob.change("land", 1) == 0
    driver.wait(days=1)
    # 23 shares are left, and the root of 1.23 is 1.109053650640941716...
    assert bob.change("land", 1) == F("-11.09053650640941716")
    assert received(alice, 1_220, "11.09053650640941716")


def test_pending_shares_raise_the_root_and_builders_take_all_without_holders(alice, bob):
    alice.acquire(1, 21)
    assert alice.change("build", 1) == -50
    assert bob.change("land", 1) == F("-13.75")
    assert alice.coins == F("1232.75")


def test_builders_share_30_percent_by_spend_and_holders_the_rest_by_shares(driver):
    first, second, small, large, lander = pawns = [driver.enter() for _ in range(5)]
    first.develop(1, 1)
    second.develop(1, 1)
    small.acquire(1, 5)
    large.acquire(1, 15)
    driver.wait(days=1)
    lander.set_coins(10)
    before = [pawn.coins for pawn in pawns]
    lander.land(1)
    gains = [1, 2, "1.75", "5.25", -10]
    assert all(map(received, pawns, before, gains))
    assert lander.coins == 0


def test_a_sole_holder_pays_rent_to_itself(driver, alice):
    alice.acquire(1, 25)
    driver.wait(days=1)
    alice.land(1)
    assert received(alice, 1_220, 0)


@pytest.mark.parametrize(
    ("own", "others", "banner", "rent"),
    [
        (1, 0, False, "12.5"),
        (2, 0, False, 15),
        (3, 0, False, 20),
        (4, 0, False, 25),
        (1, 1, False, 15),
        (3, 2, False, 24),
        (3, 3, False, 28),
        (4, 3, False, 35),
        (1, 0, True, 15),
        (3, 3, True, "33.6"),
        (4, 3, True, 40),
    ],
)
def test_level_group_and_banner_multiply_up_to_four(alice, bob, carol, own, others, banner, rent):
    alice.develop(1, own)
    for square in (2, 4, 5):
        carol.develop(square, others)
    if banner:
        alice.acquire(1, 1)
        alice.place_banner(1)
        alice.sell(1)
    assert bob.change("land", 1) == -F(rent)


def test_the_cap_leaves_out_the_root(alice, carol):
    alice.develop(1, 4)
    for square in (2, 4, 5):
        carol.develop(square, 3)
    alice.acquire(1, 21)
    alice.place_banner(1)
    assert alice.at(1).rent == 44


def test_levels_cost_more_each_and_stop_at_four(alice):
    alice.acquire(1, 1)
    for cost in (50, 100, 150, 200):
        assert alice.change("build", 1) == -cost
        assert alice.refused("build", 1) == {"LEVEL-4"}
        alice.stand(1)
    assert alice.refused("build", 1) == {"LEVEL-4"}
    assert (alice.book, alice.at(1).spend) == (10, 500)


def test_only_a_holder_builds_and_only_a_builder_renews(alice, bob):
    alice.develop(1, 1)
    bob.stand(1)
    assert (bob.refused("build", 1), bob.refused("renew", 1)) == ({"LEVEL-4"}, {"LEVEL-5"})


def test_a_level_drops_after_seven_days_and_takes_the_street_along(driver, alice):
    for square, levels in ((1, 2), (2, 1), (4, 1), (5, 1)):
        alice.develop(square, levels)
    driver.wait(-1, days=7)
    assert (alice.at(1).level, alice.at(1).rent, alice.at(2).spend) == (2, 18, 60)
    driver.wait(1)
    assert (alice.at(1).level, alice.at(1).rent, alice.at(2).spend) == (1, F("12.5"), 0)


@pytest.mark.parametrize(("seconds", "cost", "level"), [(-1, 30, 3), (0, 20, 2)])
def test_a_renewal_keeps_the_level_that_stands(driver, alice, seconds, cost, level):
    alice.develop(1, 3)
    alice.stand(7)
    driver.wait(seconds, days=7)
    assert alice.change("renew", 1) == -cost
    assert (alice.at(1).level, alice.at(1).drops_at) == (level, driver.game.now + 604_800)


def test_builders_of_a_fallen_square_get_nothing_from_its_rebuilding(driver, alice, bob, carol):
    alice.develop(1, 1)
    driver.wait(days=7)
    bob.develop(1, 1)
    before = alice.coins, bob.coins
    carol.land(1)
    assert (alice.coins - before[0], bob.coins - before[1]) == (0, F("12.5"))


def test_one_banner_stands_for_a_day_and_is_a_shop_buy(driver, alice):
    alice.acquire(1, 1)
    alice.place_banner(1)
    assert (alice.shop_buys, alice.gained()) == (1, -30)
    driver.wait(-1, days=1)
    assert (alice.refused("place_banner", 1), alice.at(1).mult) == ({"LEVEL-7"}, 12 * 10**11)
    driver.wait(1)
    assert alice.at(1).mult == 10**12
