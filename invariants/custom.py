"""Invariants that users add to a game."""

import dis
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from referee.invariants.monitor import Key, Monitor, Values
from referee.spec.clauses import Clause

TOPIC = "added invariants"


class State:
    """What the contracts show at a moment when every view in use has just been read."""

    def __init__(
        self,
        monitor: Monitor,
        clause: Clause,
        addresses: Mapping[str, int],
        keys: Mapping[str, Sequence[Key]],
    ) -> None:
        self._monitor, self._clause, self._addresses, self._keys = monitor, clause, addresses, keys
        self.now = monitor.shown.swept_at[0]
        self._saw_amounts = False

    def rows(self, view: str) -> dict[Key, Values]:
        """A view's answers by key. The key of a view without arguments is `()`."""
        if view not in self._keys:
            raise ValueError(f"no view {view!r} can be read in full; there are: {list(self._keys)}")
        answers = self._monitor.shown.views[view]
        rows = {key: answers[key] for key in self._keys[view] if key in answers}
        self._saw_amounts |= any(map(any, rows.values()))
        return rows

    def address(self, name: str) -> int:
        """An actor such as "player 1", a contract such as "the pot", or a token's symbol."""
        return self._addresses[name]

    def gained(self, account: str, token: str) -> int:
        """Net tokens received since deployment. For one of the game's contracts, all it holds."""
        gain = self._monitor.held[self.address(token), self.address(account)]
        self._saw_amounts |= gain != 0
        return gain

    def equal(self, subject: str, actual: int, expected: int, token: str | None = None) -> None:
        self._monitor.equal(self._clause, subject, actual, expected, self._token(token))

    def at_least(self, subject: str, actual: int, floor: int, token: str | None = None) -> None:
        self._monitor.at_least(self._clause, subject, actual, floor, self._token(token))

    def at_most(self, subject: str, actual: int, cap: int, token: str | None = None) -> None:
        self._monitor.at_most(self._clause, subject, actual, cap, self._token(token))

    def require(self, subject: str, holds: bool) -> None:
        self.equal(subject, int(holds), 1)

    def _token(self, symbol: str | None) -> int | None:
        return None if symbol is None else self.address(symbol)


@dataclass(frozen=True)
class Invariant:
    clause: Clause
    check: Callable[[State], None]

    def judge(self, state: State) -> None:
        try:
            self.check(state)
        except AssertionError as error:
            state.require(
                str(error) or traceback.extract_tb(error.__traceback__)[-1].line or "", False
            )
        else:
            if self._asserts and state._saw_amounts:
                state.require(self.clause.text, True)

    @cached_property
    def _asserts(self) -> bool:
        code = getattr(self.check, "__code__", None)
        words = dis.get_instructions(code) if code else ()
        return any("ASSERTION_ERROR" in e.opname or e.argrepr == "AssertionError" for e in words)


def invariant(id: str, text: str) -> Callable[[Callable[[State], None]], Invariant]:
    """Make a function an invariant. It is exercised once it holds with neither side zero."""
    return lambda check: Invariant(Clause(id, "published", TOPIC, text), check)
