"""The trade tax, the release, tickets and the lock."""

from fractions import Fraction as F

import pytest

from referee.spec.stockboard.state import FLAP

ONE, TOKEN, QUOTE, PLATFORM = 10**18, 900, 901, 902


@pytest.fixture
def pawns(driver):
    """Two whose locks count and one without a lock, on day 3."""
    entered = [driver.enter(locked=locked) for locked in (True, True, False)]
    driver.next_day(3)
    return entered


@pytest.mark.parametrize("buying", [True, False])
def test_a_trade_of_10000_gives_flap_20_the_platform_18_and_the_pot_162(driver, alice, buying):
    alice.trade(buying, 10_000 * ONE, ONE)
    alice.advance()
    alice.pay_platform()
    balances = driver.game.ledger.balances
    assert (balances[QUOTE, FLAP], balances[QUOTE, PLATFORM]) == (20 * ONE, 18 * ONE)
    assert (driver.board.reserve, alice.gained(QUOTE)) == (162, -10_000 if buying else 9_800)
    assert alice.refused("pay_platform") == {"TOKEN-3"}


def test_a_fifth_is_released_as_55_28_and_17(driver, pawns):
    landlord, roller, _ = pawns
    driver.fund(900)
    landlord.develop(1, 1)
    roller.land(1)
    driver.next_day()
    assert (landlord.claimable, roller.claimable) == (99, F("50.4"))
    assert (driver.board.reserve, driver.board.pools) == (720, F("30.6"))
    landlord.claim()
    assert (landlord.gained(QUOTE), landlord.refused("claim")) == (99, {"TOKEN-3"})


def test_rewards_go_by_others_rent_and_by_rolls_and_only_to_locks(driver, pawns):
    first, second, unlocked = pawns
    driver.fund(900)
    first.develop(1, 1)
    second.develop(2, 1)
    unlocked.develop(4, 1)
    for lander, square in ((unlocked, 1), (first, 2), (first, 1), (second, 4)):
        lander.land(square)
    driver.next_day()
    # Rents of 12.5 and 15 share 99, and three rolls share 50.4.
    assert [pawn.claimable for pawn in pawns] == [45 + F("33.6"), 54 + F("16.8"), 0]


def test_a_void_roll_earns_nothing(driver, pawns):
    driver.fund(900)
    pawns[0].commit()
    driver.wait(blocks=259)
    pawns[0].resolve(1, 1, 1, 0, 0)
    driver.next_day()
    assert (pawns[0].claimable, driver.board.reserve) == (0, F("869.4"))


def test_idle_days_release_one_by_one_and_before_new_revenue(driver):
    driver.fund(900)
    driver.stranger.donate(QUOTE, "vault", 100 * ONE)
    driver.next_day(2)
    assert (driver.board.reserve, driver.board.pools) == (F("839.8404") + 90, F("60.1596"))


@pytest.mark.parametrize(("days", "refusal"), [(32, set()), (33, {"RESERVE-10"})])
def test_play_waits_behind_more_than_32_days(driver, alice, days, refusal):
    driver.wait(days=days)
    assert alice.refused("join") == refusal


@pytest.mark.parametrize(
    ("reserve", "rates", "roll", "shop"),
    [
        ("0.0009", {}, "12.6", "12.6"),
        ("0.00018", {}, "2.52", 10),
        ("0.00009", {}, 2, 10),
        ("0.009", {}, 100, 100),
        ("0.0009", {"quote": 2 * ONE}, "25.2", "25.2"),
        ("0.0009", {"token": 2 * 10**12}, "6.3", "6.3"),
        ("0.00009", {"token": 3 * 10**12}, "0.666666666666666667", "3.333333333333333334"),
        ("0.0009", {"quote": 0}, 2, 10),
        ("0.0009", {"token": 0}, 2, 10),
    ],
)
def test_a_ticket_is_a_quarter_of_the_reward_per_roll(driver, pawns, reserve, rates, roll, shop):
    """The one roll earns 5.6% of the reserve."""
    driver.fund(reserve)
    pawns[0].throw()
    driver.next_day(**rates)
    assert (driver.board.roll_ticket, driver.board.shop_ticket) == (F(roll), F(shop))


def test_the_new_price_is_charged_at_once_and_outlasts_a_day_without_rolls(driver, pawns):
    driver.fund("0.009")
    pawns[0].throw()
    driver.wait(days=1)
    pawns[2].commit()
    assert pawns[2].gained() == -120
    driver.next_day()
    assert driver.enter().gained() == -1_000


def test_the_three_supply_numbers(driver, alice):
    alice.lock(500 * ONE)
    alice.donate(TOKEN, "dead", 5 * ONE)
    board = driver.board
    assert (board.game_burns, board.dead, board.circulating) == (20, 25, 999_999_975)


@pytest.mark.parametrize(("locked_at", "reward"), [(86_399, "50.4"), (86_400, 0)])
def test_a_lock_counts_after_three_days_as_judged_at_the_days_end(driver, alice, locked_at, reward):
    driver.wait(locked_at)
    alice.lock(10_000 * ONE)
    driver.wait(-locked_at, days=3)
    driver.fund(900)
    alice.throw()
    driver.next_day()
    assert alice.claimable == F(reward)


def test_the_wait_starts_at_the_threshold_and_a_top_up_changes_nothing(driver, alice):
    starts = []
    for amount in (10_000 * ONE - 1, 1, ONE):
        driver.wait(10)
        alice.lock(amount)
        starts.append(alice.counts_from and alice.counts_from - driver.game.genesis)
    assert starts == [0, 259_220, 259_220]


def test_unlocking_ends_eligibility_at_once_and_waits_seven_days(driver, pawns):
    leaver = pawns[0]
    driver.fund(900)
    leaver.throw()
    leaver.request_unlock()
    driver.wait(604_799)
    assert leaver.refused("withdraw_lock") == {"LOCK-3"}
    driver.wait(1)
    leaver.withdraw_lock()
    leaver.advance()
    assert (leaver.gained(), leaver.locked, leaver.claimable) == (-22, 0, 0)


def test_a_new_lock_cancels_the_request_and_restarts_the_three_days(driver, pawns):
    pawns[0].request_unlock()
    pawns[0].lock(1)
    assert (pawns[0].unlock_at, pawns[0].counts_from) == (0, driver.game.now + 259_200)


def test_a_failed_transfer_fails_the_call(alice):
    alice.block_wallet(TOKEN, True)
    assert alice.refused("commit") == alice.refused("lock", 1) == {"TOKEN-1"}
