"""Whatever stops a run from starting gives one message, status 2 and no stale report."""

import re
import subprocess
import sys
from importlib.metadata import packages_distributions, requires, version

import pytest

from referee.reports.folder import OutputFolder
from referee.spec.swarmopoly.clauses import RULES
from support.command import copy_contracts, referee


def earlier_pass(out):
    OutputFolder(out).publish('{"schema_version": 1, "verdict": "pass"}')
    return out / "report.json"


def assert_refused(run, message):
    assert run.returncode == 2, run.stderr
    assert message in run.stderr
    assert sum(line.startswith("Error: ") for line in run.stderr.splitlines()) == 1
    assert "Traceback" not in run.stderr
    assert run.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--bogus", "--bogus"),
        ("--calls 0", "--calls"),
        ("--calls many", "--calls"),
        ("--calls 5 --time 5", "not both"),
        ("--time 0", "positive"),
        ("--time nan", "positive"),
        ("--time inf", "positive"),
        ("--workers 0", "--workers"),
        ("--engine geth", "geth"),
        ("--only fuzz,guess", "no stage 'guess'"),
        ("--only=", "no stage ''"),
        ("chess", "unknown game 'chess'"),
        ("swarmopoly --contracts nowhere", "nowhere does not exist"),
        ("--contracts nowhere", "name one of"),
    ],
)
def test_a_bad_option(tmp_path, arguments, message):
    report = earlier_pass(tmp_path / "reports" / "out")
    assert_refused(referee("check", *arguments.split(), cwd=tmp_path), message)
    assert not report.exists()


@pytest.mark.parametrize("out", ["--out there", "--out=there"])
def test_a_line_that_does_not_parse_withdraws_only_the_report_in_its_own_folder(tmp_path, out):
    default, named = earlier_pass(tmp_path / "reports" / "out"), earlier_pass(tmp_path / "there")
    assert_refused(referee("check", "--bogus", *out.split(), cwd=tmp_path), "--bogus")
    assert (default.exists(), named.exists()) == (True, False)


def test_a_compile_error(tmp_path):
    report = earlier_pass(tmp_path / "out")
    contracts = copy_contracts(tmp_path / "broken", ("_credit(msg.sender, amount);", "oops"))
    run = referee("check", "swarmopoly", "--contracts", contracts, "--out", "out", cwd=tmp_path)
    assert_refused(run, "does not compile")
    assert "SwarmopolyGame.sol:" in run.stderr
    assert not report.exists()


def test_contracts_of_some_other_game(tmp_path):
    (tmp_path / "Other.sol").write_text("pragma solidity ^0.8.0; contract Other {}")
    assert_refused(
        referee("check", "swarmopoly", "--contracts", ".", cwd=tmp_path), "no contract named"
    )


def test_an_unusable_output_folder_is_refused_before_compiling(tmp_path):
    (tmp_path / "file").write_text("")
    run = referee(
        "check", "swarmopoly", "--out", "file/out", "--contracts", "nowhere", cwd=tmp_path
    )
    assert_refused(run, "Cannot write the report")


def test_help_leaves_the_report_alone(tmp_path):
    report = earlier_pass(tmp_path / "reports" / "out")
    run = referee("check", "--help", cwd=tmp_path)
    assert (run.returncode, report.exists()) == (0, True)
    assert "--fail-fast" in run.stdout


def test_version(tmp_path):
    run = referee("--version", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (0, f"referee {version('evm-referee')}\n")


def test_rules_lists_every_clause_parameter_and_assumption(tmp_path):
    run = referee("rules", cwd=tmp_path)
    assert run.returncode == 0
    for each in (*RULES.clauses.values(), *RULES.assumptions):
        assert f"{each.id}  " in run.stdout
        assert each.text in run.stdout
    assert "SW-RENT-1  published, from 4.1" in run.stdout
    assert "refuses_zero_amounts = true" in run.stdout


def test_rules_of_an_unknown_game(tmp_path):
    assert_refused(referee("rules", "chess", cwd=tmp_path), "installed: stockboard, swarmopoly")


def loaded_by(*arguments, cwd):
    """The modules in a process as it ends."""
    script = (
        "import atexit, sys; from referee.cli import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    command = [sys.executable, "-c", script, *arguments]
    run = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True)
    return set(run.stderr.split())


@pytest.mark.parametrize("argument", ["--help", "--version"])
def test_help_loads_no_library_but_typer(tmp_path, argument):
    modules = loaded_by(argument, cwd=tmp_path)
    loaded = {name.partition(".")[0] for name in modules}
    owners = packages_distributions()
    libraries = {each.lower().replace("_", "-") for name in loaded for each in owners.get(name, ())}
    declared = {re.match(r"[\w-]+", each)[0] for each in requires("evm-referee")}
    assert "referee.chain._revm" not in modules
    # typer may use typing-extensions.
    assert (libraries & declared) - {"typing-extensions"} == {"typer"}


def test_rules_leaves_slow_libraries_unloaded(tmp_path):
    loaded = loaded_by("rules", cwd=tmp_path)
    assert "typer" in loaded
    assert not loaded & {"hypothesis", "eth", "referee.chain._revm", "crytic_compile"}


@pytest.mark.parametrize(
    "arguments",
    ["--basline reports/out/report.json", "--baseline=reports/out/report.json --calls 0"],
)
def test_a_mistake_does_not_cost_the_baseline(tmp_path, arguments):
    report = earlier_pass(tmp_path / "reports" / "out")
    assert referee("check", *arguments.split(), cwd=tmp_path).returncode == 2
    assert report.exists()
