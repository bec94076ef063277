"""What the analysis tells a directed search: where to start from, and which values to change."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from referee.chain.bytecode import COMPARISONS, Op
from referee.chain.environment import VIEW_SENDER
from referee.chain.evm.recording import Witness, is_mask
from referee.invariants.decisions.dataflow.evidence import Evidence, Site
from referee.invariants.decisions.dataflow.flow import Follower
from referee.invariants.decisions.dataflow.inputs import CHAIN_ID
from referee.invariants.decisions.dataflow.run import Run, Sample, Write
from referee.invariants.decisions.dataflow.slots import Family, keys_of
from referee.invariants.decisions.dataflow.terms import (
    Source,
    Term,
    Values,
    Word,
    apply,
    breadth_first,
    is_op,
    is_variable,
    parts_of,
    sources_of,
    stored_word,
    subterms,
    value_of,
    variables,
)
from referee.invariants.decisions.solving.intervals import Range
from referee.invariants.decisions.solving.inversion import Formula, invert
from referee.invariants.decisions.solving.storage import Storage

_STEERABLE = Source.CHOSEN | Source.STORAGE | Source.OUTSIDE
_MOST_VARIABLES, _READERS_AN_ENTRY, _WITNESSES_FOLLOWED = 4, 2, 3
_WIDEST_OUTGROWN = 13
# Real addresses have few leading zeros.
_ADDRESSES = 2**150


class Change(NamedTuple):
    """`name` is the same for the same input in another run of the same code.

    If `old` was worked out from the value to change, `gave_old` tells which value that was.
    """

    source: int
    name: object
    old: int
    new: int
    gave_old: Callable[[int], bool] | None = None


class Lead(NamedTuple):
    """An outcome that never came about. It `blocks` a pass if its decision is open."""

    sample: Sample
    blocks: bool

    @property
    def site(self) -> Site:
        return self.sample.site

    @property
    def origin(self) -> Any:
        return self.sample.run.witness.origin

    @property
    def is_narrow(self) -> bool:
        return bool(self.sample.cut) or is_narrow(self.sample)

    def is_like(self, other: "Lead") -> bool:
        """Whether its run came to much the same."""
        ours, theirs = self.sample.run, other.sample.run
        paid_alike = [each.pays for each in ours.calls] == [each.pays for each in theirs.calls]
        return ours.ok == theirs.ok and paid_alike


class Switch(NamedTuple):
    """A write that the model cannot know of, and a compared run that reads the same variable.

    `keys` pair each key of the write with the reader's. `others` are further values of the
    reader's that the write may have to name.
    """

    site: Site
    writer: Run
    reader: Run
    keys: Sequence[tuple[Word, Word]]
    others: Sequence[int]
    # What was written, and what would turn a decision of the reader's.
    value: tuple[int, int] | None


class Guide:
    def __init__(self, follower: Follower, storage: Storage) -> None:
        self._follower, self._storage, self._evidence = follower, storage, follower.evidence
        self.leads: defaultdict[Site, list[Lead]] = defaultdict(list)
        self.open_writes: list[tuple[Run, Write]] = []
        self._readers: defaultdict[Family, list[Run]] = defaultdict(list)

    def add(self, lead: Lead) -> None:
        self.leads[lead.site].append(lead)

    def add_reader(self, run: Run) -> None:
        for family in run.reads if run.role == "compared" and run.witness.origin else ():
            readers = self._readers[family]
            alike = sum((each.entry, each.ok) == (run.entry, run.ok) for each in readers)
            if alike < _READERS_AN_ENTRY:
                readers.append(run)

    def changes(self, lead: Lead) -> Iterator[tuple[Change, ...]]:
        """Ways to the other outcome: by each input alone, and failing that by several."""
        inputs, found = _inputs(lead.sample), False
        for each in inputs:
            if values := self._inverted(lead, [each]):
                found = True
                yield _changes(values)
                yield from self._at_the_source(lead, each, values[each]) if lead.blocks else ()
        if lead.blocks and len(inputs) > 1 and not found:
            chosen = [e for e in inputs if e.sources & Source.CHOSEN or not e.is_amount]
            if len(chosen) > 1 and (values := self._inverted(lead, chosen)):
                yield _changes(values)

    def _at_the_source(self, lead: Lead, stored: Term, wanted: int) -> Iterator[tuple[Change]]:
        """What an earlier call would have had to bring, to store the value that is wanted."""
        field = self._storage.field(stored)
        for run, write, piece in self._storage.recipes(field)[:2] if field else ():
            equal = apply(Op.EQ, piece, wanted)
            there = Sample(run, write.trail, write.jumps, Op.EQ, (), equal, False)
            for each in (e for e in _inputs(there) if not e.sources & Source.CLOCK):
                if not each.is_amount and (values := self._inverted(Lead(there, True), [each])):
                    gives = Formula([(apply(Op.EQ, piece, stored.value), True)], [each])
                    gave_old = partial(_holds, gives)
                    yield (Change(Source.STORAGE, None, stored.value, values[each], gave_old),)

    def was_taken(self, lead: Lead, evidence: Evidence) -> bool:
        """Whether the calls that this is the evidence of took the decision the other way."""
        sample, recording = lead.sample, evidence.recording(lead.sample.run.role)
        if not (seen := recording.comparisons.get(sample.trail[-1])):
            return False
        if sample.in_context:
            return any(self._repeats(lead, recording.witnesses, not sample.outcome))
        if cut := sample.cut:
            size = cut[1] // 2 if sample.opcode == Op.SIGNEXTEND else cut[1]
            return seen.most[sample.operands.index(cut[0])] >= size
        return bool(seen.outcomes[not sample.outcome])

    def again(self, lead: Lead, witnesses: Iterable[Witness]) -> Lead | None:
        """The same decision, in another game that came to it."""
        same = self._repeats(lead, witnesses, lead.sample.outcome)
        return next((Lead(each, lead.blocks) for each in same), None)

    def _repeats(self, lead: Lead, witnesses: Iterable[Witness], outcome: bool) -> Iterator[Sample]:
        sender, _, data, _ = lead.sample.run.witness.call
        alike = [e for e in witnesses if (e.call[0] == VIEW_SENDER) == (sender == VIEW_SENDER)]
        alike.sort(key=lambda each: each.call[2][:4] != data[:4])
        for witness in alike[:_WITNESSES_FOLLOWED]:
            for sample in self._samples_in(witness, lead.sample.run):
                if sample.trail == lead.sample.trail and sample.outcome == outcome:
                    yield sample._replace(in_context=lead.sample.in_context)

    def is_of_one_count(self, lead: Lead) -> bool:
        """Whether it depends on one stored value alone, which only one function writes."""
        fields = [self._storage.field(each) for each in variables(lead.sample.goal[0])]
        if len(fields) != 1 or fields[0] is None:
            return False
        writers = self._storage.writers(fields[0])
        return len({each.entry for each in writers if each.role != "setup"}) == 1

    def change_of(self, lead: Lead, name: object) -> Change | None:
        same = [each for each in _inputs(lead.sample) if _name(each) == name][:1]
        values = self._inverted(lead, same) if same else None
        return next(iter(_changes(values or {})), None)

    @property
    def widest_odd_mask(self) -> int:
        """In bits. A mask of whole bytes is a field's own, and is judged where that is written."""
        codes, widths = self._follower.world.codes, [8]
        for (number, at), seen in self._evidence.compared.comparisons.items():
            if codes[number].built[at] == Op.AND:
                constants = (a for a, b in zip(seen.least, seen.most, strict=True) if a == b)
                widths += [each.bit_length() for each in constants if is_mask(each)]
        return max(each for each in widths if each <= _WIDEST_OUTGROWN)

    def further(self, lead: Lead, witnesses: Iterable[Witness]) -> Iterator[Lead]:
        """The decisions that lay behind a lead's, and the open ones that came with it."""
        compared, sites = self._evidence.compared, {lead.site}
        news = (each for each in witnesses if not compared.knows(each))
        for witness in islice(news, 4):
            for sample in self._samples_in(witness, lead.sample.run):
                site = sample.trail[-1]
                is_new = site not in compared.comparisons and is_narrow(sample)
                is_open = any(
                    e.blocks and e.sample.outcome == sample.outcome
                    for e in self.leads.get(site, ())
                )
                if site not in sites and (is_new or is_open) and _inputs(sample):
                    sites.add(site)
                    yield Lead(sample, blocks=True)

    def switches(self) -> Iterator[Switch]:
        root = self._follower.families.root
        for writer, write in self.open_writes:
            family, site, keys = root(write.family), write.trail[-1], keys_of(write.slot)
            for lead, word in self._decided_by(family):
                inputs = _inputs(lead.sample)
                fields = [each for each in inputs if stored_word(each) is word]
                others = [each.value for each in inputs if each not in fields]
                values = self._inverted(lead, fields[:1]) or {}
                value = next(((value_of(write.value), each) for each in values.values()), None)
                pairs = [*zip(keys, keys_of(word.about.slot), strict=False)]
                yield Switch(site, writer, lead.sample.run, pairs, others, value)
            readers = [
                (r, r.reads[f]) for f, rs in self._readers.items() if root(f) == family for r in rs
            ]
            for reader, slot in sorted(readers, key=lambda each: each[0].is_view):
                pairs = [*zip(keys, keys_of(slot), strict=False)]
                yield Switch(site, writer, reader, pairs, (), None)

    def _decided_by(self, family: Family) -> Iterator[tuple[Lead, Term]]:
        for leads in self.leads.values():
            for lead in [each for each in leads if each.blocks and each.origin][:4]:
                for word in filter(None, map(stored_word, _inputs(lead.sample))):
                    if self._follower.families.root(word.about.family) == family:
                        yield lead, word

    def _samples_in(self, witness: Witness, like: Run) -> list[Sample]:
        samples: list[Sample] = []
        role = like.role if like.role == "probed" else "compared"
        self._storage.mark_amounts(self._follower.follow(Run(witness, role), samples.append))
        return samples

    def _inverted(self, lead: Lead, free: Sequence[Term]) -> Values | None:
        def of_variable(variable: Term, likely: bool) -> Range:
            low, high = self._storage.range(variable)
            if variable.sources == Source.ARGUMENT:
                supply = max(self._storage.limits.supply, variable.value)
                high = min(variable.support, supply) if likely else variable.support
            if variable.sources & Source.CLOCK and likely:
                low = variable.value
            if likely and _is_address(variable):
                low, high = _ADDRESSES, 2**160 - 1
            return max(low, int(variable.about == CHAIN_ID)), high

        likely, possible = partial(of_variable, likely=True), partial(of_variable, likely=False)
        if values := invert(lead.sample, free, likely, hard=lead.blocks):
            return values
        differs = any(likely(each) != possible(each) for each in free)
        return invert(lead.sample, free, possible) if lead.blocks and differs else None


