"""Weaknesses: ways to abuse the rules themselves, played out on the contracts under test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Trace
from referee.fuzz.search.handler import Handler
from referee.fuzz.search.shard import Shard
from referee.spec.clauses import Clause
from referee.spec.results.findings import Quantity


class DidNotWork(Exception):
    """The contracts or the conventions do not allow this abuse."""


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
    """`play` gets the game's own kind of handler."""

    play: Callable[[Any], Outcome]


@dataclass(frozen=True)
class Demonstration:
    """`outcome` is None if the abuse did not work here, and then `obstacle` says why."""

    weakness: Described
    outcome: Outcome | None
    trace: Trace | None
    obstacle: str = ""


def must(handler: Handler, action: str, actor: str, **args: Any) -> None:
    if not handler.do(action, actor, **args):
        raise DidNotWork(f"{action} by {actor} did not go through")


def demonstrate_all(subject: Subject, engine: str) -> list[Demonstration]:
    return [_demonstrate(subject, engine, weakness) for weakness in subject.game.search.weaknesses]


def _demonstrate(subject: Subject, engine: str, weakness: Weakness) -> Demonstration:
    shard = Shard(subject, engine, seed=0, budget=10**9)
    handler = subject.game.search.handler(shard, {})
    session, outcome, obstacle = handler.session, None, "the contracts left the rules on the way"
    with session, handler.guarded():
        handler.sweep("in use")
        try:
            outcome = weakness.play(handler)
        except DidNotWork as refusal:
            obstacle = str(refusal)
        handler.sweep("in use")
    if outcome is None or session.divergences:
        return Demonstration(weakness, None, None, obstacle)
    trace = subject.trace(handler.setup, session.steps) if session.steps else None
    return Demonstration(weakness, outcome, trace)
