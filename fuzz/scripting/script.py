"""Replays a fault's trace, to learn the calls that a test must make and what it must assert."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, Literal

from referee.chain.engine import Log
from referee.chain.evm.engines import fastest_engine, new_engine
from referee.fuzz.differential.faults import Fault
from referee.fuzz.differential.session import Reach, Session
from referee.fuzz.game.deployment import Deployment, Sent, add_transfer
from referee.fuzz.game.foreign import ALLOWANCE, APPROVAL, FOREIGN
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.fuzz.scripting.checks import Answered, Check, Gains, Place, Probe, Shows
from referee.fuzz.scripting.recorder import Clock, Creation, Event, Message, Question, Recorder
from referee.fuzz.scripting.solvency import shortfalls
from referee.spec.call import Call
from referee.spec.clauses import CUSTODY, WALLET
from referee.spec.views import Key, View

MAX_CHECKS = 12

Ruling = Literal["accepted", "refused", "either"]


class NotExportable(Exception):
    """Its text tells the user why there is no test."""


@dataclass
class Step:
    """`ruling` is what the rules make of the event `judged`. The other events must succeed.

    `reentry` is the log that tells of a call accepted from inside this one. Sound contracts may
    refuse such a call, and the rest of the test then says nothing about them.
    """

    intent: Intent
    events: Sequence[Event]
    judged: Event | None = None
    ruling: Ruling = "accepted"
    reentry: Log | None = None
    reentry_forbidden: bool = False


@dataclass
class Script:
    """`checks` follow the last step. `after_another` says that the trace met an earlier fault."""

    deployment: Deployment
    setup: Sequence[Event]
    steps: list[Step] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    after_another: bool = False


def script_of(subject: Subject, fault: Fault) -> Script:
    recorder = Recorder(new_engine(fastest_engine(), subject.build.fork))
    deployment = subject.deploy(recorder, fault.trace.setup)
    setup = tuple(recorder.kept)
    # Adopting is right for rounding that is left free, and wrong for the values of another fault.
    for adopting in (True, False):
        script = Script(deployment, setup, after_another=not adopting)
        rehearsal = _Rehearsal(subject, deployment, recorder, adopting)
        with rehearsal:
            try:
                if rehearsal.fill(script, fault):
                    return script
            except Exception as error:
                if not rehearsal.excuses(error):
                    raise
    raise NotExportable("the model cannot follow the trace past an earlier fault; fix that first")


class _Rehearsal(Session):
    def __init__(
        self, subject: Subject, deployment: Deployment, recorder: Recorder, adopting: bool
    ) -> None:
        super().__init__(subject.game, deployment, adopting=adopting)
        self._recorder, self._strict = recorder, not adopting
        # Of the latest step.
        self._sent: Sent | None = None
        self._reentry: Log | None = None
        self._asked: list[tuple[Call, int | None]] = []

    def fill(self, script: Script, fault: Fault) -> bool:
        """Tell whether it could be done without adopting the values of another fault."""
        steps = fault.trace.steps
        if steps:
            self.sweep("in use")
            script.steps += [self._take(intent, last=False) for intent in steps[:-1]]
            lasting = any(each.lasts for each in self.divergences)
            if self.derailed or (lasting and not self._strict):
                return False
        self.comparison.adopting = False
        if not steps:
            self.sweep("every")
            script.checks += self._departures(fault)
        else:
            script.steps.append(last := self._take(steps[-1], last=True))
            if last.intent.action == FOREIGN and self._symptom() == "accepted":
                script.checks += self._harm(last)
                if not script.checks:
                    # It took a contract over, and no money.
                    last.ruling = "refused"
                    return True
            elif self._symptom() in ("accepted", "refused"):
                return self._rule_on(last)
            else:
                script.checks += self._departures(fault)
        del script.checks[MAX_CHECKS:]
        if not script.checks:
            raise NotExportable(self._excuse(fault))
        return True

    def _excuse(self, fault: Fault) -> str:
        if not self.divergences:
            return "the fault does not show when its trace is replayed"
        if fault.divergence.symptom == "invariant":
            return (
                "no single view or transfer departs from the model, and the invariant that is "
                "broken cannot be stated in Solidity"
            )
        return "what differs cannot be traced to one word of a view, or to a transfer"

    def _symptom(self) -> str | None:
        final = [each for each in self.divergences if each.step == len(self.steps) - 1]
        return final[-1].symptom if final else None

    def _take(self, intent: Intent, *, last: bool) -> Step:
        recorder = self._recorder
        self._sent, self._reentry, self._asked = None, None, []
        recorder.tried.clear()
        start = len(recorder.kept)
        took_effect = self.play(intent, "every" if last else None)
        step = Step(intent, recorder.kept[start:])
        if took_effect or last:
            step.reentry = self._reentry
        if last:
            step.events = tuple(recorder.tried)
        step.judged = self._judged(step.events)
        # A fixed contract may lack a function that the binding does not know.
        if intent.action == FOREIGN or not took_effect:
            step.ruling = "either"
        return step

    def _judged(self, events: Sequence[Event]) -> Event | None:
        """The step's own call, among those that the harness makes around it."""
        calls = [each for each in events if isinstance(each, Message | Creation)]
        logs = self._sent.logs if self._sent else None
        own = [each for each in calls if isinstance(each, Message) and each.outcome.logs is logs]
        return (own or calls)[-1] if calls else None

    def _judge(self, intent: Intent, sent: Sent, sweep: Reach | None) -> bool:
        self._sent = sent
        if sent.nested:
            self._reentry = self._log_of_reentry(intent, sent)
        return super()._judge(intent, sent, sweep)

    def _ask_model(
        self, action: str, sender: int, arguments: Mapping[str, Any], *, dry: bool
    ) -> tuple[Call, int | None]:
        self._asked.append(answer := super()._ask_model(action, sender, arguments, dry=dry))
        return answer

    def _log_of_reentry(self, intent: Intent, sent: Sent) -> Log:
        """The log without which the deployment would know of no nested call."""
        outcomes = [each.outcome for each in self._recorder.tried if isinstance(each, Message)]
        for log in sent.logs:
            with self._recorder.pretending(
                each._replace(logs=[other for other in each.logs if other != log])
                for each in outcomes
            ):
                if not self.deployment.send(self.model, intent).nested:
                    return log
        raise NotExportable("no log shows the call that is made from inside another")

    def _rule_on(self, step: Step) -> bool:
        if step.judged is None or self._sent is None:
            raise NotExportable("the last step sends nothing to the contracts")
        went_through = (
            step.judged.outcome.ok
            if isinstance(step.judged, Message)
            else isinstance(step.judged, Creation) and step.judged.address is not None
        )
        if went_through != self._sent.accepted:
            raise NotExportable("the binding does not tell a refusal by a revert")
        if len(self._asked) - 1 != self._sent.place:
            step.reentry_forbidden = True
        else:
            step.ruling = "refused" if went_through else "accepted"
        return True

    def _departures(self, fault: Fault) -> Iterator[Check]:
        """Whatever is not as in the model, the values that the finding names first."""
        is_invariant = fault.clause in fault.divergence.invariants
        if is_invariant and (short := shortfalls(self, fault.clause)):
            yield from short
            return
        if self._sent and self._sent.accepted:
            yield from self._money(self._sent)
            result, data = self._asked[self._sent.place][1], self._sent.data
            if result is not None and data[:32] != result.to_bytes(32):
                yield Shows("the value returned", None, result)
        places = [*fault.divergence.places]
        for each in self.divergences:
            if each.step == len(self.steps) - 1 or is_invariant:
                places += each.places
        views = self.game.spec.views
        yield from self._views((views[name], key) for name, key in dict.fromkeys(places))

    def _money(self, sent: Sent) -> Iterator[Check]:
        deployment = self.deployment
        due: dict[tuple[int, int], int] = {}
        for token, *ends, amount in self.model.ledger.moves:
            source, target = (deployment.custodians.get(each, each) for each in ends)
            add_transfer(due, token, source, target, amount)
        yield from self._gains(due, sent.logs)

    def _gains(self, due: Mapping[tuple[int, int], int], logs: Sequence[Log]) -> Iterator[Check]:
        deployment, slack = self.deployment, self._slack(WALLET, CUSTODY)
        # The test reads balances, which also count the transfers that a deployment leaves out.
        moved = deployment.net_transfers(logs)
        all_moved = Deployment.net_transfers(deployment, logs)
        for key in sorted(due.keys() | moved.keys()):
            (token, account), gain, got = key, due.get(key, 0), moved.get(key, 0)
            if account and abs(gain - got) > slack and got == all_moved.get(key, 0):
                subject = f"net tokens to {deployment.name_of(account)}"
                said = deployment.amount(token, gain)
                yield Gains(subject, token, account, gain, said.text, slack)

    def _harm(self, step: Step) -> Iterator[Check]:
        """A back door's call may be refused or do nothing, but not what it did."""
        call = step.judged
        assert isinstance(call, Message)
        deployment, logs = self.deployment, call.outcome.logs
        accounts = [0, *deployment.names]
        places = [
            (v, key) for v in self.game.spec.views.values() for key in v.every(self.model, accounts)
        ]
        sound = [(view, key) for view, key in places if self._agrees(view, key)]
        self._recorder.transact(call.sender, call.to, call.data, call.value)
        yield from self._gains({}, logs)
        ours = {contract.address for contract in deployment.contracts.values()}
        for token, topics, data in logs:
            is_approval = token in deployment.tokens and topics[0] == APPROVAL
            if is_approval and topics[1] in ours and any(data):
                subject = "what {1} may take from {0}".format(*map(deployment.name_of, topics[1:]))
                yield Shows(subject, Place(Question(token, ALLOWANCE.encode(*topics[1:])), 0), 0)
        yield from self._views(sound)

    def _agrees(self, view: View, key: Key) -> bool:
        actual = self.comparison.readers[view.name](*key)
        return actual is not None and actual[: len(view.fields)] == view.expect(self.model, *key)

    def _views(self, places: Iterable[tuple[View, Key]]) -> Iterator[Check]:
        differing = (each for each in places if not self._agrees(*each))
        return islice((check for each in differing for check in self._fields(*each)), MAX_CHECKS)

    def _fields(self, view: View, key: Key) -> Iterator[Check]:
        deployment, model = self.deployment, self.model
        probe = Probe(self._recorder, partial(self.comparison.readers[view.name], *key))
        if probe.actual is None:
            yield from self._unreadable(view, probe)
            return
        parts = dict(zip(view.key_names, key, strict=True))
        names = {part: deployment.names.get(value, value) for part, value in parts.items()}
        values = zip(view.fields, view.expect(model, *key), probe.actual, strict=False)
        for index, (field_, expected, actual) in enumerate(values):
            slack = self._slack(field_.fact)
            if abs(expected - actual) <= slack:
                continue
            subject = field_.label.format_map(names)
            if located := probe.locate(index, expected, deployment.names):
                place, word = located
                if field_.unit == "address" or word in deployment.names:
                    yield Shows(subject, place, word, deployment.name_of(word), is_address=True)
                else:
                    said = deployment.quantity(model, field_.unit, parts, expected).text
                    yield Shows(subject, place, word, said if word == expected else "", slack=slack)
            elif question := probe.should_fail(index, expected):
                yield Answered(subject, question, False)

    def _unreadable(self, view: View, probe: Probe) -> Iterator[Check]:
        subject = f"the view {view.name}"
        for question, answer in probe.answers.items():
            if not answer:
                yield Answered(subject, question, True)
                return
        # A reader may reject an answer that does not name the present block.
        clock = next(each for each in reversed(self._recorder.kept) if isinstance(each, Clock))
        for place, _ in probe.words():
            if probe.with_word(place, clock.block) is not None:
                yield Shows(f"the block in {subject}", place, clock.block)
                return

    def _slack(self, *facts: str) -> int:
        """How far the last step's rounding may take these facts from the model's values."""
        roundings = (each for call, _ in self._asked for each in call.roundings if each.free)
        return max((each.dust for each in roundings if each.clause.changes & {*facts}), default=0)
