"""SW-SETUP-1, while only one of the vault and the pot is bound."""

import shutil
from pathlib import Path

import pytest

from referee.chain.evm.engines import fastest_engine
from referee.contracts import ROOT
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from support.mutants import GAME, POT, VAULT, edit

SWARMOPOLY = load_game("swarmopoly")
CALLS = ("season", "listing", "funding")
BOUND = ("neither", "vault", "pot")


def table_of(contracts):
    return Subject.compile(SWARMOPOLY, contracts).deploy(fastest_engine(), {})


def faulted(deployment):
    assert deployment.binding.rehearse("none")
    return {call for call in CALLS if deployment.binding.rehearse(f"{call} before binding")}


@pytest.fixture(scope="module")
def lenient(tmp_path_factory):
    """One build for every case: the block number names a call, and a state in which it works."""
    folder = shutil.copytree(ROOT / "swarmopoly", tmp_path_factory.mktemp("lenient") / "game")
    edit(
        folder,
        GAME,
        "function _requireBound() private view {",
        """function _requireBound() private view {
        uint256 call = msg.sig == this.listTile.selector ? 1 : 0;
        if (msg.sig == this.fundPot.selector) call = 2;
        uint256 bound = address(vault.game()) == address(this) ? 1 : 0;
        if (address(pot.game()) == address(this)) bound += 2;
        if (block.number == 10 * call + bound) return;""",
    )
    edit(folder, VAULT, "uint8 tier) external onlyGame", "uint8 tier) external")
    edit(folder, POT, "credit(uint256 amount) external onlyGame", "credit(uint256 amount) external")
    return table_of(folder)


@pytest.mark.parametrize("contracts", [None, Path(__file__).parents[1] / "sound" / "golfed"])
def test_the_strict_game_and_the_permissive_one_are_both_accepted(contracts):
    assert faulted(table_of(contracts)) == set()


@pytest.mark.parametrize("bound", BOUND)
@pytest.mark.parametrize("call", CALLS)
def test_a_call_may_work_early_only_if_its_own_contract_is_bound(lenient, call, bound):
    lenient.engine.set_block(10 * CALLS.index(call) + BOUND.index(bound), 1_700_000_000)
    lawful = (call, bound) in {("listing", "vault"), ("funding", "pot")}
    assert faulted(lenient) == (set() if lawful else {call})
