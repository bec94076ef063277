import pytest

from referee.fuzz.campaign import SHARD_CALLS, Plan, run_campaign
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from support.mutants import HEADLINE_FAULTS, MUTANTS, plant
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
