"""Cooldown, reserve, deadlines, forfeit, jail and bankruptcy."""

import pytest

IMD = 10**18
HOUR = 3_600
DAY = 86_400


def test_a_commit_records_the_roll_and_moves_nothing(driver, alice):
    alice.commit(77)
    roll = alice.roll
    assert (roll.commitment, roll.entropy_block, roll.season) == (77, 1_001, 1)
    assert (roll.deadline, alice.next_roll) == (1_728_003_600, 1_728_072_000)
    assert (alice.nonce, alice.position, alice.balance) == (1, 0, 100 * IMD)
    assert driver.pot == 10_000 * IMD


def test_rolls_are_20_hours_apart(driver, alice):
    alice.throw(1, 2)
    driver.wait(20 * HOUR - 1)
    assert alice.refused("commit", 1) == {"ROLL-2"}
    driver.wait(1)
    alice.commit(1)
    assert alice.nonce == 2


def test_the_cooldown_runs_on_into_the_next_season(driver, alice):
    driver.go_to_end(-2 * HOUR)
    alice.throw(1, 2)
    driver.next_season()
    alice.join()
    driver.wait(18 * HOUR - 1)
    assert alice.refused("commit", 1) == {"ROLL-2"}
    driver.wait(1)
    alice.commit(1)
    assert (alice.nonce, alice.roll.season) == (2, 2)


def test_what_a_commit_needs(new_driver):
    driver = new_driver().open(roll_bond=100 * IMD)
    alice, bob = driver.alice, driver.bob
    driver.stranger.deposit(100 * IMD)
    assert driver.stranger.refused("commit", 1) == {"SEASON-2"}
    assert alice.refused("commit", 0) == {"ROLL-5"}
    bob.withdraw(1)
    assert bob.refused("commit", 1) == {"ROLL-5"}
    alice.commit(1)
    driver.wait(DAY)
    assert alice.refused("commit", 1) == {"ROLL-1"}


def test_the_last_commit_leaves_more_than_an_hour(driver, alice, bob):
    driver.go_to_end(-HOUR - 1)
    alice.commit(1)
    driver.wait(1)
    assert bob.refused("commit", 1) == {"ROLL-5"}
    driver.go_to_end()
    assert bob.refused("commit", 1) == {"SEASON-2"}


@pytest.mark.parametrize(
    ("balance", "reserve"),
    [(1, 1), (30 * IMD - 1, 30 * IMD - 1), (30 * IMD, 30 * IMD), (30 * IMD + 1, 30 * IMD)],
)
def test_the_reserve_is_the_top_rent_up_to_the_balance(alice, balance, reserve):
    alice.set_balance(balance)
    alice.commit(1)
    assert alice.roll.reserve == reserve


@pytest.mark.parametrize(
    ("rents", "reserve"), [((1, 1, 1, 1, 2, 2, 3, 4), 5), ((1, 2, 70, 4, 5, 6, 7, 8), 70)]
)
def test_the_reserve_covers_tax_and_every_tier(new_driver, rents, reserve):
    driver = new_driver()
    driver.owner.configure(rents=tuple(rent * IMD for rent in rents))
    driver.open().alice.commit(1)
    assert driver.alice.roll.reserve == reserve * IMD


def test_only_the_excess_can_leave_until_the_reveal(driver, alice):
    alice.commit(1)
    assert alice.refused("withdraw", 70 * IMD + 1) == {"RESERVE-2"}
    alice.withdraw(70 * IMD)
    driver.wait(blocks=2)
    alice.show()
    alice.withdraw(30 * IMD)
    assert (alice.balance, alice.wallet) == (0, 0)


def test_a_deposit_after_the_commit_is_not_reserved(alice):
    alice.set_balance(7 * IMD)
    alice.commit(1)
    alice.deposit(50 * IMD)
    alice.withdraw(50 * IMD)
    assert (alice.balance, alice.roll.reserve) == (7 * IMD, 7 * IMD)


def test_a_reveal_needs_a_finished_entropy_block_and_the_secret(driver, alice, bob):
    alice.commit(1)
    assert alice.refused("show") == {"ROLL-3"}
    driver.wait(blocks=1)
    assert alice.refused("show") == {"ROLL-3"}
    driver.wait(blocks=1)
    assert alice.refused("reveal", False, 1, 2, 4) == {"ROLL-3"}
    assert bob.refused("show") == {"ROLL-3"}
    alice.show()
    assert alice.refused("show") == {"ROLL-3"}


@pytest.mark.parametrize(("seconds", "blocks"), [(0, 2), (HOUR, 2), (0, 201), (HOUR, 201)])
def test_a_roll_in_time_is_revealed_and_cannot_be_expired(driver, alice, bob, seconds, blocks):
    alice.commit(1)
    driver.wait(seconds, blocks)
    assert bob.refused("expire", alice.address) == {"RESERVE-4"}
    alice.show(2, 3)
    assert (alice.position, alice.roll.pending, alice.roll.reserve) == (5, False, 0)


