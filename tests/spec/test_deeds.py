"""Purchases, locks, rent and sponsors. Square 5 is listed at a rent of 5 IMD."""

import pytest

from referee.spec.call import Call, Halted
from referee.spec.swarmopoly import deeds
from referee.spec.swarmopoly.state import Swarmopoly

IMD = 10**18
DAY = 86_400


@pytest.fixture(autouse=True)
def listed(owner):
    owner.list(5)


def test_a_purchase_is_paid_from_the_wallet(driver, alice):
    alice.land(5)
    assert alice.buy(5, amount=50 * IMD, output=700, min_out=700) == 1
    assert (alice.wallet, alice.balance, alice.tokens) == (-150 * IMD, 95 * IMD, 0)
    assert driver.held_by("vault", driver.token) == driver.game.deed(1).tokens == 700
    assert alice.refused("buy", 5) == {"DEED-1"}
    assert alice.acquire(5) == 2


@pytest.mark.parametrize(
    ("terms", "clause"),
    [
        ({"amount": 50 * IMD + 1}, "DEED-2"),
        ({"output": 699, "min_out": 700}, "DEED-4"),
        ({"lock_days": 1}, "DEED-6"),
        ({"lock_days": 60}, "DEED-6"),
        ({"amount": 0}, "DEED-9"),
        ({"min_out": 0}, "DEED-9"),
        ({"amount": 10, "taken": 9}, "DEED-9"),
    ],
)
def test_refused_purchases(alice, terms, clause):
    alice.land(5)
    assert alice.refused("buy", 5, **terms) == {clause}


def test_the_right_to_buy_is_for_one_square_and_one_turn(driver, owner, alice, bob):
    owner.list(6)
    alice.land(5)
    bob.land(5)
    assert alice.refused("buy", 6) == {"DEED-1"}
    alice.wait_for_turn()
    alice.commit(1)
    assert alice.refused("buy", 5) == {"DEED-1"}
    driver.go_to_end()
    assert bob.refused("buy", 5) == {"SEASON-2"}


def test_listing_a_lot_gives_its_occupant_no_right_to_buy(owner, alice):
    alice.land(6)
    owner.list(6)
    assert alice.refused("buy", 6) == {"DEED-1"}


def test_a_quote_changes_nothing(driver, stranger):
    before = driver.snapshot()
    assert stranger.quote(5, 10, taken=10, output=7) == 7
    assert driver.snapshot() == before
    for arguments in [(6, 10, 10, 7), (5, 0, 0, 0), (5, 10, 9, 7), (5, 10, 10, 0)]:
        assert stranger.refused("quote", *arguments) == {"DEED-10"}


@pytest.mark.parametrize(("lock", "days", "weight"), [(0, 1, 202), (30, 30, 303), (90, 90, 404)])
def test_locks(driver, alice, bob, lock, days, weight):
    deed = alice.acquire(5, output=101, lock_days=lock)
    assert driver.game.deed(deed).weight == driver.game.tile(5).weight == weight
    driver.wait(days * DAY - 1)
    assert alice.refused("redeem", deed) == {"DEED-6"}
    driver.wait(1)
    assert bob.refused("redeem", deed) == {"DEED-5"}
    alice.redeem(deed)
    assert (alice.tokens, driver.held_by("vault", driver.token)) == (101, 0)
    assert driver.game.deed(deed).weight == driver.game.tile(5).weight == 0
    assert alice.refused("redeem", deed) == {"DEED-7"}


def test_an_unknown_deed_is_nobodys(alice):
    assert alice.refused("redeem", 1) == {"DEED-5"}
    assert alice.refused("claim_rent", 0) == {"RENT-4"}


@pytest.mark.parametrize(
    ("tier", "rent"), [(1, 1), (2, 2), (3, 3), (4, 5), (5, 8), (6, 12), (7, 20), (8, 30)]
)
def test_without_holders_the_pot_gets_all_rent(driver, owner, alice, tier, rent):
    owner.list(6, tier)
    alice.land(6)
    assert (alice.balance, driver.pot) == ((100 - rent) * IMD, (10_000 + rent) * IMD)
    assert driver.held_by("vault") == 0


