"""Rules on an outcome that never came about, and that can only revert.

It is cleared unless someone can bring it about: by who calls, with what, when or where.
"""

from collections.abc import Iterator, Sequence

from referee.chain.bytecode import Op
from referee.invariants.decisions.clearing import rulings
from referee.invariants.decisions.clearing.copies import Copies
from referee.invariants.decisions.clearing.rulings import Ruling
from referee.invariants.decisions.dataflow.flow import Follower
from referee.invariants.decisions.dataflow.inputs import Argument
from referee.invariants.decisions.dataflow.run import Sample
from referee.invariants.decisions.dataflow.terms import (
    Condition,
    Source,
    Term,
    Values,
    Word,
    equated,
    evaluate,
    sources_of,
    stored_word,
    variables,
)
from referee.invariants.decisions.solving.intervals import Intervals, Range
from referee.invariants.decisions.solving.paths import path_to, solve
from referee.invariants.decisions.solving.storage import Storage
from referee.spec.limits import COUNT


class Refusals:
    def __init__(self, follower: Follower, storage: Storage, copies: Copies) -> None:
        self._evidence, self._actions = follower.evidence, follower.world.known
        self._storage, self._copies = storage, copies

    def rule(self, sample: Sample, goal: Sequence[Condition]) -> Ruling:
        condition, run = goal[0][0], sample.run
        sources = sources_of(condition)
        if not sources:
            return rulings.CONSTANT
        if not sources & ~Source.DISPATCH:
            return rulings.MALFORMED
        if run.role != "compared" or (run.is_view and sources == Source.ARGUMENT):
            return rulings.UNKNOWN_REFUSES
        if self.is_narrow(condition) and not self._is_tied(sample, goal[0]):
            values = self._anywhere(sample, goal)
        elif sources & Source.CHOSEN:
            values = self.around(sample, goal)
        else:
            return rulings.DEFENSIVE
        if values is None:
            return rulings.UNPROVOKED
        if self._copies.went(run, goal[0], reverts=True):
            return rulings.COPY
        lead = "It can refuse a call, and never did."
        return rulings.still_open("untried refusal", lead, condition, values)

    def is_narrow(self, condition: Word) -> bool:
        """Whether it depends on what someone chooses, and on nothing that the game computes."""
        origins, sources = self._origins(condition), sources_of(condition)
        if sources & ~(Source.CHOSEN | Source.STORAGE) or "computed" in origins:
            return False
        return origins.count("chosen") + bool(sources & Source.CHOSEN) == 1

    def _origins(self, word: Word) -> list[str]:
        return [self._storage.origin(each) for each in self._storage.fields_in(word)]

    def _is_tied(self, sample: Sample, goal: Condition) -> bool:
        """Whether it bounds a stored value which the path has tied to what the game computes."""
        if equated(*goal) or sources_of(goal[0]) & Source.CHOSEN:
            return False
        inputs = variables(goal[0])
        near = [word for word, _ in path_to(sample) if not inputs.isdisjoint(variables(word))]
        return any(
            len(origins := self._origins(each)) > 1 and "computed" in origins for each in near
        )

    def _anywhere(self, sample: Sample, goal: Sequence[Condition]) -> Values | None:
        """In any state of the game, where what is set stays set and the deployment is this one."""

        def of_variable(variable: Term) -> Range:
            if (field := self._storage.field(variable)) is None:
                return self._as_input(variable)
            if self._storage.origin(field) == "fixed":
                return variable.value, variable.value
            low, high = self._storage.range(variable)
            return min(max(low, 1), variable.value), high

        values = solve(sample, goal, of_variable)
        inputs = variables(goal[0][0])
        if values is not None and len(inputs) == 1 and not equated(*goal[0]):
            (only,) = inputs
            if only.sources == Source.ARGUMENT and only.support < 256:
                # A square of the board, say. The rules refuse the others in every state.
                action = self._actions.get(sample.run.entry, "")
                if accepted := self._evidence.accepted_like(action, only.value):
                    return _first_real(sample, goal, *({only: each} for each in sorted(accepted)))
        return values

    def around(self, sample: Sample, goal: Sequence[Condition]) -> Values | None:
        """In the state of the run, with other inputs."""
        condition = goal[0][0]
        held = set(_keys(condition))
        if sources_of(condition) & Source.OUTSIDE:
            # Other arguments would have had another answer.
            held |= {each for each in variables(condition) if each.sources == Source.ARGUMENT}

        def of_variable(variable: Term) -> Range:
            is_free = variable.sources & Source.CHOSEN and variable not in held
            return self._as_input(variable) if is_free else (variable.value, variable.value)

        values = solve(sample, goal, of_variable)
        if values is None or equated(*goal[0]) or (values and _may_hold(goal, values)):
            return values
        # Z3 was given too much freedom in some arithmetic. Overflows are at the extremes.
        ranges = Intervals(of_variable, sample.run, sample.jumps)
        ends = [{each: ranges.of(each)[end] for each in variables(condition)} for end in (0, 1)]
        return _first_real(sample, goal, *ends)

    def _as_input(self, variable: Term) -> Range:
        """Refusing the past, the zero address or a number beyond the limits harms nobody."""
        low, high = self._storage.range(variable)
        if variable.sources & Source.CLOCK:
            return variable.value, high
        if isinstance(argument := variable.about, Argument) and variable.sources == Source.ARGUMENT:
            if argument.type == "address":
                return min(1, variable.value), high
            if argument.type.startswith("uint"):
                is_id = any(each.op == Op.KECCAK256 for each in variable.users.values())
                return low, min(high, COUNT if is_id else self._storage.limits.supply)
        return low, high


def _may_hold(conditions: Sequence[Condition], values: Values) -> bool:
    results = ((evaluate(word, values), holds) for word, holds in conditions)
    return all(result is None or bool(result) == holds for result, holds in results)


def _first_real(sample: Sample, goal: Sequence[Condition], *tries: Values) -> Values | None:
    # Conditions on storage are left out: other values would have read other slots.
    path = [each for each in path_to(sample) if not sources_of(each[0]) & Source.STORAGE]
    return next((values for values in tries if _may_hold([*goal, *path], values)), None)


def _keys(condition: Word) -> Iterator[Term]:
    """The variables that picked the storage which a condition reads."""
    for each in variables(condition):
        if word := stored_word(each):
            yield from variables(word.about.slot)
            yield from _keys(word.about.slot)
