"""What the contracts' views have shown in a game on the EVM."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from referee.spec.declaration import Spec
from referee.spec.state import State
from referee.spec.views import Key, Row, Values

# Reads a view again at every key in use, and gives those keys.
Refresh = Callable[[str], Iterable[Key]]
CLOCK = None


class Accounts(NamedTuple):
    """`addresses` are by name, and `contracts` those of the contracts under test."""

    addresses: Mapping[str, int]
    name_of: Callable[[int], str]
    contracts: frozenset[int]
    owner: int
    users: Iterable[int]


class Shown:
    """The latest answer of each view, and its answer before the current call.

    Where time alone changes answers, only those from `take_fresh` describe the present.
    """

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.views: defaultdict[str, dict[Key, Row]] = defaultdict(dict)
        self.earlier: dict[tuple[str, Key], Row | None] = {}
        # Net tokens received since deployment, by (token, address), and in the current call.
        self.held: defaultdict[tuple[int, int], int] = defaultdict(int)
        self.moved: Mapping[tuple[int, int], int] = {}
        # Views, holders of tokens and the `CLOCK`, since the invariants were last judged.
        self.changed: set[str | int | None] = set()
        # The chain's time and block number in the latest sweep.
        self.swept_at = (0, 0)
        self.fresh: dict[tuple[str, Key], Values] = {}

    def start_sweep(self, now: int, block: int) -> None:
        self.swept_at = (now, block)
        self.fresh.clear()

    def take_fresh(self) -> dict[tuple[str, Key], Values]:
        """The answers read since the sweep started or the last take, whichever was later."""
        fresh, self.fresh = self.fresh, {}
        return fresh

    def record(self, view: str, key: Key, values: Values) -> None:
        self.fresh[view, key] = values
        answers = self.views[view]
        old = answers.get(key)
        if old != values:
            self.earlier.setdefault((view, key), old)
            answers[key] = self.spec.views[view].row(values)
            self.changed.add(view)

    def record_transfers(self, moved: Mapping[tuple[int, int], int]) -> None:
        self.moved = moved
        for key, gain in moved.items():
            self.held[key] += gain
            self.changed.add(key[1])

    def forget_call(self) -> None:
        for (view, key), old in self.earlier.items():
            if old is None:
                del self.views[view][key]
            else:
                self.views[view][key] = old
        self.earlier.clear()
        self.fresh.clear()

    def now(self, view: str, *key: int) -> Row | None:
        return self.views[view].get(key)

    def rows_before(self, view: str) -> dict[Key, Row]:
        if not (earlier := {key: old for (name, key), old in self.earlier.items() if name == view}):
            return self.views[view]
        return {key: row for key, row in (self.views[view] | earlier).items() if row}

    def before(self, view: str, *key: int) -> Row | None:
        return self.earlier.get((view, key), self.views[view].get(key))


class ShownState(State):
    """As it is now, or as it was `before` the current call. It notes all that is `read` of it."""

    def __init__(
        self,
        shown: Shown,
        accounts: Accounts,
        now: int,
        *,
        before: bool = False,
        refresh: Refresh | None = None,
    ) -> None:
        super().__init__(shown.spec, accounts.addresses)
        self._shown, self._accounts, self._now = shown, accounts, now
        self._before, self._refresh = before, refresh
        self._rows: dict[str, Mapping[Key, Row]] = {}
        self.read: set[str | int | None] = set()
        self._saw_tokens = False

    @property
    def now(self) -> int:
        self.read.add(CLOCK)
        return self._now

    @property
    def saw_amounts(self) -> bool:
        return self._saw_tokens or any(any(map(any, e.values())) for e in self._rows.values())

    def rows(self, view: str) -> Mapping[Key, Row]:
        if (rows := self._rows.get(view)) is None:
            self.read.add(view)
            keys = self._refresh(view) if self._refresh else None
            rows = self._shown.views[self.spec.view_named(view).name]
            if keys is not None:
                rows = {key: rows[key] for key in keys if key in rows}
            elif self._before:
                rows = self._shown.rows_before(view)
            self._rows[view] = rows
        return rows

    def held(self, holder: int, token: int) -> int:
        self.read.add(holder)
        held = self._shown.held.get((token, holder), 0)
        self._saw_tokens |= held != 0
        return held - self._shown.moved.get((token, holder), 0) if self._before else held

    def received(self, holder: int, token: int) -> int:
        return 0 if self._before else self._shown.moved.get((token, holder), 0)

    @property
    def users(self) -> Iterable[int]:
        return self._accounts.users

    def name(self, address: int) -> str:
        return self._accounts.name_of(address)

    def _judge(self, holds: bool, *terms: Any) -> None:
        """One that holds on amounts is all the evidence there is to be had."""
        last = self.judgements[-1] if holds and self.judgements else None
        if not (last and last.expected and last.actual):
            super()._judge(holds, *terms)
