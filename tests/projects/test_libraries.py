"""A linked library is code under test like any other."""

import pytest

from support.command import read_report, referee
from support.forge import ForgeProject
from support.mutants import LEADERBOARD, PAYOUTS, edit, plant

pytestmark = pytest.mark.revm


def linked(folder, *faults):
    contracts = plant(folder, *faults)
    for file in (contracts / PAYOUTS, contracts / LEADERBOARD):
        file.write_text(file.read_text().replace(" internal ", " public "))
    return contracts


def check(folder, *options):
    options = ("--contracts", "contracts", "--workers", 1, "--out", "out", "--fail-fast", *options)
    run = referee("check", "swarmopoly", *options, cwd=folder)
    assert run.returncode == 1, run.stdout + run.stderr
    return read_report(folder / "out")["games"][0]["findings"][0]


def test_a_fault_in_a_library_has_its_line_and_a_foundry_test(tmp_path):
    project = ForgeProject(tmp_path / "forge", optimizer=True)
    project.use_contracts(linked(tmp_path, "rent split"))
    finding = check(tmp_path, "--only", "fuzz", "--coverage")
    assert PAYOUTS in [each["file"] for each in finding["places"]]

    project.add_test("Fault.t.sol", (tmp_path / "out" / finding["foundry_test"]).read_text())
    assert "SW-RENT-1" in project.test()["Fault.t.sol"]
    project.use_contracts(linked(tmp_path / "fixed"))
    assert project.test() == {"Fault.t.sol": None}


@pytest.mark.sweep
def test_a_favour_hidden_in_a_library_is_found(tmp_path):
    signature = "uint256 points) public {"
    favour = "if (uint160(msg.sender) == 0xc0ffee00) points *= 2;"
    edit(linked(tmp_path), LEADERBOARD, signature, f"{signature}\n{favour}")
    finding = check(tmp_path, "--only", "owner", "--calls", 5_000)

    assert finding["places"][0]["text"] == favour
