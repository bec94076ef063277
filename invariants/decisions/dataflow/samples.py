"""Picks, from all that ran, the instances of decisions that went only one way."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain

from referee.chain.bytecode import COMPARISONS, Op
from referee.chain.evm.recording import MOST_CALLERS
from referee.invariants.decisions.dataflow.evidence import Evidence, Role, Site
from referee.invariants.decisions.dataflow.run import Sample
from referee.invariants.decisions.dataflow.terms import (
    Source,
    Term,
    Word,
    is_op,
    is_variable,
    operands,
    shape_of,
    sources_of,
    without_negation,
)

# Each comes from another path. An outcome that can do more than revert is worth more of them.
_FEW, _MANY = 3, 24
# What these give is zero up to some value.
_STEPS = (Op.AND, Op.DIV, Op.SHR)


class Samples:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._missing = evidence, cache(self._find_missing)
        self.one_sided: defaultdict[Site, dict[object, list[Sample]]] = defaultdict(dict)
        # Quotients that were always zero. Sound code has many, so they leave nothing open.
        self.zeros: dict[Site, Sample] = {}
        self._divisions: dict[object, list[Sample] | None] = {}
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
        return (
            opcode in (*COMPARISONS, Op.DIV, Op.MOD)
            or narrow
            or any(not each.outcomes[1] for each in ran)
        )

    def note(self, sample: Sample) -> None:
        site, role = sample.trail[-1], sample.run.role
        missing = self._missing(site, role)
        if sample.opcode in (Op.DIV, Op.MOD) and True not in missing:
            self._note_division(sample)
            return
        if sample.opcode not in (Op.JUMPI, *COMPARISONS):
            if not self._may_decide(sample, missing):
                return
        elif not missing:
            self._note_context(sample)
            return
        kept = self.one_sided[site].setdefault((role, *map(shape_of, sample.operands)), [])
        reverts = sample.fork and sample.run.jumps[sample.jumps].is_guard
        _keep(kept, sample, _FEW if reverts or sample.cut else _MANY)

    def _may_decide(self, sample: Sample, missing: list[bool]) -> bool:
        """Arithmetic decides something if it never cut a number, or never let one through."""
        if cut := sample.cut:
            seen = self._evidence.recording(sample.run.role).comparisons[sample.trail[-1]]
            return seen.most[sample.operands.index(cut[0])] < cut[1] <= cut[0].support
        result = sample.result
        if sample.run.role == "setup" and sources_of(result) & Source.STORAGE:
            # No time passes between the steps of a deployment.
            return False
        if isinstance(result, int) or missing != [True] or sample.opcode not in _STEPS:
            return False
        if _is_distinctive(result):
            return True
        if not is_variable(result) and sample.run.role == "compared":
            self.zeros.setdefault(sample.trail[-1], sample)
        return False

    def _note_division(self, sample: Sample) -> None:
        """solc has one function for all divisions, so they are told apart by their constants."""
        key = sample.opcode, *(each if isinstance(each, int) else None for each in sample.operands)
        if sample.run.role == "compared" and isinstance(sample.result, Term) and any(key[1:]):
            if sample.outcome:
                self._divisions[key] = None
            elif (kept := self._divisions.setdefault(key, [])) is not None:
                _keep(kept, sample._replace(in_context=True), _FEW)

    def divisions(self) -> Iterator[tuple[Sample, bool]]:
        """Those that never reached their divisor, and whether that may leave them open.

        A remainder may not: it decides no branch, so a run in which it cut may not have been kept.
        """
        for sample in chain.from_iterable(filter(None, self._divisions.values())):
            if sample.opcode == Op.DIV or sample.cut:
                yield sample, sample.opcode == Op.DIV and _is_distinctive(sample.result)

    def _note_context(self, sample: Sample) -> None:
        key = sample.trail[-1 - MOST_CALLERS :]
        kept = self._in_context.setdefault(key, []) if sample.run.role == "compared" else None
        if kept is not None:
            if kept and kept[0].outcome != sample.outcome:
                self._in_context[key] = None
            else:
                _keep(kept, sample, _MANY)

    def in_context(self) -> Iterator[Sample]:
        """Those that compare something with a constant, and always came out the same there."""
        for sample in chain.from_iterable(filter(None, self._in_context.values())):
            term, _ = without_negation(sample.result, True)
            sides = operands(term, *COMPARISONS, Op.SUB) or (term, 0)
            if any(isinstance(e, int) for e in sides) and any(map(_has_constant, sides)):
                yield sample._replace(in_context=True)


def _is_distinctive(quotient: Word) -> bool:
    """A constant over something is a test that the something is small."""
    is_inverse = is_op(quotient, Op.DIV) and isinstance(quotient.args[0], int)
    return is_inverse or bool(sources_of(quotient) & Source.SETTING)


def _has_constant(side: Word) -> bool:
    """`x % 7` against 0 or 1 singles out values as `x` against 7 does."""
    if isinstance(side, int):
        return side > 1
    return side.op in (Op.MOD, Op.XOR) and any(isinstance(e, int) and e > 1 for e in side.args)


def _keep(kept: list[Sample], sample: Sample, most: int) -> None:
    if len(kept) < most and not (kept and kept[-1].run is sample.run):
        kept.append(sample)
