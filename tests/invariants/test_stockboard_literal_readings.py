"""Z3's witnesses follow the conventions, and are the worst cases."""

from referee.invariants.stockboard.proofs.literal_readings import (
    rent_under_a_cap_in_bps,
    round_trip_at_spot,
)
from referee.spec.stockboard.parameters import Conventions

ONE = 10**18


def test_the_best_round_trip_is_the_largest_that_1500_coins_can_buy():
    found = round_trip_at_spot(Conventions(base_coins=(100 * ONE,) * 28))
    amounts = {"base": 100, "cost": 1_491, "proceeds": 1_596, "gain": 105}
    assert found == {"count": 14} | {name: coins * ONE for name, coins in amounts.items()}


def test_there_is_no_witness_if_no_share_can_be_bought():
    assert round_trip_at_spot(Conventions(base_coins=(1_501 * ONE,) * 28)) is None


def test_the_literal_cap_costs_most_at_the_highest_multiplier():
    found = rent_under_a_cap_in_bps(Conventions(level_bps=(10_000, 11_000, 12_000, 20_000)))
    assert (found["level_bps"], found["group_bps"], found["banner_bps"]) == (20_000, 14_000, 12_000)
    assert (found["meant"], found["literal"]) == (21_504 * ONE // 100, 256 * 10**10)
