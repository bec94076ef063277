"""Recognises two stored fields that every write keeps equal, such as a copy of the season."""

from itertools import permutations

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.run import Run, Sample
from referee.invariants.decisions.dataflow.terms import Term, Word, equated, stored_word, value_of
from referee.invariants.decisions.solving.intervals import Intervals
from referee.invariants.decisions.solving.storage import Field, Storage


def are_kept_equal(sample: Sample, storage: Storage) -> bool:
    """Whether the other outcome needs such a pair to differ. The copy may be in a mapping."""
    pair = equated(sample.result, sample.outcome)
    return any(_is_copy(sample, storage, *each) for each in permutations(pair, 2))


def _is_copy(sample: Sample, storage: Storage, copy: Word, original: Word) -> bool:
    if not (isinstance(copy, Term) and isinstance(original, Term)):
        return False
    copies, originals = stored_word(copy), stored_word(original)
    field, source = storage.field(copy), storage.field(original)
    if not (copies and originals and field and source and isinstance(originals.about.slot, int)):
        return False
    low, high = Intervals(storage.range, sample.run, sample.jumps).of(_key(copies.about.slot))
    for run in storage.writers(field) | storage.writers(source):
        written, changes = _written(storage, run, field), _written(storage, run, source)
        if changes:
            keys = {key for key, value in written if value == changes[-1][1]}
            if len(keys) < len(written) or sum(low <= each <= high for each in keys) <= high - low:
                return False
        elif not all(
            isinstance(each, Term) and storage.field(each) == source for _, each in written
        ):
            return False
    return True


def _written(storage: Storage, run: Run, field: Field) -> list[tuple[int, Word]]:
    """Each write's key and value."""
    return [(value_of(_key(write.slot)), piece) for write, piece in storage.written(run, field)]


def _key(slot: Word) -> Word:
    while isinstance(slot, Term) and slot.op == Op.ADD and isinstance(slot.args[1], int):
        slot = slot.args[0]
    if isinstance(slot, int):
        return 0
    return slot.args[0] if slot.op == Op.KECCAK256 and len(slot.args) == 2 else slot
