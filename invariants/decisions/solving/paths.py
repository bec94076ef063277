"""Looks for values that keep a run on its path as far as a decision, and then turn it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from referee.invariants.decisions.dataflow.run import Jump, Sample
from referee.invariants.decisions.dataflow.terms import Condition, Term, Values, variables
from referee.invariants.decisions.solving.intervals import Range
from referee.invariants.decisions.solving.solver import Query

_MOST_CONDITIONS = 40
_STEPS = 2


def path_to(sample: Sample) -> list[Condition]:
    jumps = [*sample.run.jumps[: sample.jumps], *_later_guards(sample)]
    return list(dict.fromkeys((each.condition, each.taken) for each in jumps if each.is_premise))


def solve(
    sample: Sample, goal: Sequence[Condition], of_variable: Callable[[Term], Range]
) -> Values | None:
    """Give the values, as far as they are known, or None if there are none.

    The path is added a step at a time, from the conditions that share a variable with the goal.
    """
    of_variable = cache(of_variable)
    query = Query(of_variable, sample.run, sample.jumps)
    if any(map(query.rules_out, goal)):
        return None
    query.require(goal)
    answer, added = query.solve(), list(goal)
    path = [] if answer == "impossible" else path_to(sample)
    for _ in range(_STEPS):
        bound = {each for word, _ in added for each in variables(word)}
        free = {each for each in bound if of_variable(each) != (each.value, each.value)}
        added = [each for each in path if not free.isdisjoint(variables(each[0]))]
        if answer == "impossible" or not (added := added[-_MOST_CONDITIONS:]):
            break
        path = [each for each in path if each not in added]
        query.require(added)
        answer = query.solve()
    # Z3 has too much freedom in what is not linear, such as an element of a packed array.
    if answer == "impossible" or any(map(query.fails_for_each_value, goal)):
        return None
    return {} if answer == "unknown" else answer


def _later_guards(sample: Sample) -> Iterator[Jump]:
    """A cut does no harm if a guard that always follows it then refuses the call."""
    if sample.cut:
        inputs = variables(sample.cut[0])
        for jump in sample.run.jumps[sample.jumps :]:
            if jump.is_guard:
                yield jump
            elif not inputs.isdisjoint(variables(jump.condition)):
                return
