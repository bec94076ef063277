"""Each weakness plays out on the contracts, for the stake that the rules give on paper."""

from fractions import Fraction as F

import pytest

from referee.chain.evm.engines import resolve_engine
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.weaknesses import demonstrate_all

ENGINE = resolve_engine("auto")
ONE = 10**18

SOLVED = {
    # 30 shares of base 42 cost 42 x 34.35, and are then priced at 42 x 39.
    "spot_value_mints_coins": F("195.3"),
    # 64 x 4, less 64 x 40,000 / 1e12.
    "literal_cap_erases_rent": 256 - F("0.00000256"),
}
PLAYED = {
    "voiding_dodges_a_bad_roll": 150,
    # 3% of 26 x 34.35.
    "dividend_makes_a_cycle_pay": F("26.793"),
    # 30% of 64 x 23.1.
    "a_pass_buys_score": F("443.52"),
    # The pot gets 1.62% of a million, and the pool 3.4% of the reserve on each of 14 days.
    "idle_pawn_wins": 16_200 * (1 - F("0.966") ** 14) * 50 / 1_275,
    # 1% of 52 + 26 x 34.35.
    "single_shares_complete_a_group": F("9.451"),
    # 24 x 1.25 x the root of 1.01, less the 1.5 coins in hand.
    "shares_shelter_from_rent": 30 * F("1.004987562112089027") - F("1.5"),
    # 55% of 20% of 16,200.
    "own_rent_takes_the_release": 1_782,
    "index_jumps_at_midnight": 64 * F("0.21"),
}


@pytest.fixture(scope="module")
def subject():
    return Subject.compile(load_game("stockboard"))


@pytest.fixture(scope="module")
def shown(subject):
    return {each.weakness.name: each for each in demonstrate_all(subject, ENGINE)}


def test_every_stake_is_what_the_rules_give_on_paper(shown):
    stakes = SOLVED | PLAYED
    assert shown.keys() == stakes.keys()
    for name, stake in stakes.items():
        rounding = 2 if name == "idle_pawn_wins" else 0
        assert abs(shown[name].outcome.stake.raw - stake * ONE) <= rounding, name


@pytest.mark.parametrize("name", PLAYED)
def test_each_trace_replays_within_the_rules(subject, shown, name):
    trace = shown[name].trace
    assert trace.steps
    assert replay(subject, ENGINE, trace.setup, trace.steps).divergences == []


@pytest.mark.parametrize("name", SOLVED)
def test_a_literal_reading_has_a_witness_and_no_trace(shown, name):
    assert shown[name].trace is None
    assert str(shown[name].outcome.stake.raw) in dict(shown[name].outcome.witness).values()


def test_no_weakness_is_claimed_of_contracts_that_keep_other_conventions(subject):
    other = Subject("stockboard", subject.build, subject.fixtures, {"starting_rolls": 2})
    shown = {each.weakness.name: each for each in demonstrate_all(other, ENGINE)}
    assert shown["voiding_dodges_a_bad_roll"].outcome is None
    assert shown["voiding_dodges_a_bad_roll"].trace is None
