"""A game's theorems, most of which hold at the start and are kept by every step."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.steps import Step
from referee.invariants.proving.theorem import Case, Obligation, Theorem, obligations
from referee.spec.clauses import Clause
from referee.spec.invariants import Invariant
from referee.spec.state import State

# A case, as a function of the conventions and the inputs.
Run = Callable[[Any, Inputs], Iterable[Obligation]]

# An invariant that branches on the state multiplies the paths of every step.
_MOST_PATHS = 2_000


@dataclass(kw_only=True)
class Induction:
    """How a game is proved. Its methods state the theorems, in the order of the report.

    `initial` gives any new model. Each of the `steps` starts from any model of which the `lemmas`
    hold. Both must lead to a model of which they hold, and meet their further claims. `premises`
    names the theorems that prove the lemmas. An invariant that is not `stated` as part of some
    theorem gets one of its own. A failed step refutes only if its state `is_reachable`.
    """

    conventions: Any
    initial: Callable[[Any, Inputs], Any]
    steps: Mapping[str, Callable[[Any, Inputs], Step[Any]]]
    lemmas: Callable[[Any], Iterable[Obligation]]
    initial_claims: Callable[[Any], Iterable[Obligation]] = lambda model: ()
    step_claims: Callable[[Inputs, Any], Iterable[Obligation]] = lambda inputs, step: ()
    state: Callable[[Any], State]
    bounds: str
    assumptions: tuple[str, ...] = ()
    premises: tuple[str, ...]
    stated: Collection[str] = ()
    is_reachable: bool = False
    theorems: list[Theorem] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._start = Case("the start", self._claims_at_the_start)
        self._steps = {
            e: Case(e, partial(self._claims_of, e), self.is_reachable) for e in self.steps
        }
        self._cases: dict[Run, Case] = {}

    def by_induction(
        self,
        name: str,
        claim: str,
        clauses: tuple[Clause, ...],
        *cases: Run,
        after: Iterable[str] | None = None,
        assumptions: tuple[str, ...] = (),
        rests_on: tuple[str, ...] = (),
    ) -> None:
        """Of the start and every step, or only `after` these steps, and of any further cases."""
        always = (*self._steps.values(), self._start)
        steps = always if after is None else [self._steps[each] for each in after]
        every = (*map(self._case, cases), *steps)
        assumptions, rests_on = self.assumptions + assumptions, self.premises + rests_on
        self.theorems.append(
            Theorem(name, claim, clauses, every, self.bounds, assumptions, rests_on)
        )

    def by_cases(
        self,
        name: str,
        claim: str,
        clauses: tuple[Clause, ...],
        *cases: Run,
        bounds: str = "The formula alone, for all amounts.",
        assumptions: tuple[str, ...] = (),
        rests_on: tuple[str, ...] = (),
    ) -> None:
        """Of these cases alone. If they assume the lemmas, it `rests_on` the premises."""
        own = tuple(map(self._case, cases))
        self.theorems.append(Theorem(name, claim, clauses, own, bounds, assumptions, rests_on))

    def with_theorems_of(self, invariants: Iterable[Invariant]) -> Sequence[Theorem]:
        others = (each for each in invariants if each.name not in self.stated)
        return [*self.theorems, *map(self._theorem_of, others)]

    def _case(self, run: Run) -> Case:
        name = run.__name__.replace("_", " ")
        return self._cases.setdefault(run, Case(name, partial(run, self.conventions)))

    def _claims_at_the_start(self, inputs: Inputs) -> Iterator[Obligation]:
        model = self.initial(self.conventions, inputs)
        yield from self.initial_claims(model)
        yield from self.lemmas(model)

    def _claims_of(self, name: str, inputs: Inputs) -> Iterator[Obligation]:
        step = self.steps[name](self.conventions, inputs)
        yield from self.lemmas(step.after)
        yield from self.step_claims(inputs, step)

    def _theorem_of(self, invariant: Invariant) -> Theorem:
        names = [each for each in self.steps if not invariant.after or each in invariant.after]
        runs = {name: partial(self._keeps, invariant, name) for name in names}
        if not invariant.after:
            runs["the start"] = partial(self._starts_with, invariant)
        cases = tuple(
            Case(f"{invariant.name} after {name}", run, is_reachable=False, most_paths=_MOST_PATHS)
            for name, run in runs.items()
        )
        claim, clauses = claim_of(invariant), (invariant.clause,)
        return Theorem(invariant.name, claim, clauses, cases, self.bounds, rests_on=self.premises)

    def _starts_with(self, invariant: Invariant, inputs: Inputs) -> Iterator[Obligation]:
        return obligations(invariant, "", self.state(self.initial(self.conventions, inputs)))

    def _keeps(self, invariant: Invariant, name: str, inputs: Inputs) -> Iterator[Obligation]:
        step = self.steps[name](self.conventions, inputs)
        before, after = self.state(step.before), self.state(step.after)
        inputs.assume_all(self.lemmas(step.after))
        if invariant.after:
            return obligations(invariant, "", before, after)
        inputs.assume_all(obligations(invariant, "", before))
        return obligations(invariant, "", after)


def claim_of(invariant: Invariant) -> str:
    return f"{invariant.text[:1].upper()}{invariant.text[1:].rstrip('.')}."
