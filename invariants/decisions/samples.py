"""Picks, from all that ran, the instances of decisions that went only one way."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain

from referee.chain.bytecode import COMPARISONS, Op
from referee.chain.recording import MOST_CALLERS
from referee.invariants.decisions.evidence import Evidence, Site
from referee.invariants.decisions.run import Role, Sample
from referee.invariants.decisions.terms import (
    Source,
    Term,
    shape_of,
    sources_of,
    without_negation,
)

# Each comes from another path. An outcome that can do more than revert is worth more of them.
_FEW, _MANY = 3, 24


class Samples:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._missing = evidence, cache(self._find_missing)
        self.one_sided: defaultdict[Site, dict[object, list[Sample]]] = defaultdict(dict)
        # A shared function can go both ways, and only one way for one of its callers.
        self._in_context: dict[tuple[Site, ...], list[Sample] | None] = {}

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
        reverts = sample.fork and sample.run.jumps[sample.jumps].is_guard
        _keep(
            self.one_sided[site].setdefault(shape, []),
            sample,
            _FEW if reverts or sample.cut else _MANY,
        )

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
        key = sample.trail[-1 - MOST_CALLERS :]
        if (
            sample.run.role == "compared"
            and (kept := self._in_context.setdefault(key, [])) is not None
        ):
            if kept and kept[0].outcome != sample.outcome:
                self._in_context[key] = None
            else:
                _keep(kept, sample, _MANY)

    def in_context(self) -> Iterator[Sample]:
        """Those that compare something with a constant, and always came out the same there."""
        for sample in chain.from_iterable(filter(None, self._in_context.values())):
            term, _ = without_negation(sample.result, True)
            compared = (
                term.args if isinstance(term, Term) and term.op in (*COMPARISONS, Op.SUB) else ()
            )
            if any(isinstance(each, int) and each > 1 for each in compared):
                yield sample._replace(in_context=True)


def _keep(kept: list[Sample], sample: Sample, most: int) -> None:
    if len(kept) < most and not (kept and kept[-1].run is sample.run):
        kept.append(sample)