@pytest.mark.parametrize("lander", ["alice", "bob"])
def test_holders_get_80_percent_even_of_their_own_rent(driver, alice, lander):
    deed = alice.acquire(5)
    assert (driver.rent(deed), driver.pot) == (0, 10_005 * IMD)
    getattr(driver, lander).land(5)
    assert (driver.rent(deed), driver.pot) == (4 * IMD, 10_006 * IMD)
    assert (driver.held_by("game"), driver.held_by("vault")) == (290 * IMD, 4 * IMD)


def test_rent_is_claimed_once_by_the_holder(driver, alice, bob):
    deed = alice.acquire(5)
    bob.land(5)
    assert bob.refused("claim_rent", deed) == {"RENT-4"}
    for _ in range(2):
        alice.claim_rent(deed)
        assert (alice.wallet, alice.balance, driver.rent(deed)) == (-97 * IMD, 95 * IMD, 0)


def test_boosts_share_rent_2_to_3_to_4_even_after_their_locks(new_driver):
    driver = new_driver()
    driver.owner.configure(rents=(45 * IMD,) * 8)
    driver.open().owner.list(5)
    players = (driver.alice, driver.bob, driver.carol)
    for player in players:
        player.land(5)
    deeds = [player.buy(5, 100, lock) for player, lock in zip(players, (0, 30, 90), strict=True)]
    driver.alice.land(5)
    assert [driver.rent(deed) for deed in deeds] == [8 * IMD, 12 * IMD, 16 * IMD]
    driver.wait(100 * DAY)
    driver.bob.land(5)
    assert [driver.rent(deed) for deed in deeds] == [16 * IMD, 24 * IMD, 32 * IMD]


