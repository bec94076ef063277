"""Rules on an outcome that never came about: whether it can, and whether that would matter."""

from collections.abc import Sequence
from functools import cache

from referee.chain.bytecode import COMPARISONS, Op
from referee.invariants.decisions.clearing import rulings
from referee.invariants.decisions.clearing.copies import Copies
from referee.invariants.decisions.clearing.effects import Effects
from referee.invariants.decisions.clearing.inlined import inlined_around, needs_wide_product
from referee.invariants.decisions.clearing.lifetime import cut_later
from referee.invariants.decisions.clearing.mirrors import are_kept_equal
from referee.invariants.decisions.clearing.refusals import Refusals
from referee.invariants.decisions.clearing.retries import retries_approval
from referee.invariants.decisions.clearing.rulings import Ruling
from referee.invariants.decisions.clearing.shortcuts import is_done_once, skipped_by, skips_zero
from referee.invariants.decisions.clearing.uses import is_used, uses
from referee.invariants.decisions.dataflow.evidence import Site
from referee.invariants.decisions.dataflow.flow import Follower
from referee.invariants.decisions.dataflow.run import Call, Jump, Sample, Write
from referee.invariants.decisions.dataflow.terms import (
    SLICE,
    Condition,
    Source,
    Term,
    Word,
    apply,
    bits,
    equated,
    sources_of,
    value_of,
    variables,
    without_negation,
)
from referee.invariants.decisions.solving.intervals import Intervals, Range
from referee.invariants.decisions.solving.paths import solve
from referee.invariants.decisions.solving.storage import Storage

_ANSWERS = Source.OUTSIDE | Source.ANSWER_SIZE


