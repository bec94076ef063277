"""Joining, funds, scores, the top ten and prizes."""

import pytest

IMD = 10**18
DAY = 86_400


def earn(driver, player, score):
    """Draw a salary of exactly `score`."""
    driver.set_pot(score * 1_000)
    player.land(0)


def field_of(driver, scores):
    """Players 101, 102 and so on, who score in that order."""
    players = [driver.newcomer(101 + index) for index in range(len(scores))]
    for player, score in zip(players, scores, strict=True):
        earn(driver, player, score)
    return players


def prizes_from(driver, pot):
    driver.set_pot(pot)
    driver.go_to_end()
    driver.stranger.finalize()
    season = driver.game.current
    return [season.prizes[leader] for leader in season.leaders]


def test_each_season_takes_one_buy_in_from_the_wallet(new_driver):
    driver = new_driver()
    alice = driver.alice
    assert alice.refused("join") == {"SEASON-2"}
    driver.owner.start(buy_in=25 * IMD)
    alice.join()
    assert (alice.wallet, alice.balance, driver.pot) == (-25 * IMD, 0, 25 * IMD)
    assert alice.refused("join") == {"SEASON-1"}
    driver.next_season(buy_in=7 * IMD)
    driver.go_to_end(-1)
    alice.join()
    assert (alice.wallet, driver.pot) == (-32 * IMD, 32 * IMD)
    driver.wait(1)
    assert driver.bob.refused("join") == {"SEASON-2"}


