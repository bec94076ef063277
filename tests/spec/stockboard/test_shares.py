"""The share curve, decay, sales and the index. Square 1 has a base price of 10."""

from fractions import Fraction as F

import pytest

WEI = F(1, 10**18)


@pytest.mark.parametrize(("count", "cost"), [(1, 10), (2, "20.1"), (21, 231), (30, "343.5")])
def test_each_share_costs_one_percent_of_the_base_more(driver, alice, count, cost):
    assert alice.change("acquire", 1, count) == -F(cost)
    assert (alice.book, driver.board.burned, alice.at(1).shares) == (F(cost), F(cost), count)


def test_splitting_an_order_gains_nothing(alice):
    for count in (7, 1, 22):
        alice.acquire(1, count)
    assert alice.coins == F("1156.5")


def test_the_cap_is_each_pawns_and_the_curve_everyones(alice, bob):
    alice.acquire(1, 30)
    assert alice.refused("buy", 1, 1) == {"SHARE-3"}
    assert bob.change("acquire", 1, 30) == F("-433.5")


def test_decay_makes_room_under_the_cap(driver, alice):
    alice.acquire(1, 30)
    driver.wait(days=1)
    assert alice.refused("buy", 1, 3) == {"SHARE-3"}
    assert alice.change("buy", 1, 2) == F("-25.62")


def test_only_the_stock_landed_on_is_for_sale_and_only_for_coins_held(alice):
    alice.land(39)
    assert alice.refused("buy", 38, 1) == {"SHARE-1"}
    assert alice.refused("buy", 39, 22) == {"SEASON-9"}
    assert alice.change("buy", 39, 21) == F("-1478.4")


def test_price_limits_are_inclusive(alice):
    alice.stand(1)
    assert alice.refused("buy", 1, 1, max_cost=10**19 - 1) == {"SHARE-13"}
    alice.buy(1, 1, max_cost=10**19)
    assert alice.refused("sell", 1, min_proceeds=7 * 10**18 + 1) == {"SHARE-13"}
    assert alice.change("sell", 1, min_proceeds=7 * 10**18) == 7


@pytest.mark.parametrize(("days", "left"), [(1, "0.92"), (2, "0.8464"), (7, "0.55784660123648")])
def test_shares_and_book_lose_8_percent_a_day(driver, alice, days, left):
    alice.acquire(1, 1)
    driver.wait(days=days)
    assert (alice.at(1).shares, alice.at(1).sold, alice.book) == (F(left), F(left), 10 * F(left))


def test_a_third_is_left_on_the_last_day(driver, alice):
    alice.acquire(1, 1)
    driver.wait(days=13)
    assert 0 <= F("0.338253076642491662") - alice.at(1).shares <= 4 * WEI


def test_shares_bought_a_second_before_midnight_decay_and_earn_after_it(driver, alice):
    driver.wait(-1, days=1)
    alice.acquire(1, 1)
    assert alice.at(1).earning == 0
    driver.wait(1)
    assert alice.at(1).earning == F("0.92")


def test_touching_a_holding_does_not_change_its_decay(driver, alice, bob):
    for pawn in (alice, bob):
        pawn.acquire(1, 10)
    for _ in range(7):
        driver.wait(days=1)
        alice.buy(1, 1)
        alice.sell(1, 1)
    assert alice.at(1).shares == bob.at(1).shares == F("5.5784660123648")


@pytest.mark.parametrize(
    ("square", "shares", "days", "proceeds"),
    [
        (7, 30, 0, "240.45"),
        (20, 30, 0, "343.5"),
        (7, 10, 0, "80.15"),
        (20, 10, 0, "114.5"),
        (20, "27.6", 1, "316.02"),
    ],
)
def test_a_sale_pays_70_percent_of_book_or_all_on_the_exchange(
    driver, alice, square, shares, days, proceeds
):
    alice.acquire(1, 30)
    alice.land(square)
    driver.wait(days=days)
    assert alice.change("sell", 1, shares) == F(proceeds)


def test_passing_the_exchange_does_not_count(alice):
    alice.acquire(1, 1)
    alice.land(21)
    assert alice.change("sell", 1) == 7


def test_a_sale_is_of_whole_shares_or_of_all_that_is_held(alice):
    alice.acquire(1, 2)
    assert [alice.refused("sell", 1, n) for n in ("1.5", 3)] == [{"SHARE-11"}, {"SHARE-5"}]


def test_a_sale_takes_pending_shares_first(driver, alice):
    alice.acquire(1, 25)
    driver.wait(days=1)
    alice.buy(1, 5)
    alice.sell(1, 3)
    assert (alice.at(1).shares, alice.at(1).earning_shares) == (25, 23)


@pytest.mark.parametrize(
    ("prices", "indexes"),
    [
        ([105, 100], ["1.05", 1]),
        ([125, 125, 125], ["1.1", "1.21", "1.25"]),
        ([75, 75, 75], ["0.9", "0.81", "0.75"]),
        ([200, 1], ["1.1", "0.99"]),
    ],
)
def test_the_index_follows_the_price_by_at_most_a_tenth_a_day(driver, prices, indexes):
    assert driver.index(1, 100) == 1
    for price, index in zip(prices, indexes, strict=True):
        driver.wait(days=1)
        assert driver.index(1, price) == F(index)


def test_idle_days_give_one_step_and_a_day_gives_no_second(driver):
    driver.index(1, 100)
    driver.wait(days=5)
    assert driver.index(1, 200) == F("1.1")
    assert driver.stranger.refused("update_index", 1) == {"INDEX-1"}


def test_the_index_moves_price_and_rent_but_not_book(driver, alice):
    for square in (1, 2):
        driver.index(square, 100)
    driver.wait(days=1)
    alice.acquire(2, 1)
    for square in (1, 2):
        driver.index(square, 110)
    assert (alice.at(1).price, alice.at(1).rent, alice.book) == (11, 11, 12)


@pytest.mark.parametrize(
    ("price", "age", "fails"),
    [(0, 0, False), (2**128, 0, False), (1, 86_401, False), (1, -1, False), (1, 0, True)],
)
def test_a_bad_price_is_refused(driver, price, age, fails):
    driver.stranger.set_price(1, price, driver.game.now - age, fails)
    assert driver.stranger.refused("update_index", 1) == {"INDEX-3"}
