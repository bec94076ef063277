"""A cheap look at whether a trace can still go wrong. Most of the minimiser's tries cannot."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from referee.fuzz.differential.session import Reach, Session
from referee.fuzz.game.deployment import Sent
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.spec.views import Key


class Sign(NamedTuple):
    """The first trouble in a trace. `took_effect` is of the steps before it."""

    action: str
    what: frozenset[object]
    took_effect: Sequence[bool]

    def resembles(self, other: "Sign") -> bool:
        return self.action == other.action and self.what <= other.what


class _Suspicious(Exception):
    """Its arguments are what went wrong."""


class _Screen(Session):
    """Compares acceptance and money at each step, and views only once `looking` is set."""

    looking = False

    def _judge(self, intent: Intent, sent: Sent, sweep: Reach | None) -> bool:
        self.model.ledger.moves.clear()
        sender, results = self.deployment.actors[intent.actor], []
        calls: list[tuple[Any, Mapping[str, Any]]] = []
        for action, caller, arguments in sent.calls(intent.action, sender):
            call, result = self._ask_model(action, caller, arguments, dry=not sent.accepted)
            if bool(call.failed) == sent.accepted:
                raise _Suspicious(*call.failed) if call.failed else _Suspicious(sent.data[:4])
            calls.append((call, arguments))
            results.append(result)
        if sent.accepted:
            self.comparison.money(self.deployment.net_transfers(sent.logs), final=True)
            if (result := results[sent.place]) is not None:
                self.comparison.result(result, sent.data)
        for call, arguments in calls if self.looking and sent.accepted else ():
            self._read_affected(call, arguments)
        if sweep:
            self._compare_all(sweep)
        if mismatch := self.comparison.take():
            raise _Suspicious(*mismatch.facts)
        return sent.accepted


def first_sign(
    subject: Subject,
    engine: str,
    setup: Mapping[str, str],
    steps: Sequence[Intent],
    *,
    sweep: Reach | None,
    watch: Sequence[tuple[str, Key]],
) -> Sign | None:
    """It knows nothing of invariants, foreign calls, or a view that is wrong only for a while."""
    views = subject.game.spec.views
    with _Screen(subject.game, subject.deploy(engine, setup)) as session:
        session.watched = [(views[name], key) for name, key in watch]
        try:
            for number, step in enumerate(steps, 1):
                session.looking = number == len(steps)
                session.play(step, sweep if session.looking else None)
        except _Suspicious as trouble:
            return Sign(session.steps[-1].action, frozenset(trouble.args), session.took_effect)
    return None
