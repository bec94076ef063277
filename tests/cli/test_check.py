import subprocess
import tomllib
from pathlib import Path

import pytest

from referee.cli import main
from referee.commands import checking
from referee.reports.folder import OutputFolder
from support.command import REFEREE, copy_contracts, environment, read_report, referee
from support.results import CONVENTION, PUBLISHED, campaign, fault


def check(tmp_path, *arguments, **variables):
    run = referee(
        "check",
        "swarmopoly",
        "--only",
        "fuzz",
        "--out",
        "out",
        *arguments,
        cwd=tmp_path,
        **variables,
    )
    assert "Traceback" not in run.stderr
    return run, read_report(tmp_path / "out")


def status_of_check(tmp_path):
    with pytest.raises(SystemExit) as ending:
        main(["check", "swarmopoly", "--only", "fuzz", "--out", str(tmp_path)])
    return ending.value.code


def test_five_calls_are_no_pass(tmp_path):
    run = referee("check", "swarmopoly", "--calls", 5, "--only", "fuzz", cwd=tmp_path)
    report = read_report(tmp_path / "reports" / "out")
    (game,) = report["games"]
    assert (run.returncode, report["verdict"], game["findings"]) == (3, "incomplete", [])
    assert (report["scope"], report["seed"], report["interrupted"]) == (["fuzz"], 0, False)
    assert [reason["kind"] for reason in game["reasons"]] == ["unexercised"]
    counted = [each for each in game["fuzz"]["actions"] if each["counted"]]
    assert sum(each["accepted"] + each["refused"] for each in counted) == game["fuzz"]["calls"]
    assert "INCOMPLETE (swarmopoly; stages: fuzz)" in run.stdout


def test_a_copy_kept_anywhere_gives_the_same_run_and_another_seed_does_not(tmp_path):
    copy = copy_contracts(tmp_path / "an odd [/place]" / "copy")
    stock, copied, reseeded = (
        check(tmp_path, "--calls", 200, *options)[1]["games"][0]
        for options in ([], ["--contracts", copy], ["--seed", 1])
    )
    assert (stock["contracts"], copied["contracts"]) == (None, str(copy))
    assert stock["source_hash"] == copied["source_hash"]
    assert stock["fuzz"]["digest"] == copied["fuzz"]["digest"] != reseeded["fuzz"]["digest"]


def test_a_timed_run_on_spawned_workers_ends_and_reports(tmp_path):
    run, report = check(tmp_path, "--time", 0.01, "--workers", 2)
    assert (run.returncode, report["verdict"]) == (3, "incomplete")


@pytest.mark.revm
def test_the_report_names_the_version_of_revm(tmp_path):
    manifest = Path(__file__).parents[2] / "chain" / "revm_binding" / "Cargo.toml"
    pinned = tomllib.loads(manifest.read_text())["dependencies"]["revm"]["version"]
    assert check(tmp_path, "--calls", 5)[1]["versions"]["revm"] == pinned.removeprefix("=")


def test_without_revm_the_run_falls_back_and_says_so_once(tmp_path):
    hide = "import sys; sys.modules['referee.chain._revm'] = None"
    (tmp_path / "sitecustomize.py").write_text(hide)
    run, report = check(tmp_path, "--calls", 5, "--coverage", PYTHONPATH=str(tmp_path))
    assert run.stderr.count("The revm engine was not built") == 1
    assert "revm" not in report["versions"]
    assert (run.returncode, report["games"][0]["fuzz"]["engine"]) == (3, "py-evm")

    run = referee("check", "--engine", "revm", cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert run.returncode == 2
    assert "choose the py-evm engine" in run.stderr


def test_a_reader_that_goes_away_does_not_change_the_status(tmp_path):
    command = [*REFEREE, "check", "swarmopoly", "--only", "fuzz", "--calls", "5"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert run.returncode == 3
    assert read_report(tmp_path / "reports" / "out")["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("clauses", "confirmed", "status"),
    [([], True, 0), ([PUBLISHED], True, 1), ([CONVENTION], True, 3), ([PUBLISHED], False, 3)],
)
def test_the_status_follows_the_verdict(tmp_path, monkeypatch, clauses, confirmed, status):
    faults = [fault(clause, confirmed=confirmed) for clause in clauses]
    monkeypatch.setattr(checking, "run_campaign", lambda *_: campaign(*faults))
    assert status_of_check(tmp_path) == status
    assert read_report(tmp_path)["verdict"] == {0: "pass", 1: "fail", 3: "incomplete"}[status]


@pytest.mark.parametrize("error", [KeyError("x"), EOFError(), SystemExit(0), BaseException()])
def test_a_crash_is_neither_a_pass_nor_a_finding(tmp_path, monkeypatch, capsys, error):
    def crash(*_):
        raise error

    OutputFolder(tmp_path).publish('{"schema_version": 1, "verdict": "pass"}')
    monkeypatch.setattr(checking, "run_campaign", crash)
    assert status_of_check(tmp_path) == 3
    assert "Traceback" in capsys.readouterr().err
    assert not (tmp_path / "report.json").exists()
