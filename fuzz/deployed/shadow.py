"""The model beside a game on a chain, taken up from what the views show."""

import contextlib
import copy
import dataclasses
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from referee.chain.engine import Log
from referee.chain.hashing import real_block_hashes
from referee.fuzz.deployed.live import Fetching, Heard, Live
from referee.fuzz.differential.blame import (
    Divergence,
    Symptom,
    suspects_of_acceptance,
    suspects_of_refusal,
    suspects_of_state,
)
from referee.fuzz.differential.comparison import Comparison, Gains, Mismatch
from referee.fuzz.game.definition import Game
from referee.fuzz.game.evidence import EFFECT, Goal
from referee.spec.call import Call, Halted
from referee.spec.clauses import Clause
from referee.spec.results.findings import Difference, Quantity
from referee.spec.unknown import Undetermined, nearest
from referee.spec.views import Key, View

_ACCEPTED, _REFUSED = Quantity(None, "accepted"), Quantity(None, "refused")


class _Call(Call):
    def effect(self, clause: Clause, amount: int = 1, *, when: bool = True, **about: Any) -> None:
        """An amount that may be zero is no reason to give up."""
        super().effect(clause, nearest(amount, 1), when=when)


class _Rough(Comparison):
    """A value agrees if it lies within the bounds that the model has for it."""

    deployment: Live
    # Whether others' gains may be of more than the calls to the game.
    is_wrapped = False

    def views(self, view: View, keys: Iterable[Key]) -> None:
        live, read = self.deployment, self.readers[view.name]
        reads = {key: partial(read, *map(live.as_deployed, key)) for key in keys}
        engine: Any = live.engine
        engine.prefetch(reads.values())
        for key, each in reads.items():
            with contextlib.suppress(Undetermined):
                self.hold(view, key, each())

    def hold(self, view: View, key: Key, actual: Sequence[Any] | None) -> None:
        expected = tuple(map(self.deployment.as_deployed, view.expect(self.model, *key)))
        # What the binding lacks, the model has answered itself.
        words = tuple(nearest(each, 0) for each in (expected if actual is None else actual))
        expected = tuple(map(nearest, expected, words))
        if actual is None or expected != words[: len(expected)]:
            exact = dataclasses.replace(view, expect=lambda *_: expected)
            self._view_differs(exact, key, None if actual is None else words)

    def _expected_gains(self, moved: Gains) -> Gains:
        live, expected = self.deployment, dict[tuple[int, int], Any]()
        for token, *ends, amount in self.model.ledger.moves:
            for account, gain in zip(ends, (-amount, amount), strict=True):
                key = live.as_deployed(token), live.custodians.get(account, account)
                expected[key] = expected.get(key, 0) + gain
        due = {key: nearest(each, moved.get(key, 0)) for key, each in expected.items()}
        if self.is_wrapped:
            own = live.accounts.contracts
            due = {key: e for key, e in due.items() if key[1] in own}
            due |= {key: e for key, e in moved.items() if key[1] not in own}
        return {key: each for key, each in due.items() if each}


