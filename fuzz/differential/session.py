"""One game from its deployment on, with the model and the contracts in step."""

import contextlib
import copy
import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, Self

from referee.chain.engine import Log, Outcome
from referee.chain.environment import ran_out_of_gas
from referee.fuzz.differential.blame import (
    Divergence,
    Symptom,
    published_effects,
    suspects_of_acceptance,
    suspects_of_refusal,
    suspects_of_state,
)
from referee.fuzz.differential.comparison import Comparison, Mismatch, described
from referee.fuzz.differential.excuses import IMPOSSIBLE_STATE, Request, fails_alone, is_in_model
from referee.fuzz.differential.recorders import Recorders, recording
from referee.fuzz.game.cases import CoveredCall
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Deployment, Sent
from referee.fuzz.game.evidence import ACCEPTED, EFFECT, HOLDS, Goal, Tally
from referee.fuzz.game.foreign import FOREIGN, Trial, send_foreign, takeovers, try_out
from referee.fuzz.game.trace import Intent, TraceError
from referee.invariants.monitor import Observed
from referee.spec.call import Call, Halted, Note
from referee.spec.clauses import Clause, Refusal
from referee.spec.ledger import Ledger
from referee.spec.model import Model
from referee.spec.results.findings import Difference, Quantity
from referee.spec.views import Key, View

Reach = Literal["in use", "every"]
OUT_OF_GAS = "out of gas"

_ACCEPTED, _REFUSED = Quantity(None, "accepted"), Quantity(None, "refused")