def is_narrow(sample: Sample) -> bool:
    """Whether it holds a value against a number that someone chose, and not a bound of a word."""
    word = sample.result
    while is_op(word, Op.ISZERO):
        word = word.args[0]
    if sample.cut or sources_of(word) & Source.DISPATCH:
        return False
    for term in subterms(word):
        compares = term.op in (*COMPARISONS, Op.SUB, Op.XOR) and (term is word or term.support == 1)
        if compares and any(isinstance(each, int) and 1 < each < 2**200 for each in term.args):
            return True
    return False


def _inputs(sample: Sample) -> list[Term]:
    """Those that a game could have had otherwise, the easiest first, and the nearest the test."""
    found = (
        each
        for each in breadth_first([sample.goal[0]], parts_of)
        if isinstance(each, Term) and is_variable(each) and each.sources & _STEERABLE
        if each.sources != Source.CHAIN or each.about == CHAIN_ID
    )
    return sorted(found, key=lambda each: not each.sources & Source.CHOSEN)[:_MOST_VARIABLES]


def _holds(formula: Formula, value: int) -> bool:
    return formula.holds({formula.free[0]: value})


def _is_address(variable: Term) -> bool:
    return _ADDRESSES <= variable.value < 2**160 and variable.sources != Source.OUTSIDE


def _name(variable: Term) -> object:
    return variable.shape, None if stored_word(variable) else variable.about


def _changes(values: Values) -> tuple[Change, ...]:
    changed = ((each, new) for each, new in values.items() if new != each.value)
    return tuple(Change(each.sources, _name(each), each.value, new) for each, new in changed)