def test_a_deed_earns_only_between_purchase_and_redemption(driver, alice, bob, carol):
    first = alice.acquire(5, output=100)
    second = bob.acquire(5, output=400)
    assert (driver.rent(first), driver.rent(second)) == (4 * IMD, 0)
    carol.land(5)
    assert (driver.rent(first), driver.rent(second)) == (48 * IMD // 10, 32 * IMD // 10)
    driver.wait(DAY)
    alice.redeem(first)
    carol.land(5)
    assert (driver.rent(first), driver.rent(second)) == (48 * IMD // 10, 72 * IMD // 10)
    bob.redeem(second)
    carol.land(5)
    assert (driver.rent(first), driver.rent(second)) == (48 * IMD // 10, 72 * IMD // 10)
    assert driver.pot == 10_013 * IMD  # 5 + 1 + 1 + 1 + 5


@pytest.mark.parametrize(("paid", "holders", "pot"), [(1, 0, 1), (4, 3, 1), (5, 4, 1), (9, 7, 2)])
def test_a_short_payment_is_split_and_the_pot_gets_the_odd_wei(driver, alice, paid, holders, pot):
    deed = alice.acquire(5)
    driver.bob.set_balance(paid)
    driver.bob.land(5)
    assert (driver.rent(deed), driver.pot) == (holders, 10_005 * IMD + pot)


def test_thirds_round_down_and_leave_dust_in_the_vault(driver, alice, bob, carol):
    alice.land(5)
    bob.land(5)
    first, second = alice.buy(5, output=1), bob.buy(5, output=2)
    carol.land(5)
    assert driver.rent(first) == 1_333_333_333_333_333_333
    assert driver.rent(second) == 2_666_666_666_666_666_666
    alice.claim_rent(first)
    carol.land(5)
    # Alice's claim dropped a third of a wei. Bob's two fractions add up to a whole one.
    assert driver.rent(first) == 1_333_333_333_333_333_333
    assert driver.rent(second) == 5_333_333_333_333_333_333
    alice.claim_rent(first)
    bob.claim_rent(second)
    assert driver.held_by("vault") == 1


def test_a_huge_weight_loses_what_the_scale_cannot_hold(driver, alice, bob):
    deed = alice.acquire(5, output=15 * 10**43)
    bob.land(5)
    assert driver.rent(deed) == 39 * IMD // 10  # 4e45 / 3e44 is 13 a unit, not 13.33


def test_landers_earn_the_rate_and_then_the_remainder(driver, alice, bob, stranger):
    stranger.sponsor(5, 25, 10)
    for player in (alice, alice, bob, bob):
        player.land(5)
    assert (alice.tokens, bob.tokens, stranger.tokens) == (0, 0, -25)
    alice.claim_sponsor(5)
    bob.claim_sponsor(5)
    assert (alice.tokens, bob.tokens, driver.held_by("vault", driver.token)) == (20, 5, 0)
    assert alice.score == 0
    assert alice.refused("claim_sponsor", 5) == {"FUND-10"}


def test_a_sponsor_is_replaced_only_when_exhausted(driver, alice, bob, carol):
    carol.sponsor(5, 11, 10)
    alice.land(5)
    assert bob.refused("sponsor", 5, 100, 10) == {"SPONSOR-1"}
    alice.land(5)
    bob.sponsor(5, 100, 7)
    alice.land(5)
    driver.go_to_end()
    assert carol.refused("withdraw_sponsor", 1, 5) == {"SPONSOR-4"}
    bob.withdraw_sponsor(1, 5)
    alice.claim_sponsor(5)
    assert (alice.tokens, bob.tokens, carol.tokens) == (18, -7, -11)


def test_the_terms_of_a_sponsorship(driver, bob):
    assert bob.refused("sponsor", 6, 10, 1) == {"SPONSOR-1"}
    assert bob.refused("sponsor", 5, 0, 1) == bob.refused("sponsor", 5, 1, 0) == {"SPONSOR-5"}
    bob.sponsor(5, 10, 3)
    assert bob.refused("sponsor", 5, 10, 4) == {"SPONSOR-5"}
    driver.go_to_end(-1)
    bob.sponsor(5, 5, 3)
    assert driver.game.sponsorship(1, 5).remaining == 15
    driver.wait(1)
    assert bob.refused("sponsor", 5, 5, 3) == {"SPONSOR-5"}


def test_the_unused_part_comes_back_once_from_the_end(driver, alice, bob):
    bob.sponsor(5, 25, 10)
    alice.land(5)
    driver.go_to_end(-1)
    assert bob.refused("withdraw_sponsor", 1, 5) == {"SPONSOR-4"}
    driver.wait(1)
    bob.withdraw_sponsor(1, 5)
    assert (bob.tokens, driver.held_by("vault", driver.token)) == (-10, 10)
    assert bob.refused("withdraw_sponsor", 1, 5) == {"FUND-10"}


def test_an_old_sponsorship_neither_pays_nor_blocks(driver, alice, bob, carol):
    bob.sponsor(5, 25, 10)
    driver.next_season()
    alice.join()
    alice.land(5)
    assert alice.refused("claim_sponsor", 5) == {"FUND-10"}
    carol.sponsor(5, 9, 9)
    bob.withdraw_sponsor(1, 5)
    assert (bob.tokens, driver.held_by("vault", driver.token)) == (0, 9)


def test_a_lander_who_goes_bankrupt_keeps_the_award(alice, bob):
    bob.sponsor(5, 25, 10)
    alice.set_balance(1)
    alice.land(5)
    alice.claim_sponsor(5)
    assert (alice.bankrupt, alice.tokens) == (True, 10)


def test_an_empty_swap_is_no_evidence_that_the_minimum_is_kept():
    call = Call("buy_deed", 1, dry=True)
    with pytest.raises(Halted):
        deeds.buy_deed(Swarmopoly(owner=2, currency=3), call, 5, 9, 1, 0, taken=9, output=0)
    assert deeds.EMPTY_PURCHASE in call.failed
    assert deeds.BELOW_MINIMUM not in call.failed
