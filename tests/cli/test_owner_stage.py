import pytest

from support.back_doors import HARMLESS, add, plant_extra
from support.command import read_report, referee
from support.mutants import POT, edit


def check_owner(folder, contracts):
    run = referee("check", "swarmopoly", "--only", "owner", "--contracts", contracts, cwd=folder)
    return run, read_report(folder / "reports/out")["games"][0]


@pytest.fixture(scope="module")
def two_back_doors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doors")
    return folder, *check_owner(folder, plant_extra(folder, "plain sweep", "hard-coded address"))


def test_each_finding_says_whether_it_was_demonstrated(two_back_doors):
    _, run, game = two_back_doors
    findings = {each["entry_points"][0]: each for each in game["findings"]}
    swept, hidden = findings["SwarmopolyGame.sweep(address,uint256)"], findings["SeasonPot.sync()"]

    assert (run.returncode, len(findings)) == (1, 2)
    assert {(f["clause"], f["stage"]) for f in findings.values()} == {("SW-OWNER-1", "owner")}
    assert (swept["demonstrated"], hidden["demonstrated"], hidden["trace"]) == (True, False, None)
    assert any("// plain sweep" in route["path"][-1]["text"] for route in swept["routes"])
    assert "Only found statically: SeasonPot.sync()" in run.stdout


def test_a_demonstration_replays(two_back_doors):
    folder, _, game = two_back_doors
    (trace,) = (each["trace"] for each in game["findings"] if each["trace"])

    faulty = referee("replay", f"reports/out/{trace}", "--contracts", "contracts", cwd=folder)
    mended = referee("replay", f"reports/out/{trace}", cwd=folder)

    assert (faulty.returncode, mended.returncode) == (1, 0)


def test_harmless_additions_are_listed_and_pass(tmp_path):
    run, game = check_owner(tmp_path, plant_extra(tmp_path, *HARMLESS))

    extras = {each["signature"] for each in game["owner"]["entry_points"] if not each["known"]}
    assert (run.returncode, game["findings"]) == (0, [])
    assert {"total()", "setLabel(string)", "depositFor(address,uint256)"} <= extras
    assert game["weaknesses"][0]["topic"] == "owner withdrawal"
    assert game["powers"]
    assert {clause["status"] for clause in game["clauses"]} == {"untested"}


def test_assembly_leaves_the_stage_incomplete(tmp_path):
    contracts = plant_extra(tmp_path)
    edit(contracts, *add(POT, "function poke() external { assembly { sstore(99, 1) } }"))

    run, game = check_owner(tmp_path, contracts)

    assert run.returncode == 3
    assert [reason["kind"] for reason in game["reasons"]] == ["unfollowed"]
    assert game["owner"]["gaps"][0]["place"]["file"] == POT
