"""Rules on an outcome that never came about: whether it can, and whether that would matter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from referee.chain.bytecode import COMPARISONS, Op
from referee.chain.recording import Comparison
from referee.invariants.decisions import limits, rulings
from referee.invariants.decisions.evidence import Evidence
from referee.invariants.decisions.flow import Follower
from referee.invariants.decisions.inputs import Argument
from referee.invariants.decisions.intervals import Intervals, Range
from referee.invariants.decisions.rulings import Ruling
from referee.invariants.decisions.run import Jump, Sample
from referee.invariants.decisions.solver import Condition, Query
from referee.invariants.decisions.storage import Storage
from referee.invariants.decisions.terms import (
    SLICE,
    Source,
    Term,
    Word,
    apply,
    sources_of,
    stored_word,
    value_of,
    variables,
)
from referee.invariants.decisions.uses import is_used, uses

_MOST_CONDITIONS = 40
_DISPATCH = Source.SELECTOR | Source.MESSAGE
# The values that bring an outcome about, as far as they are known. None if there are none.
Answer = Mapping[Term, int] | None


class Outcomes:
    def __init__(self, follower: Follower, storage: Storage, evidence: Evidence) -> None:
        self._program, self._storage, self._evidence = follower.program, storage, evidence
        self._only_reads = cache(
            lambda number, state: self._program(number).reach.only_reads(state)
        )

    def rule(self, sample: Sample) -> Ruling:
        run = sample.run
        if run.role == "probed" and self._only_reads(*run.start):
            return rulings.READ_ONLY
        self._storage.mark_amounts(run)
        if sample.opcode == Op.JUMPI:
            return self._branch(sample)
        if sample.cut:
            return self._cast(sample, *sample.cut)
        return self._comparison(sample)

    def is_narrow(self, condition: Word) -> bool:
        """Whether it depends on what someone chooses, and on nothing that the game computes."""
        origins = [
            self._storage.origin(f) for v in variables(condition) if (f := self._storage.field(v))
        ]
        if sources_of(condition) & ~(Source.CHOSEN | Source.STORAGE) or "computed" in origins:
            return False
        return origins.count("chosen") + bool(sources_of(condition) & Source.CHOSEN) == 1

    def _branch(self, sample: Sample) -> Ruling:
        run, (number, position) = sample.run, sample.trail[-1]
        jump, missing = run.jumps[sample.jumps], not sample.outcome
        condition, reach = jump.condition, self._program(number).reach
        if all(jump.reverts) and not run.ok:
            return rulings.REFUSED_ANYWAY
        dispatches = sources_of(condition) and not sources_of(condition) & ~_DISPATCH
        if dispatches and missing not in self._evidence.probed.missing(sample.trail[-1]):
            return rulings.MALFORMED if jump.reverts[missing] else rulings.UNKNOWN_FUNCTION
        if jump.reverts[missing]:
            return self._refusal(sample, [(condition, missing)])

        assert sample.other
        if sources_of(condition) == Source.SELECTOR and self._only_reads(number, sample.other):
            return rulings.READ_ONLY
        if (position, missing) in reach.whole.forced and not sample.in_context:
            reason = "One way was never taken, and a path with other constants leads there."
            return Ruling("open", "never taken", reason)
        if isinstance(condition, int):
            return rulings.CONSTANT
        if condition.sources == Source.ANSWER_SIZE and not self._has_new_effects(sample):
            return rulings.ANSWER_SIZE
        return self._possibility(sample, (condition, missing), "One way was never taken.")

    def _has_new_effects(self, sample: Sample) -> bool:
        assert sample.other
        program = self._program(sample.trail[-1][0])
        region = program.reach.region(sample.other)
        return region.lost or not program.reach.effects(region) <= program.ran

    def _comparison(self, sample: Sample) -> Ruling:
        result, run, missing = sample.result, sample.run, not sample.outcome
        if isinstance(result, int):
            return rulings.IMPOSSIBLE
        refusals: list[Condition] = []
        for term, rises in uses(result, missing):
            if term.escapes and run.ok:
                return self._changed_value(sample)
            for jump in (run.jumps[each] for each in term.jumps):
                if rises is not None and jump.reverts[rises]:
                    refusals.append((term, rises))
                elif not (all(jump.reverts) or self._never_turns(sample, jump)):
                    return self._changed_value(sample)
        found = [self._refusal(sample, [(result, missing), each]) for each in refusals]
        return rulings.worst(found or [rulings.UNUSED])

    def _never_turns(self, sample: Sample, jump: Jump) -> bool:
        """Whether a branch is one that is ruled on itself, or a guard that cannot fail."""
        if self._evidence.compared.missing(jump.trail[-1]):
            return True
        goal = [(jump.condition, jump.reverts[True])]
        return any(jump.reverts) and self._solve(sample, goal, self._around(goal)) is None

    def _changed_value(self, sample: Sample) -> Ruling:
        assert isinstance(sample.result, Term)
        operand = sample.operands[0]
        if sample.result.sources == Source.ANSWER_SIZE:
            return rulings.ANSWER_SIZE
        if sample.opcode == Op.ISZERO and isinstance(operand, Term):
            # Negating a truth value decides nothing.
            if Intervals(self._storage.range).of(operand)[1] <= 1:
                return rulings.UNUSED
        always = ("false", "true")[sample.outcome] if sample.opcode in COMPARISONS else "zero"
        goal = (sample.result, not sample.outcome)
        return self._possibility(sample, goal, f"It was always {always}, and its result is used.")

    def _possibility(self, sample: Sample, goal: Condition, lead: str) -> Ruling:
        answer = self._solve(sample, [goal], self._storage.range)
        if answer is None:
            return rulings.IMPOSSIBLE
        return _open("never taken", lead, goal[0], answer)

    def _refusal(self, sample: Sample, goal: Sequence[Condition]) -> Ruling:
        condition, run = goal[0][0], sample.run
        sources = sources_of(condition)
        if not sources:
            return rulings.CONSTANT
        if not sources & ~_DISPATCH:
            return rulings.MALFORMED
        if run.role != "compared" or (run.is_view and sources == Source.ARGUMENT):
            return rulings.UNKNOWN_REFUSES
        if self.is_narrow(condition):
            answer = self._solve(sample, goal, self._anywhere(sample))
        elif sources & Source.CHOSEN:
            answer = self._solve(sample, goal, self._around(goal))
        else:
            return rulings.DEFENSIVE
        if answer is None:
            return rulings.UNPROVOKED
        return _open("untried refusal", "It can refuse a call, and never did.", condition, answer)

    def _anywhere(self, sample: Sample) -> Callable[[Term], Range]:
        """Any state of the game, where what is set stays set, and the deployment is as it is."""

        def of_variable(variable: Term) -> Range:
            if field := self._storage.field(variable):
                if self._storage.origin(field) == "fixed":
                    return variable.value, variable.value
                low, high = self._storage.range(variable)
                return min(max(low, 1), variable.value), high
            return self._as_input(variable)

        return of_variable

    def _around(self, goal: Sequence[Condition]) -> Callable[[Term], Range]:
        """The state of the run, with other inputs and at any later time."""
        condition = goal[0][0]
        held = set(_keys(condition))
        if sources_of(condition) & Source.OUTSIDE:
            # Other arguments would have had another answer.
            held |= {each for each in variables(condition) if each.sources == Source.ARGUMENT}

        def of_variable(variable: Term) -> Range:
            if variable in held or not variable.sources & Source.CHOSEN:
                return variable.value, variable.value
            low, high = self._as_input(variable)
            return variable.value if variable.sources & (Source.TIME | Source.BLOCK) else low, high

        return of_variable

    def _as_input(self, variable: Term) -> Range:
        """Refusing the zero address, or a number beyond the limits, harms nobody."""
        low, high = self._storage.range(variable)
        if isinstance(argument := variable.about, Argument) and variable.sources == Source.ARGUMENT:
            if argument.type == "address":
                return min(1, variable.value), high
            if argument.type.startswith("uint"):
                is_id = any(each.op == Op.KECCAK256 for each in variable.users.values())
                return low, min(high, limits.COUNT if is_id else limits.SUPPLY)
        return low, high

    def _solve(
        self, sample: Sample, goal: Sequence[Condition], of_variable: Callable[[Term], Range]
    ) -> Answer:
        """More and more of the path is added, as it is the path that costs time."""
        of_variable = cache(of_variable)
        query = Query(of_variable)
        query.require(goal)
        answer = query.solve()
        path = [(each.condition, each.taken) for each in sample.run.jumps[: sample.jumps]]
        path += [(each.condition, each.taken) for each in _later_guards(sample)]
        added = list(goal)
        for _ in range(2):
            if answer == "impossible":
                break
            bound = {each for word, _ in added for each in variables(word)}
            free = {each for each in bound if of_variable(each) != (each.value, each.value)}
            near = [each for each in dict.fromkeys(path) if not free.isdisjoint(variables(each[0]))]
            if added := [each for each in near if each not in added][-_MOST_CONDITIONS:]:
                path = [each for each in path if each not in added]
                query.require(added)
                answer = query.solve()
        return None if answer == "impossible" else {} if answer == "unknown" else answer

    def _cast(self, sample: Sample, word: Term, size: int) -> Ruling:
        run, result = sample.run, sample.result
        if not (run.ok and isinstance(result, Term) and is_used(result)):
            return rulings.UNUSED
        if any(_is_rest(each, size) and is_used(each) for each in word.users.values()):
            return rulings.SPLITS
        unsigned = apply(Op.ADD, word, size // 2) if sample.opcode == Op.SIGNEXTEND else word
        if not self._reaches(sample, unsigned, size):
            return rulings.FITS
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
        return self._solve(sample, goal, self._storage.range) is not None

    def _cuts(self, sample: Sample, word: Term, source: Term, size: int) -> Ruling:
        seen: Comparison | None = self._evidence.compared.comparisons.get(sample.trail[-1])
        most = seen.most[sample.operands.index(word)] if seen else word.value
        reason = (
            f"It would cut a number of {rulings.number(size)} or more, and the largest in the run "
            f"was {rulings.number(most)}. It comes from {rulings.listed(variables(source))}."
        )
        return Ruling("open", "may cut a value", reason)


def _open(ground: str, lead: str, condition: Word, answer: Mapping[Term, int]) -> Ruling:
    inputs = variables(condition)
    changed = {each: answer[each] for each in inputs if answer.get(each, each.value) != each.value}
    reason = f"{lead} It depends on {rulings.listed(inputs)}.{rulings.example(changed)}"
    return Ruling("open", ground, reason)


def _keys(condition: Word) -> Iterator[Term]:
    """The variables that picked the storage which a condition reads."""
    for each in variables(condition):
        if word := stored_word(each):
            yield from variables(word.about.slot)
            yield from _keys(word.about.slot)


def _later_guards(sample: Sample) -> Iterator[Jump]:
    """A cut does no harm if a guard that always follows it then refuses the call."""
    if sample.cut:
        inputs = variables(sample.cut[0])
        for jump in sample.run.jumps[sample.jumps :]:
            if jump.is_guard:
                yield jump
            elif not inputs.isdisjoint(variables(jump.condition)):
                return


def _is_rest(user: Term, size: int) -> bool:
    if user.op == SLICE:
        return 1 << value_of(user.args[1]) == size
    return user.op == Op.DIV and user.args[1] == size