@pytest.mark.parametrize(("seconds", "blocks"), [(HOUR + 1, 2), (0, 202), (HOUR + 1, 202)])
def test_missing_either_deadline_forfeits(driver, alice, stranger, seconds, blocks):
    alice.commit(1)
    driver.wait(seconds, blocks)
    assert alice.refused("show") == {"ROLL-4"}
    assert alice.refused("withdraw", 100 * IMD) == {"RESERVE-2"}
    stranger.expire(alice.address)
    assert (alice.balance, driver.pot, stranger.wallet) == (70 * IMD, 10_030 * IMD, 0)
    assert (alice.position, alice.jailed, alice.bankrupt) == (10, True, True)
    assert stranger.refused("expire", alice.address) == {"RESERVE-4"}
    driver.wait(DAY)
    assert alice.refused("pay_bail") == alice.refused("skip_jail_roll") == {"BANKRUPT-2"}
    alice.withdraw(70 * IMD)
    assert alice.wallet == -30 * IMD


def test_an_old_roll_is_forfeited_before_joining_again(driver, alice):
    alice.commit(1)
    driver.next_season()
    assert alice.refused("join") == {"SEASON-4"}
    alice.expire(alice.address)
    alice.join()
    assert (alice.position, alice.jailed, alice.bankrupt) == (0, False, False)
    assert alice.balance == 70 * IMD


def test_a_roll_cannot_be_revealed_in_a_later_season(new_driver):
    driver = new_driver(commit_margin=0).open()
    driver.alice.stand_on(38)
    driver.go_to_end(-1)
    driver.alice.commit(1)
    driver.next_season()
    driver.wait(blocks=2)
    assert driver.alice.refused("show")


def test_bail_costs_5_imd_and_leaves_the_cooldown(driver, alice):
    assert alice.refused("pay_bail") == {"JAIL-2"}
    alice.land(30)
    alice.set_balance(5 * IMD - 1)
    assert alice.refused("pay_bail") == {"JAIL-2"}
    alice.deposit(1)
    alice.pay_bail()
    assert (alice.position, alice.jailed, alice.balance) == (10, False, 0)
    assert (driver.pot, alice.next_roll) == (10_005 * IMD, 1_728_072_000)


def test_skipping_a_roll_costs_a_second_cooldown(driver, alice, bob):
    assert bob.refused("skip_jail_roll") == {"JAIL-3"}
    alice.land(30)
    driver.wait(20 * HOUR - 1)
    assert alice.refused("skip_jail_roll") == {"JAIL-3"}
    driver.wait(1)
    assert alice.refused("commit", 1) == {"JAIL-1"}
    alice.skip_jail_roll()
    driver.wait(20 * HOUR - 1)
    assert alice.refused("commit", 1) == {"ROLL-2"}
    driver.wait(1)
    alice.commit(1)
    assert (alice.position, alice.balance) == (10, 100 * IMD)


def test_jail_cannot_be_left_after_the_season(driver, alice):
    alice.land(30)
    driver.go_to_end()
    assert alice.refused("pay_bail") == alice.refused("skip_jail_roll") == {"SEASON-2"}


@pytest.mark.parametrize(("balance", "bankrupt"), [(5 * IMD, False), (5 * IMD - 1, True)])
def test_bankruptcy_starts_1_wei_below_the_rent(driver, owner, alice, balance, bankrupt):
    owner.list(5)
    alice.set_balance(balance)
    alice.land(5)
    assert (alice.balance, driver.pot) == (0, 10_000 * IMD + balance)
    assert (alice.bankrupt, alice.can_buy, alice.jailed) == (bankrupt, not bankrupt, False)


def test_a_bankrupt_player_can_exit_and_plays_again_next_season(driver, owner, alice):
    owner.list(5)
    deed = alice.acquire(5, output=100)
    alice.set_balance(2 * IMD)
    alice.land(5)
    alice.deposit(50 * IMD)
    driver.wait(DAY)
    assert alice.refused("commit", 1) == alice.refused("buy", 5) == {"BANKRUPT-2"}
    assert alice.refused("join") == {"SEASON-1"}

    before = alice.wallet
    alice.withdraw(10 * IMD)
    alice.claim_rent(deed)
    alice.redeem(deed)
    assert (alice.wallet - before, alice.tokens) == (116 * IMD // 10, 100)  # 10 + 80% of 2

    driver.next_season()
    alice.join()
    alice.throw(1, 2)
    assert (alice.position, alice.bankrupt) == (3, False)