class Session:
    """Sends each step to both sides and records where they part.

    A step that only one side accepts is undone, and a difference in state is set aside, so the
    game goes on either way. Use it as a context manager: leaving it restores the deployment.
    """

    def __init__(
        self,
        game: Game,
        deployment: Deployment,
        tally: Tally | None = None,
        *,
        adopting: bool = True,
        recorders: Recorders | None = None,
    ) -> None:
        self._recorders, self._leaving = recorders, contextlib.ExitStack()
        self._last_recorder = recorders and recorders.compared
        self.game, self.deployment, self.tally = game, deployment, tally or Tally()
        self.model = deployment.new_model()
        self.comparison = Comparison(game, deployment, self.model, adopting=adopting)
        shown, added = self.comparison.shown, game.added_invariants
        self.monitor = game.monitor(shown, deployment.accounts, deployment.conventions, added)
        self._unpaid = Refusal(game.spec.safety.conservation, "its payment fails")
        self.steps: list[Intent] = []
        self.took_effect: list[bool] = []
        self.divergences: list[Divergence] = []
        self.digest = hashlib.sha256()
        # The logs of the calls on which both sides agreed.
        self.logs: list[Log] = []
        # Set when the two sides can no longer be brought into step.
        self.derailed = False
        # Views to read after every accepted call, besides those that it bears on.
        self.watched: Sequence[tuple[View, Key]] = ()
        # Actions whose step is undone if the model cannot go on from it, and whether the last was.
        self.undoing: Collection[str] = ()
        self.undone = False
        self._saved: dict[str, Any] = {}
        # Whether the contracts answered this step's failed payment without a revert.
        self._put_back = False
        self._hurried, self.monitored = False, True
        self._requests: list[Request] = []
        self._seconds = self._blocks = self._gas = 0
        self._memory: set[Any] = set()

    def __enter__(self) -> Self:
        engine = self.deployment.engine
        engine.snapshot()
        self._leaving.callback(engine.revert)
        if self._recorders:
            self._leaving.enter_context(recording(engine, self._recorders.compared))
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.close()

    @contextlib.contextmanager
    def hurrying(self) -> Iterator[None]:
        """Compare only acceptance, money and results. The invariants cannot be judged after it."""
        self._hurried, self.monitored = True, False
        try:
            yield
        finally:
            self._hurried = False

    def wait(self, seconds: int, blocks: int) -> None:
        self.model.now += seconds
        self.model.block += blocks
        self._seconds += seconds
        self._blocks += blocks

    def play(self, intent: Intent, sweep: Reach | None = None) -> bool:
        self.wait(intent.seconds, intent.blocks)
        return self.act(intent.action, intent.actor, intent.args, sweep)

    def foresee(self, action: str, actor: str, args: Mapping[str, Any]) -> Call:
        """Ask the model's guards about a step without taking it."""
        arguments = self.deployment.predict(self.model, Intent(action, actor, args))
        return self._ask_model(action, self.deployment.actors[actor], arguments, dry=True)[0]

    def refusals(self, action: str, actor: str, args: Mapping[str, Any]) -> list[Refusal]:
        """Like `foresee`, and quicker, as it tries no cases."""
        arguments = self.deployment.predict(self.model, Intent(action, actor, args))
        call = Call(action, self.deployment.actors[actor], dry=True)
        self._put(call, arguments)
        return call.failed

    def ledger_after(self, action: str, sender: int, arguments: Mapping[str, Any]) -> Ledger:
        """Make a call to a copy of the model. If it is refused, nothing has moved."""
        model: Model = copy.deepcopy(self.model)
        model.ledger.moves.clear()
        with contextlib.suppress(Halted):
            self.game.spec.actions[action].run(model, Call(action, sender), **arguments)
        return model.ledger

    def act(
        self, action: str, actor: str, args: Mapping[str, Any], sweep: Reach | None = None
    ) -> bool:
        """Take a step, and tell whether it took effect. A `sweep` is judged as part of it."""
        if action in self.game.binding.missing_actions:
            raise TraceError(f"the binding has no {action}")
        engine, model = self.deployment.engine, self.model
        intent = Intent(action, actor, args, self._seconds, self._blocks)
        self._saved = copy.deepcopy(vars(model)) if action in self.undoing else {}
        self.undone = self._put_back = False
        if self._recorders and self._recorders.compared is not self._last_recorder:
            # A new recorder has seen no view run.
            self._last_recorder = self._recorders.compared
            self.comparison.answers.forget()
        model.block += (skipped := self.deployment.blocks_to_skip(model, intent))
        if self._seconds or self._blocks or skipped:
            self.deployment.set_clock(model.block, model.now)
            self._seconds = self._blocks = 0
            if not (self.game.spec.selective or self._hurried):
                self._compare_all("in use")
        self.steps.append(intent)

        engine.snapshot()
        keep = False
        try:
            if action == FOREIGN:
                accepted, keep = self._judge_foreign(intent)
            else:
                sent = self.deployment.send(model, intent)
                self._gas = getattr(engine, "gas_used", 0)
                accepted, keep = sent.accepted, self._judge(intent, sent, sweep)
        finally:
            # What was not put back, though no view shows it, must show in the rest of the game.
            engine.release() if keep or self._put_back else engine.revert()
        self.took_effect.append(keep)
        (self.tally.accepted if accepted else self.tally.refused)[_label(intent)] += 1
        return keep

    def forget_last_step(self) -> None:
        """Keep a step that did nothing out of the trace."""
        step = self.steps.pop()
        self.took_effect.pop()
        self._seconds += step.seconds
        self._blocks += step.blocks
        # Its wait is pending again, and a sweep expects the chain not to have seen it yet.
        self.deployment.set_clock(self.model.block - self._blocks, self.model.now - self._seconds)

    def sweep(self, reach: Reach) -> None:
        """Compare all views and judge the invariants. What differs may have done so for a while."""
        # A wait reaches the chain, and the trace, only with the next step.
        seconds, blocks = self._seconds, self._blocks
        self.wait(-seconds, -blocks)
        self._read_all(reach)
        self.wait(seconds, blocks)
        if not self._conclude([]) and reach == "every":
            self.tally.held(self.game.spec.safety.views)

    def excuses(self, error: Exception) -> bool:
        """Whether an error that ends the game comes of the contracts' having left the rules.

        A scenario counts on what they should have done, and the model on values that can be.
        """
        if not (self.divergences and isinstance(error, IMPOSSIBLE_STATE)):
            return False
        if not is_in_model(self.game, error):
            return True
        adopted = self.comparison.has_adopted
        return adopted and not fails_alone(self.game, self.deployment.new_model(), self._requests)

    def _judge(self, intent: Intent, sent: Sent, sweep: Reach | None) -> bool:
        sender = self.deployment.actors[intent.actor]
        moved = self.deployment.net_transfers(sent.logs)
        self.digest.update(repr((intent, sent.accepted, sorted(moved.items()))).encode())
        self.model.ledger.moves.clear()
        self.comparison.shown.earlier.clear()

        calls: list[Call] = []
        requests, results = sent.calls(intent.action, sender), []
        for action, caller, arguments in requests:
            call, result = self._ask_model(action, caller, arguments, dry=not sent.accepted)
            # Contracts may answer a failed payment by putting everything back, without a revert.
            if self._unpaid in call.failed and not (calls or self._changed_anything(sender, sent)):
                self._put_back = sent.accepted
                return False
            if bool(call.failed) == sent.accepted:
                if not sent.accepted and self._is_unaffordable(intent.action, sender, arguments):
                    return False
                self._acceptance_differs(call, sent, moved)
                # A nested call that the model has already taken cannot be taken back.
                self.derailed |= bool(calls)
                return False
            calls.append(call)
            results.append(result)

        if sent.accepted:
            if self._recorders:
                self._recorders.note_accepted(intent.action, sent.arguments)
            if self._gas > self.tally.gas[intent.action]:
                self.tally.gas[intent.action] = self._gas
            self.comparison.money(moved, final=True)
            if (result := results[sent.place]) is not None:
                self.comparison.result(result, sent.data)
            for call, (_, _, arguments) in zip(calls, requests, strict=True):
                self._read_affected(call, arguments)
            if self._saved and self._undo_if_lost(calls):
                return False
        if self.monitored:
            self.monitor.after_call(
                Observed(
                    intent.action,
                    sender,
                    sent.arguments,
                    sent.accepted,
                    moved,
                    sent.nested,
                    self.model.now,
                    sent.logs,
                ),
                self._refresh,
            )
        if sweep:
            self._read_all(sweep)

        if sent.also_tests and len(calls[-1].failed) <= 1:
            calls[-1].effects.append(Note(sent.also_tests, sent.also_case, True))
        if not self._conclude(calls, sent.also_tests if sent.nested else None):
            for call in calls:
                self.tally.agreed(call)
            self.logs += sent.logs
        return sent.accepted

    def _is_unaffordable(self, action: str, sender: int, arguments: Mapping[str, Any]) -> bool:
        """Whether the sender lacks what the call costs. A model need have no guard for that."""
        balances = self.ledger_after(action, sender, arguments).balances
        return any(balances[token, sender] < 0 for token in self.deployment.tokens)

    def _changed_anything(self, sender: int, sent: Sent) -> bool:
        outcome = Outcome(sent.accepted, sent.data, sent.logs)
        return outcome.ok and self._try_out(sender, outcome).changed_something

    def _try_out(self, sender: int, outcome: Outcome) -> Trial:
        deployment, readers = self.deployment, self.comparison.readers
        with recording(deployment.engine, None):
            return try_out(deployment, readers, self.model, self.monitor, sender, outcome)

    def _undo_if_lost(self, calls: Sequence[Call]) -> bool:
        comparison = self.comparison
        comparison.mismatch = comparison.take()
        if comparison.lost_track:
            self._conclude(calls)
            comparison.forget_call()
            vars(self.model).update(self._saved)
            del self._requests[-len(calls) :]
            self.undone = True
        return self.undone

    def _judge_foreign(self, intent: Intent) -> tuple[bool, bool]:
        """Tell whether the call was accepted, and whether to keep it.

        The model cannot follow such a call, so only one that changed nothing visible is kept.
        What it did unseen shows in the rest of the game.
        """
        sender, clause = self.deployment.actors[intent.actor], self.game.spec.safety.owner
        engine: Any = self.deployment.engine
        recorder = self._recorders.new() if self._recorders else None
        with recording(engine, recorder):
            outcome = send_foreign(self.deployment, sender, intent.args)
        gas = engine.gas_used if recorder else 0
        trial = outcome.ok and self._try_out(sender, outcome)
        if self._recorders and recorder:
            self._recorders.note_probe(recorder, gas, trial.shown if trial else ())
        if not trial:
            return False, False
        harm = [
            each for each in trial.violations if each.clause not in self.monitor.broken - {clause}
        ]
        by_stranger = intent.actor not in self.game.setting.probers[:-1]
        harm += takeovers(self.deployment, intent.args, outcome.logs, by_stranger=by_stranger)
        if harm:
            self._diverge(
                "accepted",
                f"{_label(intent)} takes or reassigns what is not its caller's",
                [Goal(clause.id, EFFECT, FOREIGN)],
                Mismatch([described(self.deployment, each) for each in harm]),
            )
        return True, not (harm or trial.changed_something)

    def _ask_model(
        self, action: str, sender: int, arguments: Mapping[str, Any], *, dry: bool
    ) -> tuple[Call, int | None]:
        cases = self.game.cases
        moment = cases.moment(self.model, sender, arguments, self._memory)
        call = CoveredCall(action, cases, self.deployment.conventions, moment, dry=dry)
        return call, self._put(call, arguments)

    def _put(self, call: Call, arguments: Mapping[str, Any]) -> int | None:
        model, action, sender = self.model, call.action, call.sender
        if model.ledger.blocked and self.deployment.implies_payments:
            is_paid = self.ledger_after(action, sender, arguments).moves_can_be_made()
            call.require(False, self._unpaid, when=not is_paid)
        self._requests.append((model.now, model.block, action, sender, arguments, call.dry))
        try:
            return self.game.spec.actions[action].run(model, call, **arguments)
        except Halted:
            self._requests.pop()
            return None

    def _read_affected(self, call: Call, arguments: Mapping[str, Any]) -> None:
        if self._hurried:
            return
        if not self.game.spec.selective:
            self._compare_all("in use")
            return
        self.comparison.affected_views(call, arguments)
        for view, key in self.watched:
            self.comparison.views(view, (key,))
        self.comparison.written_views()

    def _read_all(self, reach: Reach) -> None:
        self.comparison.shown.start_sweep(self.model.now, self.model.block)
        self._compare_all(reach)
        if self.monitored:
            self.monitor.at_rest(self._refresh)

    def _compare_all(self, reach: Reach) -> None:
        spec, actors = self.game.spec, list(self.deployment.actors.values())
        if reach == "every":
            self.comparison.answers.forget()
        for view in spec.views.values():
            keys = view.every(self.model, actors) if reach == "every" else view.in_use(self.model)
            self.comparison.views(view, keys := list(keys))
            if reach == "every" and keys and not spec.selective:
                # The rules say nothing of an id that does not exist, so any answer will do.
                ids = zip(view.key_names, max(keys), strict=True)
                beyond = [each + (name not in view.address_keys) for name, each in ids]
                self.comparison.readers[view.name](*beyond)

    def _refresh(self, name: str, *, whole: bool) -> list[Key]:
        views, hidden = self.game.spec.views, self.game.binding.missing_facts
        if whole and (name not in views or hidden & {each.fact for each in views[name].fields}):
            full = [n for n, e in views.items() if hidden.isdisjoint(f.fact for f in e.fields)]
            raise ValueError(f"no view {name!r} can be read in full; there are: {full}")
        self.comparison.views(views[name], keys := list(views[name].in_use(self.model)))
        return keys

    def _acceptance_differs(
        self, call: Call, sent: Sent, moved: Mapping[tuple[int, int], int]
    ) -> None:
        if not sent.accepted:
            reason, suspects = self.deployment.revert_reason(sent.data), suspects_of_refusal(call)
            if ran_out_of_gas(self._gas):
                # No convention can make a call that cannot be sent lawful.
                clauses = self.game.rules.clauses
                suspects = [each for each in suspects if clauses[each.clause].tier == "published"]
                reason, suspects = (
                    OUT_OF_GAS,
                    suspects or [Goal(self.game.spec.safety.exit.id, HOLDS)],
                )
            outcome = Difference("the call", _ACCEPTED, Quantity(None, f"refused: {reason}"))
            summary = f"{call.action} was refused, though the rules allow it"
            error = [reason.partition("(")[0]]
            self._diverge("refused", summary, suspects, Mismatch([outcome]), traits=error)
            return

        self.comparison.money(moved, final=False)
        mismatch = self.comparison.take() or Mismatch()
        mismatch.differences.insert(0, Difference("the call", _REFUSED, _ACCEPTED))
        suspects = suspects_of_acceptance(call)
        by_convention = all(each.clause.tier == "convention" for each in call.failed)
        if by_convention and any(to == call.sender and gain > 0 for (_, to), gain in moved.items()):
            suspects.insert(0, Goal(self.game.spec.safety.conservation.id, EFFECT, "gain"))
        if sent.nested and sent.also_tests:
            suspects.append(Goal(sent.also_tests.id, ACCEPTED, call.action))
        reasons = [refusal.reason for refusal in call.failed]
        summary = f"{call.action} was accepted, though {' and '.join(reasons)}"
        self._diverge("accepted", summary, suspects, mismatch, traits=reasons)

    def _conclude(self, calls: Sequence[Call], complication: Clause | None = None) -> bool:
        """Record what the comparison and the invariants have found, and tell if there was any."""
        mismatch, monitor = self.comparison.take(), self.monitor
        if monitor.upheld:
            for clause in set(monitor.upheld):
                self.tally.held(clause)
            monitor.upheld.clear()
        if mismatch and not self.comparison.lost_track and mismatch.is_tolerated(calls):
            mismatch = None
        if not (mismatch or monitor.violations):
            return False

        fresh = {each.clause: each for each in reversed(monitor.violations)}
        violations = [each for clause, each in fresh.items() if clause not in self.monitor.broken]
        monitor.violations.clear()
        if mismatch and mismatch.unreadable:
            monitor.broken.update(monitor.judged(self.game.spec), [self.game.spec.safety.exit])
            violations = []
        self.monitor.broken.update(fresh)
        invariants = tuple(sorted(each.clause.id for each in violations))
        broken = [described(self.deployment, each) for each in violations]

        if mismatch:
            suspects = suspects_of_state(calls, mismatch.facts, mismatch.differences)
            suspects += [Goal(each.id, EFFECT) for each in dict.fromkeys(mismatch.circumstances)]
            if self.deployment.singles_out:
                # A convention holds for everyone and everywhere, so it cannot excuse this.
                suspects += published_effects(calls, mismatch.facts)
            if complication:
                suspects.insert(0, Goal(complication.id, EFFECT, "nested"))
            mismatch.differences += broken
            self._diverge("state", "the outcome differs", suspects, mismatch, invariants)
        elif violations:
            suspects = [Goal(clause, HOLDS) for clause in invariants]
            summary = "the contracts' own figures break an invariant"
            self._diverge("invariant", summary, suspects, Mismatch(broken), invariants)
        return bool(mismatch or violations)

    def _diverge(
        self,
        symptom: Symptom,
        summary: str,
        suspects: list[Goal],
        mismatch: Mismatch,
        invariants: tuple[str, ...] = (),
        traits: Collection[str] = (),
    ) -> None:
        if mismatch.owner_gained:
            suspects.insert(0, Goal(self.game.spec.safety.owner.id, EFFECT, "gain"))
        self.tally.failed.update(set(suspects))
        self.divergences.append(
            Divergence(
                step=len(self.steps) - 1,
                action=_label(self.steps[-1]) if self.steps else "deployment",
                symptom=symptom,
                summary=summary,
                suspects=tuple(suspects),
                differences=tuple(mismatch.differences),
                invariants=invariants,
                places=tuple(dict.fromkeys(mismatch.places)),
                late=len(self.took_effect) == len(self.steps),
                traits=frozenset(traits or mismatch.facts),
            )
        )


def _label(step: Intent) -> str:
    return "{contract}.{signature}".format_map(step.args) if step.action == FOREIGN else step.action
