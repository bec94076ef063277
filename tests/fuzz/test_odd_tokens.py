import pytest

from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import dump_trace, load_trace
from referee.fuzz.search.odd_tokens import try_odd_tokens
from support.mutants import GAME, Mutant
from support.rebuilt import with_faults

pytestmark = pytest.mark.revm


def tried(subject):
    return {each.weakness.name: each for each in try_odd_tokens(subject, "revm")}


def test_each_habit_breaks_what_it_should_of_swarmopoly(tmp_path):
    subject = Subject.compile(game := load_game("swarmopoly"))
    found = tried(subject)

    fee = found["currency-fee-on-transfer"]
    assert fee.outcome.stake.text == "solvency"
    assert "withdraw" in found["currency-rebasing"].outcome.account
    assert "withdraw, to player 13." in found["currency-blocklist"].outcome.account
    assert "never went through: buy_deed" in found["currency-6-decimals"].outcome.account
    assert found["currency-callbacks"].outcome is None
    (tmp_path / "trace.json").write_text(dump_trace(fee.trace))
    trace = game.fit(load_trace(tmp_path / "trace.json"))
    assert replay(subject, "py-evm", trace.setup, trace.steps, sweep=None).last


def test_a_callback_shows_a_missing_guard():
    unguarded = "function withdraw(uint256 amount) external"
    subject = with_faults("swarmopoly", [Mutant("", GAME, f"{unguarded} nonReentrant", unguarded)])

    assert "First, in withdraw" in tried(subject)["currency-callbacks"].outcome.account


def test_both_of_stockboards_tokens_are_tried():
    found = tried(Subject.compile(load_game("stockboard")))

    assert len(found) == 10
    assert found["token-fee-on-transfer"].outcome.stake.text
    assert "claim" in found["quote-blocklist"].outcome.account
