"""Invariants that users add to a game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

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

    def rows(self, view: str) -> dict[Key, Values]:
        """A view's answers by key. The key of a view without arguments is `()`."""
        if view not in self._keys:
            raise ValueError(f"no view {view!r} can be read in full; there are: {list(self._keys)}")
        answers = self._monitor.shown.views[view]
        return {key: answers[key] for key in self._keys[view] if key in answers}

    def address(self, name: str) -> int:
        """An actor such as "player 1", a contract such as "the pot", or a token's symbol."""
        return self._addresses[name]

    def gained(self, account: str, token: str) -> int:
        """Net tokens received since deployment. For one of the game's contracts, all it holds."""
        return self._monitor.held[self.address(token), self.address(account)]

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


def invariant(id: str, text: str) -> Callable[[Callable[[State], None]], Invariant]:
    """Make a function an invariant. It is exercised once it holds with neither side zero."""
    return lambda check: Invariant(Clause(id, "published", TOPIC, text), check)
