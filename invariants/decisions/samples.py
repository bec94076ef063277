"""Picks, from all that ran, the instances of decisions that went only one way."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from referee.chain.bytecode import COMPARISONS, Op
from referee.invariants.decisions.evidence import Evidence, Site
from referee.invariants.decisions.run import Role, Sample
from referee.invariants.decisions.terms import (
    Source,
    Term,
    shape_of,
    sources_of,
    stored_word,
    without_negation,
)

_OF_A_SHAPE = 3


class Samples:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._missing = evidence, cache(self._find_missing)
        self.one_sided: defaultdict[Site, dict[object, list[Sample]]] = defaultdict(dict)
        # A shared function can go both ways, and only one way for one of its callers.
        self._in_context: dict[tuple[Site, ...], Sample | None] = {}

    def _find_missing(self, site: Site, role: Role) -> list[bool]:
        missing = self._evidence.compared.missing(site)
        unprobed = self._evidence.probed.missing(site)
        return [each for each in missing if role != "probed" or each in unprobed]

    def wants(self, site: Site, opcode: int) -> bool:
        """Arithmetic that has cut a number, or let one through, hides nothing."""
        recordings = self._evidence.compared, self._evidence.probed
        ran = [each.comparisons[site] for each in recordings if site in each.comparisons]
        # The outcome of a mask of a few bits is whether it left any.
        narrow = opcode == Op.AND and any(min(each.most) < 255 for each in ran)
        return opcode in COMPARISONS or narrow or any(not each.outcomes[1] for each in ran)

    def note(self, sample: Sample) -> None:
        site, role = sample.trail[-1], sample.run.role
        missing = self._missing(site, role)
        if sample.opcode not in (Op.JUMPI, *COMPARISONS):
            if not self._may_decide(sample, missing):
                return
        elif not missing:
            self._note_context(sample)
            return
        shape = role, *map(shape_of, sample.operands)
        kept = self.one_sided[site].setdefault(shape, [])
        if len(kept) < _OF_A_SHAPE and all(sample.run is not each.run for each in kept):
            kept.append(sample)

    def _may_decide(self, sample: Sample, missing: list[bool]) -> bool:
        """Arithmetic decides something if it never cut a number, or never let one through."""
        if cut := sample.cut:
            recording = (
                self._evidence.probed if sample.run.role == "probed" else self._evidence.compared
            )
            most = recording.comparisons[sample.trail[-1]].most[sample.operands.index(cut[0])]
            return most < cut[1] <= cut[0].support
        result = sample.result
        hidden = isinstance(result, Term) and sources_of(result) & Source.SETTING
        if sample.run.role == "setup" and sources_of(result) & Source.STORAGE:
            # No time passes between the steps of a deployment.
            return False
        return bool(hidden and missing == [True] and sample.opcode in (Op.AND, Op.DIV, Op.SHR))

    def _note_context(self, sample: Sample) -> None:
        key = sample.trail[-2:]
        if key not in self._in_context:
            self._in_context[key] = sample if sample.run.role == "compared" else None
        elif (first := self._in_context[key]) and first.outcome != sample.outcome:
            self._in_context[key] = None

    def in_context(self) -> Iterator[Sample]:
        """Those that compare something with a constant, and always came out the same there."""
        for sample in filter(None, self._in_context.values()):
            term, _ = without_negation(sample.result, True)
            if (
                isinstance(term, Term)
                and term.op in (*COMPARISONS, Op.SUB)
                and not stored_word(term)
            ) and any(isinstance(each, int) and each > 1 for each in term.args):
                yield sample._replace(in_context=True)