class Shadow:
    """After a divergence or an `Undetermined`, it is of no further use.

    `unexplained` are the values that the model could not be started from. They are not compared.
    """

    def __init__(self, game: Game, live: Live) -> None:
        self._game, self._live, state = game, live, live.state()
        self.model = live.resume(state)
        self._look_outside({})
        self._comparison = _Rough(game, live, self.model, adopting=False)
        # A total is off from the start if some users were not found.
        for view in (e for e in game.spec.views.values() if not (live.resumes and e.key_names)):
            state.rows(view.name)
        for (name, key), row in list(state.answers.items()):
            view = game.spec.views[name]
            if any(each.fact in game.binding.missing_facts for each in view.fields):
                continue
            with contextlib.suppress(Undetermined):
                self._comparison.hold(view, live.as_declared(key), row)
        mismatch = self._comparison.take() or Mismatch()
        self.unexplained = [each.subject for each in mismatch.differences]

    @classmethod
    def of(cls, game: Game, live: Live) -> "Shadow | None":
        """None if the game cannot be taken up in this state."""
        shadow = cls(game, live)
        return None if shadow.unexplained and not live.resumes else shadow

    def go_back_to(self, model: Any) -> None:
        """To a copy from when it was in step. What has differed since is compared again."""
        vars(self.model).update(vars(copy.deepcopy(model)))
        self._comparison.forget_call()
        self._comparison.take()

    def is_in_step(self) -> bool:
        self._look_outside({})
        self._compare_all()
        return self._comparison.take() is None

    def refuses(self, heard: Heard, reason: str, step: int) -> Divergence | None:
        """Judge a call that the contracts have refused."""
        self._look_outside({})
        call, _ = self._put(heard, None, dry=True)
        if call.failed:
            return None
        outcome = Difference("the call", _ACCEPTED, Quantity(None, f"refused: {reason}"))
        summary = f"{heard.action} was refused, though the rules allow it"
        mismatch = Mismatch([outcome])
        return _divergence(step, call, "refused", summary, suspects_of_refusal(call), mismatch)

    def follow(
        self, heard: Sequence[Heard], logs: Sequence[Log], step: int, *, wrapped: bool = False
    ) -> Divergence | None:
        """Judge the calls of a transaction that went through. It may be `wrapped` in others."""
        live, comparison = self._live, self._comparison
        moved, calls = live.net_transfers(logs), []
        self._look_outside(moved)
        for each in heard:
            calls.append(made := self._put(each, logs if len(heard) == 1 else None, dry=False))
            if (call := made[0]).failed:
                reasons = " and ".join(refusal.reason for refusal in call.failed)
                summary = f"{call.action} was accepted, though {reasons}"
                mismatch = Mismatch([Difference("the call", _REFUSED, _ACCEPTED)])
                suspects = suspects_of_acceptance(call)
                return _divergence(step, call, "accepted", summary, suspects, mismatch)
        comparison.is_wrapped = wrapped
        comparison.money(live.gains(heard[0], moved), final=False)
        for call, arguments in calls if self._game.spec.selective else ():
            comparison.affected_views(call, arguments)
        if not self._game.spec.selective:
            self._compare_all()
        if (differing := comparison.take()) is None:
            return None
        effects = [each for each, _ in calls]
        if differing.is_tolerated(effects):
            raise Undetermined
        suspects = suspects_of_state(effects, differing.facts, differing.differences)
        if differing.owner_gained:
            suspects.insert(0, Goal(self._game.spec.safety.owner.id, EFFECT, "gain"))
        return _divergence(step, effects[-1], "state", "the outcome differs", suspects, differing)

    def _put(self, heard: Heard, logs: Sequence[Log] | None, *, dry: bool) -> tuple[Call, Any]:
        engine: Any = self._live.engine
        call = _Call(heard.action, heard.sender, dry=dry)
        if heard.sender not in self.model.users:
            self.model.users += (heard.sender,)
        with real_block_hashes(engine.hashes):
            arguments = self._live.arguments(self.model, heard, logs)
            with contextlib.suppress(Halted):
                self._game.spec.actions[heard.action].run(self.model, call, **arguments)
        return call, arguments

    def _compare_all(self) -> None:
        for view in self._game.spec.views.values():
            self._comparison.views(view, view.in_use(self.model))

    def _look_outside(self, moved: Gains) -> None:
        """Balances are as they were before a call that has `moved` these."""
        live, model = self._live, self.model

        def balance(key: tuple[int, int]) -> int:
            token, holder = live.as_deployed(key[0]), live.custodians.get(key[1], key[1])
            return live.held(holder, token) - moved.get((token, holder), 0) if holder >= 0 else 0

        model.now, model.block, model.ledger.balances = live.now, live.block, Fetching(balance)
        model.ledger.moves.clear()
        live.look_outside(model)


def _divergence(
    step: int, call: Call, symptom: Symptom, summary: str, suspects: list[Goal], found: Mismatch
) -> Divergence:
    traits = frozenset(found.facts or [summary])
    differences, places = tuple(found.differences), tuple(dict.fromkeys(found.places))
    return Divergence(
        step, call.action, symptom, summary, tuple(suspects), differences, (), places, traits=traits
    )
