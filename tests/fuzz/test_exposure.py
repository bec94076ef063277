"""Who can cause a fault, and whether it locks money, however long its trace is."""

from dataclasses import replace

import pytest

from referee.fuzz.campaign import Plan, run_campaign
from referee.fuzz.differential.faults import MOST_STEPS_TO_CUT
from referee.fuzz.game.trace import Intent
from referee.fuzz.triage.exposure import Exposure, exposure_of
from support.mutants import GAME, MUTANTS, Mutant
from support.rebuilt import with_faults

pytestmark = pytest.mark.revm

PAUSE_REFUSED = Mutant("", GAME, "rollsPaused = ", "require(!pauseRolls); rollsPaused = ")


@pytest.mark.parametrize(
    ("mutant", "expected"),
    [
        (PAUSE_REFUSED, Exposure("the owner")),
        (MUTANTS["pause stops withdrawals"], Exposure(locks_money=True)),
    ],
    ids=["by the owner alone", "a refused payout"],
)
def test_a_long_trace_is_rated_as_a_short_one(mutant, expected):
    subject = with_faults("swarmopoly", [mutant])
    short, *_ = run_campaign(subject, Plan("revm", 0, calls=3_000)).faults
    idle = [Intent("fund_pot", "owner", {"amount": 1})] * MOST_STEPS_TO_CUT
    long = replace(short, trace=replace(short.trace, steps=(*idle, *short.trace.steps)))

    assert exposure_of(subject, short) == exposure_of(subject, long) == expected
