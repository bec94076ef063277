"""The base for invariants that are judged on what the contracts show, without the model."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, ClassVar, NamedTuple

from referee.chain.engine import Log
from referee.spec.clauses import Clause

Key = tuple[int, ...]
Values = tuple[int, ...]


class Shown:
    """The latest answer of each view, and its answer before the current call.

    Where time alone changes answers, only those from `take_fresh` describe the present.
    """

    def __init__(self) -> None:
        self.views: defaultdict[str, dict[Key, Values]] = defaultdict(dict)
        self.earlier: dict[tuple[str, Key], Values | None] = {}
        # The chain's time and block number in the latest sweep.
        self.swept_at = (0, 0)
        self._fresh: dict[tuple[str, Key], Values] = {}

    def start_sweep(self, now: int, block: int) -> None:
        self.swept_at = (now, block)
        self._fresh.clear()

    def take_fresh(self) -> dict[tuple[str, Key], Values]:
        """The answers read since the sweep started or the last take, whichever was later."""
        fresh, self._fresh = self._fresh, {}
        return fresh

    def record(self, view: str, key: Key, values: Values) -> None:
        self._fresh[view, key] = values
        answers = self.views[view]
        old = answers.get(key)
        if old != values:
            self.earlier.setdefault((view, key), old)
            answers[key] = values

    def record_many(self, view: str, keys: Sequence[Key], answers: list[Values]) -> None:
        if list(map(self.views[view].get, keys)) == answers:
            self._fresh.update(zip(zip(repeat(view), keys), answers, strict=True))
            return
        for key, values in zip(keys, answers, strict=True):
            self.record(view, key, values)

    def forget_call(self) -> None:
        for (view, key), old in self.earlier.items():
            if old is None:
                del self.views[view][key]
            else:
                self.views[view][key] = old
        self.earlier.clear()
        self._fresh.clear()

    def table(self, view: str, *, before: bool = False) -> Mapping[Key, Values]:
        """All of a view's answers, now or before the current call."""
        answers = self.views[view]
        if not (before and any(name == view for name, _ in self.earlier)):
            return answers
        return {key: old for key in answers if (old := self.earlier.get((view, key), answers[key]))}

    def now(self, view: str, *key: int) -> Values | None:
        return self.views[view].get(key)

    def before(self, view: str, *key: int) -> Values | None:
        return self.earlier.get((view, key), self.views[view].get(key))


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
    """`subject` should be `relation` `expected`. Amounts are in `token`, or plain if it is None."""

    clause: Clause
    subject: str
    relation: str
    expected: int
    actual: int
    token: int | None


class Judge:
    """Keeps the claims that failed, and the clauses seen to hold on amounts other than zero."""

    def __init__(self) -> None:
        self.violations: list[Violation] = []
        self.upheld: list[Clause] = []

    def equal(
        self, clause: Clause, subject: str, actual: int, expected: int, token: int | None = None
    ) -> None:
        self._judge(actual == expected, Violation(clause, subject, "", expected, actual, token))

    def at_least(
        self, clause: Clause, subject: str, actual: int, floor: int, token: int | None = None
    ) -> None:
        self._judge(actual >= floor, Violation(clause, subject, "at least", floor, actual, token))

    def at_most(
        self, clause: Clause, subject: str, actual: int, cap: int, token: int | None = None
    ) -> None:
        self._judge(actual <= cap, Violation(clause, subject, "at most", cap, actual, token))

    def _judge(self, holds: bool, claim: Violation) -> None:
        if not holds:
            self.violations.append(claim)
        elif claim.expected and claim.actual:
            self.upheld.append(claim.clause)


class Monitor(Judge, ABC):
    """Watches one game from its deployment on."""

    # Each of these must be seen to hold, on amounts other than zero, for a run to pass.
    clauses: ClassVar[tuple[Clause, ...]]
    # Facts without a view of which a clause would be judged on the model alone.
    needs: ClassVar[Mapping[Clause, frozenset[str]]] = {}

    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self.shown = shown
        # Each account's net gain since deployment, by (token, address).
        self.held: Counter[tuple[int, int]] = Counter()

    def after_call(self, call: Observed) -> None:
        """Judge one call, and keep `held`. The views that it bears on have just been read."""
        self.held.update(call.moved)

    @abstractmethod
    def at_rest(self) -> None:
        """Judge the whole state. Every view in use has just been read."""

    def after_foreign_call(self, call: Observed) -> None:
        """Judge whether an accepted call, of which nothing else is known, harmed anyone.

        This default misses a theft that keeps the books, so a game that has it is not probed.
        """
        self.held.update(call.moved)
        self.at_rest()
