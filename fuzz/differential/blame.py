"""A divergence, and the clauses that could be behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.fuzz.game.evidence import ACCEPTED, ALONE, EFFECT, Goal, Tally
from referee.spec.call import Call, Note, Rounding
from referee.spec.clauses import Clause
from referee.spec.results.findings import Difference
from referee.spec.views import Key

Symptom = Literal["accepted", "refused", "state", "invariant"]
# A fact that differs too, where no effect accounts for any. It is likely worked out from the first.
_DOWNSTREAM = "downstream"
_ROUNDING = "rounding"


@dataclass(frozen=True)
class Divergence:
    """The contracts departed from the rules at `step`, counted from 0.

    `suspects` come likeliest first, each as the observation that failed. `invariants` are the
    clauses that the contracts' own state broke at that step, and `places` the views that differed.
    """

    step: int
    action: str
    symptom: Symptom
    summary: str
    suspects: tuple[Goal, ...]
    differences: tuple[Difference, ...]
    invariants: tuple[str, ...] = ()
    places: tuple[tuple[str, Key], ...] = ()
    # Met in a sweep between steps, so that its cause may lie at an earlier one.
    late: bool = False
    # What tells two faults in one action apart: the guards, the error, or the facts that differ.
    traits: frozenset[str] = frozenset()

    @property
    def signature(self) -> tuple[object, ...]:
        return self.action, self.symptom, self.clauses, self.traits

    def is_like(self, other: "Divergence") -> bool:
        """Whether one mistake could explain both, whatever their actions."""
        same_traits = self.traits == other.traits or bool(self.traits & other.traits)
        return self.symptom == other.symptom and same_traits

    @property
    def lasts(self) -> bool:
        """A step that only one side accepts is undone, and leaves no mark."""
        return self.symptom in ("state", "invariant")

    @property
    def may_be_rounding(self) -> bool:
        return any(each.action == _ROUNDING for each in self.suspects)

    @property
    def is_faint(self) -> bool:
        """Whether its values agree to nine digits, which would hide how bad the fault is."""
        pairs = [(each.expected.raw or 0, each.actual.raw or 0) for each in self.differences]
        return self.symptom == "state" and all(abs(a - b) * 10**9 < abs(a) for a, b in pairs)

    @property
    def clauses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(suspect.clause for suspect in self.suspects))

    def likeliest(self, tally: Tally) -> tuple[str, ...]:
        """Leave out the suspects that the run saw working, unless that is all of them."""
        proper = [each for each in self.suspects if each.kind != _DOWNSTREAM]
        explained = max((tally.failed[each] for each in proper if not tally.seen[each]), default=0)
        # A wrong share of a few wei comes out right, so a rare success does not clear a suspect.
        failing = [e for e in proper if 3 * tally.seen[e] <= max(tally.failed[e] - explained, 0)]
        return tuple(dict.fromkeys(each.clause for each in failing or self.suspects))

    def has_one_culprit(self, tally: Tally) -> bool:
        """Whether a suspect has failed again and never worked, and the others have all worked."""
        failing = {e.clause for e in self.suspects if tally.failed[e] > 1 and not tally.seen[e]}
        likeliest, *others = self.likeliest(tally)
        return len(self.clauses) == 1 or (not others and failing == {likeliest})


def suspects_of_acceptance(call: Call) -> list[Goal]:
    """The contracts accepted what these guards refuse."""
    return [Goal(each.clause.id, ALONE, call.action, each.reason) for each in call.failed]


def suspects_of_refusal(call: Call) -> list[Goal]:
    """The contracts refused a legal call: all such calls, or those in some circumstance."""
    permits = [Goal(clause.id, ACCEPTED, call.action, case) for clause, case, _ in call.permits]
    limits = [Goal(each.clause.id, edge, call.action, each.reason) for each, edge in call.edges]
    return permits + limits


def suspects_of_state(
    calls: Sequence[Call], differing: Mapping[str, Clause], differences: Sequence[Difference]
) -> list[Goal]:
    """Both sides accepted the calls, and ended up apart."""
    roundings = [
        Goal(each.clause.id, EFFECT, _ROUNDING)
        for each in roundings_behind(calls, differing, differences)
    ]
    rounders = {each.clause for call in calls for each in call.roundings}
    effects = [note for call in calls for note in call.effects if note.clause not in rounders]
    return roundings + _likeliest_effects(effects, differing)


def published_effects(calls: Sequence[Call], differing: Mapping[str, Clause]) -> list[Goal]:
    """The promises that the calls should have kept, about the facts that differ."""
    return [
        Goal(note.clause.id, EFFECT, "", note.case)
        for call in calls
        for note in call.effects
        if note.counts
        and note.clause.tier == "published"
        and note.clause.changes & differing.keys()
    ]


def roundings_behind(
    calls: Sequence[Call], differing: Mapping[str, Clause], differences: Sequence[Difference]
) -> list[Rounding]:
    """The calls' roundings that could account for all of the differences."""
    if any(each.actual.raw is None for each in differences):
        return []
    gap = max(abs((each.expected.raw or 0) - (each.actual.raw or 0)) for each in differences)
    return [
        each
        for call in calls
        for each in call.roundings
        if gap <= each.dust and differing.keys() <= each.clause.changes
    ]


def _likeliest_effects(effects: Sequence[Note], differing: Mapping[str, Clause]) -> list[Goal]:
    """Find the effects that best explain the `differing` facts, given with their default clauses.

    A fault spoils later effects of the same call but not earlier ones. So look at the fact that
    was settled first, and among the effects that wrote it prefer those that explain the most.
    """
    last_writer = {
        fact: position
        for position, note in enumerate(effects)
        for fact in note.clause.changes
        if fact in differing
    }
    if not last_writer:
        first, *others = dict.fromkeys(differing.values())
        return [Goal(first.id, EFFECT), *(Goal(each.id, _DOWNSTREAM) for each in others)]

    first_settled = min(last_writer.values())
    roots = {fact for fact, position in last_writer.items() if position == first_settled}
    writers = [note for note in effects if note.clause.changes & roots]
    most = max(len(note.clause.changes & differing.keys()) for note in writers)
    best = [note for note in writers if len(note.clause.changes & differing.keys()) == most]
    best.sort(key=lambda note: (not note.counts, len(note.clause.changes)))
    return [Goal(note.clause.id, EFFECT, "", note.case) for note in best]
