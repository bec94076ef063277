import json

import pytest

from referee.commands.replaying import blamed_clause
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.evidence import EFFECT, Goal
from support.command import referee


def step(action, **args):
    return {"actor": load_game("swarmopoly").setting.actors[1], "action": action, "args": args}


def replay(tmp_path, steps, *options, **header):
    trace = {"format": "referee-trace", "version": 1, "game": "swarmopoly", "steps": steps}
    (tmp_path / "trace.json").write_text(json.dumps(trace | header))
    run = referee("replay", "trace.json", *options, cwd=tmp_path)
    assert "Traceback" not in run.stderr
    return run


def test_a_refusal_that_the_rules_call_for_is_no_divergence(tmp_path):
    run = replay(tmp_path, [step("deposit", amount=5), step("withdraw", amount=6)])
    assert run.returncode == 0
    assert "on py-evm" in run.stdout
    assert "1.  accepted" in run.stdout
    assert "2.  refused" in run.stdout


def test_every_divergence_from_the_traces_own_conventions_is_shown(tmp_path):
    steps = [step("deposit", amount=5), step("fund_pot", amount=5), step("deposit", amount=6)]
    conventions = {"deposit_needs_joining": True}
    run = replay(tmp_path, steps, "--engine", "auto", conventions=conventions)
    assert run.returncode == 3
    assert run.stdout.count("Different convention SW-FUND-4") == 2
    assert "At step 1:" in run.stdout
    assert "At step 3:" in run.stdout


@pytest.mark.parametrize(
    ("stored", "blamed"), [("B", "B"), ("I", "I"), ("elsewhere", "A"), (None, "A")]
)
def test_the_stored_clause_is_named_only_if_it_is_in_question(stored, blamed):
    suspects = Goal("A", EFFECT), Goal("B", EFFECT)
    divergence = Divergence(0, "deposit", "state", "", suspects, (), invariants=("I",))
    assert blamed_clause(divergence, stored) == blamed


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": "other"}, "is not a trace"),
        ({"version": 3}, "upgrade Referee"),
        ({"game": "chess"}, "unknown game 'chess'"),
        ({"conventions": {"house_rule": 1}}, "no parameter 'house_rule'"),
        ({"\x1b[2J\n": 1}, r"\x1b[2J\n"),
    ],
)
def test_a_bad_trace_gives_one_message(tmp_path, header, message):
    run = replay(tmp_path, [], **header)
    assert run.returncode == 2
    (line,) = run.stderr.splitlines()
    assert message in line


def test_a_missing_trace(tmp_path):
    run = referee("replay", "absent.json", cwd=tmp_path)
    assert run.returncode == 2
    assert "cannot read absent.json" in run.stderr
