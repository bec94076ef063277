"""How a theorem is written: cases that take inputs, run the model and make claims."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from referee.invariants.proving.inputs import Inputs
from referee.spec.clauses import Clause
from referee.spec.invariants import Invariant
from referee.spec.state import State


class Obligation(NamedTuple):
    """A claim. It counts for the theorem that it names, or else for all that have its case."""

    text: str
    holds: bool
    theorem: str = ""


def for_theorem(theorem: str, facts: Iterable[tuple[str, bool]]) -> Iterator[Obligation]:
    """Pairs of a text and a condition, as obligations of one theorem."""
    return (Obligation(text, holds, theorem) for text, holds in facts)


def obligations(invariant: Invariant, theorem: str, *states: State) -> Iterator[Obligation]:
    """What a declared invariant demands of the states, as obligations of a theorem.

    There is at least one, so that a state with nothing to judge does not look like no state.
    """
    for holds in [each.holds for each in invariant.judge(*states)] or [True]:
        yield Obligation(invariant.text, holds, theorem)


@dataclass(frozen=True, eq=False)
class Case:
    """`run` is called once for each path. Theorems that share a case share its exploration.

    Claims are judged at the end of a path, under everything that was assumed on the way. Unless
    each state that it allows `is_reachable` for all we know, a counterexample refutes nothing.
    """

    name: str
    run: Callable[[Inputs], Iterable[Obligation]]
    is_reachable: bool = True
    most_paths: int = 20_000


@dataclass(frozen=True)
class Theorem:
    """`rests_on` names the theorems that its cases assume. It is proved only if they are."""

    name: str
    claim: str
    clauses: tuple[Clause, ...]
    cases: tuple[Case, ...]
    bounds: str = ""
    assumptions: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
