"""Each convention parameter changes what the model does, in the way that its name says."""

from dataclasses import fields

import pytest

from referee.spec.swarmopoly.parameters import Conventions

IMD = 10**18
HOUR = 3_600
DAY = 86_400

# By parameter: another value, a scenario, and its result under the default and that value.
EXAMPLES = {}


def example(name, value, default, changed):
    def register(scenario):
        EXAMPLES[name] = (value, scenario, default, changed)
        return scenario

    return register


def landing(square, card="nothing"):
    """Alice's square and whole IMD after one landing."""

    def scenario(driver):
        driver.open().alice.land(square, card)
        return driver.alice.position, driver.alice.balance // IMD

    return scenario


def owner_may(action, **arguments):
    return lambda driver: driver.owner.accepted(action, **arguments)


example("jail_square", 11, (10, 100), (11, 100))(landing(30))
example("parking_square", 21, (21, 100), (21, 150))(landing(21))
example("go_to_jail_square", 31, (31, 100), (10, 100))(landing(31))
example("tax_squares", (5,), (5, 100), (5, 95))(landing(5))
example("card_squares", (5,), (5, 100), (5, 105))(landing(5, "reward"))
example("go_card_pays_salary", False, (0, 110), (0, 100))(landing(7, "go"))
example("max_salary_bps", 51, False, True)(owner_may("configure", salary_bps=51))
example("min_cooldown", 60, False, True)(owner_may("configure", cooldown=60))
example("max_cooldown", 3 * DAY, False, True)(owner_may("configure", cooldown=3 * DAY))
example("max_rent", IMD - 1, True, False)(owner_may("configure", rents=(IMD,) * 8))
example("min_season", HOUR, False, True)(owner_may("start", duration=HOUR))
example("max_season", 30 * DAY, True, False)(owner_may("start", duration=31 * DAY))
example("max_buy_cap", 2**127, False, True)(owner_may("start", max_buy=2**127))
example("refuses_zero_amounts", False, False, True)(owner_may("deposit", amount=0))
example("deposit_needs_joining", True, True, False)(owner_may("deposit", amount=1))


@example("tier_rents", (9 * IMD,) * 8, 95 * IMD, 91 * IMD)
def paying_rent(driver):
    driver.open().owner.list(5)
    driver.alice.land(5)
    return driver.alice.balance


@example("rent_scale", 1, 3_999_999_999_999_999_999, 3_999_999_999_999_999_996)
def rent_on_a_weight_of_six(driver):
    driver.open().owner.list(5)
    deed = driver.alice.acquire(5, output=3)
    driver.bob.land(5)
    return driver.rent(deed)


@example("commit_margin", 2 * HOUR, True, False)
def committing_two_hours_before_the_end(driver):
    driver.open().go_to_end(-2 * HOUR)
    return driver.alice.accepted("commit", 1)


@example("pending_roll_blocks_joining", False, False, True)
def joining_with_a_roll_pending(driver):
    driver.open().alice.commit(1)
    driver.next_season()
    return driver.alice.accepted("join")


@example("roll_needs_bond", False, False, True)
def committing_below_the_bond(driver):
    return driver.open(roll_bond=101 * IMD).alice.accepted("commit", 1)


@example("anyone_expires_rolls", False, True, False)
def expiring_anothers_roll(driver):
    driver.open().alice.commit(1)
    driver.wait(DAY)
    return driver.bob.accepted("expire", driver.alice.address)


@example("pause_blocks_reveal", True, True, False)
def revealing_while_paused(driver):
    driver.open().alice.commit(1)
    driver.wait(blocks=2)
    driver.owner.set_paused(True, False)
    return driver.alice.accepted("show")


def leaving_jail_while_paused(action):
    def scenario(driver):
        driver.open().alice.land(30)
        driver.wait(DAY)
        driver.owner.set_paused(True, False)
        return driver.alice.accepted(action)

    return scenario


example("pause_blocks_bail", True, True, False)(leaving_jail_while_paused("pay_bail"))
example("pause_blocks_skip", False, False, True)(leaving_jail_while_paused("skip_jail_roll"))


@example("empty_parking_uses_day", False, 0, 50 * IMD)
def parking_again_after_an_empty_pot(driver):
    driver.open().set_pot(0)
    driver.alice.land(20)
    driver.set_pot(10_000 * IMD)
    driver.alice.land(20)
    return driver.alice.score


