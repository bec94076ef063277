"""Judges a game's invariants in play, on what the contracts show and without the model."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from referee.chain.engine import Log
from referee.invariants.shown import CLOCK, Accounts, Refresh, Shown, ShownState
from referee.spec.actions import BLOCK
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.invariants import Invariant
from referee.spec.liabilities import liabilities, nobody_loses
from referee.spec.state import Judgement


class Observed(NamedTuple):
    """A call as seen from outside. `moved` is each account's net gain, by (token, address)."""

    action: str
    sender: int
    arguments: Mapping[str, Any]
    accepted: bool
    moved: Mapping[tuple[int, int], int]
    nested: Sequence[tuple[str, int, Mapping[str, Any]]]
    now: int
    logs: Sequence[Log] = ()


class Violation(NamedTuple):
    """A `Judgement` that failed, with its clause."""

    clause: Clause
    subject: str
    relation: str
    expected: int
    actual: int
    token: int | None


class Judge:
    """Keeps the judgements that failed, and the clauses seen to hold on amounts other than zero."""

    def __init__(self) -> None:
        self.violations: list[Violation] = []
        self.upheld: list[Clause] = []

    def equal(
        self, clause: Clause, subject: str, actual: int, expected: int, token: int | None = None
    ) -> None:
        self.take(clause, [Judgement(actual == expected, subject, "", expected, actual, token)])

    def at_least(
        self, clause: Clause, subject: str, actual: int, floor: int, token: int | None = None
    ) -> None:
        self.take(clause, [Judgement(actual >= floor, subject, "at least", floor, actual, token)])

    def at_most(
        self, clause: Clause, subject: str, actual: int, cap: int, token: int | None = None
    ) -> None:
        self.take(clause, [Judgement(actual <= cap, subject, "at most", cap, actual, token)])

    def take(self, clause: Clause, judgements: Iterable[Judgement]) -> None:
        for each in judgements:
            if not each.holds:
                self.violations.append(Violation(clause, *each[1:]))
            elif each.expected and each.actual:
                self.upheld.append(clause)


