"""Seasons' terms, capped parameters, listings and pauses."""

import pytest

IMD = 10**18
HOUR = 3_600
DAY = 86_400


@pytest.mark.parametrize("call", [("start",), ("configure",), ("list", 5), ("set_paused", 1, 1)])
def test_the_office_is_the_owners_alone(new_driver, call):
    driver = new_driver()
    assert driver.alice.refused(*call) == {"OWNER-2"}
    getattr(driver.owner, call[0])(*call[1:])


@pytest.mark.parametrize(
    ("action", "name", "allowed", "too_far", "clause"),
    [
        ("start", "duration", DAY, DAY - 1, "SEASON-5"),
        ("start", "duration", 365 * DAY, 365 * DAY + 1, "SEASON-5"),
        ("start", "roll_bond", 1, 0, "SEASON-5"),
        ("start", "max_buy", 1, 0, "SEASON-5"),
        ("start", "max_buy", 2**127 - 1, 2**127, "SEASON-5"),
        ("configure", "salary_bps", 50, 51, "OWNER-8"),
        ("configure", "cooldown", HOUR, HOUR - 1, "OWNER-8"),
        ("configure", "cooldown", 48 * HOUR, 48 * HOUR + 1, "OWNER-8"),
    ],
)
def test_caps(new_driver, action, name, allowed, too_far, clause):
    owner = new_driver().owner
    assert owner.refused(action, **{name: too_far}) == {clause}
    getattr(owner, action)(**{name: allowed})


@pytest.mark.parametrize("tier", range(8))
def test_each_rent_is_capped_at_1000_imd(new_driver, tier):
    owner = new_driver().owner
    rents = [1_000 * IMD] * 8
    owner.configure(rents=tuple(rents))
    rents[tier] += 1
    assert owner.refused("configure", rents=tuple(rents)) == {"OWNER-8"}


def test_seasons_and_parameters_wait_for_finalization(driver, owner):
    driver.go_to_end(-1)
    assert owner.refused("start") == {"SEASON-3"}
    assert owner.refused("configure") == {"OWNER-6"}
    driver.go_to_end()
    assert owner.refused("start") == owner.refused("configure") == {"OWNER-11"}
    owner.finalize()
    owner.configure()
    owner.start(duration=2 * DAY)
    assert (driver.game.season_id, driver.game.current.end) == (2, 20_367 * DAY)


def test_new_parameters_govern_play(new_driver):
    driver = new_driver()
    driver.owner.configure(salary_bps=50, cooldown=HOUR, rents=(7 * IMD,) * 8)
    driver.open().owner.list(1)
    driver.alice.land(1)
    assert (driver.alice.balance, driver.alice.next_roll) == (143 * IMD, 1_728_003_600)


@pytest.mark.parametrize(
    ("name", "allowed", "invalid"),
    [
        ("tier", 1, 0),
        ("tier", 8, 9),
        ("tick_spacing", 1, 0),
        ("tick_spacing", 32_767, 32_768),
        ("fee", 1_000_000, 1_000_001),
        ("fee", 0x800000, 0x800001),
        ("in_order", True, False),
        ("trades_currency", True, False),
        ("token_deployed", True, False),
        ("hook_deployed_or_absent", True, False),
    ],
)
def test_a_listing_must_be_valid(owner, name, allowed, invalid):
    assert owner.refused("list", 5, **{name: invalid}) == {"OWNER-9"}
    owner.list(5, **{name: allowed})


def test_relisting_waits_for_deeds_but_not_for_rent(driver, owner, alice, bob):
    owner.list(5)
    old = alice.acquire(5)
    bob.land(5)
    driver.wait(DAY)
    assert owner.refused("list", 5) == {"OWNER-5"}
    alice.redeem(old)
    owner.list(5, tier=8, token=902)
    new = bob.acquire(5, output=40)
    alice.land(5)
    assert (driver.rent(old), driver.rent(new)) == (4 * IMD, 24 * IMD)
    assert driver.held_by("vault", 902) == 40
    alice.claim_rent(old)
    assert alice.wallet == -97 * IMD


def test_relisting_waits_for_sponsorships_and_awards(driver, owner, alice, bob):
    owner.list(5)
    bob.sponsor(5, 25, 10)
    assert owner.refused("list", 5) == {"OWNER-5"}
    driver.next_season()
    assert owner.refused("list", 5) == {"OWNER-5"}
    bob.withdraw_sponsor(1, 5)
    bob.sponsor(5, 10, 10)
    alice.join()
    alice.land(5)
    assert owner.refused("list", 5) == {"OWNER-5"}
    alice.claim_sponsor(5)
    owner.list(5, tier=1)
    assert driver.game.tile(5).tier == 1


def test_each_pause_stops_only_its_own_calls(owner, alice, bob, carol):
    owner.list(5)
    alice.land(5)
    bob.land(5)
    owner.set_paused(rolls=True, buys=False)
    assert carol.refused("commit", 1) == {"OWNER-7"}
    alice.buy(5)
    owner.set_paused(rolls=False, buys=True)
    assert bob.refused("buy", 5) == {"OWNER-7"}
    carol.commit(1)


def test_a_pause_stops_skipping_but_not_bail_or_a_reveal(driver, owner, alice, bob):
    alice.land(30)
    alice.wait_for_turn()
    bob.commit(1)
    owner.set_paused(True, True)
    assert alice.refused("skip_jail_roll") == {"OWNER-10"}
    alice.pay_bail()
    driver.wait(blocks=2)
    bob.show(2, 3)
    assert (alice.jailed, bob.position) == (False, 5)


def test_every_exit_works_while_paused(driver, owner, alice):
    owner.list(5)
    alice.sponsor(5, 25, 10)
    deed = alice.acquire(5, output=100)
    alice.land(5)
    owner.set_paused(True, True)
    alice.claim_rent(deed)
    driver.go_to_end()
    alice.finalize()
    alice.withdraw(90 * IMD)
    alice.redeem(deed)
    alice.claim_sponsor(5)
    alice.withdraw_sponsor(1, 5)
    alice.claim_prize(1)
    # Two rents of 5 and a deed of 1 went out; 4 of rent and 15% of 10,006 came back.
    assert (alice.wallet, alice.tokens) == (14_939 * IMD // 10, 100)
    assert driver.held_by("vault") == driver.held_by("vault", driver.token) == owner.wallet == 0


def test_a_deployment_must_be_free_of_mistakes(owner):
    owner.rehearse_deployment("none")
    assert owner.refused("rehearse_deployment", "vault bound twice") == {"SETUP-1"}
