import pytest

from referee.fuzz.campaign import SHARD_CALLS, Plan, run_campaign
from referee.fuzz.differential.faults import Failure
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.fuzz.triage.grouping import Triage
from support.mutants import HEADLINE_FAULTS, MUTANTS, Mutant, plant
from support.rebuilt import with_faults

GAME = load_game("swarmopoly")
# The skim is a difference of rounding too, and is reported as both.
ALSO_REPORTED = {"1 wei skimmed from the holders": {"SW-RENT-6"}}
# No goal leads to it, so it takes more than one shard.
RARE = "a deposit frees the owner from jail"
# These are among the known faults, which have a test of their own.
KNOWN = ("late by both clocks only", "reveal only in the very next block", "any price is accepted")


def search(*names, **conventions):
    subject = with_faults(GAME.name, map(MUTANTS.get, names), **conventions)
    if RARE in names:
        return subject, run_campaign(subject, Plan("revm", seed=0, fail_fast=True))
    return subject, run_campaign(subject, Plan("revm", seed=0, calls=SHARD_CALLS))


def shows(subject, engine, trace, steps):
    divergences = replay(subject, engine, trace.setup, steps).divergences
    return any(trace.clause in each.clauses + each.invariants for each in divergences)


def assert_no_step_can_go(subject, fault):
    steps = fault.trace.steps
    assert fault.minimal
    assert fault.confirmed
    assert shows(subject, "py-evm", fault.trace, steps)
    for index in range(len(steps)):
        assert not shows(subject, "revm", fault.trace, steps[:index] + steps[index + 1 :])


pytestmark = pytest.mark.revm


@pytest.mark.parametrize("name", [name for name in MUTANTS if name not in KNOWN])
def test_a_fault_is_found_once_and_blamed_on_its_clause(name):
    subject, campaign = search(name)

    faults = {fault.clause: fault for fault in campaign.faults}
    assert faults.keys() == {MUTANTS[name].clause, *ALSO_REPORTED.get(name, ())}
    assert_no_step_can_go(subject, faults[MUTANTS[name].clause])


def test_what_the_owner_gains_as_any_player_could_is_not_blamed_on_the_owner():
    subject = with_faults(GAME.name, [MUTANTS["reserve can be withdrawn"]])
    terms = {"buy_in": 0, "duration": 10**6, "roll_bond": 1, "max_buy": 1}
    moves = [("start_season", terms), ("join", {}), ("deposit", {"amount": 10**18})]
    moves += [("commit", {"dice": (1, 2)}), ("withdraw", {"amount": 10**18})]
    steps = [Intent(action, "owner", args) for action, args in moves]
    seen = replay(subject, "revm", {}, steps).last
    assert seen.clauses[0] == "SW-OWNER-1"

    triage = Triage(subject, "revm", Tally(), lambda: False, lambda _: None)
    (fault,) = triage.run([Failure({}, steps, seen, 0, False)])
    assert (fault.clause, fault.trace.steps[-1].actor) == ("SW-RESERVE-2", "player 2")


def test_a_write_to_another_players_record_shows_at_its_own_step():
    anchor, address = "buysPaused = pauseBuys;", address_of("player 1")
    stray = f"{anchor} player[address(uint160({address}))].nonce += 1;"
    subject = with_faults(GAME.name, [Mutant("", "SwarmopolyGame.sol", anchor, stray)])
    steps = [
        Intent("deposit", "player 1", {"amount": 5}),
        Intent("set_paused", "owner", {"rolls": True, "buys": True}),
        Intent("deposit", "player 2", {"amount": 5}),
    ]

    (seen,) = replay(subject, "revm", {}, steps, sweep=None).divergences
    assert (seen.step, seen.late, seen.traits) == (1, False, {"nonce"})


def test_four_faults_in_one_build_do_not_hide_each_other():
    subject, campaign = search(*HEADLINE_FAULTS)

    assert {f.clause for f in campaign.faults} == {m.clause for m in HEADLINE_FAULTS.values()}
    for fault in campaign.faults:
        assert_no_step_can_go(subject, fault)
        assert shows(subject, "revm", fault.original, fault.original.steps)


@pytest.mark.parametrize(
    ("name", "declared"),
    [
        ("ties go to the higher address", {"lower_address_wins_tie": False}),
        ("rent accrues at a scale of 1e18", {"rent_scale": 10**18}),
    ],
)
def test_a_convention_that_is_declared_is_no_finding(name, declared):
    _, campaign = search(name, **declared)

    assert campaign.faults == []
    assert campaign.exercise[MUTANTS[name].clause].count > 0


def test_without_its_guards_a_purchase_can_be_undercut_from_the_hook(tmp_path):
    folder = plant(tmp_path)
    for source in folder.glob("*.sol"):
        source.write_text(source.read_text().replace(" nonReentrant", ""))

    subject = Subject.compile(GAME, folder)
    campaign = run_campaign(subject, Plan("revm", seed=0, calls=SHARD_CALLS))

    assert [fault.clause for fault in campaign.faults] == ["SW-DEED-11"]
    assert campaign.faults[0].trace.steps[-1].args["reentry"] == "list_tile"


def test_two_faults_against_one_clause_are_two_findings():
    blocked = [each for each in GAME.known_faults() if each.clause == "SW-OWNER-3"][:2]
    subject = with_faults(GAME.name, [("", *edit) for each in blocked for edit in each.edits])
    campaign = run_campaign(subject, Plan("revm", seed=0, calls=SHARD_CALLS))

    assert [fault.clause for fault in campaign.faults] == ["SW-OWNER-3"] * 2
    assert len({fault.divergence.action for fault in campaign.faults}) == 2


@pytest.mark.parametrize(("seed", "fail_fast"), [(0, True), (1, True), (2, False)])
def test_a_share_that_comes_out_right_on_a_few_wei_is_still_blamed(seed, fail_fast):
    subject = with_faults(GAME.name, [MUTANTS["rent split"]])
    campaign = run_campaign(subject, Plan("revm", seed, SHARD_CALLS, fail_fast=fail_fast))

    assert [each.clause for each in campaign.faults] == ["SW-RENT-1"]
