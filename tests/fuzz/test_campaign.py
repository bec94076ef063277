import importlib
import sys

import pytest

from referee.chain.evm.engines import resolve_engine
from referee.fuzz.campaign import Plan, run_campaign
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.evidence import goals_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.search import runner as search
from support.command import read_report, referee

GAME = load_game("swarmopoly")
ENGINE = resolve_engine("auto")


@pytest.fixture(scope="module")
def stock():
    return Subject.compile(GAME)


def digest(subject, engine=ENGINE, seed=3, calls=300, workers=1):
    return run_campaign(subject, Plan(engine, seed, calls, workers=workers)).digest


@pytest.mark.parametrize("name", ["swarmopoly", "stockboard"])
def test_the_stock_game_passes_with_every_clause_exercised(name, runs):
    (game,) = runs(name, "pass").report.games

    assert all(clause.exercised > 0 for clause in game.clauses)
    assert game.fuzz.accepted > 0.8 * game.fuzz.calls
    assert game.fuzz.solved > 0
    ways = [hits for file in game.coverage.files for each in file.branches for hits in each.hits]
    assert sum(map(bool, ways)) >= 0.95 * len(ways) > 200


@pytest.mark.parametrize(
    "situation",
    [
        "its effect: more than ten scorers",
        "its effect: tie across 10th and 11th",
        "its effect: old and new rent",
        "its effect: redeemed deed",
        "its effect: after relisting",
        "its effect: rent equals the balance",
        "its effect: twice in a day",
        "reveal accepted: last block and last second",
        'redeem accepted on the limit of the guard "the deed is still locked"',
        'deposit refused only because "the token transfer returns false"',
    ],
)
def test_no_run_passes_without(situation):
    goals = goals_of(GAME, GAME.spec.conventions())
    assert situation in {str(goal) for each in goals.values() for goal in each}


@pytest.mark.revm
def test_a_seed_gives_the_same_run_on_either_engine(stock):
    assert digest(stock, "revm") == digest(stock, "py-evm")


def test_another_seed_gives_another_run(stock):
    assert digest(stock, seed=3) != digest(stock, seed=4)


def test_a_seed_gives_the_same_run_in_a_process_of_its_own(stock, tmp_path):
    arguments = ("check", "swarmopoly", "--only", "fuzz", "--seed", 3, "--calls", 300)
    referee(*arguments, cwd=tmp_path, PYTHONHASHSEED="12345", CI="true")

    assert read_report(tmp_path / "reports/out")["games"][0]["fuzz"]["digest"] == digest(stock)


def test_an_unrelated_import_does_not_change_a_run(stock, tmp_path, monkeypatch):
    before = digest(stock, calls=1_500)
    (tmp_path / "many_constants.py").write_text(f"NUMBERS = {list(range(101, 60_000, 7))}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "many_constants", importlib.import_module("many_constants"))

    assert digest(stock, calls=1_500) == before


@pytest.mark.revm
def test_the_number_of_workers_does_not_change_a_run(stock, monkeypatch):
    monkeypatch.setattr(search, "SHARD_CALLS", 400)
    calls = 1_600
    assert digest(stock, calls=calls, workers=1) == digest(stock, calls=calls, workers=2)


def test_an_error_of_the_harness_is_not_swallowed(stock, monkeypatch):
    def broken(game, call, amount):
        call.admit(None)
        raise KeyError("a slip in the model")

    monkeypatch.setattr(GAME.spec.actions["deposit"].run, "__code__", broken.__code__)
    with pytest.raises(KeyError, match="a slip in the model"):
        digest(stock)
