"""Says when a cast would cut, where only the stated lifetime keeps it from that."""

from referee.invariants.decisions.clearing import rulings
from referee.invariants.decisions.clearing.rulings import Ruling
from referee.invariants.decisions.dataflow.run import Sample
from referee.invariants.decisions.dataflow.terms import Source, variables
from referee.invariants.decisions.solving.intervals import Intervals
from referee.invariants.decisions.solving.inversion import invert
from referee.invariants.decisions.solving.storage import Storage
from referee.spec.limits import COUNT, date_of

# A date after the year 9999, or a count beyond 32 bits, is worth no note.
_LAST_MOMENT, _LARGEST_COUNT = 253_402_300_799, 2**32


def cut_later(sample: Sample, storage: Storage) -> Ruling | None:
    assert sample.cut
    (word, size), limits = sample.cut, storage.limits
    inputs = variables(word)
    if size.bit_count() > 1 or size > _LAST_MOMENT:
        return None
    for clock in (each for each in inputs if each.sources & Source.CLOCK):
        values = invert(sample, [clock], lambda each: (each.value, _LAST_MOMENT), hard=False)
        if values and clock.sources == Source.TIME and values[clock] > limits.times[1]:
            return rulings.later(f"It cuts a time from {date_of(values[clock])} on.")
        if values and clock.sources == Source.BLOCK and values[clock] > limits.blocks[1]:
            return rulings.later(f"It cuts a number from block {values[clock]:,} on.")
    counts = any(map(storage.is_counter, storage.fields_in(word)))
    most = Intervals(storage.range, sample.run, sample.jumps).of(word)[1]
    if counts and most >= COUNT and size <= _LARGEST_COUNT:
        return rulings.later(f"It cuts a count that reaches {size:,}.")
    return None