def test_joining_resets_the_board_and_keeps_the_account(driver, owner, alice, bob):
    owner.list(5)
    bob.land(5)
    alice.land(20)
    alice.land(30)
    driver.next_season()
    assert bob.refused("commit", 1) == {"SEASON-2"}
    alice.join()
    bob.join()
    assert (alice.position, alice.jailed, alice.score, bob.can_buy) == (0, False, 0, False)
    assert (alice.balance, alice.nonce, alice.parking_day) == (150_025 * IMD // 1_000, 2, 20_001)


def test_funds_move_without_a_season(new_driver):
    driver = new_driver()
    alice = driver.alice
    alice.deposit(10)
    alice.fund_pot(7)
    assert alice.refused("withdraw", 11) == {"FUND-2"}
    alice.withdraw(4)
    assert (alice.balance, alice.wallet, driver.pot) == (6, -13, 7)
    assert (driver.held_by("game"), driver.held_by("pot")) == (6, 7)


@pytest.mark.parametrize("action", ["deposit", "withdraw", "fund_pot"])
def test_zero_and_failing_transfers_are_refused(driver, alice, action):
    assert alice.refused(action, 0) == {"FUND-5"}
    alice.block_wallet(driver.currency, True)
    assert alice.refused(action, 1) == {"FUND-7"}


def test_a_deposit_stops_at_the_wallet(stranger):
    assert stranger.refused("deposit", 1_000_000 * IMD + 1) == {"FUND-7"}
    stranger.deposit(1_000_000 * IMD)


@pytest.mark.parametrize(("to", "held"), [("game", 309), ("vault", 9), ("pot", 10_009)])
def test_a_direct_transfer_counts_for_nobody(driver, alice, to, held):
    alice.donate(driver.currency, to, 9 * IMD)
    assert (driver.held_by(to), driver.pot, alice.balance) == (held * IMD, 10_000 * IMD, 100 * IMD)


def test_rewards_and_claimed_rent_add_up_and_costs_do_not_subtract(driver, owner, alice, bob):
    owner.list(5)
    deed = alice.acquire(5)
    bob.land(5)
    for square, card in [(0, "nothing"), (20, "nothing"), (7, "reward"), (4, "nothing")]:
        driver.set_pot(10_000 * IMD)
        alice.land(square, card)
    assert alice.score == 65 * IMD
    alice.claim_rent(deed)
    assert alice.score == 69 * IMD


@pytest.fixture
def deed(owner, alice, bob):
    """Alice's, with 4 IMD of rent from season 1 unclaimed."""
    owner.list(5)
    deed = alice.acquire(5)
    bob.land(5)
    return deed


@pytest.mark.parametrize(("offset", "score"), [(-1, 4 * IMD), (0, 0)])
def test_rent_scores_only_before_the_end(driver, alice, deed, offset, score):
    driver.go_to_end(offset)
    alice.claim_rent(deed)
    assert (alice.wallet, alice.score) == (-97 * IMD, score)


@pytest.mark.parametrize("redeemed", [False, True])
def test_old_rent_is_paid_but_only_new_rent_scores(driver, alice, bob, deed, redeemed):
    driver.next_season()
    bob.join()
    bob.land(5)
    bob.land(5)
    alice.join()
    if redeemed:
        alice.redeem(deed)
    alice.claim_rent(deed)
    assert (alice.wallet, alice.score) == (-89 * IMD, 8 * IMD)


def test_rent_banked_by_a_redemption_grows_old_too(driver, alice, deed):
    driver.wait(DAY)
    alice.redeem(deed)
    driver.next_season()
    alice.join()
    alice.claim_rent(deed)
    assert (alice.wallet, alice.score) == (-97 * IMD, 0)


def test_a_claim_before_joining_wastes_its_score(driver, alice, bob, deed):
    driver.next_season()
    bob.join()
    bob.land(5)
    alice.claim_rent(deed)
    alice.join()
    alice.claim_rent(deed)
    assert (alice.wallet, alice.score) == (-93 * IMD, 0)


def test_the_scoring_part_is_rounded_on_its_own(driver, owner, alice, bob, carol):
    owner.list(5)
    alice.land(5)
    bob.land(5)
    deed = alice.buy(5, output=2)
    bob.buy(5, output=1)
    carol.land(5)
    driver.next_season()
    alice.join()
    carol.join()
    carol.land(5)
    assert driver.rent(deed) == 5_333_333_333_333_333_333
    alice.claim_rent(deed)
    assert alice.score == 2_666_666_666_666_666_666


def test_joining_or_a_reward_of_zero_wins_nothing(driver, alice):
    driver.set_pot(999)
    alice.land(0)
    assert prizes_from(driver, 10_000 * IMD) == []
    assert (driver.pot, driver.game.reserved) == (10_000 * IMD, 0)
    assert alice.refused("claim_prize", 1) == {"FUND-10"}


def test_the_top_ten_of_twelve(driver):
    players = field_of(driver, [50, 10, 120, 30, 90, 70, 20, 110, 40, 100, 60, 80])
    assert driver.game.current.leaders == [103, 108, 110, 105, 112, 106, 111, 101, 109, 104]
    earn(driver, players[0], 45)
    assert driver.game.current.leaders == [103, 108, 110, 101, 105, 112, 106, 111, 109, 104]
    earn(driver, players[1], 111)
    assert driver.game.current.leaders == [102, 103, 108, 110, 101, 105, 112, 106, 111, 109]


@pytest.mark.parametrize(("address", "tenth"), [(100, 100), (111, 110)])
def test_the_lower_address_takes_a_tied_tenth_place(driver, address, tenth):
    field_of(driver, [9] * 9 + [5])
    earn(driver, driver.newcomer(address), 5)
    assert driver.game.current.leaders == [101, 102, 103, 104, 105, 106, 107, 108, 109, tenth]


def test_a_tie_does_not_depend_on_who_scored_first(driver, alice, bob, carol):
    for player in (bob, carol, alice):
        earn(driver, player, 5)
    assert driver.game.current.leaders == [11, 12, 13]


def test_ten_winners_share_60_percent(driver):
    players = field_of(driver, range(11, 0, -1))
    prizes = (1_500, 1_080, 780, 600, 480, 420, 360, 300, 240, 240)
    assert prizes_from(driver, 10_000 * IMD) == [prize * IMD for prize in prizes]
    assert (driver.pot, driver.game.reserved) == (4_000 * IMD, 6_000 * IMD)
    assert players[10].refused("claim_prize", 1) == {"FUND-10"}


def test_empty_ranks_carry_over(driver):
    field_of(driver, [2, 1])
    assert prizes_from(driver, 10_000 * IMD) == [1_500 * IMD, 1_080 * IMD]
    assert driver.pot == 7_420 * IMD


def test_the_budget_and_then_each_prize_round_down(driver):
    field_of(driver, range(10, 0, -1))
    # The budget is 55. Left at 55.8, it would make the second prize 10.
    assert prizes_from(driver, 93) == [13, 9, 7, 5, 4, 3, 3, 2, 2, 2]
    assert driver.pot == 43


def test_a_season_is_finalized_once_from_its_end(new_driver):
    driver = new_driver()
    assert driver.stranger.refused("finalize") == {"PRIZE-3"}
    driver.open(duration=DAY).wait(DAY - 1)
    assert driver.stranger.refused("finalize") == {"PRIZE-3"}
    driver.wait(1)
    driver.stranger.finalize()
    assert driver.stranger.refused("finalize") == {"PRIZE-3"}


def test_an_old_prize_is_kept_out_of_the_pot_and_the_score(driver, alice, bob):
    earn(driver, alice, 1)
    driver.set_pot(10_000 * IMD)
    assert alice.refused("claim_prize", 1) == {"FUND-10"}
    driver.next_season()
    alice.join()
    bob.join()
    bob.land(0)
    assert bob.score == 85 * IMD // 10  # 10 bps of the 8,500 left
    alice.claim_prize(1)
    assert (alice.wallet, alice.score, driver.game.reserved) == (1_400 * IMD, 0, 0)
    assert driver.pot == driver.held_by("pot") == 84_915 * IMD // 10
    assert alice.refused("claim_prize", 1) == {"FUND-10"}
