from referee.chain.evm.engines import resolve_engine
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.faults import Failure
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.evidence import EFFECT, Goal, Tally
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.fuzz.triage.grouping import Triage


def triage_of_a_phantom(*, after_another, stopped=False):
    step = Intent("deposit", "player 1", {"amount": 5})
    divergence = Divergence(0, "deposit", "state", "it differs", (Goal("SW-FUND-1", EFFECT),), ())
    subject = Subject.compile(load_game("swarmopoly"))
    triage = Triage(subject, resolve_engine("auto"), Tally(), lambda: stopped, lambda _: None)
    faults = triage.run([Failure({}, (step,), divergence, 0, after_another)])
    return [(fault.clause, fault.confirmed) for fault in faults]


def test_a_failure_that_does_not_replay_is_unconfirmed_and_never_dropped():
    assert triage_of_a_phantom(after_another=False) == [("SW-FUND-1", False)]
    assert triage_of_a_phantom(after_another=True) == [("SW-FUND-1", False)]


def test_an_interruption_keeps_a_failure_unjudged():
    assert triage_of_a_phantom(after_another=False, stopped=True) == [("SW-FUND-1", None)]
