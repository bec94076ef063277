"""The trade tax, the release, tickets and the lock."""

from fractions import Fraction as F

import pytest

from referee.spec.stockboard.state import FLAP

ONE, TOKEN, QUOTE, PLATFORM = 10**18, 900, 901, 902


@pytest.fixture
def pawns(table):
    """Two whose locks count and one without a lock, on day 3."""
    entered = [table.enter(locked=locked) for locked in (True, True, False)]
    table.next_day(3)
    return entered


@pytest.mark.parametrize("buying", [True, False])
def test_a_trade_of_10000_gives_flap_20_the_platform_18_and_the_pot_162(table, alice, buying):
    alice.trade(buying, 10_000 * ONE, ONE)
    alice.advance()
    alice.pay_platform()
    balances = table.game.ledger.balances
    assert (balances[QUOTE, FLAP], balances[QUOTE, PLATFORM]) == (20 * ONE, 18 * ONE)
    assert (table.board.reserve, alice.gained(QUOTE)) == (162, -10_000 if buying else 9_800)
    assert alice.refused("pay_platform") == {"TOKEN-3"}


def test_a_fifth_is_released_as_55_28_and_17(table, pawns):
    landlord, roller, _ = pawns
    table.fund(900)
    landlord.develop(1, 1)
    roller.land(1)
    table.next_day()
    assert (landlord.claimable, roller.claimable) == (99, F("50.4"))
    assert (table.board.reserve, table.board.pools) == (720, F("30.6"))
    landlord.claim()
    assert (landlord.gained(QUOTE), landlord.refused("claim")) == (99, {"TOKEN-3"})


def test_rewards_go_by_others_rent_and_by_rolls_and_only_to_locks(table, pawns):
    first, second, unlocked = pawns
    table.fund(900)
    first.develop(1, 1)
    second.develop(2, 1)
    unlocked.develop(4, 1)
    for lander, square in ((unlocked, 1), (first, 2), (first, 1), (second, 4)):
        lander.land(square)
    table.next_day()
    # Rents of 12.5 and 15 share 99, and three rolls share 50.4.
    assert [pawn.claimable for pawn in pawns] == [45 + F("33.6"), 54 + F("16.8"), 0]


def test_a_void_roll_earns_nothing(table, pawns):
    table.fund(900)
    pawns[0].commit()
    table.wait(blocks=259)
    pawns[0].resolve(1, 1, 1, 0, 0)
    table.next_day()
    assert (pawns[0].claimable, table.board.reserve) == (0, F("869.4"))


def test_idle_days_release_one_by_one_and_before_new_revenue(table):
    table.fund(900)
    table.stranger.donate(QUOTE, "vault", 100 * ONE)
    table.next_day(2)
    assert (table.board.reserve, table.board.pools) == (F("839.8404") + 90, F("60.1596"))


@pytest.mark.parametrize(("days", "refusal"), [(32, set()), (33, {"RESERVE-10"})])
def test_play_waits_behind_more_than_32_days(table, alice, days, refusal):
    table.wait(days=days)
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
def test_a_ticket_is_a_quarter_of_the_reward_per_roll(table, pawns, reserve, rates, roll, shop):
    """The one roll earns 5.6% of the reserve."""
    table.fund(reserve)
    pawns[0].throw()
    table.next_day(**rates)
    assert (table.board.roll_ticket, table.board.shop_ticket) == (F(roll), F(shop))


def test_the_new_price_is_charged_at_once_and_outlasts_a_day_without_rolls(table, pawns):
    table.fund("0.009")
    pawns[0].throw()
    table.wait(days=1)
    pawns[2].commit()
    assert pawns[2].gained() == -120
    table.next_day()
    assert table.enter().gained() == -1_000


def test_the_three_supply_numbers(table, alice):
    alice.lock(500 * ONE)
    alice.donate(TOKEN, "dead", 5 * ONE)
    board = table.board
    assert (board.game_burns, board.dead, board.circulating) == (20, 25, 999_999_975)


@pytest.mark.parametrize(("locked_at", "reward"), [(86_399, "50.4"), (86_400, 0)])
def test_a_lock_counts_after_three_days_as_judged_at_the_days_end(table, alice, locked_at, reward):
    table.wait(locked_at)
    alice.lock(10_000 * ONE)
    table.wait(-locked_at, days=3)
    table.fund(900)
    alice.throw()
    table.next_day()
    assert alice.claimable == F(reward)


def test_the_wait_starts_at_the_threshold_and_a_top_up_changes_nothing(table, alice):
    starts = []
    for amount in (10_000 * ONE - 1, 1, ONE):
        table.wait(10)
        alice.lock(amount)
        starts.append(alice.counts_from and alice.counts_from - table.game.genesis)
    assert starts == [0, 259_220, 259_220]


def test_unlocking_ends_eligibility_at_once_and_waits_seven_days(table, pawns):
    leaver = pawns[0]
    table.fund(900)
    leaver.throw()
    leaver.request_unlock()
    table.wait(604_799)
    assert leaver.refused("withdraw_lock") == {"LOCK-3"}
    table.wait(1)
    leaver.withdraw_lock()
    leaver.advance()
    assert (leaver.gained(), leaver.locked, leaver.claimable) == (-22, 0, 0)


def test_a_new_lock_cancels_the_request_and_restarts_the_three_days(table, pawns):
    pawns[0].request_unlock()
    pawns[0].lock(1)
    assert (pawns[0].unlock_at, pawns[0].counts_from) == (0, table.game.now + 259_200)


def test_a_failed_transfer_fails_the_call(alice):
    alice.block_wallet(TOKEN, True)
    assert alice.refused("commit") == alice.refused("lock", 1) == {"TOKEN-1"}
