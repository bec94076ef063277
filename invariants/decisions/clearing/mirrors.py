"""Recognises two stored fields that every write keeps equal, such as a copy of the season."""

from itertools import permutations

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.run import Run, Sample
from referee.invariants.decisions.dataflow.terms import (
    Word,
    equated,
    is_in_fixed_slot,
    is_op,
    stored_word,
    value_of,
)
from referee.invariants.decisions.solving.intervals import Intervals
from referee.invariants.decisions.solving.storage import Field, Storage


def are_kept_equal(sample: Sample, storage: Storage) -> bool:
    """Whether the other outcome needs such a pair to differ. The copy may be in a mapping."""
    pair = equated(sample.result, sample.outcome)
    return any(_is_copy(sample, storage, *each) for each in permutations(pair, 2))


def _is_copy(sample: Sample, storage: Storage, copy: Word, original: Word) -> bool:
    field, source = storage.field(copy), storage.field(original)
    if not (field and source and is_in_fixed_slot(original) and (copies := stored_word(copy))):
        return False
    low, high = Intervals(storage.range, sample.run, sample.jumps).of(_key(copies.about.slot))
    for run in storage.writers(field) | storage.writers(source):
        written, changes = _written(storage, run, field), _written(storage, run, source)
        if changes:
            keys = {key for key, value in written if value == changes[-1][1]}
            if len(keys) < len(written) or sum(low <= each <= high for each in keys) <= high - low:
                return False
        elif any(storage.field(each) != source for _, each in written):
            return False
    return True


def _written(storage: Storage, run: Run, field: Field) -> list[tuple[int, Word]]:
    """Each write's key and value."""
    return [(value_of(_key(write.slot)), piece) for write, piece in storage.written(run, field)]


def _key(slot: Word) -> Word:
    while is_op(slot, Op.ADD) and isinstance(slot.args[1], int):
        slot = slot.args[0]
    if isinstance(slot, int):
        return 0
    return slot.args[0] if slot.op == Op.KECCAK256 and len(slot.args) == 2 else slot
