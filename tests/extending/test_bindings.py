import shutil
from pathlib import Path

import pytest

from referee.fuzz.campaign import SHARD_CALLS, Plan, run_campaign
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.reports.assembly.results import Stages, assemble_game
from support.command import read_report, referee
from support.mutants import edit, plant

HIVE = Path(__file__).parents[2] / "examples" / "hive"
BINDING = f"{HIVE / 'binding.py'}:HiveBinding"
GAME = load_game("swarmopoly")

pytestmark = pytest.mark.revm


def result_of(contracts, binding=None, calls=SHARD_CALLS, **parameters):
    subject = Subject.compile(GAME, contracts, parameters, binding)
    campaign = run_campaign(subject, Plan("revm", seed=0, calls=calls))
    return assemble_game(
        subject.game,
        subject.conventions,
        Stages(campaign),
        lambda path, text: path,
        contracts=contracts,
        build=subject.build,
        interrupted=False,
    )


def blamed(result):
    return {(finding.clause, finding.kind) for finding in result.findings}


def test_hive_passes_with_its_binding_and_parameters(tmp_path):
    options = ("--config", HIVE / "referee.toml", "--only", "fuzz", "--calls", 10_000)
    run = referee("check", *options, "--out", "out", cwd=tmp_path)

    (game,) = read_report(tmp_path / "out")["games"]
    clauses = {each["id"]: (each["status"], each["observed"]) for each in game["clauses"]}
    assert run.returncode == 0, run.stdout
    assert clauses["SW-RENT-1"] == ("exercised", "fully")
    assert clauses["SW-SQUARE-2"] == ("exercised", "through money")
    assert clauses["SW-SETUP-1"] == ("unchecked", "not at all")
    assert "conventions unchecked" in run.stdout


@pytest.mark.parametrize(
    ("old", "new", "clause"),
    [
        ("HOLDERS_PERCENT = 80", "HOLDERS_PERCENT = 75", "SW-RENT-1"),
        # Hive has no view of the parking day, so this one shows only in what is paid.
        ("_nextParkingDay[msg.sender] = today + 1;", "", "SW-SQUARE-2"),
    ],
)
def test_a_fault_planted_in_hive_is_found(old, new, clause, tmp_path):
    contracts = shutil.copytree(HIVE / "contracts", tmp_path / "contracts")
    edit(contracts, "Hive.sol", old, new)

    assert blamed(result_of(contracts, BINDING, rent_scale=10**18)) == {(clause, "rule")}


def test_undeclared_rounding_is_a_convention_and_no_broken_rule():
    result = result_of(HIVE / "contracts", BINDING)

    assert (result.verdict, blamed(result)) == ("incomplete", {("SW-RENT-6", "convention")})


def test_free_rounding_passes_another_scale_without_being_told_of_it():
    result = result_of(HIVE / "contracts", BINDING, free_rounding=True)

    assert (result.verdict, result.findings) == ("pass", [])


def test_free_rounding_does_not_excuse_a_skim(tmp_path):
    result = result_of(plant(tmp_path, "1 wei skimmed from the holders"), free_rounding=True)

    assert blamed(result) == {("SW-RENT-7", "rule")}


def test_a_published_clause_that_a_binding_hides_rules_out_a_pass(tmp_path):
    source = (HIVE / "binding.py").read_text().replace('"links"}', '"links", "leaders"}')
    (tmp_path / "blind.py").write_text(source)

    result = result_of(HIVE / "contracts", f"{tmp_path}/blind.py:HiveBinding", calls=200)

    (reason,) = (each for each in result.reasons if each.kind == "unchecked")
    assert "SW-SCORE-4" in reason.clauses