class Monitor(Judge):
    """Watches one game from its deployment on. A subclass adds what takes the game's history."""

    # Those of a subclass, each with the facts without which it would be judged on the model alone.
    from_history: ClassVar[Mapping[Clause, str]] = {}

    def __init__(
        self, shown: Shown, accounts: Accounts, conventions: Any, added: Sequence[Invariant] = ()
    ) -> None:
        super().__init__()
        self.spec, self.shown, self.conventions = shown.spec, shown, conventions
        self.accounts, self.held = accounts, shown.held
        self.blocked: set[tuple[int, int]] = set()
        # An invariant once broken tends to stay so, and is not judged again.
        self.broken: set[Clause] = set()
        self._added, self._now = added, 0
        self._exits = {each.by for each in self.spec.debts}
        # What was read to judge each invariant, or a debt by its place, until any of it changes.
        self._inputs: dict[str | int, set[str | int | None]] = {}

    @classmethod
    def judged(cls, spec: Spec) -> dict[Clause, frozenset[str]]:
        """Each must be seen to hold, on amounts other than zero. It comes with its `needs`."""
        needs = {clause: frozenset(facts.split()) for clause, facts in cls.from_history.items()}
        for each in spec.invariants:
            needs[each.clause] = needs.get(each.clause, frozenset()) | each.needs
        return {spec.safety.owner: frozenset[str]()} | needs

    def name_of(self, address: int) -> str:
        return self.accounts.name_of(address)

    def state(self, *, before: bool = False, refresh: Refresh | None = None) -> ShownState:
        return ShownState(self.shown, self.accounts, self._now, before=before, refresh=refresh)

    def after_call(self, call: Observed, refresh: Callable[..., Any] | None = None) -> None:
        """The views that it bears on have just been read.

        `refresh(view, whole)` reads one again, and raises if it must be `whole` and is not.
        """
        self._set_clock(call.now)
        self.shown.record_transfers(call.moved)
        self._drop_changed_inputs()
        if call.action in self._exits and not call.nested:
            self.judge_exit(call)
        if call.accepted:
            self._judge_step(call)
            self.judge_state(refresh)
        self.follow(call)

    def at_rest(self, refresh: Callable[..., Any] | None = None) -> None:
        """Every view in use has just been read."""
        self._set_clock(self.shown.swept_at[0])
        self._inputs.clear()
        self.judge_state(refresh)
        self.review()

    def follow(self, call: Observed) -> None:
        """For a subclass, after each call."""

    def review(self) -> None:
        """For a subclass, at rest."""

    def judge_state(self, refresh: Callable[..., Any] | None = None) -> None:
        """Judge each invariant that read anything which has changed since."""
        self._drop_changed_inputs()
        for each in self.spec.invariants:
            if each.after or each.name in self._inputs or each.clause in self.broken:
                continue
            judgements = each.judge(state := self.state())
            self._inputs[each.name] = state.read
            if refresh and not all(judgement.holds for judgement in judgements):
                # An answer that was read earlier may be out of date.
                judgements = each.judge(self.state(refresh=partial(refresh, whole=False)))
            self.take(each.clause, judgements)
        for each in self._added if refresh else ():
            if refresh and each.clause not in self.broken:
                self.take(each.clause, each.judge(self.state(refresh=partial(refresh, whole=True))))

    def judge_exit(self, call: Observed) -> None:
        """It pays what the views showed as due, and if it is refused, nothing was."""
        arguments, due = dict(call.arguments), Counter[int]()
        debts = [each for each in self.spec.debts if each.by == call.action]
        others = [name for name in arguments if name not in debts[0].view.key_names]
        asked = arguments[others[0]] if others else None
        if others != [each for each in others[:1] if each == self.spec.amount_of(call.action)]:
            return
        before = self.state(before=True)
        for debt in debts:
            to = {debt.to: call.sender} if isinstance(debt.to, str) else {}
            for _, each in debt.liabilities(before, to | arguments):
                is_open = each.due <= call.now and (each.token, each.user) not in self.blocked
                if is_open and each.user == call.sender:
                    due[each.token] += each.amount
        for token in dict.fromkeys([*due, *(t for t, to in call.moved if to == call.sender)]):
            amount = due[token] if asked is None else asked * (asked <= due[token])
            # Only a full exit is evidence for this clause, so success is not recorded here.
            if (paid := call.moved.get((token, call.sender), 0)) != amount:
                subject = f"what {call.action} paid {self.name_of(call.sender)}"
                self.equal(self.spec.safety.exit, subject, paid, amount, token)
        if call.sender == self.accounts.owner and not self.spec.actions[call.action].by_owner:
            self._judge_owner(call)

    def after_foreign_call(self, call: Observed) -> None:
        """Judge whether an accepted call, of which nothing else is known, harmed anyone."""
        self._set_clock(call.now)
        self.shown.record_transfers(call.moved)
        self._inputs.clear()
        self.judge_state()
        self.judge_harm(call)

    def judge_harm(self, call: Observed, *, pools_may_pay: bool = False) -> None:
        """It may pay users what is theirs, and its caller may give. Nobody else may lose."""
        clause, now, before = self.spec.safety.owner, self.state(), self.state(before=True)
        change = self.change_in_wealth(call)
        caller_paid = any(n < 0 for (_, user), n in change.items() if user == call.sender)
        for (token, user), gain in sorted(change.items()):
            subject = f"the change in all that {self.name_of(user)} has"
            if user != call.sender:
                self.at_least(clause, subject, gain, 0, token)
            if not (caller_paid or pools_may_pay):
                self.at_most(clause, subject, gain, 0, token)
        for pool in (each for each in self.spec.debts if not (each.to or pools_may_pay)):
            for token, had in pool.amounts(before):
                has = sum(amount for each, amount in pool.amounts(now) if each == token)
                self.at_least(clause, f"the {pool.field.replace('_', ' ')}", has, had, token)
        earlier = {each[:4]: each for each in liabilities(before)}
        for new in liabilities(now):
            old, name = earlier.get(new[:4], new), self.name_of(new.user)
            self.at_most(
                clause, f"the wait for what {name} can get by {new.action}", new.due, old.due
            )
            if new.user != call.sender:
                self.at_most(
                    clause, f"what {name} cannot take yet", new.locked, old.locked, new.token
                )

    def change_in_wealth(self, call: Observed) -> Counter[tuple[int, int]]:
        """In each wallet and in the game together, by (token, address)."""
        outside = (each for each in call.moved.items() if each[0][1] not in self.accounts.contracts)
        change = Counter(dict(outside))
        for sign, state in ((1, self.state()), (-1, self.state(before=True))):
            for each in liabilities(state):
                change[each.token, each.user] += sign * (each.amount + each.locked)
        return change

    def _judge_step(self, call: Observed) -> None:
        if call.action == BLOCK and not self.spec.actions[call.action].signatures:
            change = self.blocked.add if call.arguments["blocked"] else self.blocked.discard
            change((call.arguments["token"], call.sender))
        for each in self.spec.invariants if not call.nested else ():
            if call.action in each.after:
                self._judge_between(each)
        if self.spec.actions[call.action].by_owner:
            self._judge_owner(call)

    def _judge_owner(self, call: Observed) -> None:
        """A debt is passed over if nothing of it has changed since a call left it alone."""
        if call.moved:
            self._judge_between(nobody_loses(self.spec, call.action, call.sender))
            return
        changed = {view for view, _ in self.shown.earlier}
        for place, debt in enumerate(self.spec.debts):
            if place not in self._inputs:
                read = self._judge_between(nobody_loses(self.spec, call.action, call.sender, debt))
                if read.isdisjoint(changed):
                    self._inputs[place] = read

    def _judge_between(self, invariant: Invariant) -> set[str | int | None]:
        before, after = self.state(before=True), self.state()
        self.take(invariant.clause, invariant.judge(before, after))
        return before.read | after.read

    def _drop_changed_inputs(self) -> None:
        if changed := self.shown.changed:
            self._inputs = {e: read for e, read in self._inputs.items() if read.isdisjoint(changed)}
            self.shown.changed = set()

    def _set_clock(self, now: int) -> None:
        if now != self._now:
            self.shown.changed.add(CLOCK)
        self._now = now
