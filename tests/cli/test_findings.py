"""From a faulty contract to a finding, and from the finding back to the fault."""

import shlex

import pytest

from support.command import copy_contracts, read_report, referee

GUARD = "if (amount == 0) revert ZeroAmount();"
HOSTILE = r"[/red]\x1b[2J\nPASS"


@pytest.fixture(scope="module")
def failure(tmp_path_factory):
    """A run on contracts that refuse every deposit, with a reason made to upset a terminal."""
    folder = tmp_path_factory.mktemp("failure")
    copy_contracts(folder / "my contracts", (GUARD, f'{GUARD} require(amount == 0, "{HOSTILE}");'))
    options = ["--contracts", "my contracts", "--calls", 300, "--fail-fast", "--out", "out"]
    return (
        folder,
        referee("check", "swarmopoly", "--only", "fuzz", *options, cwd=folder),
        read_report(folder / "out"),
    )


def test_a_broken_rule_is_found_minimised_and_confirmed(failure):
    folder, run, report = failure
    (finding,) = report["games"][0]["findings"]
    assert (run.returncode, report["verdict"]) == (1, "fail")
    assert (finding["clause"], finding["kind"], finding["stage"]) == ("SW-FUND-1", "rule", "fuzz")
    assert (finding["step"], finding["minimal"], finding["confirmed"]) == (1, True, True)
    assert (folder / "out" / finding["original_trace"]).is_file()
    assert finding["story"][0] in run.stdout


def test_a_hostile_revert_string_stays_text(failure):
    _, run, _ = failure
    assert HOSTILE in run.stdout
    assert (run.stdout + run.stderr).replace("\n", "").isprintable()


def test_the_printed_command_replays_the_fault_and_fixed_contracts_clear_it(failure):
    folder, run, _ = failure
    (line,) = (each for each in run.stdout.splitlines() if "Replay: " in each)
    command = shlex.split(line)[2:]
    faulty, fixed = referee(*command, cwd=folder), referee(*command[:2], cwd=folder)
    assert (faulty.returncode, fixed.returncode) == (1, 0)
    assert "Broken rule SW-FUND-1" in faulty.stdout
    assert HOSTILE in faulty.stdout
    assert "No divergence in 1 step" in fixed.stdout


def test_the_next_run_removes_stale_traces_and_nothing_else(failure):
    folder, _, _ = failure
    traces = folder / "again" / "traces"
    options = ["check", "swarmopoly", "--only", "fuzz", "--out", "again", "--fail-fast"]
    referee(*options, "--calls", 300, "--contracts", "my contracts", cwd=folder)
    (traces / "kept.json").write_bytes((traces / "swarmopoly-SW-FUND-1.json").read_bytes())
    assert referee(*options, "--calls", 5, cwd=folder).returncode == 3
    # Every run writes the weaknesses' traces anew.
    left = [file.name for file in traces.iterdir() if "-weakness-" not in file.name]
    assert left == ["kept.json"]
