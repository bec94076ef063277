"""The static analysis on the reference game, and on copies with back doors and harmless extras."""

import pytest

from referee.chain.compiler import compile_folder
from referee.contracts import ROOT
from referee.invariants.routes import bytecode
from referee.invariants.routes.analysis import map_routes
from referee.invariants.swarmopoly.routes import POLICY
from support.back_doors import BACK_DOORS, HARMLESS, plant_extra

# A back door inside a payout or purchase would be blamed on every route that leads through it.
IN_KNOWN_FUNCTIONS = ("fee in a payout", "magic value", "owner's deeds weigh more")
ADDED = tuple(name for name in BACK_DOORS if name not in IN_KNOWN_FUNCTIONS)


def mapped(tmp_path_factory, *names):
    return map_routes(compile_folder(plant_extra(tmp_path_factory.mktemp("game"), *names)), POLICY)


def findings(found):
    return [(e, route) for e in found.entry_points for route in e.routes if not route.allowed_as]


def marked(found, name):
    return [
        (entry, route)
        for entry, route in findings(found)
        if any(line.text.endswith(f"// {name}") for line in route.path)
    ]


@pytest.fixture(scope="module")
def build():
    return compile_folder(ROOT / "swarmopoly")


@pytest.fixture(scope="module")
def stock(build):
    return map_routes(build, POLICY)


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    return mapped(tmp_path_factory, *ADDED)


@pytest.fixture(scope="module")
def altered(tmp_path_factory):
    return mapped(tmp_path_factory, *IN_KNOWN_FUNCTIONS)


def test_the_stock_game_has_no_finding_and_no_gap(stock):
    assert findings(stock) == []
    assert stock.gaps == ()
    assert stock.detectors
    assert not any("failed" in note.description for note in stock.detectors)


def test_the_stock_game_uses_every_route_of_the_policy(stock):
    used = {route.allowed_as for entry in stock.entry_points for route in entry.routes}
    assert used >= {each.name for each in (*POLICY.flows, *POLICY.changes)}


@pytest.mark.parametrize("name", [each.name for each in POLICY.contracts])
def test_every_function_is_listed_and_found_in_the_dispatcher(build, stock, name):
    artifact = build.artifact(name)
    declared = sorted(each["name"] for each in artifact.abi if each["type"] == "function")
    listed = [e.signature.partition("(")[0] for e in stock.entry_points if e.contract == name]
    assert sorted(listed) == sorted([*declared, "constructor"])
    assert len(bytecode.dispatched_selectors(artifact)) == len(declared)


def test_callers_are_read_from_the_guards(stock):
    callers = {entry.signature: entry.callers for entry in stock.entry_points}
    assert callers["setPaused(bool,bool)"] == "the owner"
    assert callers["payPrize(address,uint256)"] == "the game"
    assert callers["unlockCallback(bytes)"] == "the pool manager"
    assert callers["withdraw(uint256)"] == "anyone"


@pytest.mark.parametrize("name", ADDED)
def test_an_added_back_door_is_reported_at_its_line(added, name):
    assert marked(added, name)


@pytest.mark.parametrize("name", IN_KNOWN_FUNCTIONS)
def test_a_back_door_in_a_known_function_is_reported_at_its_line(altered, name):
    assert marked(altered, name)


def test_back_doors_put_no_blame_on_the_stock_functions(stock, added):
    known = {(entry.contract, entry.signature) for entry in stock.entry_points}
    blamed = {(entry.contract, entry.signature) for entry, _ in findings(added)}
    assert blamed & known == {("SeasonPot", "constructor")}


def test_a_route_through_two_contracts_has_its_whole_path(added):
    ((entry, route),) = marked(added, "through the pot")
    assert (entry.signature, route.kind, route.caller) == ("grant(uint256)", "move", "the owner")
    assert [(line.file, line.function) for line in route.path] == [
        ("SwarmopolyGame.sol", "SwarmopolyGame.grant"),
        ("SwarmopolyGame.sol", "SwarmopolyGame.grant"),
        ("SeasonPot.sol", "SeasonPot.payPrize"),
    ]
    assert route.path[-1].text == "currency.safeTransfer(winner, amount);"


def test_a_finding_names_its_guard(added, altered):
    assert "c0ffee" in marked(added, "hard-coded address")[0][1].caller
    assert "tx.origin" in marked(added, "debit on one branch")[0][1].caller
    assert "0xdecafbad1337" in marked(altered, "magic value")[0][1].caller


def test_an_arbitrary_call_is_also_a_gap(added):
    (gap,) = added.gaps
    assert gap.place.text.endswith("// arbitrary call")


def test_harmless_additions_and_new_names_are_listed_and_pass(tmp_path, stock):
    folder = plant_extra(tmp_path, *HARMLESS)
    renamed = {"payPrize": "sendOut", "rentOwed": "due", "_tiles": "_lots", "onlyGame": "guarded"}
    for file in folder.rglob("*.sol"):
        text = file.read_text()
        for old, new in renamed.items():
            text = text.replace(old, new)
        file.write_text(text)
    found = map_routes(compile_folder(folder), POLICY)

    assert findings(found) == []
    assert found.gaps == ()
    routes = {e.signature: {route.allowed_as for route in e.routes} for e in found.entry_points}
    assert routes["total()"] == routes["setLabel(string)"] == set()
    assert routes["depositFor(address,uint256)"] == {"deposit"}
    assert routes["withdrawAll(address)"] == {"withdrawal"}
    assert routes["give(uint256)"] == {"buy-in or gift"}
    assert "rent claim" in routes["claimRents(uint256[])"]
