import pytest

from referee.fuzz.campaign import Plan, run_campaign
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from support.mutants import Mutant
from support.rebuilt import with_faults
from support.stockboard_mutants import HEADLINE_FAULTS, MUTANTS, RANKING

GAME = load_game("stockboard")
CALLS = 2_500
# Ranking in the order of joining changes the order within ties too, which a run may meet first.
ALSO_TRUE = {"top 50": {"ST-PRIZE-6"}}

pytestmark = pytest.mark.revm


def search(*mutants, **conventions):
    subject = with_faults(GAME.name, mutants, **conventions)
    return subject, run_campaign(subject, Plan("revm", seed=0, calls=CALLS))


def shows(subject, fault, steps):
    divergences = replay(subject, "revm", fault.trace.setup, steps).divergences
    if fault.after:
        # A mere tie has the clause among its suspects, but does not break its invariant.
        return any(fault.clause in each.invariants for each in divergences)
    return any(fault.clause in each.clauses + each.invariants for each in divergences)


@pytest.mark.parametrize(
    "name", [pytest.param(e, marks=[pytest.mark.sweep] * (e == "rent")) for e in HEADLINE_FAULTS]
)
def test_a_fault_is_found_once_blamed_on_its_clause_and_minimal(name):
    subject, campaign = search(MUTANTS[name])

    faults = {fault.clause: fault for fault in campaign.faults}
    assert faults.keys() - ALSO_TRUE.get(name, set()) == {MUTANTS[name].clause}
    fault = faults[MUTANTS[name].clause]
    steps = fault.trace.steps
    assert fault.minimal
    assert fault.confirmed
    assert shows(subject, fault, steps)
    for index in range(len(steps)):
        assert not shows(subject, fault, steps[:index] + steps[index + 1 :])


def test_a_convention_that_is_declared_is_no_finding():
    name = "banners last two days"
    _, campaign = search(MUTANTS[name], banner_seconds=48 * 3_600)

    assert campaign.faults == []
    assert campaign.tally.accepted["place_banner"] > 0


def test_another_order_within_ties_is_a_convention_and_no_broken_rule():
    _, campaign = search(
        Mutant("", RANKING, "~SafeCast.toUint64(pawn)", "SafeCast.toUint64(pawn)"),
        Mutant("", RANKING, "~uint64(entry)", "uint64(entry)"),
    )

    assert [fault.clause for fault in campaign.faults] == ["ST-PRIZE-6"]


def known(name):
    (fault,) = (each for each in GAME.known_faults() if each.name == name)
    return [Mutant(fault.clause, *edit) for edit in fault.edits]


def test_frequent_faults_do_not_hide_a_rare_one():
    # The model can go on from the first, and not from the second.
    faults = [MUTANTS["release"], *known("new-shares-earn"), *known("expired-hash-rolls")]
    subject = with_faults(GAME.name, faults)
    campaign = run_campaign(subject, Plan("revm", seed=0, calls=5_000))

    assert sorted(each.clause for each in campaign.faults) == sorted({e.clause for e in faults})
