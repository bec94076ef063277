"""Contracts that differ from the stock ones in names and orders alone need no Python."""

import re
import shutil

import pytest

from referee.contracts import ROOT
from referee.fuzz.game.extensions import ExtensionError, extended_game
from support.command import read_report, referee
from support.mutants import PAYOUTS, edit

pytestmark = pytest.mark.revm

SWARMOPOLY = {
    "SwarmopolyGame": "Tycoon",
    "joinSeason": "enterSeason",
    "buyDeed": "purchaseDeed",
    "pendingRent": "rentDue",
    "bindGame": "attachGame",
    "(uint256 buyIn, uint256 duration,": "(uint256 duration, uint256 buyIn,",
    "scores(uint256 season, address who)": "scores(address who, uint256 season)",
    "listTile(uint8 slot, PoolKey calldata key,": "listTile(PoolKey calldata key, uint8 slot,",
    ", SeasonPot pot_)": ")",
    "IERC20 currency_, DeedVault": "SeasonPot pot_, IERC20 currency_, DeedVault",
}
TOML = """version = 1
game = "swarmopoly"
contracts = "../client"
[abi.SwarmopolyGame]
name = "Tycoon"
constructor = "(owner, pot, currency, vault)"
joinSeason = "enterSeason"
buyDeed = "purchaseDeed"
startSeason = "startSeason(duration, buyIn, rollBond, maxBuy)"
scores = "scores(who, season)"
listTile = "listTile(key, slot, tier)"
[abi]
DeedVault = { pendingRent = "rentDue", bindGame = "attachGame" }
SeasonPot.bindGame = "attachGame"
"""


def renamed(folder, game, changes):
    """Gives the auditor's folder, beside the client's."""
    files = list(shutil.copytree(ROOT / game, folder / "client").rglob("*.sol"))
    for old, new in changes.items():
        assert any(old in each.read_text() for each in files)
        for each in files:
            each.write_text(each.read_text().replace(old, new))
    (folder / "desk").mkdir()
    return folder / "desk"


def check(desk, *options):
    run = referee("check", "--workers", 1, "--out", "out", *options, cwd=desk)
    assert (desk / "out" / "report.json").exists(), run.stderr
    return run, read_report(desk / "out")["games"][0]


@pytest.mark.sweep
def test_a_few_lines_of_toml_give_a_pass(tmp_path):
    desk = renamed(tmp_path, "swarmopoly", SWARMOPOLY)
    (desk / "referee.toml").write_text(TOML)
    assert len(TOML.splitlines()) < 15
    run, _ = check(desk)

    assert run.returncode == 0, run.stdout


def test_init_drafts_them_and_a_fault_is_then_found_and_replays(tmp_path):
    desk = renamed(tmp_path, "swarmopoly", SWARMOPOLY)
    edit(tmp_path / "client", PAYOUTS, "HOLDERS_PERCENT = 80", "HOLDERS_PERCENT = 70")
    init = referee("init", "swarmopoly", "--contracts", "../client", cwd=desk)
    assert "Check the guesses" in init.stderr
    assert (desk / "referee.toml").read_text().count("# A guess") == 10

    run, game = check(desk, "--only", "fuzz", "--calls", 2_000)
    assert [(e["clause"], bool(e["foundry_test"])) for e in game["findings"]] == [
        ("SW-RENT-1", True)
    ]
    (command,) = re.findall("Replay: referee (.*)", run.stdout)
    assert referee(*command.split(), cwd=desk).returncode == 1


def test_stockboard_can_be_renamed_too(tmp_path):
    changes = {
        "contract StockboardReader": "contract Lens",
        "placeBanner(": "raiseBanner(",
        "propertySnapshot(uint8 square, uint256 pawn)": "property(uint256 pawn, uint8 square)",
    }
    desk = renamed(tmp_path, "stockboard", changes)
    referee("init", "stockboard", "--contracts", "../client", cwd=desk)
    assert (desk / "referee.toml").read_text().count("# A guess") == 3

    _, game = check(desk, "--only", "fuzz", "--calls", 1_000)
    assert (game["findings"], game["fuzz"]["calls"] > 1_000) == ([], True)


@pytest.mark.parametrize("game", ["swarmopoly", "stockboard"])
def test_init_guesses_nothing_for_the_stock_abi(tmp_path, game):
    referee("init", game, "--contracts", ROOT / game, cwd=tmp_path)

    assert "[abi" not in (tmp_path / "referee.toml").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Game.join = 'x'", "no contract 'Game'; choose from DeedVault, SeasonPot, SwarmopolyGame"),
        ("SeasonPot.pot = 'x'", "SeasonPot has no 'pot'; choose from name, constructor"),
        ("SeasonPot.constructor = 'currency, owner'", r'as "\(owner, currency\)", in your'),
        ("DeedVault.quote = 'q(amount, amount)'", r'as "NAME\(slot, amount\)"'),
        ("DeedVault.quote = 'q(uint8,uint256)'", r'as "NAME\(slot, amount\)"'),
        ("DeedVault.quote = 1", "Input should be"),
    ],
)
def test_a_mistake_is_named(tmp_path, line, message):
    (tmp_path / "a.toml").write_text(f"[abi]\n{line}")
    with pytest.raises(ExtensionError, match=message):
        extended_game("swarmopoly", f"{tmp_path}/a.toml:abi", ())
