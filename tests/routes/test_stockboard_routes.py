"""The static analysis on the reference Stockboard, and on a copy with back doors and extras."""

import pytest
from routes.stockboard_doors import ADDED, HARMLESS, INSERTED, plant

from referee.chain.compiler import compile_folder
from referee.contracts import ROOT
from referee.invariants.routes.analysis import map_routes
from referee.invariants.stockboard.routes import POLICY


def findings(found):
    return [(e, route) for e in found.entry_points for route in e.routes if not route.allowed_as]


def marked(found, name):
    return [
        route
        for _, route in findings(found)
        if any(line.text.endswith(f"// {name}") for line in route.path)
    ]


@pytest.fixture(scope="module")
def build():
    return compile_folder(ROOT / "stockboard")


@pytest.fixture(scope="module")
def stock(build):
    return map_routes(build, POLICY)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = plant(tmp_path_factory.mktemp("game"), ADDED | HARMLESS, INSERTED)
    return map_routes(compile_folder(folder), POLICY)


def test_the_stock_game_has_no_finding_and_no_gap(stock):
    assert findings(stock) == []
    assert stock.gaps == ()


def test_the_stock_game_uses_every_route_of_the_policy(stock):
    used = {route.allowed_as for entry in stock.entry_points for route in entry.routes}
    assert used >= {each.name for each in (*POLICY.flows, *POLICY.changes)}


@pytest.mark.parametrize("name", [each.name for each in POLICY.contracts])
def test_every_function_is_listed(build, stock, name):
    declared = [each["name"] for each in build.artifact(name).abi if each["type"] == "function"]
    listed = [e.signature.partition("(")[0] for e in stock.entry_points if e.contract == name]
    assert sorted(listed) == sorted([*declared, "constructor"])


def test_no_function_is_reserved_for_anyone_outside_the_game(stock):
    functions = [each for each in stock.entry_points if each.signature != "constructor"]
    callers = {caller for each in functions for caller in each.callers.split(" or ")}
    assert callers <= {"anyone", *(f"the {each.party}" for each in POLICY.contracts)}


@pytest.mark.parametrize("name", [*ADDED, *INSERTED])
def test_a_back_door_is_reported_at_its_line(planted, name):
    assert marked(planted, name)


@pytest.mark.parametrize(
    ("name", "guard"),
    [
        ("platform's sweep", "the platform"),
        ("guard after a release", "the platform"),
        ("deployer's sweep", "an address that the contract stores"),
        ("rigged weight", "c0ffee"),
        ("magic value", "0xdecafbad1337"),
    ],
)
def test_a_finding_names_its_guard(planted, name, guard):
    assert guard in marked(planted, name)[0].caller


def test_a_magic_value_is_not_buried_under_the_honest_writes_on_its_path(planted):
    routes = [route for entry, route in findings(planted) if entry.signature == "lock(uint256)"]
    assert routes == marked(planted, "magic value")


def test_back_doors_cause_no_gap_and_no_blame_on_untouched_functions(stock, planted):
    known = {(entry.contract, entry.signature) for entry in stock.entry_points}
    blamed = {(entry.contract, entry.signature) for entry, _ in findings(planted)}
    assert blamed & known == {("StockboardGame", "lock(uint256)"), ("StockboardGame", "claim()")}
    assert planted.gaps == ()


@pytest.mark.parametrize("signature", HARMLESS)
def test_a_harmless_addition_is_listed_and_passes(planted, signature):
    (entry,) = (each for each in planted.entry_points if each.signature == signature)
    assert [route for route in entry.routes if not route.allowed_as] == []
