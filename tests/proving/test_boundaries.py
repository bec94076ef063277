"""Limits solved from the guards, against values worked out from the rules."""

from copy import deepcopy

import pytest

from referee.invariants.proving.boundaries import solve_boundaries
from referee.spec.clauses import Clause, Refusal
from referee.spec.model import Model
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.state import Roll, Season, Swarmopoly

OWNER, PLAYER, STRANGER, CURRENCY = 1, 2, 3, 9
REFUSAL = Refusal(Clause("TOY-1", "published", "toys", ""), "too much")
TERMS = {"buy_in": 0, "duration": 86_400, "roll_bond": 1, "max_buy": 1}
REVEAL = {"secret_matches": True, "first_die": 1, "second_die": 1, "card": 0}


@pytest.fixture
def game():
    game = Swarmopoly(owner=OWNER, currency=CURRENCY, now=1_000, block=5, season_id=1)
    game.seasons[1] = Season(end=90_000, roll_bond=1, max_buy=50)
    player = game.players[PLAYER]
    player.season, player.balance, player.next_roll = 1, 100, 500
    player.roll = Roll(commitment=1, entropy_block=6, deadline=4_600, reserve=30, season=1)
    game.ledger.balances[CURRENCY, PLAYER] = 77
    return game


@pytest.mark.parametrize(
    ("action", "arguments", "unknown", "expected"),
    [
        ("withdraw", {"amount": 5}, "amount", [0, 1, 70, 71, 100, 101]),
        ("deposit", {"amount": 5}, "amount", [0, 1, 77, 78]),
        ("reveal", REVEAL, "block", [6, 7, 206, 207]),
        ("reveal", REVEAL, "now", [4_600, 4_601]),
        ("expire", {"player": PLAYER}, "now", [4_600, 4_601]),
        # The cooldown ended in the past, so only the margin and the season's end are left.
        ("commit", {"commitment": 1}, "now", [86_399, 86_400, 89_999, 90_000]),
        ("start_season", TERMS, "duration", [86_399, 86_400, 31_536_000, 31_536_001]),
        ("start_season", TERMS, "max_buy", [0, 1, 2**127 - 1, 2**127]),
        ("start_season", TERMS, "buy_in", []),
        ("redeem", {"deed": 1}, "deed", []),
    ],
)
def test_limits(game, action, arguments, unknown, expected):
    assert solve_boundaries(game, SPEC.actions[action].run, PLAYER, arguments, unknown) == expected


def test_a_clock_that_is_one_past_a_limit_stays_there(game):
    game.now = 4_601
    assert solve_boundaries(game, SPEC.actions["reveal"].run, PLAYER, REVEAL, "now") == [4_601]


def test_the_model_and_the_arguments_are_left_alone(game):
    before, arguments = deepcopy(game), {"amount": 5}
    assert solve_boundaries(game, SPEC.actions["deposit"].run, STRANGER, arguments, "amount") == [
        0,
        1,
    ]
    assert solve_boundaries(game, SPEC.actions["join"].run, STRANGER, {}, "now") == [89_999, 90_000]
    assert vars(game.ledger) == vars(before.ledger)
    before.ledger = game.ledger
    assert (game, arguments) == (before, {"amount": 5})


@pytest.mark.parametrize(
    ("cost", "limit", "expected"),
    [
        (lambda x: x * 103 // 100, 1_000, [971, 972]),
        (lambda x: x * x, 1_000, [31, 32]),
        (lambda x: x, 2**256 - 2, [2**256 - 2, 2**256 - 1]),
        (lambda x: x, 2**256 - 1, [2**256 - 1]),
        (lambda x: x, 2**256, []),
        (lambda x: x % 7, 3, []),
    ],
)
def test_limits_behind_a_formula(cost, limit, expected):
    def pay(model, call, amount):
        call.at_most(cost(amount), limit, REFUSAL)
        call.admit(None)

    assert solve_boundaries(Model(), pay, PLAYER, {"amount": 0}, "amount") == expected
