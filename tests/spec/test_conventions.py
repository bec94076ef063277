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

    def scenario(table):
        table.open().alice.land(square, card)
        return table.alice.position, table.alice.balance // IMD

    return scenario


def owner_may(action, **arguments):
    return lambda table: table.owner.accepted(action, **arguments)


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
def paying_rent(table):
    table.open().owner.list(5)
    table.alice.land(5)
    return table.alice.balance


@example("rent_scale", 1, 3_999_999_999_999_999_999, 3_999_999_999_999_999_996)
def rent_on_a_weight_of_six(table):
    table.open().owner.list(5)
    deed = table.alice.acquire(5, output=3)
    table.bob.land(5)
    return table.rent(deed)


@example("commit_margin", 2 * HOUR, True, False)
def committing_two_hours_before_the_end(table):
    table.open().go_to_end(-2 * HOUR)
    return table.alice.accepted("commit", 1)


@example("pending_roll_blocks_joining", False, False, True)
def joining_with_a_roll_pending(table):
    table.open().alice.commit(1)
    table.next_season()
    return table.alice.accepted("join")


@example("roll_needs_bond", False, False, True)
def committing_below_the_bond(table):
    return table.open(roll_bond=101 * IMD).alice.accepted("commit", 1)


@example("anyone_expires_rolls", False, True, False)
def expiring_anothers_roll(table):
    table.open().alice.commit(1)
    table.wait(DAY)
    return table.bob.accepted("expire", table.alice.address)


@example("pause_blocks_reveal", True, True, False)
def revealing_while_paused(table):
    table.open().alice.commit(1)
    table.wait(blocks=2)
    table.owner.set_paused(True, False)
    return table.alice.accepted("show")


def leaving_jail_while_paused(action):
    def scenario(table):
        table.open().alice.land(30)
        table.wait(DAY)
        table.owner.set_paused(True, False)
        return table.alice.accepted(action)

    return scenario


example("pause_blocks_bail", True, True, False)(leaving_jail_while_paused("pay_bail"))
example("pause_blocks_skip", False, False, True)(leaving_jail_while_paused("skip_jail_roll"))


@example("empty_parking_uses_day", False, 0, 50 * IMD)
def parking_again_after_an_empty_pot(table):
    table.open().set_pot(0)
    table.alice.land(20)
    table.set_pot(10_000 * IMD)
    table.alice.land(20)
    return table.alice.score


@example("tax_bankrupts", True, False, True)
def falling_short_of_tax(table):
    table.open().alice.set_balance(IMD)
    table.alice.land(4)
    return table.alice.bankrupt


@example("holders_pay_rent", False, 90 * IMD, 95 * IMD)
def landing_on_ones_own_tile(table):
    table.open().owner.list(5)
    table.alice.acquire(5)
    table.alice.land(5)
    return table.alice.balance


@example("refuses_empty_rent_claim", True, True, False)
def claiming_no_rent(table):
    table.open().owner.list(5)
    return table.alice.accepted("claim_rent", table.alice.acquire(5))


@example("scoring_needs_joining", False, 0, 4 * IMD)
def claiming_without_joining(table):
    table.open().owner.list(5)
    deed = table.alice.acquire(5)
    table.next_season()
    table.bob.join()
    table.bob.land(5)
    table.alice.claim_rent(deed)
    return table.alice.score


@example("bankrupt_lander_gets_award", False, 15, 25)
def going_bankrupt_on_a_sponsored_tile(table):
    table.open().owner.list(5)
    table.bob.sponsor(5, 25, 10)
    table.alice.set_balance(1)
    table.alice.land(5)
    return table.game.sponsorship(1, 5).remaining


@example("sponsor_may_top_up", False, True, False)
def topping_up(table):
    table.open().owner.list(5)
    table.bob.sponsor(5, 25, 10)
    return table.bob.accepted("sponsor", 5, 25, 10)


@example("lower_address_wins_tie", False, [11, 12], [12, 11])
def tying(table):
    table.open()
    for player in (table.alice, table.bob):
        table.set_pot(1_000)
        player.land(0)
    return table.game.current.leaders


def test_every_parameter_has_an_example():
    assert set(EXAMPLES) == {field.name for field in fields(Conventions)}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_parameter_changes_the_outcome(new_table, name):
    value, scenario, default, changed = EXAMPLES[name]
    assert default != changed
    assert scenario(new_table()) == default
    assert scenario(new_table(**{name: value})) == changed
