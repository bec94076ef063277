"""A whole campaign: a search, and then triage of what it saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from referee.fuzz.differential.confirmation import JUDGE
from referee.fuzz.differential.faults import Failure, Fault
from referee.fuzz.game.evidence import Exercise, Tally, exercise_by_clause, goals_of
from referee.fuzz.game.observability import obscured_clauses
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.corpus import Corpus
from referee.fuzz.search.discoveries import Discoveries
from referee.fuzz.search.runner import SHARD_CALLS, Plan, Progress, Search, search
from referee.fuzz.search.shard import Shard
from referee.fuzz.triage.grouping import Triage
from referee.invariants.decisions.dataflow.evidence import Evidence
from referee.spec.clauses import Observed

__all__ = [
    "SHARD_CALLS",
    "Campaign",
    "Plan",
    "Progress",
    "Search",
    "campaign_of",
    "run_campaign",
    "search",
    "triage",
]

# About what it takes to see most clauses work.
_WITNESS_CALLS = 2_000


@dataclass(frozen=True)
class Campaign:
    """`calls` and `accepted` leave out the game's uncounted actions, which `tally` includes."""

    plan: Plan
    calls: int
    accepted: int
    games: int
    seconds: float
    digest: str
    tally: Tally
    exercise: dict[str, Exercise]
    faults: list[Fault]
    # The clauses that the binding does not let us see in full.
    obscured: Mapping[str, Observed] = field(default_factory=dict)
    discoveries: Discoveries = field(default_factory=Discoveries)
    budget: int | None = None
    # Those of the calls that came from the corpus.
    replayed: int = 0
    evidence: Evidence = field(default_factory=Evidence)
    failures: Sequence[Failure] = ()
    divergent: Sequence[Failure] = ()


def triage(
    subject: Subject,
    plan: Plan,
    found: Search,
    interrupted: Callable[[], bool] = lambda: False,
    announce: Callable[[str], None] = lambda activity: None,
) -> list[Fault]:
    tally, failures = found.tally, found.failures
    cut_short = plan.fail_fast and plan.engine != JUDGE and found.calls < _WITNESS_CALLS
    met = [each.divergence for each in failures]
    if cut_short and any(len(each.clauses) > 1 for each in met):
        # So few calls clear no suspect, and the same fault may show more plainly in later ones.
        tally = Tally()
        tally.add(found.tally)

        def has_seen_enough(*_: int) -> bool:
            return interrupted() or all(each.has_one_culprit(tally) for each in met)

        shard = Shard(subject, plan.engine, 0, _WITNESS_CALLS, check_in=has_seen_enough)
        shard.tally = tally
        more = shard.run()
        failures += [
            each
            for each in more.failures
            if any(e.action == each.divergence.action and e.is_like(each.divergence) for e in met)
        ]
    return Triage(subject, plan.engine, tally, interrupted, announce).run(failures)


def run_campaign(
    subject: Subject,
    plan: Plan,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    interrupted: Callable[[], bool] = lambda: False,
) -> Campaign:
    """Once `interrupted` answers true, wind up at once with what has been seen so far."""
    game, clauses = subject.game, subject.game.rules.clauses
    conventions = frozenset(id for id in clauses if clauses[id].tier != "published")
    eager = replace(plan, going_past=conventions)
    found = search(subject, eager, on_progress, interrupted)

    def announce(activity: str) -> None:
        on_progress(Progress(found.calls, found.budget, len(found.failures), activity))

    faults = triage(subject, plan, found, interrupted, announce)
    broken = any(each.is_shown and each.clause not in conventions for each in faults)
    if any(map(eager.stops_at, found.failures)) and not (broken or interrupted()):
        # What stopped the search turned out to break no rule.
        whole = run_campaign(subject, replace(plan, fail_fast=False), on_progress, interrupted)
        return replace(whole, plan=plan)
    if plan.corpus and not interrupted():
        corpus = Corpus(plan.corpus, game)
        for fault in faults:
            corpus.keep("failures", fault.trace)
        # A fault's own trace names its clause, so it is never one of these.
        for path in found.unminimised:
            path.unlink(missing_ok=True)
    return campaign_of(subject, plan, found, faults)


def campaign_of(subject: Subject, plan: Plan, found: Search, faults: list[Fault]) -> Campaign:
    game, tally = subject.game, found.tally
    return Campaign(
        plan,
        found.calls,
        sum(n for name, n in tally.accepted.items() if name not in game.uncounted_actions),
        found.games,
        found.seconds,
        found.digest,
        tally,
        exercise_by_clause(goals_of(game, subject.conventions), tally),
        faults,
        obscured_clauses(game, subject.conventions),
        found.discoveries,
        found.budget,
        found.replayed,
        found.evidence,
        found.failures,
        found.divergent,
    )
