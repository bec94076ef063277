"""Rolling, and each square and card."""

from fractions import Fraction as F

import pytest

HOUR = 3_600
GROUPS = [(1, 2, 4, 5), (7, 8, 9, 11), (13, 14, 16, 17), (19, 21, 22, 23)]
GROUPS += [(24, 25, 27, 28), (29, 31, 32, 33), (35, 36, 38, 39)]
SPECIAL = {3: 25, 18: 25, 34: 25, 6: -150, 26: -150, 12: 150, 30: 150}


def test_a_pawn_starts_with_1500_coins_for_ten_tickets(alice):
    assert (alice.coins, alice.position, alice.saved_rolls, alice.gained()) == (1_500, 0, 1, -20)


@pytest.mark.parametrize("square", range(1, 40))
def test_what_each_square_does_to_a_new_pawn(alice, square):
    assert alice.change("land", square) == SPECIAL.get(square, 0)
    assert alice.position == square


def test_the_stocks_cost_10_to_64_in_board_order(alice):
    prices = {square: price for square in range(41) if (price := alice.at(square).price)}
    stocks = [square for group in GROUPS for square in group]
    assert prices == dict(zip(stocks, range(10, 66, 2), strict=True))


@pytest.mark.parametrize(
    ("start", "dice", "square", "coins"),
    [
        (33, (3, 3), 39, 1_500),
        (33, (3, 4), 0, 1_700),
        (33, (4, 4), 1, 1_700),
        (39, (3, 4), 6, 1_530),
    ],
)
def test_the_salary_is_paid_once_and_before_the_landing(alice, start, dice, square, coins):
    alice.player.position = start
    alice.throw(*dice)
    assert (alice.position, alice.coins) == (square, coins)


@pytest.mark.parametrize(
    ("card", "coins"), list(enumerate([-150, -100, -75, -50, -25, 25, 50, 75, 100, 125, 150, 200]))
)
def test_each_coin_card(alice, card, coins):
    assert alice.change("land", 3, card=card) == coins
    assert sum(alice.items) == 0


@pytest.mark.parametrize(
    ("card", "item"),
    {12: "fee_rebates", 13: "gas_rebates", 14: "fast_blocks", 15: "limit_orders"}.items(),
)
def test_each_item_card(alice, card, item):
    alice.land(3, card=card)
    assert (alice.coins, getattr(alice, item), sum(alice.items)) == (1_500, 1, 1)


def test_a_card_takes_no_more_than_there_is(driver, alice):
    alice.set_coins(40)
    alice.land(3, card=0)
    assert (alice.coins, driver.board.burned) == (0, 40)


@pytest.mark.parametrize(
    ("coins", "tax"), [(2_999, "299.9"), (3_000, 300), (9_000, 300), ("19e-18", "1e-18"), (0, 0)]
)
def test_tax_is_a_tenth_up_to_300_and_is_burned(driver, alice, coins, tax):
    alice.set_coins(coins)
    assert alice.change("land", 6) == -F(tax) == -driver.board.burned


def test_three_lucks_in_twelve_give_an_item_with_the_earnings(alice):
    held = []
    for luck in range(12):
        alice.land(12, luck=luck)
        held.append((alice.otc_desks, alice.passes, alice.unjails))
    assert held == [(1, 0, 0), (1, 1, 0), *[(1, 1, 1)] * 10]
    assert alice.coins == 3_300


@pytest.mark.parametrize(
    ("groups", "dividend"), [(0, "1.92"), (1, "4.64"), (2, 10), (3, "18.96"), (4, "27.84")]
)
def test_a_dividend_is_3_to_6_percent_of_book(alice, groups, dividend):
    """One share of square 39 is 64, and one of each square of a group 52, 84, 116 and 148."""
    for square in (39, *(square for group in GROUPS[:groups] for square in group)):
        alice.acquire(square, 1)
    assert alice.change("land", 15) == F(dividend)


def test_three_squares_of_four_are_no_group_and_book_decays(driver, alice):
    for square in (1, 2, 4):
        alice.acquire(square, 1)
    driver.wait(days=1)
    assert alice.change("land", 37) == F("0.9936")


@pytest.mark.parametrize(
    ("seconds", "saved"), [(2 * HOUR - 1, 1), (2 * HOUR, 2), (4 * HOUR, 3), (20 * HOUR, 3)]
)
def test_a_roll_is_saved_every_two_hours_up_to_three(driver, alice, seconds, saved):
    driver.wait(seconds)
    assert alice.saved_rolls == saved


@pytest.mark.parametrize(("hours", "wait"), [(3, HOUR), (5, 2 * HOUR)])
def test_part_periods_are_kept_unless_the_bucket_is_full(driver, alice, hours, wait):
    driver.wait(hours * HOUR)
    alice.throw()
    assert alice.next_refill == driver.game.now + wait


def test_a_halt_puts_the_next_roll_off_by_two_hours(driver, alice):
    alice.throw(5, 5)
    driver.wait(4 * HOUR - 1)
    assert alice.refused("commit") == {"ROLL-1"}
    driver.wait(1)
    assert alice.refused("commit") == set()


def test_a_halt_on_a_full_bucket_is_served_after_the_next_commit(driver, alice):
    driver.wait(4 * HOUR)
    alice.commit()
    driver.wait(2 * HOUR, blocks=3)
    alice.resolve(1, 5, 5, 0, 0)
    assert (alice.saved_rolls, alice.delay) == (3, 2 * HOUR)
    alice.commit()
    assert (alice.next_refill, alice.delay) == (driver.game.now + 4 * HOUR, 0)


@pytest.mark.parametrize(
    ("blocks", "days", "refusal", "square"),
    [
        (2, 0, {"ROLL-3"}, 0),
        (3, 0, set(), 7),
        (258, 0, set(), 7),
        (259, 0, set(), 0),
        (3, 14, set(), 0),
    ],
)
def test_anyone_resolves_within_the_window(driver, alice, blocks, days, refusal, square):
    alice.commit()
    driver.wait(days=days, blocks=blocks)
    assert driver.stranger.refused("resolve", 1, 3, 4, 0, 0) == refusal
    assert (alice.position, bool(alice.target), alice.gained()) == (square, bool(refusal), -22)


def test_a_pawn_with_a_pending_roll_cannot_act(driver, alice):
    alice.acquire(1, 1)
    driver.wait(4 * HOUR)
    alice.commit()
    attempts = [("commit",), ("sell", 1), ("shop", 1), ("place_banner", 1)]
    assert [alice.refused(*attempt) for attempt in attempts] == [{"ROLL-6"}] * 4
