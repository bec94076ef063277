"""Judges calls on a chain by the views alone: what they show as owed, and the invariants."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from referee.chain.rpc.pinned import NoAnswer
from referee.fuzz.deployed.live import Heard, Live
from referee.fuzz.differential.blame import Divergence, Symptom
from referee.fuzz.differential.comparison import described
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Sent
from referee.fuzz.game.evidence import HOLDS, Goal
from referee.fuzz.game.foreign import FOREIGN, judge_approvals
from referee.invariants.monitor import Monitor, Observed, Violation
from referee.invariants.reading import ReadState
from referee.invariants.shown import Shown
from referee.spec.invariants import Invariant
from referee.spec.liabilities import Debt, Liability, nobody_loses
from referee.spec.results.findings import Difference
from referee.spec.unknown import Undetermined
from referee.spec.views import Key


class _Between(Monitor):
    """Of one call, between two states that have been read."""

    def __init__(self, live: Live, before: ReadState, after: ReadState) -> None:
        super().__init__(Shown(live.spec), live.accounts, live.conventions)
        self._states = after, before

    def state(self, *, before: bool = False, refresh: object = None) -> Any:
        return self._states[before]


class Books:
    """`state` and `claims` are as of the last `read`."""

    def __init__(self, game: Game, live: Live) -> None:
        self._spec, self._live = game.spec, live
        self._invariants = (*game.spec.invariants, *game.added_invariants)
        self.read()

    def read(self) -> None:
        """Read all that is judged, and keep the invariants that are `broken`."""
        self.state = state = self._live.state()
        self.broken = self._judged((e for e in self._invariants if not e.after), state)
        # The next call will change these, so they cannot wait to be asked for.
        self._judged((each for each in self._invariants if each.after), state, state)
        self.claims: list[Liability] = []
        self._keys: defaultdict[int, list[tuple[Debt, Key]]] = defaultdict(list)
        for debt in self._spec.debts:
            for token, _ in debt.amounts(state):
                self._live.add_token(token)
            for key, each in debt.liabilities(state):
                self.claims.append(each)
                self._keys[each.user].append((debt, key))

    def review(self, step: int, action: str = "deployment") -> Divergence | None:
        """Judge the state as it was last read."""
        summary = "the contracts' own figures break an invariant"
        return self.divergence(step, action, "invariant", summary, self.broken)

    def due(self, call: Heard) -> Counter[int]:
        """What a call should pay its sender now, by token."""
        state, arguments, due = self._live.state(), self._live.named(call), Counter[int]()
        asked = arguments.get(self._spec.amount_of(call.action))
        for debt, key in self._keys.get(call.sender, ()):
            if debt.by == call.action:
                each = debt.liability(state, key, state.row(debt.view.name, *key))
                if each.due <= state.now and all(arguments[n] == e for n, e in each.arguments):
                    due[each.token] += each.amount
        return due if asked is None else Counter({t: asked for t, n in due.items() if asked <= n})

    def judge_exit(
        self, call: Heard, due: Counter[int], sent: Sent, step: int, why: Callable[[], str]
    ) -> Divergence | None:
        """It may pay more, as a call can first settle what the views had not yet shown."""
        live, clause = self._live, self._spec.safety.exit
        moved, who = live.net_transfers(sent.logs), live.name_of(call.sender)
        short = [
            Difference(
                f"what {call.action} paid {who}",
                live.amount(token, amount),
                live.amount(token, paid),
                party=who,
                gap=live.amount(token, amount - paid).text,
                transfer=True,
            )
            for token, amount in due.items()
            if (paid := moved.get((token, call.sender), 0)) < amount
        ]
        if not short:
            return None
        symptom: Symptom = "state" if sent.accepted else "refused"
        fate = "pays less than the views show" if sent.accepted else f"is refused {why()}"
        summary, goals = f"{call.action} {fate}", (Goal(clause.id, HOLDS),)
        traits = frozenset([fate.partition("(")[0]])
        return Divergence(step, call.action, symptom, summary, goals, tuple(short), traits=traits)

    def judge_call(
        self, calls: Sequence[Heard | None], sender: int, sent: Sent, step: int, label: str
    ) -> Divergence | None:
        """Of an accepted transaction, just before which all was read. None is an unknown call."""
        live, before, known = self._live, self.state, {each.clause for each in self.broken}
        moved, clause = live.net_transfers(sent.logs), self._spec.safety.owner
        summary = f"{label} takes or reassigns what is not its caller's"
        try:
            self.read()
        except NoAnswer:
            lost = Violation(clause, "the number of views that stopped answering", "", 0, 1, None)
            return self.divergence(step, label, "accepted", summary, [lost])
        self.state.moved, judge = moved, _Between(live, before, self.state)
        is_role = sender in map(live.world.address, live.roles)
        if None in calls or not calls:
            # A function that the rules do not know may close a round, or bundle those that they do.
            observed = Observed(FOREIGN, sender, {}, True, moved, (), live.now, sent.logs)
            leaves = any(n > 0 for (_, at), n in moved.items() if at not in live.accounts.contracts)
            judge.judge_harm(observed, pools_may_pay=not (is_role and leaves))
            judge_approvals(judge, live, sent.logs)
        elif len(calls) == 1 and (call := calls[0]):
            between = [each for each in self._invariants if call.action in each.after]
            if self._spec.actions[call.action].by_owner:
                between.append(nobody_loses(self._spec, call.action, call.sender))
            judge.violations += self._judged(between, before, self.state)
        new = [each for each in self.broken if each.clause not in known]
        if not any(each.clause is clause for each in judge.violations):
            summary = "the contracts' own figures break an invariant"
        symptom: Symptom = "state" if calls and None not in calls else "accepted"
        return self.divergence(step, label, symptom, summary, [*judge.violations, *new])

    def divergence(
        self, step: int, action: str, symptom: Symptom, summary: str, found: Sequence[Violation]
    ) -> Divergence | None:
        clauses = tuple(dict.fromkeys(each.clause.id for each in found))
        differences = tuple(described(self._live, each) for each in dict.fromkeys(found))
        goals = tuple(Goal(each, HOLDS) for each in clauses)
        made = Divergence(step, action, symptom, summary, goals, differences, clauses)
        return made if found else None

    def _judged(self, invariants: Iterable[Invariant], *states: ReadState) -> list[Violation]:
        found = []
        for each in invariants:
            # It reads a fact that the binding lacks.
            with contextlib.suppress(Undetermined):
                failed = (one for one in each.judge(*states) if not one.holds)
                found += [Violation(each.clause, *one[1:]) for one in failed]
        return found