@example("tax_bankrupts", True, False, True)
def falling_short_of_tax(driver):
    driver.open().alice.set_balance(IMD)
    driver.alice.land(4)
    return driver.alice.bankrupt


@example("holders_pay_rent", False, 90 * IMD, 95 * IMD)
def landing_on_ones_own_tile(driver):
    driver.open().owner.list(5)
    driver.alice.acquire(5)
    driver.alice.land(5)
    return driver.alice.balance


@example("refuses_empty_rent_claim", True, True, False)
def claiming_no_rent(driver):
    driver.open().owner.list(5)
    return driver.alice.accepted("claim_rent", driver.alice.acquire(5))


@example("scoring_needs_joining", False, 0, 4 * IMD)
def claiming_without_joining(driver):
    driver.open().owner.list(5)
    deed = driver.alice.acquire(5)
    driver.next_season()
    driver.bob.join()
    driver.bob.land(5)
    driver.alice.claim_rent(deed)
    return driver.alice.score


@example("bankrupt_lander_gets_award", False, 15, 25)
def going_bankrupt_on_a_sponsored_tile(driver):
    driver.open().owner.list(5)
    driver.bob.sponsor(5, 25, 10)
    driver.alice.set_balance(1)
    driver.alice.land(5)
    return driver.game.sponsorship(1, 5).remaining


@example("sponsor_may_top_up", False, True, False)
def topping_up(driver):
    driver.open().owner.list(5)
    driver.bob.sponsor(5, 25, 10)
    return driver.bob.accepted("sponsor", 5, 25, 10)


@example("lower_address_wins_tie", False, [11, 12], [12, 11])
def tying(driver):
    driver.open()
    for player in (driver.alice, driver.bob):
        driver.set_pot(1_000)
        player.land(0)
    return driver.game.current.leaders


@example("refuses_empty_claims", False, False, True)
def claiming_no_prize(driver):
    return driver.open().alice.accepted("claim_prize", 1)


@example("refuses_zero_minimum", False, False, True)
def buying_with_no_minimum(driver):
    driver.open().owner.list(5)
    driver.alice.land(5)
    return driver.alice.accepted("buy", 5, min_out=0)


@example("anyone_funds_pot", False, (True, True), (True, False))
def funding_the_pot(driver):
    return driver.owner.accepted("fund_pot", 1), driver.stranger.accepted("fund_pot", 1)


@example("parameters_wait_for_finalizing", False, False, True)
def configuring_before_finalizing(driver):
    driver.open().go_to_end()
    return driver.owner.accepted("configure")


@example("free_rounding", True, [False], [True])
def whether_prizes_may_round_otherwise(driver):
    driver.open().alice.land(0)
    driver.go_to_end()
    driver.stranger.finalize()
    return [rounding.free for rounding in driver.last_call.roundings]


@example("prizes_round_once", True, [13, 9], [13, 10])
def sharing_a_pot_of_93(driver):
    """The second prize is 18% of 55, or of 55.8."""
    driver.open()
    for player in (driver.alice, driver.bob):
        player.land(0)
    driver.set_pot(93)
    driver.go_to_end()
    driver.stranger.finalize()
    return list(driver.game.current.prizes.values())


def test_every_parameter_has_an_example():
    assert set(EXAMPLES) == {field.name for field in fields(Conventions)}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_parameter_changes_the_outcome(new_driver, name):
    value, scenario, default, changed = EXAMPLES[name]
    assert default != changed
    assert scenario(new_driver()) == default
    assert scenario(new_driver(**{name: value})) == changed


def test_an_accepted_empty_claim_pays_nothing(new_driver):
    driver = new_driver(refuses_empty_claims=False).open()
    alice, bob = driver.alice, driver.bob
    driver.owner.list(5)
    bob.sponsor(5, 25, 10)
    alice.land(5)
    alice.land(0)
    driver.set_pot(10_000 * IMD)
    driver.next_season()
    for _ in range(2):
        alice.claim_prize(1)
        alice.claim_sponsor(5)
        bob.withdraw_sponsor(1, 5)
        assert (alice.wallet, alice.tokens, bob.tokens) == (1_400 * IMD, 10, -10)


