"""A project whose contracts stand behind proxies."""

import pytest

from support.command import read_report, referee
from support.forge import ForgeProject
from support.games import Project, files_of
from support.proxied import with_initialiser

pytestmark = pytest.mark.revm

SOURCE = "race/contracts/Race.sol"
CONSTRUCTOR = "constructor(Coin coin_) {"
ONCE = "require(!ready); ready = true;"


def race(tmp_path, table, *, guard=ONCE, locked=True):
    project = Project(tmp_path, "race", files=files_of("new-game.md"))
    project.edit(SOURCE, "Coin private immutable coin;", "Coin private coin; bool private ready;")
    lock = "constructor() { ready = true; }" * locked
    project.edit(SOURCE, CONSTRUCTOR, f"{lock} function initialize(Coin coin_) external {{ {guard}")
    top = 'version = 1\ngame = "race"\ncontracts = "../race/contracts"'
    (tmp_path / "work" / "referee.toml").write_text(f"{top}\n[abi.Race]\n{table}\n")
    return project


@pytest.mark.parametrize("kind", ["clone", "erc1967"])
def test_a_proxy_that_nobody_can_upgrade_passes(tmp_path, kind):
    run = race(tmp_path, f'proxy = "{kind}"').check()
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("kind", ["transparent", "beacon"])
def test_whoever_can_upgrade_takes_the_funds(tmp_path, kind):
    project = race(tmp_path, f'proxy = "{kind}"')
    assert project.check().returncode == 1
    (finding,) = project.result()["findings"]
    assert (finding["clause"], finding["confirmed"]) == ("RACE-OWNER", True)
    assert "takeAll(COIN" in finding["story"][-1]
    assert {"RACE-stake", "RACE-claim"} <= {
        clause for clause, status in project.statuses().items() if status == "exercised"
    }
    trace = f"reports/out/{finding['trace']}"
    assert project.run("replay", trace, "--config", "referee.toml").returncode == 1


def test_the_implementation_is_checked_through_its_proxy(tmp_path):
    project = race(tmp_path, 'proxy = "transparent"')
    project.edit(SOURCE, "stake <= 100", "stake <= 101")
    assert project.check().returncode == 1
    assert {each["clause"] for each in project.result()["findings"]} == {"RACE-OWNER", "RACE-stake"}


@pytest.mark.parametrize(
    ("fault", "call"),
    [({"guard": ""}, "Race.initialize("), ({"locked": False}, "implementation.initialize(")],
)
def test_an_initialiser_that_is_left_open(tmp_path, fault, call):
    project = race(tmp_path, 'proxy = "clone"', **fault)
    assert project.check().returncode == 1
    findings = project.result()["findings"]
    assert {each["clause"] for each in findings} == {"RACE-OWNER"}
    assert any(call in line for each in findings for line in each["story"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "Say which proxy it stands behind"),
        ('proxy = "diamond"', "Race.proxy: choose from"),
        ('proxy = "clone"\ninitializer = "setUp(coin)"', "setUp"),
    ],
)
def test_bad_tables(tmp_path, table, message):
    run = race(tmp_path, table).check()
    assert (run.returncode, message in run.stderr) == (2, True), run.stderr


def test_a_uups_vault_needs_no_table_and_its_test_fails_in_forge(tmp_path):
    contracts, out = with_initialiser(tmp_path, uups=True), tmp_path / "reports" / "out"
    options = ["--only", "owner", "--calls", 5_000, "--contracts", contracts]
    assert referee("check", "swarmopoly", *options, cwd=tmp_path).returncode == 1
    (finding,) = read_report(out)["games"][0]["findings"]
    assert (finding["clause"], "upgradeToAndCall(" in finding["story"][-2]) == ("SW-OWNER-1", True)

    project = ForgeProject(tmp_path / "forge")
    project.use_contracts(contracts)
    project.add_test("Upgrade.t.sol", (out / finding["foundry_test"]).read_text())
    (reason,) = project.test().values()
    assert "SW-OWNER-1" in reason
