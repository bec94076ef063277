"""Registering, scores, the top 50 and what a season's end resets."""

from fractions import Fraction as F

ONE = 10**18


def end_with_a_pool_of_1275(driver):
    """Only the last day has a reserve, and 3.4% of it goes to the pool."""
    driver.next_day(13)
    driver.fund(37_500)
    driver.next_day()


def test_only_the_owner_of_an_unused_agent_id_registers(driver, alice):
    stranger = driver.stranger
    alice.give_agent_id(7)
    assert stranger.refused("register", 7) == stranger.refused("register", 8) == {"SEASON-6"}
    assert alice.refused("register", 7) == {"SEASON-8"}
    stranger.give_agent_id(alice.agent_id)
    assert stranger.refused("register", alice.agent_id) == {"SEASON-8"}


def test_a_season_lasts_14_days(driver, alice):
    driver.wait(-1, days=14)
    assert (alice.refused("join"), alice.refused("finalize_season")) == ({"SEASON-7"}, {"SEASON-4"})
    driver.wait(1)
    assert alice.refused("commit") == {"SEASON-7"}
    assert alice.refused("join") == alice.refused("finalize_season") == set()


def test_shares_levels_and_coins_go_and_items_and_locks_stay(driver):
    pawn = driver.enter(locked=True)
    driver.index(1, 100)
    driver.wait(days=13)
    driver.index(1, 110)
    pawn.acquire(1, 5)
    pawn.build(1)
    pawn.shop(6)
    driver.wait(days=1)
    pawn.join()
    stock = pawn.at(1)
    assert (stock.shares, stock.sold, stock.level, stock.index, stock.price) == (0, 0, 0, 1, 10)
    assert (pawn.coins, pawn.position, pawn.unjails, pawn.locked) == (1_500, 0, 1, 10_000)


def test_the_score_is_coins_and_70_percent_of_the_last_days_book(driver):
    pawn = driver.enter(locked=True)
    driver.wait(days=13)
    pawn.acquire(1, 21)
    driver.wait(days=20)
    driver.stranger.advance()
    driver.finalize()
    assert driver.top() == [(1, F("1430.7"), 0)]


def test_empty_ranks_are_carried_and_an_idle_pawn_can_win(driver):
    idle, _, earner = (driver.enter(locked=locked) for locked in (True, False, True))
    earner.land(12)
    end_with_a_pool_of_1275(driver)
    driver.finalize()
    assert driver.top() == [(3, 1_650, 50), (1, 1_500, 49)]
    assert (idle.claimable, driver.game.season(2).pool) == (49, 1_176 * ONE)


def test_the_top_50_of_53_by_final_score_with_ties_to_the_lower_id(driver):
    pawns = [driver.enter(locked=True) for _ in range(53)]
    pawns[52].land(12)
    pawns[0].land(12)
    pawns[0].land(6)
    end_with_a_pool_of_1275(driver)
    assert driver.finalize() == 6
    assert driver.top() == [(53, 1_650, 50), *((n, 1_500, 51 - n) for n in range(2, 51))]
    assert (driver.game.season(2).pool, pawns[0].claimable, pawns[50].claimable) == (0, 0, 0)


def test_prizes_go_by_the_locks_of_the_last_day(driver):
    early, late = driver.enter(locked=True), driver.enter(locked=True)
    driver.wait(-1, days=14)
    early.request_unlock()
    driver.wait(1)
    late.request_unlock()
    driver.finalize()
    assert driver.top() == [(2, 1_500, 0)]
