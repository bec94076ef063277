"""Slither's map of callers, guards and storage."""

import dataclasses
from pathlib import Path

import pytest

from referee.chain.errors import BuildError
from referee.chain.solc.compiler import compile_folder
from referee.contracts import ROOT
from referee.invariants.privileges import analysis, cache, map_privileges
from referee.spec.results.privileges import Privileges
from support.back_doors import plant_extra

SWARMOPOLY = ("SwarmopolyGame", "DeedVault", "SeasonPot")
STYLES = ("Styles", "Bank")


def by_name(build, contracts):
    privileges = map_privileges(build, contracts)
    assert privileges.not_run is None
    return {str(each.entry_point).partition("(")[0]: each for each in privileges.access}


def written(access):
    return {storage for _, storage in access.writes}


@pytest.fixture(scope="module")
def build():
    return compile_folder(Path(__file__).parent / "styles")


@pytest.fixture(scope="module")
def styles(build):
    return by_name(build, STYLES)


@pytest.mark.parametrize(
    ("function", "callers", "guards"),
    [
        ("byOwnable", ["_owner"], ["onlyOwner"]),
        ("byRole", ["_roles[].hasRole[caller]"], ["onlyRole(DEFAULT_ADMIN_ROLE)"]),
        ("byArgument", ["keeper"], ["only(keeper)"]),
        ("byChosenArgument", ["anyone"], ["only(who)"]),
        ("byWrapping", ["keeper"], ["ifKeeper"]),
        ("byPredicate", ["_owner", "keeper"], ["require(_isStaff(msg.sender))"]),
        ("byList", ["admins[caller]"], ["require(admins[msg.sender])"]),
        ("byBan", ["anyone"], []),
        ("byOrigin", ["keeper (as tx.origin)"], ["require(tx.origin == keeper)"]),
        ("byAssembly", ["keeper"], ["iszero(eq(caller(), sload(keeper.slot)))"]),
        ("byEither", ["anyone"], []),
        ("byReassignment", ["anyone"], []),
        ("byAnotherContract", ["keeper"], ["close"]),
        ("byAttempt", ["anyone"], []),
        ("checkedLate", ["keeper"], ["_check"]),
        ("onABranch", ["anyone"], []),
    ],
)
def test_who_may_call(styles, function, callers, guards):
    access = styles[f"Styles.{function}"]
    assert (list(access.callers), list(access.guards)) == (callers, guards)


@pytest.mark.parametrize(
    ("function", "storage"),
    [
        ("throughPointer", {"Styles.first.debt", "Styles.second.debt"}),
        ("throughArrayPointer", {"Styles.podiums[][]"}),
        ("throughLibrary", {"Styles.accounts[].balance"}),
        ("throughBank", {"Bank.total"}),
        ("throughSlot", {"Styles.(Styles.Hidden).fee"}),
        ("throughAssembly", {"Styles.(a slot chosen in assembly)"}),
        ("throughRecursion", {"Styles.x"}),
        ("byDeleting", {"Styles.accounts[]", "Styles.list[]"}),
        ("inMemory", set()),
    ],
)
def test_what_is_written(styles, function, storage):
    assert written(styles[f"Styles.{function}"]) == storage


def test_a_write_belongs_to_the_role_that_reaches_it(styles):
    assert styles["Styles.onABranch"].writes == (
        ("anyone", "Styles.list[]"),
        ("keeper", "Styles.x"),
    )
    for function in ("checkedLate", "byWrapping"):
        assert styles[f"Styles.{function}"].writes == (("keeper", "Styles.x"),)


def test_swarmopolys_owner_writes_settings_and_no_ledger():
    found = by_name(compile_folder(ROOT / "swarmopoly"), SWARMOPOLY)
    owners = {name.partition(".")[2] for name, each in found.items() if "owner" in each.callers}
    assert owners == {"bindGame", "listTile", "setParams", "setPaused", "startSeason"}
    storage = {name for each in found.values() for role, name in each.writes if role == "owner"}
    assert {"SwarmopolyGame.cooldown", "DeedVault._tiles[].tier"} <= storage
    assert not [each for each in storage if "player" in each or "deeds" in each]
    assert found["SeasonPot.payPrize"].callers == ("game",)
    assert found["SwarmopolyGame.claimRent"].callers == ("deeds[].holder",)
    assert "SeasonPot.reserved" in written(found["SwarmopolyGame.claimPrize"])


def test_stockboards_contracts_take_orders_only_from_each_other():
    parts = ("Game", "Journal", "Market", "Reader", "Rewards", "Squares", "Vault")
    found = by_name(compile_folder(ROOT / "stockboard"), [f"Stockboard{each}" for each in parts])
    roles = {role for each in found.values() for role in each.callers}
    contracts = {"GAME", "MARKET", "REWARDS", "SQUARES", "VAULT"}
    assert roles == {"anyone", "REGISTRY.ownerOf()", *contracts}
    assert found["StockboardVault.payReward"].guards == ("only(REWARDS)", "nonReentrant")
    assert "StockboardVault.locks[].locked" in written(found["StockboardGame.lock"])


def test_planted_privileges_show(tmp_path):
    doors = ("ledger write", "through the pot", "hard-coded address", "delegatecall")
    build = compile_folder(plant_extra(tmp_path, *doors))
    found = by_name(build, SWARMOPOLY)
    assert found["SwarmopolyGame.correct"].writes == (("owner", "SwarmopolyGame.player[].balance"),)
    assert ("owner", "SeasonPot.available") in found["SwarmopolyGame.grant"].writes
    assert found["SeasonPot.sync"].callers == (f"{0xC0FFEE:#042x}",)
    assert written(found["SeasonPot.upgrade"]) == {"SeasonPot.(any slot, by delegatecall)"}
    notes = map_privileges(build, SWARMOPOLY).detectors
    assert "SeasonPot.sol" in {e.place.file for e in notes if e.check == "controlled-delegatecall"}
    assert not [each for each in notes if each.place and each.place.file.startswith("@")]


def test_without_source_it_says_so(build):
    found = map_privileges(dataclasses.replace(build, sources={}), ["Bank"])
    assert found == Privileges(not_run="there is no source for Bank")


def test_a_missing_contract_is_an_error(build):
    with pytest.raises(BuildError, match="no contract named Vault"):
        map_privileges(build, ["Vault"])


def test_only_a_whole_result_is_cached(build, monkeypatch, tmp_path):
    whole = map_privileges(build, STYLES)
    monkeypatch.setattr(cache, "cache_folder", lambda _: tmp_path)

    def run(analyse):
        monkeypatch.setattr(analysis, "_analyse", analyse)
        return map_privileges(build, STYLES)

    def fail(*_):
        raise KeyError("lost")

    assert run(fail).not_run == "Slither failed: KeyError: 'lost'"
    assert run(lambda *_: whole) == whole
    assert run(fail) == whole
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"keeper", b"anyone"))
    assert run(fail).not_run
