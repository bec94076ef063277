"""The directed search: long lives first, and then the decisions that are still untaken."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from referee.fuzz.campaign import Campaign
from referee.fuzz.differential.faults import Fault
from referee.fuzz.directed.ahead import Ahead
from referee.fuzz.directed.lives import Lives
from referee.fuzz.directed.player import Player
from referee.fuzz.directed.pursuit import Pursuit
from referee.fuzz.game.subject import Subject
from referee.invariants.decisions.leads import Guide
from referee.spec.results.decisions import LATER, Accounting, Decision
from referee.spec.results.gas import Curve

log = logging.getLogger("referee")

# The least that is spent on leads. Otherwise it is as many steps as the search had calls.
_LEAST_STEPS = 10_000


@dataclass(frozen=True)
class Directed:
    games: int
    calls: int
    faults: list[Fault]
    # The most that each action used, and the cap.
    gas: Mapping[str, int]
    cap: int
    curves: Sequence[Curve]
    left_out: Sequence[str]
    unfinished: Sequence[str]

    @classmethod
    def of(cls, player: Player, lives: Lives) -> "Directed":
        return cls(
            games=player.games,
            calls=player.calls,
            faults=player.faults,
            gas=player.gas,
            cap=lives.cap,
            curves=lives.curves(),
            left_out=lives.left_out,
            unfinished=lives.unfinished,
        )


def search_directed(
    subject: Subject,
    campaign: Campaign,
    known: Sequence[Fault],
    accounting: Accounting,
    guide: Guide,
    interrupted: Callable[[], bool],
    ahead: Ahead | None = None,
) -> tuple[Directed, Accounting]:
    """Give also the account of decisions as it stands afterwards."""
    plan = campaign.plan

    def should_stop() -> bool:
        rules, faults = subject.game.rules.clauses, [*known, *player.faults]
        broken = (rules[e.clause].tier == "published" and e.is_shown for e in faults)
        return (plan.fail_fast and any(broken)) or interrupted()

    player = Player(
        subject, plan.engine, plan.seed, campaign.tally, known, campaign.failures, should_stop
    )
    log.info("Playing long games of %s, and aiming at untaken decisions", subject.game_name)
    lives = Lives(player, ahead)
    lives.play(guide.widest_odd_mask)
    pursuit = Pursuit(player, guide)
    pursuit.run(max(campaign.calls, _LEAST_STEPS))
    decisions = tuple(_after(each, pursuit) for each in accounting.decisions)
    for each in decisions:
        if each.place and (fault := pursuit.trials.broken.get(each.site)):
            fault.lines = [*dict.fromkeys([*fault.lines, each.place])]
    return Directed.of(player, lives), replace(accounting, decisions=decisions)


def _after(decision: Decision, pursuit: Pursuit) -> Decision:
    """A game that was aimed at a decision shows too little around it to clear it."""
    site, reason = decision.site, decision.reason
    if fault := pursuit.trials.broken.get(site):
        shown = f"A directed game went the other way, and broke {fault.clause}."
        reason = f"{reason} {shown}" if decision.status == "open" else shown
        return replace(decision, status="broken", ground="broken by a directed game", reason=reason)
    if decision.status != "open":
        return decision
    if games := pursuit.trials.harmless[site]:
        played = "1 directed game" if games == 1 else f"{games} directed games"
        return replace(decision, reason=f"{reason} In {played} that tried it, nothing differed.")
    if growth := pursuit.late.get(site):
        needs = f"It takes {growth.size:,} {growth.dimension.name}. That is beyond the lifetime."
        what = "It can cut a count." if decision.kind == "cast" else "It can go another way."
        return replace(decision, status="cleared", ground=LATER, reason=f"{what} {needs}")
    if growth := pursuit.too_far.get(site):
        needs = f"It takes {growth.size:,} {growth.dimension.name}, which is too many to play."
        return replace(decision, reason=f"{reason} {needs}")
    return decision
