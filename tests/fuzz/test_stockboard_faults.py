import pytest

from referee.fuzz.campaign import Plan, run_campaign
from referee.fuzz.game import load_game
from referee.fuzz.replay import replay
from referee.fuzz.subject import Subject
from support.mutants import edit
from support.stockboard_mutants import HEADLINE_FAULTS, MUTANTS, RANKING, plant

GAME = load_game("stockboard")
CALLS = 2_500


@pytest.fixture(autouse=True)
def _needs_revm():
    pytest.importorskip("pyrevm", reason="these searches would take an hour on py-evm")


def search(folder, **conventions):
    subject = Subject.compile(GAME, folder, conventions)
    return subject, run_campaign(subject, Plan("revm", seed=0, calls=CALLS))


def shows(subject, trace, steps):
    divergences = replay(subject, "revm", trace.setup, steps).divergences
    return any(trace.clause in each.clauses + each.invariants for each in divergences)


@pytest.mark.parametrize("name", HEADLINE_FAULTS)
def test_a_fault_is_found_once_blamed_on_its_clause_and_minimal(name, tmp_path):
    subject, campaign = search(plant(tmp_path, name))

    assert [fault.clause for fault in campaign.faults] == [MUTANTS[name].clause]
    (fault,) = campaign.faults
    steps = fault.trace.steps
    assert fault.minimal
    assert fault.confirmed
    assert shows(subject, fault.trace, steps)
    for index in range(len(steps)):
        assert not shows(subject, fault.trace, steps[:index] + steps[index + 1 :])


def test_a_convention_that_is_declared_is_no_finding(tmp_path):
    name = "banners last two days"
    _, campaign = search(plant(tmp_path, name), banner_seconds=48 * 3_600)

    assert campaign.faults == []
    assert campaign.tally.accepted["place_banner"] > 0


def test_another_order_within_ties_is_a_convention_and_no_broken_rule(tmp_path):
    folder = plant(tmp_path)
    edit(folder, RANKING, "~SafeCast.toUint64(pawn)", "SafeCast.toUint64(pawn)")
    edit(folder, RANKING, "~uint64(entry)", "uint64(entry)")

    _, campaign = search(folder)

    assert [fault.clause for fault in campaign.faults] == ["ST-PRIZE-6"]
