"""Weaknesses: ways to abuse the rules themselves, played out on the contracts under test."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from referee.fuzz.differential.session import Session
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Trace
from referee.fuzz.search.handler import DidNotWork
from referee.fuzz.search.shard import Shard
from referee.spec.clauses import Clause
from referee.spec.results.findings import Quantity


class Abuse:
    """What it gained, and any further `amounts`, for the places in an `account`.

    A `witness` has the values that a solver found.
    """

    def __init__(
        self, unit: str, account: str, *amounts: int, witness: Mapping[str, int] | None = None
    ) -> None:
        if amounts[0] <= 0:
            raise DidNotWork("it gained nothing")
        self.unit, self.account, self.amounts, self.witness = unit, account, amounts, witness or {}


Play = Callable[[Any], Abuse]


@dataclass(frozen=True)
class Outcome:
    """What was measured. A `witness`, as (name, value) pairs, comes from a solver."""

    stake: Quantity
    account: str
    witness: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Described:
    """A weakness as a report tells it. Its topic is that of its first clause."""

    name: str
    clauses: tuple[Clause, ...]
    summary: str


@dataclass(frozen=True)
class Weakness(Described):
    play: Play


class Weaknesses(list[Weakness]):
    def of(self, *clauses: Clause) -> Callable[[Play], Play]:
        """A decorator for a function of a handler. Its docstring tells the weakness."""

        def register(play: Play) -> Play:
            self.append(Weakness(play.__name__, clauses, " ".join(str(play.__doc__).split()), play))
            return play

        return register


@dataclass(frozen=True)
class Demonstration:
    """`outcome` is None if the abuse did not work here, and then `obstacle` says why."""

    weakness: Described
    outcome: Outcome | None
    trace: Trace | None
    obstacle: str = ""


def demonstrate_all(subject: Subject, engine: str) -> list[Demonstration]:
    return [_demonstrate(subject, engine, weakness) for weakness in subject.game.search.weaknesses]


def _demonstrate(subject: Subject, engine: str, weakness: Weakness) -> Demonstration:
    shard = Shard(subject, engine, seed=0, budget=10**9)
    handler = subject.game.search.handler(shard, {})
    session, outcome, obstacle = handler.session, None, "the contracts left the rules on the way"
    with session, handler.guarded():
        handler.sweep("in use")
        try:
            outcome = _told(weakness.play(handler), session)
        except DidNotWork as refusal:
            obstacle = str(refusal)
        handler.sweep("in use")
    if outcome is None or session.divergences:
        return Demonstration(weakness, None, None, obstacle)
    trace = subject.trace(handler.setup, session.steps) if session.steps else None
    return Demonstration(weakness, outcome, trace)


def _told(abuse: Abuse, session: Session) -> Outcome:
    say = partial(session.deployment.quantity, session.model, abuse.unit, {})
    amounts = list(map(say, abuse.amounts))
    witness = tuple((name, str(value)) for name, value in abuse.witness.items())
    return Outcome(amounts[0], abuse.account.format(*(each.text for each in amounts)), witness)
