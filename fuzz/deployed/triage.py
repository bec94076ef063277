"""Cuts a trace on a fork down, has py-evm confirm it, and stores the state that it reads."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from referee.fuzz.deployed.forks import Forked, with_state
from referee.fuzz.deployed.live import Live
from referee.fuzz.deployed.session import ForkSession
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.confirmation import JUDGE
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.trace import Intent, Trace, without_steps

# Each try reads all views anew, which takes a second for a thousand players.
_MOST_TRIES = 40


class ForkTriage:
    def __init__(
        self, forked: Forked, engine: str, changed: Mapping[str, Any], named: Sequence[int]
    ) -> None:
        """`named` are the users without whom the views make no sense, such as the leaders."""
        self._forked, self._engine, self._changed, self._named = forked, engine, changed, named

    def fault(self, session: ForkSession, met: Divergence) -> Fault:
        forked, steps = self._forked, session.steps[: met.step + 1]
        fork = forked.fork.model_copy(update={"model_from": session.model_from})
        original = Trace(forked.game.name, {}, tuple(steps), self._changed, met.clauses[0], fork)
        best, is_minimal = self._minimised(session.live, original, met)
        for users in (self._involved(session.live, best), fork.users):
            assert best.fork
            trace = dataclasses.replace(best, fork=best.fork.model_copy(update={"users": users}))
            lives = [
                forked.attach(each, trace.fork) for each in dict.fromkeys((self._engine, JUDGE))
            ]
            if shown := self._shown(lives[0], trace, met):
                break
        confirmed = bool(shown and self._shown(lives[-1], trace, met))
        assert trace.fork
        engines: list[Any] = [each.engine for each in lives]
        trace = dataclasses.replace(trace, fork=with_state(trace.fork, [e.used for e in engines]))
        divergence = shown or met
        clause = divergence.clauses[0]
        trace = dataclasses.replace(trace, clause=clause)
        fault = Fault(clause, divergence, trace, trace, is_minimal, confirmed)
        fault.consequences = set(divergence.invariants) - {clause}
        fault.actions.add(divergence.action)
        return fault

    def _involved(self, live: Live, trace: Trace) -> list[int]:
        actors = {live.address_of(each.actor) for each in trace.steps}
        data = "".join(each.args["data"] for each in trace.steps)
        return [
            each
            for each in self._forked.fork.users
            if each in actors or each in self._named or f"{each:040x}" in data
        ]

    def _minimised(self, live: Live, trace: Trace, met: Divergence) -> tuple[Trace, bool]:
        """Cut all steps, then others' calls of one function, then one actor's, then single ones."""
        tries, last = 0, trace.steps[-1].actor if trace.steps else ""
        groupings: list[Callable[[Intent], object]] = [
            lambda step: True,
            lambda step: step.actor != last and step.args["signature"],
            lambda step: step.actor != last and step.actor,
            lambda step: id(step.args),
        ]
        for group_of in groupings:
            for group in filter(None, dict.fromkeys(map(group_of, reversed(trace.steps[:-1])))):
                if (tries := tries + 1) > _MOST_TRIES:
                    return trace, False
                gone = {at for at, step in enumerate(trace.steps[:-1]) if group_of(step) == group}
                if self._shown(live, shorter := _without(trace, gone), met):
                    trace = shorter
        return trace, True

    def _shown(self, live: Live, trace: Trace, met: Divergence) -> Divergence | None:
        assert trace.fork
        last = self._forked.replay(live, trace.steps, trace.fork.model_from).last
        return last if last and last.is_like(met) and met.clauses[0] in last.clauses else None


def _without(trace: Trace, gone: set[int]) -> Trace:
    fork = trace.fork
    assert fork
    if (start := fork.model_from) is not None:
        fork = fork.model_copy(update={"model_from": start - sum(at < start for at in gone)})
    return dataclasses.replace(trace, steps=tuple(without_steps(trace.steps, gone)), fork=fork)
