"""Every square and card. The pot starts at 10,000 IMD and each balance at 100."""

import pytest

IMD = 10**18
DAY = 86_400
CARD_SQUARES = (2, 7, 17, 22, 33, 36)
PROPERTIES = [
    *(1, 3, 5, 6, 8, 9),
    *(11, 12, 13, 14, 15, 16, 18, 19),
    *(21, 23, 24, 25, 26, 27, 28, 29),
    *(31, 32, 34, 35, 37, 39),
]


def outcome(driver, player):
    return player.position, player.jailed, player.balance, driver.pot, player.score


@pytest.mark.parametrize("square", [*PROPERTIES[1:], 10])
def test_vacant_lots_and_a_visit_to_jail_do_nothing(driver, alice, square):
    alice.land(square)
    assert outcome(driver, alice) == (square, False, 100 * IMD, 10_000 * IMD, 0)
    assert not alice.can_buy


@pytest.mark.parametrize("square", PROPERTIES)
def test_every_property_charges_rent_once_listed(owner, alice, square):
    owner.list(square)
    alice.land(square)
    # Square 1 cannot be reached without the salary of 10 IMD.
    assert alice.balance == (105 if square == 1 else 95) * IMD
    assert alice.can_buy


@pytest.mark.parametrize("square", [0, 10, 20, 30, 4, 38, *CARD_SQUARES, 40, 255])
def test_nothing_else_can_be_listed(owner, square):
    assert owner.refused("list", square) == {"OWNER-9"}


def test_the_dice_add_up_and_doubles_give_no_extra_roll(alice):
    alice.throw(2, 3)
    assert alice.position == 5
    for square in (11, 17, 23):
        alice.throw(3, 3)
        assert (alice.position, alice.jailed) == (square, False)
        assert alice.refused("commit", 1) == {"ROLL-2"}


@pytest.mark.parametrize(("dice", "square"), [((2, 3), 0), ((3, 3), 1), ((5, 6), 6)])
def test_reaching_or_passing_go_pays_10_bps(driver, alice, dice, square):
    alice.stand_on(35)
    alice.throw(*dice)
    assert outcome(driver, alice) == (square, False, 110 * IMD, 9_990 * IMD, 10 * IMD)
    assert (driver.held_by("game"), driver.held_by("pot")) == (310 * IMD, 9_990 * IMD)
    assert alice.wallet == -100 * IMD


@pytest.mark.parametrize(("pot", "salary"), [(999, 0), (1_000, 1), (1_999, 1), (2_000, 2)])
def test_salary_rounds_down(driver, alice, pot, salary):
    driver.set_pot(pot)
    alice.land(0)
    assert (alice.score, driver.pot) == (salary, pot - salary)


def test_salary_helps_to_pay_for_the_landing(owner, alice):
    owner.list(1, tier=6)
    alice.set_balance(2 * IMD)
    alice.land(1)
    assert (alice.balance, alice.bankrupt) == (0, False)  # 2 + 10 - 12


def test_a_card_reward_comes_from_the_pot_that_the_salary_left(driver, alice):
    alice.stand_on(39)
    alice.throw(1, 2, "reward")
    assert alice.score == 14_995 * IMD // 1_000  # 10, then 5 bps of 9,990
    assert driver.pot == 9_985_005 * IMD // 1_000


@pytest.mark.parametrize("square", [4, 38])
def test_tax_is_5_imd(driver, alice, square):
    alice.land(square)
    assert outcome(driver, alice) == (square, False, 95 * IMD, 10_005 * IMD, 0)


@pytest.mark.parametrize(("square", "card"), [(4, "nothing"), (7, "tax")])
@pytest.mark.parametrize("balance", [1, 5 * IMD - 1, 5 * IMD])
def test_tax_stops_at_the_balance(driver, alice, square, card, balance):
    alice.set_balance(balance)
    alice.land(square, card)
    assert (alice.balance, alice.bankrupt, driver.pot) == (0, False, 10_000 * IMD + balance)


def test_square_30_jails_without_salary(driver, alice):
    alice.land(30)
    assert outcome(driver, alice) == (10, True, 100 * IMD, 10_000 * IMD, 0)
    assert not alice.bankrupt


@pytest.mark.parametrize("square", CARD_SQUARES)
@pytest.mark.parametrize(
    ("card", "moves_to", "jailed", "balance", "pot", "score"),
    [
        ("go", 0, False, 110, 9_990, 10),
        ("jail", 10, True, 100, 10_000, 0),
        ("reward", None, False, 105, 9_995, 5),
        ("tax", None, False, 95, 10_005, 0),
        ("nothing", None, False, 100, 10_000, 0),
    ],
)
def test_cards(driver, alice, square, card, moves_to, jailed, balance, pot, score):
    alice.land(square, card)
    position = square if moves_to is None else moves_to
    assert outcome(driver, alice) == (position, jailed, balance * IMD, pot * IMD, score * IMD)


@pytest.mark.parametrize(("card", "square", "jailed"), [("go", 0, False), ("jail", 10, True)])
def test_a_card_after_passing_go_leaves_one_salary(driver, alice, card, square, jailed):
    alice.stand_on(39)
    alice.throw(1, 2, card)
    assert outcome(driver, alice) == (square, jailed, 110 * IMD, 9_990 * IMD, 10 * IMD)


def test_the_card_is_ignored_on_other_squares(driver, alice):
    alice.land(5, "jail")
    assert outcome(driver, alice) == (5, False, 100 * IMD, 10_000 * IMD, 0)


def test_parking_pays_50_bps_to_each_player(driver, alice, bob):
    alice.land(20)
    assert outcome(driver, alice) == (20, False, 150 * IMD, 9_950 * IMD, 50 * IMD)
    assert alice.parking_day == 20_001
    bob.land(20)
    assert bob.score == 4_975 * IMD // 100


@pytest.mark.parametrize(("second_visit", "score"), [(DAY - 1, 5_000), (DAY, 9_975)])
def test_parking_pays_again_from_utc_midnight(driver, alice, second_visit, score):
    driver.wait(3_600)
    alice.land(20)
    driver.wait(second_visit - 3_600)
    alice.land(20)
    assert alice.score == score * IMD // 100


def test_parking_that_pays_nothing_still_counts_as_the_visit(driver, alice):
    driver.set_pot(199)
    alice.land(20)
    driver.set_pot(10_000 * IMD)
    alice.land(20)
    assert (alice.balance, alice.score) == (100 * IMD, 0)


def test_the_salary_arrives_in_time_to_pay_the_rent(new_driver):
    driver = new_driver().open()
    driver.owner.list(1)
    driver.alice.set_balance(1)
    driver.alice.land(1)
    # 10 IMD of salary, less 5 of rent.
    assert (driver.alice.balance, driver.alice.bankrupt) == (5 * IMD + 1, False)
