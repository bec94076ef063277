"""Recognises a branch that only saves the work of adding or sending nothing."""

from itertools import takewhile

from referee.chain.bytecode import Op
from referee.invariants.decisions.reach import Reach
from referee.invariants.decisions.run import Call, Sample, Write
from referee.invariants.decisions.terms import SLICE, Term, Word, stored_word, without_negation

_SHUFFLES = {Op.POP, Op.JUMP, Op.JUMPDEST, *range(Op.DUP1, Op.LOG0)}


def skips_zero(sample: Sample, reach: Reach, ran: set[int]) -> bool:
    """Whether the other outcome is for an amount of zero, and leaves out only moving that."""
    amount = _zero_tested(sample.result, not sample.outcome)
    if amount is None or not sample.other:
        return False
    start, stack = sample.other
    # With no return address known, this ends with the function.
    rest = reach.region((start, (None,) * len(stack))).positions
    for at in rest - ran:
        _, opcode, pushed = reach.instructions[reach.number[at]]
        if opcode not in _SHUFFLES and pushed not in reach.destinations:
            return False

    *function, _ = sample.trail
    depth, run = len(function), sample.run
    steps: list[Write | Call] = [*run.writes, *run.calls]
    later = sorted((each for each in steps if each.jumps > sample.jumps), key=lambda e: e.jumps)
    inside = takewhile(lambda each: list(each.trail[:depth]) == function, later)
    skipped = [each for each in inside if each.trail[depth][1] not in rest]
    moves = [_moves(each, amount) for each in skipped]
    return any(moves) and all(
        moved or _is_harmless(each, sample) for each, moved in zip(skipped, moves, strict=True)
    )


def _zero_tested(condition: Word, holds: bool) -> Term | None:
    term, holds = without_negation(condition, holds)
    if isinstance(term, Term) and term.op in (Op.LT, Op.GT, Op.EQ) and 0 in term.args:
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
    found: list[Word] = []
    waiting = [write.value]
    while waiting:
        term = waiting.pop()
        if isinstance(term, Term) and not stored_word(term):
            if term.op in (Op.ADD, Op.SUB):
                found += term.args[term.op == Op.SUB :]
            elif term.op in (Op.OR, Op.SHL, SLICE):
                waiting += term.args
    return found
