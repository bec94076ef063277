"""Recognises a branch that only saves work: moving nothing, or doing something twice."""

from collections.abc import Sequence
from itertools import takewhile

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.reach import Reach
from referee.invariants.decisions.dataflow.run import Call, Sample, Write
from referee.invariants.decisions.dataflow.terms import (
    SLICE,
    Term,
    Word,
    bits,
    breadth_first,
    is_op,
    operands,
    place_of,
    stored_word,
    value_of,
    variables,
    without_negation,
)

_SHUFFLES = {Op.POP, Op.JUMP, Op.JUMPDEST, Op.STOP, Op.RETURN, *range(Op.DUP1, Op.LOG0)}


def skipped_by(sample: Sample, reach: Reach, ran: set[int]) -> list[Write | Call] | None:
    """What the other outcome would leave out. None if it does anything of its own."""
    if not sample.other:
        return None
    start, stack = sample.other
    # With no return address known, this ends with the function.
    rest = reach.region((start, (None,) * len(stack))).positions
    for at in rest - ran:
        _, opcode, pushed = reach.instructions[reach.number[at]]
        # It may give a truth value, to say that it did nothing.
        if opcode not in _SHUFFLES and pushed not in reach.destinations and pushed != 0:
            return None

    *function, _ = sample.trail
    depth, run = len(function), sample.run
    steps: list[Write | Call] = [*run.writes, *run.calls]
    later = sorted((each for each in steps if each.jumps > sample.jumps), key=lambda e: e.jumps)
    inside = takewhile(lambda each: list(each.trail[:-1][:depth]) == function, later)
    return [each for each in inside if each.trail[depth][1] not in rest]


def skips_zero(sample: Sample, skipped: Sequence[Write | Call]) -> bool:
    """Whether the other outcome is for an amount of zero, and leaves out only moving that."""
    if (amount := _zero_tested(sample.result, not sample.outcome)) is None:
        return False
    moves = [_moves(each, amount) for each in skipped]
    return any(moves) and all(
        moved or _is_harmless(each, sample) for each, moved in zip(skipped, moves, strict=True)
    )


def is_done_once(sample: Sample, skipped: Sequence[Write | Call]) -> bool:
    """Whether it tests a stored mark, and guards only writes of no amount, one of which sets it."""
    mark, _ = without_negation(sample.result, True)
    if not (isinstance(mark, Term) and (word := stored_word(mark))):
        return False
    writes = [each for each in skipped if isinstance(each, Write)]
    if len(writes) < len(skipped) or any(v.is_amount for w in writes for v in variables(w.value)):
        return False
    same = [each for each in writes if value_of(each.slot) == value_of(word.about.slot)]
    return bool(same) and bool(value_of(bits(same[-1].value, *place_of(mark)))) != bool(mark.value)


def _zero_tested(condition: Word, holds: bool) -> Term | None:
    term, holds = without_negation(condition, holds)
    if is_op(term, Op.LT, Op.GT, Op.EQ) and 0 in term.args:
        is_equality = term.op == Op.EQ
        term, holds = term.args[term.args[0] == 0], holds != is_equality
    return term if isinstance(term, Term) and not holds else None


def _moves(step: Write | Call, amount: Term) -> bool:
    if isinstance(step, Call):
        return step.amount is amount
    return any(without_negation(each, True) == (amount, True) for each in _addends(step))


def _is_harmless(step: Write | Call, sample: Sample) -> bool:
    """Reading, taking a lock, or numbering an event."""
    if isinstance(step, Call):
        return step.opcode == Op.STATICCALL
    return not sample.run.changed(step) or 1 in _addends(step)


def _addends(write: Write) -> list[Word]:
    """What is added to a stored number, or taken from it."""
    parts = breadth_first([write.value], lambda each: operands(each, Op.OR, Op.SHL, SLICE))
    sums = (each for each in parts if is_op(each, Op.ADD, Op.SUB))
    return [each for term in sums for each in term.args[term.op == Op.SUB :]]
