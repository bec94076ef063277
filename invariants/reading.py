"""A game's state on a real chain, or on a fork of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Protocol

from referee.chain.abi.codec import Function
from referee.chain.ether import ETHER
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import NoAnswer
from referee.spec.declaration import Spec
from referee.spec.state import State
from referee.spec.unknown import Undetermined, unknown
from referee.spec.views import Key, Row, Values, View

# Raises `NoAnswer` if the view fails.
Read = Callable[[View, Key], Values]

# A count from a contract decides how many calls follow.
_MOST_RECORDS = 1_000_000
_BALANCE_OF = Function("balanceOf(address)")


class Source(Protocol):
    def view(self, to: int, data: bytes) -> bytes | None: ...

    def balance(self, address: int) -> int: ...

    def prefetch(self, reads: Iterable[Callable[[], object]]) -> None: ...


def balance_of(source: Source, holder: int, token: int) -> int:
    if token in (0, ETHER):
        return token and source.balance(holder)
    if len(answer := source.view(token, _BALANCE_OF.encode(holder)) or b"") < 32:
        raise NoAnswer(f"{hex_address(token)} does not answer {_BALANCE_OF.signature}")
    return int.from_bytes(answer[:32])


class ReadState(State):
    """It reads each answer once, when it is first asked for, and keeps it in `answers`.

    A fact that the binding lacks is unknown, unless it is the total of a debt.
    """

    def __init__(
        self,
        spec: Spec,
        addresses: Mapping[str, int],
        source: Source,
        now: int,
        read: Read,
        find_users: Callable[[State], Iterable[int]],
        missing_facts: frozenset[str],
    ) -> None:
        super().__init__(spec, addresses)
        self._source, self._now, self._read = source, now, read
        self._find_users, self._missing = find_users, missing_facts
        self.is_partial = any(view.address_keys for view in spec.views.values())
        self.answers: dict[tuple[str, Key], Row] = {}
        self._rows: dict[str, Mapping[Key, Row]] = {}
        self._held: dict[tuple[int, int], int] = {}
        # In the call that led here, by token and address.
        self.moved: Mapping[tuple[int, int], int] = {}

    @property
    def now(self) -> int:
        return self._now

    @cached_property
    def users(self) -> Sequence[int]:
        own = (self._addresses.get(each.called) for each in self.spec.contracts.values())
        return sorted({*self._find_users(self)} - {0, *own})

    def rows(self, view: str) -> Mapping[Key, Row]:
        if view not in self._rows:
            self._rows[view] = self.rows_at(view, self._keys_of(self.spec.view_named(view)))
        return self._rows[view]

    def rows_at(self, view: str, keys: Iterable[Key]) -> dict[Key, Row]:
        keys = list(keys)
        self._source.prefetch(partial(self.row, view, *key) for key in keys)
        return super().rows_at(view, keys)

    def row(self, view: str, *key: int) -> Row:
        if (view, key) not in self.answers:
            declared = self.spec.view_named(view)
            self.answers[view, key] = declared.row(self._words(declared, key))
        return self.answers[view, key]

    def held(self, holder: int, token: int) -> int:
        if (token, holder) not in self._held:
            self._held[token, holder] = balance_of(self._source, holder, token)
        return self._held[token, holder]

    def received(self, holder: int, token: int) -> int:
        return self.moved.get((token, holder), 0)

    def name(self, address: int) -> str:
        names = (name for name, each in self._addresses.items() if each == address)
        return next(names, hex_address(address))

    def _keys_of(self, view: View) -> Iterable[Key]:
        for part in (each for each in view.key_names if each not in view.address_keys):
            ids = self.spec.ids_of(part, self)
            if isinstance(ids, range) and (count := ids.stop - ids.start) > _MOST_RECORDS:
                raise NoAnswer(
                    f"the game counts {count:,} {part}s; at most {_MOST_RECORDS:,} are read"
                )
        try:
            return view.on_chain(self) if view.on_chain else self.keys(view)
        except Undetermined:
            return self.keys(view)

    def _words(self, view: View, key: Key) -> Values:
        hidden = [each.fact in self._missing for each in view.fields] if self._missing else []
        words = list(view.blank if hidden and all(hidden) else self._read(view, key))
        for place in (place for place, is_hidden in enumerate(hidden) if is_hidden):
            name = view.name, view.word_names[place]
            parts = next((each for each in self.spec.debts if each.total == name), None)
            words[place] = parts.amounts(self)[0][1] if parts else unknown()
        return tuple(words)