def test_a_purchase_with_no_minimum_must_still_buy_something(new_driver):
    driver = new_driver(refuses_zero_minimum=False).open()
    driver.owner.list(5)
    driver.alice.land(5)
    assert not driver.alice.accepted("buy", 5, output=0, min_out=0)
    assert driver.alice.accepted("buy", 5, output=1, min_out=0)


def test_early_parameters_allow_neither_a_change_in_season_nor_an_early_start(new_driver):
    driver = new_driver(parameters_wait_for_finalizing=False).open()
    driver.go_to_end(-1)
    assert driver.owner.refused("configure") == {"OWNER-6"}
    driver.go_to_end()
    assert driver.owner.refused("start") == {"OWNER-11"}


def roll_at_the_last_moment(driver, margin):
    driver.open().go_to_end(-margin - 1)
    driver.alice.commit(1)
    driver.wait(blocks=2)
    return driver.alice


@pytest.mark.parametrize("margin", [0, HOUR - 1, HOUR])
def test_a_reveal_is_in_time_in_the_seasons_last_second(new_driver, margin):
    driver = new_driver(commit_margin=margin)
    alice = roll_at_the_last_moment(driver, margin)
    driver.go_to_end(-1)
    alice.show(1, 2)
    assert alice.position == 3


@pytest.mark.parametrize(
    ("margin", "clause"), [(0, "SEASON-2"), (HOUR - 1, "SEASON-2"), (HOUR, "ROLL-4")]
)
def test_no_margin_lets_a_reveal_outlast_the_season(new_driver, margin, clause):
    driver = new_driver(commit_margin=margin)
    alice = roll_at_the_last_moment(driver, margin)
    driver.go_to_end()
    assert alice.refused("show") == {clause}


def test_a_roll_is_not_revealed_in_the_next_season(new_driver):
    driver = new_driver(commit_margin=0)
    alice = roll_at_the_last_moment(driver, 0)
    driver.next_season()
    assert alice.refused("show") == {"SEASON-2"}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"jail_square": 20}, "squares must all differ"),
        ({"tax_squares": (4, 4)}, "squares must all differ"),
        ({"card_squares": (38,)}, "squares must all differ"),
        ({"parking_square": 0}, "between 1 and 39"),
        ({"go_to_jail_square": 40}, "between 1 and 39"),
        ({"tax_squares": (-1,)}, "between 1 and 39"),
        ({"tax_squares": ()}, "needs a tax square"),
        ({"card_squares": ()}, "needs .* a card square"),
        ({"tier_rents": ()}, "tier_rents needs 8 amounts"),
        ({"tier_rents": (1,) * 7}, "tier_rents needs 8 amounts"),
        ({"tier_rents": (1,) * 9}, "tier_rents needs 8 amounts"),
        ({"tier_rents": (1,) * 7 + (-1,)}, "tier_rents .* none below 0"),
        ({"rent_scale": 0}, "rent_scale must be at least 1"),
        ({"min_cooldown": 0}, "min_cooldown must be at least 1"),
        ({"min_season": 0}, "min_season must be at least 1"),
        ({"max_buy_cap": 0}, "max_buy_cap must be at least 1"),
        ({"commit_margin": -1}, "commit_margin.* cannot be below 0"),
        ({"max_salary_bps": -1}, "max_salary_bps.* cannot be below 0"),
        ({"max_rent": -1}, "max_rent cannot be below 0"),
        ({"min_cooldown": 48 * HOUR + 1}, "min_cooldown is above max_cooldown"),
        ({"max_season": DAY - 1}, "min_season is above max_season"),
    ],
)
def test_a_bad_value_is_rejected_with_its_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        Conventions(**values)


@pytest.mark.parametrize(
    "values",
    [
        {"jail_square": 1, "parking_square": 39},
        {"tier_rents": (0,) * 8},
        {"rent_scale": 1, "max_buy_cap": 1},
        {"commit_margin": 0, "max_salary_bps": 0, "max_rent": 0},
        {"min_cooldown": 1, "max_cooldown": 1, "min_season": 1, "max_season": 1},
    ],
)
def test_values_at_the_limits_are_kept(values):
    conventions = Conventions(**values)
    assert {name: getattr(conventions, name) for name in values} == values
