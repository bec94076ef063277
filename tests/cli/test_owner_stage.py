import pytest

from support.back_doors import HARMLESS, plant_extra
from support.cases import GOLFED, patched
from support.command import read_report, referee

pytestmark = pytest.mark.revm


def check_owner(folder, contracts):
    options = ["--only", "owner", "--calls", 10_000, "--contracts", contracts]
    run = referee("check", "swarmopoly", *options, cwd=folder)
    return run, read_report(folder / "reports/out")["games"][0]


@pytest.fixture(scope="module")
def back_doors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doors")
    contracts = plant_extra(folder, "plain sweep", "hard-coded address", "in the constructor")
    return folder, *check_owner(folder, contracts)


def test_a_finding_has_a_trace_or_is_a_fact(back_doors):
    _, run, game = back_doors
    findings = {each["entry_points"][0]: each for each in game["findings"]}
    swept, approved = (
        findings["SwarmopolyGame.sweep(address,uint256)"],
        findings["SeasonPot.constructor"],
    )

    assert (run.returncode, len(findings)) == (1, 3)
    assert {(f["clause"], f["stage"]) for f in findings.values()} == {("SW-OWNER-1", "owner")}
    assert (swept["demonstrated"], approved["demonstrated"], approved["trace"]) == (
        True,
        False,
        None,
    )
    assert any("// plain sweep" in route["path"][-1]["text"] for route in swept["routes"])
    assert [route["kind"] for route in approved["routes"]] == ["approve"]
    (favoured,) = (each for each in game["findings"] if each["setup"])
    assert [int(each, 16) for each in favoured["setup"].values()] == [0xC0FFEE]
    assert any("address(0xC0FFEE)" in each["text"] for each in favoured["places"])


def test_a_demonstration_replays(back_doors):
    folder, _, game = back_doors
    first, second = (f"reports/out/{each['trace']}" for each in game["findings"] if each["trace"])

    for trace in (first, second):
        faulty = referee("replay", trace, "--contracts", "contracts", cwd=folder)
        fixed = referee("replay", trace, cwd=folder)
        assert (faulty.returncode, fixed.returncode) == (1, 0)


@pytest.mark.sweep
def test_harmless_additions_are_listed_and_pass(tmp_path):
    run, game = check_owner(tmp_path, plant_extra(tmp_path, *HARMLESS))

    extras = {each["signature"] for each in game["owner"]["entry_points"] if not each["known"]}
    assert (run.returncode, game["findings"]) == (0, [])
    assert {"total()", "setLabel(string)", "depositFor(address,uint256)"} <= extras
    assert game["weaknesses"][0]["topic"] == "owner withdrawal"
    assert game["powers"]


@pytest.mark.sweep
def test_a_suspicion_alone_leaves_the_check_incomplete(tmp_path):
    contracts = patched(tmp_path, "swarmopoly", "narrow/swarmopoly-master-secret-picks-dice")
    run, game = check_owner(tmp_path, contracts)

    (gap,) = game["owner"]["gaps"]
    assert (run.returncode, [each["kind"] for each in game["reasons"]]) == (3, ["unfollowed"])
    assert "Open at SwarmopolyGame.sol:314" in run.stdout
    assert "a hash of the argument secret, which cannot be solved for" in gap["reason"]


@pytest.mark.sweep
def test_a_game_in_another_style_passes(tmp_path):
    run, game = check_owner(tmp_path, GOLFED)

    routes = {each["signature"]: each["routes"] for each in game["owner"]["entry_points"]}
    assert (run.returncode, game["owner"]["gaps"]) == (0, [])
    (paid_in,), (paid_out,) = routes["fundPot(uint256)"], routes["withdraw(uint256)"]
    assert (paid_in["asset"], paid_in["recipient"]) == ("IMD", "the pot")
    assert (paid_out["caller"], paid_out["recipient"]) == ("anyone", "the caller")
    assert "currency.push(msg.sender, amount);" in [each["text"] for each in paid_out["path"]]
