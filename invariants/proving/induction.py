"""Proving a declared invariant: it holds at the start, and every step keeps it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.spec.invariants import Invariant
from referee.spec.state import State

# An invariant that branches on the state multiplies the paths of every step.
_MOST_PATHS = 2_000


class Induction(NamedTuple):
    """Each of the `steps` gives any model of which the `lemmas` hold, and what becomes of it.

    The `theorems` prove the lemmas, which are the `premises`, and the invariants that are `stated`.
    """

    initial: Callable[[Inputs], Any]
    steps: Mapping[str, Callable[[Inputs], Sequence[Any]]]
    lemmas: Callable[[Any], Iterable[Obligation]]
    state: Callable[[Any], State]
    bounds: str
    theorems: Sequence[Theorem]
    premises: tuple[str, ...]
    stated: Collection[str]

    def with_theorems_of(self, invariants: Iterable[Invariant]) -> list[Theorem]:
        others = (each for each in invariants if each.name not in self.stated)
        return [*self.theorems, *map(self._theorem_of, others)]

    def _theorem_of(self, invariant: Invariant) -> Theorem:
        names = [each for each in self.steps if not invariant.after or each in invariant.after]
        runs = {name: partial(self._keeps, invariant, self.steps[name]) for name in names}
        if not invariant.after:
            runs["the start"] = partial(self._starts_with, invariant)
        cases = tuple(
            Case(f"{invariant.name} after {name}", run, is_reachable=False, most_paths=_MOST_PATHS)
            for name, run in runs.items()
        )
        return Theorem(
            invariant.name,
            claim_of(invariant),
            (invariant.clause,),
            cases,
            self.bounds,
            (),
            self.premises,
        )

    def _starts_with(self, invariant: Invariant, inputs: Inputs) -> Iterator[Obligation]:
        return obligations(invariant, "", self.state(self.initial(inputs)))

    def _keeps(
        self, invariant: Invariant, step: Callable[[Inputs], Sequence[Any]], inputs: Inputs
    ) -> Iterator[Obligation]:
        before, after = step(inputs)
        states = self.state(before), self.state(after)
        for each in self.lemmas(after):
            inputs.assume(each.holds)
        for each in () if invariant.after else obligations(invariant, "", states[0]):
            inputs.assume(each.holds)
        return obligations(invariant, "", *states[0 if invariant.after else 1 :])


def obligations(invariant: Invariant, theorem: str, *states: State) -> Iterator[Obligation]:
    """There is at least one, so that a state with nothing to judge does not look like no state."""
    for holds in [each.holds for each in invariant.judge(*states)] or [True]:
        yield Obligation(invariant.text, holds, theorem)


def claim_of(invariant: Invariant) -> str:
    return f"{invariant.text[:1].upper()}{invariant.text[1:].rstrip('.')}."