class Outcomes:
    def __init__(
        self, follower: Follower, storage: Storage, effects: Effects, copies: Copies
    ) -> None:
        self._world, self._evidence = follower.world, follower.evidence
        self._program, self._storage, self._copies = follower.program, storage, copies
        self._shortcuts: dict[Site, Ruling | None] = {}
        self._is_idle, self._is_unread = cache(effects.is_idle), effects.is_unread
        self._refusals = Refusals(follower, storage, copies)

    def rule(self, sample: Sample) -> Ruling:
        run, (number, start) = sample.run, sample.run.start
        if run.role == "probed" and self._program(number).reach.only_reads(start):
            return rulings.READ_ONLY
        idle = run.role == "probed" and self._is_idle(run.entry)
        if idle and not self._has_new_effects(sample):
            return rulings.UNREAD_WRITE
        self._storage.mark_amounts(run)
        is_shared_test = sample.in_context and sample.opcode != Op.DIV
        if is_shared_test and not self._refusals.is_narrow(sample.result):
            return rulings.DEFENSIVE
        if sample.cut:
            return self._cast(sample, *sample.cut)
        return self._branch(sample) if sample.opcode == Op.JUMPI else self._comparison(sample)

    def _branch(self, sample: Sample) -> Ruling:
        run, sources = sample.run, sources_of(sample.result)
        jump, missing = run.jumps[sample.jumps], not sample.outcome
        if all(jump.reverts) and not run.ok:
            return rulings.REFUSED_ANYWAY
        dispatches = sources and not sources & ~Source.DISPATCH
        if dispatches and missing not in self._evidence.probed.missing(sample.trail[-1]):
            return rulings.MALFORMED if jump.reverts[missing] else rulings.UNKNOWN_FUNCTION
        if jump.reverts[missing]:
            return self._refusals.rule(sample, [sample.goal])

        assert sample.other
        reach = self._program(sample.program).reach
        if sources == Source.SELECTOR and reach.only_reads(sample.other):
            return rulings.READ_ONLY
        if self._falls_back(sample) and not self._has_new_effects(sample):
            return rulings.UNKNOWN_FUNCTION
        ruling = self._other_way(sample)
        return (ruling.status == "open" and self._shortcut(sample)) or ruling

    def _other_way(self, sample: Sample) -> Ruling:
        (number, position), condition, missing = sample.trail[-1], sample.result, not sample.outcome
        program = self._program(number)
        if isinstance(condition, int):
            caller = next((at + 1 for each, at in sample.trail[-2:-1] if each == number), None)
            is_forced = (position, missing, caller) in program.reach.whole.forced
            if is_forced and not program.formulas.behind(position, missing):
                reason = "One way was never taken, and a path with other constants leads there."
                return Ruling("open", "never taken", reason)
            # A path that is only lost may be one that cannot be, as behind every `try`.
            if program.reach.whole.gave_up:
                reason = "One way was never taken, and not every path to it could be followed."
                return Ruling("open", "never taken", reason)
            return rulings.CONSTANT
        if (ruling := _outside(sample, condition)) and not self._has_new_effects(sample):
            return ruling
        if not condition.sources & ~_ANSWERS and retries_approval(sample, self._world, program):
            return rulings.RETRY
        is_setup = sample.run.role == "setup" and self._is_unread(condition)
        if is_setup and (program.code.creation or not self._has_new_effects(sample)):
            return rulings.SET_UP_ONCE
        return self._possibility(sample, "One way was never taken.")

    def _shortcut(self, sample: Sample) -> Ruling | None:
        site, program = sample.trail[-1], self._program(sample.program)
        # A call that was undone shows nothing of what the branch skips.
        if sample.run.ok:
            self._shortcuts[site] = None
            if (skipped := skipped_by(sample, program.reach, program.ran)) is not None:
                self._shortcuts[site] = self._skipping(sample, skipped)
        return self._shortcuts.get(site)

    def _skipping(self, sample: Sample, skipped: Sequence[Write | Call]) -> Ruling | None:
        if skips_zero(sample, skipped):
            return rulings.SKIPS_ZERO
        if is_done_once(sample, skipped):
            return rulings.DONE_ONCE
        is_copy = self._copies.went(sample.run, sample.goal, reverts=False)
        return rulings.COPY if is_copy and not self._has_new_effects(sample) else None

    def _falls_back(self, sample: Sample) -> bool:
        """Whether it is the dispatcher's, and the other outcome is that no function matches."""
        assert sample.fork
        sources = (sources_of(each.condition) for each in sample.run.jumps[: sample.jumps + 1])
        if len(sample.fork.stack) > 1 or any(each & ~Source.DISPATCH for each in sources):
            return False
        kinds = {each["type"] for each in self._program(sample.program).code.artifact.abi}
        return not (equated(*sample.goal) or kinds.isdisjoint({"fallback", "receive"}))

    def _has_new_effects(self, sample: Sample) -> bool:
        return bool(sample.fork) and self._program(sample.program).new_effects(sample) != set()

    def _comparison(self, sample: Sample) -> Ruling:
        result, run, missing = sample.result, sample.run, not sample.outcome
        if isinstance(result, int):
            return rulings.IMPOSSIBLE
        refusals: list[Condition] = []
        found: list[Ruling] = []
        for term, rises in uses(result, missing):
            if term.escapes and run.ok:
                return self._changed_value(sample)
            for number in term.jumps:
                jump = run.jumps[number]
                if rises is not None and jump.reverts[rises]:
                    refusals.append((term, rises))
                elif not (all(jump.reverts) or self._never_turns(sample, jump)):
                    is_same = without_negation(term, True)[0] is without_negation(result, True)[0]
                    if not (is_same and (ruling := self._shortcut(Sample.of_jump(run, number)))):
                        return self._changed_value(sample)
                    found.append(ruling)
        found += [self._refusals.rule(sample, [(result, missing), each]) for each in refusals]
        return rulings.worst(found or [rulings.UNUSED])

    def _never_turns(self, sample: Sample, jump: Jump) -> bool:
        """Whether a branch is one that is ruled on itself, or a guard that cannot fail."""
        if self._evidence.compared.missing(jump.trail[-1]):
            return True
        goal = [(jump.condition, jump.reverts[True])]
        return any(jump.reverts) and self._refusals.around(sample, goal) is None

    def _changed_value(self, sample: Sample) -> Ruling:
        assert isinstance(sample.result, Term)
        operand = sample.operands[0]
        if ruling := _outside(sample, sample.result):
            return ruling
        # Negating a truth value decides nothing.
        if sample.opcode == Op.ISZERO and Intervals(self._storage.range).of(operand)[1] <= 1:
            return rulings.UNUSED
        always = ("false", "true")[sample.outcome] if sample.opcode in COMPARISONS else "zero"
        return self._possibility(sample, f"It was always {always}, and its result is used.")

    def _possibility(self, sample: Sample, lead: str) -> Ruling:
        number, position = sample.trail[-1]
        if formula := self._program(number).formulas.behind(position, not sample.outcome):
            return rulings.exact(formula)
        if not sample.fork and (formula := inlined_around(sample)):
            return rulings.exact(formula)
        if needs_wide_product(sample) and not self._has_new_effects(sample):
            return rulings.WIDE
        if are_kept_equal(sample, self._storage):
            return rulings.KEPT_EQUAL

        def of_variable(variable: Term) -> Range:
            # The other outcome need not make the caller pay the amount that was asked for.
            is_argument = variable.sources == Source.ARGUMENT
            return (0, variable.support) if is_argument else self._storage.range(variable)

        answer = solve(sample, [sample.goal], of_variable)
        if answer is None:
            return rulings.IMPOSSIBLE
        return rulings.still_open("never taken", lead, sample.result, answer)

    def _cast(self, sample: Sample, word: Term, size: int) -> Ruling:
        run, result = sample.run, sample.result
        if sample.opcode == Op.SHL and word is sample.operands[1]:
            # A shift back takes this, and not the shifted word.
            result = bits(word, 0, size.bit_length() - 1)
        if not (run.ok and isinstance(result, Term) and is_used(result)):
            return rulings.UNUSED
        if any(_is_rest(each, size) and is_used(each) for each in word.users.values()):
            return rulings.SPLITS
        unsigned = apply(Op.ADD, word, size // 2) if sample.opcode == Op.SIGNEXTEND else word
        if not self._reaches(sample, unsigned, size):
            return cut_later(sample, self._storage) or rulings.FITS
        if size.bit_count() > 1:
            return self._cuts(sample, word, word, size)
        bit = size.bit_length() - 1
        for writer, jumps, term, at in self._storage.numbers_across(run, sample.jumps, word, bit):
            there = sample if writer is run else Sample(writer, (), jumps, Op.JUMPI, (0,), 0, False)
            if self._reaches(there, term, 1 << at):
                return self._cuts(sample, word, term, size)
        return rulings.FITS

    def _reaches(self, sample: Sample, word: Word, size: int) -> bool:
        if Intervals(self._storage.range, sample.run, sample.jumps).of(word)[1] < size:
            return False
        goal = [(apply(Op.LT, word, size), False)]
        return solve(sample, goal, self._storage.range) is not None

    def _cuts(self, sample: Sample, word: Term, source: Term, size: int) -> Ruling:
        seen = self._evidence.compared.comparisons.get(sample.site)
        most = seen.most[sample.operands.index(word)] if seen else word.value
        reason = (
            f"It would cut a number of {rulings.number(size)} or more, and the largest in the run "
            f"was {rulings.number(most)}. It comes from {rulings.listed(variables(source))}."
        )
        return Ruling("open", "may cut a value", reason)


def _outside(sample: Sample, condition: Term) -> Ruling | None:
    if condition.sources == Source.ANSWER_SIZE:
        return rulings.ANSWER_SIZE
    answered = not condition.sources & ~_ANSWERS
    return rulings.OTHER_ANSWER if answered and sample.run.role == "setup" else None


def _is_rest(user: Term, size: int) -> bool:
    if user.op == SLICE:
        return 1 << value_of(user.args[1]) == size
    return user.op == Op.DIV and user.args[1] == size
