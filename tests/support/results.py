"""Reports of made-up campaigns, for outcomes that a short real run cannot have."""

from referee.chain.solc.artifacts import Artifact
from referee.fuzz.campaign import Campaign, Plan
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.deployment import Contract
from referee.fuzz.game.evidence import EFFECT, Exercise, Goal, Tally
from referee.fuzz.game.trace import Intent, Trace
from referee.fuzz.owner_stage import OwnerStage
from referee.fuzz.probing.entry_points import Probing
from referee.reports.assembly.results import Stages, assemble_game, assemble_report
from referee.spec.results.decisions import Accounting, Decision, Target
from referee.spec.results.findings import Difference, in_units
from referee.spec.results.privileges import Access, Privileges
from referee.spec.results.routes import Route, SourceLine

PUBLISHED, CONVENTION, SOLVENCY = "SW-RENT-1", "SW-FUND-5", "SW-FUND-8"
ONE_WEI_SHORT = Difference(
    "rent of deed 1", in_units(24 * 10**18, "IMD", 18), in_units(24 * 10**18 - 1, "IMD", 18)
)

WITHDRAW, SWEEP = Target("Game", "withdraw()"), Target("Game", "sweep()")
SUPPLY = "No token has a supply above 2^128."
_ABI = [
    {"type": "function", "name": name, "inputs": [], "stateMutability": mutability}
    for name, mutability in (("withdraw", "nonpayable"), ("sweep", "nonpayable"), ("pot", "view"))
]
_PRIVILEGES = Privileges(
    (
        Access(WITHDRAW, ("anyone",), ("nonReentrant",), (("anyone", "Game.balances[]"),)),
        Access(SWEEP, ("keeper", "owner"), ("onlyStaff",), (("owner", "Game.pot"),)),
    )
)


def fault(clause, *, confirmed=True, difference=ONE_WEI_SHORT, steps=2, **fields):
    step = Intent("deposit", load_game("swarmopoly").setting.actors[1], {"amount": 10**18}, 3601, 1)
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


def decision(status, line=7, reason="It can only revert.", *, offset=16, file="Game.sol"):
    """With no `line` it has no source."""
    place = SourceLine(file, line, "Game.withdraw", "pay(rent);") if line else None
    return Decision("Game", False, offset, "branch", status, "a check", reason, place, (WITHDRAW,))


def ran(kind="move", caller="owner", *, line=7, allowed_as=None, amount="all"):
    path = (SourceLine("Game.sol", line, "Game.sweep", "pay();"),) if line else ()
    return Route(kind, caller, "IMD", "the caller", amount, path, allowed_as)


def owner_stage(*decisions, routes=None, privileges=_PRIVILEGES, full_exits=2):
    artifact = Artifact("Game", "Game.sol", [*_ABI, {"type": "receive"}], b"", b"", "", {})
    routes = routes or {WITHDRAW: (ran(caller="anyone", allowed_as="compared with the model"),)}
    return OwnerStage(
        contracts={"Game": Contract(1, artifact, {"withdraw()": "withdraw"})},
        accounting=Accounting(1_500, decisions, (SUPPLY,), routes),
        privileges=privileges,
        probing=Probing([SWEEP], Tally(), games=2, full_exits=full_exits, faults=[]),
    )


class Unchanged:
    """The history of made-up findings, whose code is always what it was."""

    def change(self, earlier, finding, fault):
        return None

    def bytecode(self, *, whole):
        return []


def report_of(
    campaign,
    owner=None,
    *,
    interrupted=False,
    contracts=None,
    attach=lambda path, text: path,
    accepted=(),
    earlier=None,
):
    game = load_game("swarmopoly")
    result = assemble_game(
        game,
        game.spec.conventions(),
        Stages(campaign, owner=owner),
        attach,
        contracts=contracts,
        build=None,
        interrupted=interrupted,
        accepted=accepted,
        history=Unchanged(),
        earlier=earlier,
    )
    scope = ["fuzz", "owner"] if owner else ["fuzz"]
    return assemble_report([result], scope, 0, interrupted=interrupted, accepted=accepted)
