"""What a run must see before a clause counts as exercised, and the tally of what it saw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from referee.fuzz.game.definition import Game
from referee.fuzz.game.survey import survey
from referee.spec.call import JUST_PAST, ON_THE_LIMIT, Call
from referee.spec.clauses import Clause

PASSES = "passes"
ALONE = "refuses alone"
ACCEPTED = "accepted"
EFFECT = "effect"
HOLDS = "holds"


class Goal(NamedTuple):
    """One observation in support of a clause. Plain tuples of these fields stand in for it."""

    clause: str
    kind: str
    action: str = ""
    detail: str = ""

    def __str__(self) -> str:
        if self.kind == EFFECT:
            return f"its effect: {self.detail}" if self.detail else "its effect, other than zero"
        if self.kind == HOLDS:
            return "a check of it on the contracts' own state"
        if self.kind == ACCEPTED:
            return f"{self.action} accepted" + (f": {self.detail}" if self.detail else "")
        outcome = {
            PASSES: "accepted past the guard",
            ALONE: "refused only because",
            ON_THE_LIMIT: "accepted on the limit of the guard",
            JUST_PAST: "refused one past the limit, only because",
        }[self.kind]
        return f'{self.action} {outcome} "{self.detail}"'


GoalKey = tuple[str, str, str, str]
# A token's symbol and decimals, and the two parties.
Flow = tuple[tuple[str, int], str, str]


def guard_evidence(call: Call) -> Iterator[GoalKey]:
    """What a call's guards show, if the contracts accept or refuse it as the model does."""
    action = call.action
    if len(call.failed) == 1:
        refusal = call.failed[0]
        yield refusal.clause.id, ALONE, action, refusal.reason
        if (refusal, JUST_PAST) in call.edges:
            yield refusal.clause.id, JUST_PAST, action, refusal.reason
    elif not call.failed:
        for refusal in call.passed:
            yield refusal.clause.id, PASSES, action, refusal.reason
        for refusal, edge in call.edges:
            yield refusal.clause.id, edge, action, refusal.reason
        for clause, case, _ in call.permits:
            yield clause.id, ACCEPTED, action, case


class Tally:
    """Counts calls on which the model and the contracts agreed."""

    def __init__(self) -> None:
        self.seen: Counter[GoalKey] = Counter()
        # The suspects of those on which they did not.
        self.failed: Counter[GoalKey] = Counter()
        self.accepted: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()
        # Calls made with a value that Z3 solved a guard for.
        self.solved: Counter[str] = Counter()
        # The most that an accepted call of each action used.
        self.gas: Counter[str] = Counter()
        self.transfers: Counter[Flow] = Counter()
        self.volume: Counter[Flow] = Counter()

    def agreed(self, call: Call) -> None:
        self.seen.update(guard_evidence(call))
        self.seen.update({(c.id, EFFECT, "", case) for c, case, counts in call.effects if counts})

    def held(self, clause: Clause) -> None:
        self.seen[clause.id, HOLDS, "", ""] += 1

    def add(self, other: "Tally") -> None:
        self.seen.update(other.seen)
        self.failed.update(other.failed)
        self.accepted.update(other.accepted)
        self.refused.update(other.refused)
        self.solved.update(other.solved)
        self.gas |= other.gas
        self.transfers.update(other.transfers)
        self.volume.update(other.volume)


@dataclass(frozen=True)
class Exercise:
    """`observations` support the clause. It is exercised only if nothing is `missing`."""

    observations: int
    missing: tuple[Goal, ...]

    @property
    def count(self) -> int:
        return 0 if self.missing else self.observations


def exercise_by_clause(goals: Mapping[str, Sequence[Goal]], tally: Tally) -> dict[str, Exercise]:
    observations: Counter[str] = Counter()
    reached = set(tally.seen)
    for (clause, kind, _, _), count in tally.seen.items():
        observations[clause] += count
        if kind == EFFECT:  # Any case of an effect shows the effect.
            reached.add(Goal(clause, EFFECT))
    return {
        clause: Exercise(observations[clause], tuple(g for g in needed if g not in reached))
        for clause, needed in goals.items()
    }


@cache
def goals_of(game: Game, conventions: Any) -> dict[str, list[Goal]]:
    """Every guard, limit, permit and case of each clause. No clause is without a goal."""
    spec, goals = game.spec, []
    for name, action in spec.actions.items():
        for each in survey(action, spec.new_model(conventions), conventions):
            if isinstance(each, Clause):
                goals.append(Goal(each.id, ACCEPTED, name))
            else:
                kinds = (PASSES, ALONE, *(ON_THE_LIMIT, JUST_PAST) * each.is_limit)
                goals += [Goal(each.refusal.clause.id, k, name, each.refusal.reason) for k in kinds]
        permits = game.cases.permits_of(name, conventions)
        goals += [Goal(each.clause.id, ACCEPTED, name, each.name) for each in permits]
    for clause in game.rules.clauses.values():
        cases = [""] * bool(clause.changes) + game.cases.names.get(clause, [])
        goals += [Goal(clause.id, EFFECT, "", case) for case in cases]
    watched = [*game.monitor.judged(spec), spec.safety.exit, spec.safety.views]
    watched += [each.clause for each in game.added_invariants]
    goals += [Goal(clause.id, HOLDS) for clause in watched]
    return {
        clause: [goal for goal in dict.fromkeys(goals) if goal.clause == clause]
        or [Goal(clause, EFFECT)]
        for clause in game.rules.clauses
    }
