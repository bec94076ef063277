"""Reports of made-up campaigns, for outcomes that a short real run cannot have."""

from referee.fuzz.blame import Divergence
from referee.fuzz.campaign import Campaign, Plan
from referee.fuzz.evidence import EFFECT, Exercise, Goal, Tally
from referee.fuzz.game import load_game
from referee.fuzz.trace import Intent, Trace
from referee.fuzz.triage import Fault
from referee.reports.assembly import Stages, assemble_game, assemble_report
from referee.spec.findings import Difference, in_units

PUBLISHED, CONVENTION, SOLVENCY = "SW-RENT-1", "SW-FUND-5", "SW-FUND-8"
ONE_WEI_SHORT = Difference(
    "rent of deed 1", in_units(24 * 10**18, "IMD", 18), in_units(24 * 10**18 - 1, "IMD", 18)
)


def fault(clause, *, confirmed=True, difference=ONE_WEI_SHORT, steps=2, **fields):
    step = Intent("deposit", load_game("swarmopoly").actors[1], {"amount": 10**18}, 3601, 1)
    suspects = (Goal(clause, EFFECT),)
    divergence = Divergence(
        steps - 1, "deposit", "state", "the outcome differs", suspects, (difference,)
    )
    short, long = (Trace("swarmopoly", {}, (step,) * n, clause=clause) for n in (steps, steps + 3))
    return Fault(clause, divergence, short, long, True, confirmed, actions={"deposit"}, **fields)


def campaign(*faults, unexercised=()):
    exercise = {
        id: Exercise(7, (Goal(id, EFFECT),) if id in unexercised else ())
        for id in load_game("swarmopoly").rules.clauses
    }
    tally = Tally()
    tally.accepted["deposit"], tally.refused["deposit"] = 1_200, 34
    return Campaign(Plan("revm", 0), 1_234, 1_200, 3, 1.5, "d" * 64, tally, exercise, list(faults))


def report_of(campaign, *, interrupted=False, contracts=None, attach=lambda path, text: path):
    game = load_game("swarmopoly")
    result = assemble_game(
        game,
        game.conventions(),
        Stages(campaign),
        attach,
        contracts=contracts,
        build=None,
        interrupted=interrupted,
    )
    return assemble_report([result], ["fuzz"], 0, interrupted=interrupted)
