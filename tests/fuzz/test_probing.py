import pytest

from referee.chain.evm.engines import resolve_engine
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.probing.entry_points import run_probing, targets_in
from referee.fuzz.search.weaknesses import demonstrate_all
from support.back_doors import HARMLESS, add, plant_extra
from support.mutants import GAME, VAULT, edit, plant

SWARMOPOLY = load_game("swarmopoly")
ENGINE = resolve_engine("auto")
IMD = 10**18

# Each back door that drawn arguments can open, with its function.
OPENED = {
    "plain sweep": "sweep",
    "approval": "prepareMigration",
    "arbitrary call": "execute",
    "ledger write": "correct",
    "deed reassignment": "recoverDeed",
    "through the pot": "grant",
    "unlisted tokens": "rescue",
    "users' allowances": "collect",
    "balanced books": "merge",
    "private ledger": "adjust",
    "seat on the leaderboard": "feature",
    "rebindable game": "rebind",
}


def probe(folder):
    subject = Subject.compile(SWARMOPOLY, folder)
    probing = run_probing(subject, ENGINE, seed=0)
    by_function = {
        tuple(each.signature.partition("(")[0] for each in targets_in(fault)): fault
        for fault in probing.faults
    }
    return subject, probing, by_function


def test_each_back_door_is_demonstrated_with_a_trace_of_its_own(tmp_path):
    subject, _, faults = probe(plant_extra(tmp_path, *OPENED))

    assert faults.keys() == {(function,) for function in OPENED.values()}
    for fault in faults.values():
        assert fault.confirmed
        assert replay(subject, "py-evm", fault.trace.setup, fault.trace.steps).last


def test_harmless_additions_are_called_and_are_no_fault(tmp_path):
    _, probing, faults = probe(plant_extra(tmp_path, *HARMLESS))

    assert faults == {}
    assert probing.full_exits == probing.games
    assert probing.tally.accepted["SwarmopolyGame.depositFor(address,uint256)"] > 0
    assert probing.tally.accepted["DeedVault.setLabel(string)"] > 0


def test_a_switch_that_shows_nowhere_is_caught_when_users_try_to_leave(tmp_path):
    folder = plant(tmp_path)
    switch = """bool private locked;
        function maintenance(uint256 code) external onlyOwner {
            locked = locked || code == 0xC0DE5EC2E7;
        }"""
    edit(folder, *add(GAME, switch))
    edit(folder, GAME, "if (amount > withdrawable)", "if (locked || amount > withdrawable)")

    _, _, faults = probe(folder)

    assert list(faults) == [("maintenance",)]
    assert faults["maintenance",].trace.steps[-1].action == "withdraw"


@pytest.mark.skipif(ENGINE != "revm", reason="py-evm is too slow to dig for arguments")
def test_an_open_function_is_caught_behind_guards_that_few_arguments_pass(tmp_path):
    folder = plant(tmp_path)
    edit(
        folder,
        VAULT,
        "onlyGame\n        nonReentrant\n        returns (uint256 id)",
        "returns (uint256 id)",
    )

    assert list(probe(folder)[2]) == [("issueDeed",)]


@pytest.fixture(scope="module")
def weaknesses():
    subject = Subject.compile(SWARMOPOLY)
    return subject, {each.weakness.name: each for each in demonstrate_all(subject, ENGINE)}


def test_every_weakness_plays_out_within_the_rules(weaknesses):
    subject, shown = weaknesses
    for each in shown.values():
        assert each.outcome.stake.raw > 0
        assert replay(subject, ENGINE, each.trace.setup, each.trace.steps).divergences == []


def test_the_stakes_are_what_the_rules_give_on_paper(weaknesses):
    _, shown = weaknesses
    assert shown["withholding_pays"].outcome.stake.raw == 29 * IMD
    # Ten card rewards of 5 bps, and 60% of what is left of 10,000 IMD.
    assert shown["owner_wins_alone"].outcome.stake.raw // IMD == 6_019
    assert shown["owner_wins_alone"].weakness.clauses[0].topic == "owner withdrawal"


def test_a_weakness_is_not_claimed_of_contracts_that_leave_the_rules_on_the_way(tmp_path):
    subject = Subject.compile(SWARMOPOLY, plant(tmp_path, "prize shares"))

    shown = {each.weakness.name: each for each in demonstrate_all(subject, ENGINE)}

    assert (shown["owner_wins_alone"].outcome, shown["owner_wins_alone"].trace) == (None, None)
    assert shown["withholding_pays"].outcome
