"""The shipped games use only what the manual publishes."""

import ast
import re

import pytest

from referee import extending
from support.games import ROOT

MANUAL = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
QUOTED = set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, re.DOTALL))))
GAMES = ("swarmopoly", "stockboard")


def nodes_of(game):
    files = [
        each for top in ("spec", "invariants", "fuzz") for each in (ROOT / top / game).rglob("*.py")
    ]
    assert len(files) > 40
    return [node for each in files for node in ast.walk(ast.parse(each.read_text()))]


@pytest.mark.parametrize("game", GAMES)
def test_a_shipped_game_imports_nothing_internal(game):
    nodes = nodes_of(game)
    modules = {each.module for each in nodes if isinstance(each, ast.ImportFrom)}
    modules |= {name.name for each in nodes if isinstance(each, ast.Import) for name in each.names}
    ours = {each for each in modules if each.startswith("referee") and game not in each.split(".")}
    # The second is the folder of its own Solidity.
    assert ours == {"referee.extending", "referee.contracts"}


@pytest.mark.parametrize("game", GAMES)
def test_a_shipped_game_reaches_into_nothing_internal(game):
    reached = {each.attr for each in nodes_of(game) if isinstance(each, ast.Attribute)}
    assert reached.isdisjoint({"session", "shard", "comparison", "subject", "fitter"})


def test_the_manual_has_every_public_name():
    assert [name for name in extending.__all__ if name not in QUOTED] == []


def test_every_public_name_loads_and_no_other():
    assert all(getattr(extending, name) is not None for name in extending.__all__)
    assert extending._HOMES.keys() == {*extending.__all__}
    with pytest.raises(ImportError):
        from referee.extending import Session  # noqa: F401
