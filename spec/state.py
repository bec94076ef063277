"""The one way to read a game, be it the model, symbolic values, the EVM or a chain."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from referee.spec.model import Model
from referee.spec.views import Key, Row, View

if TYPE_CHECKING:
    from referee.spec.declaration import Spec

OWNER = "owner"


class Judgement(NamedTuple):
    """`subject` should be `relation` `expected`. Amounts are in `token`, or plain if it is None."""

    holds: bool
    subject: str
    relation: str
    expected: int
    actual: int
    token: int | None


def is_zero(value: int) -> bool:
    """False for a symbolic value, so that skipping zeros forks no path of a proof."""
    return (value == 0) is True


class State(ABC):
    """What the views show at one moment, and what an invariant has made of it."""

    # On a chain, users can be missed. `unaccounted` is set if a total shows that some were.
    is_partial = unaccounted = False

    def __init__(self, spec: "Spec", addresses: Mapping[str, int]) -> None:
        self.spec, self._addresses = spec, addresses
        self.judgements: list[Judgement] = []

    @property
    @abstractmethod
    def now(self) -> int: ...

    @property
    def saw_amounts(self) -> bool:
        """Whether anything but zeros has been read."""
        return True

    @abstractmethod
    def rows(self, view: str) -> Mapping[Key, Row]:
        """A view's answers by key. The key of a view without arguments is `()`."""

    def row(self, view: str, *key: int) -> Row:
        return self.rows(view).get(key) or self.spec.views[view].blank

    def rows_at(self, view: str, keys: Iterable[Key]) -> dict[Key, Row]:
        """On a chain it is quicker than one at a time, as they are fetched together."""
        return {key: self.row(view, *key) for key in keys}

    @abstractmethod
    def held(self, holder: int, token: int) -> int:
        """Net tokens received since deployment, by two addresses."""

    def received(self, holder: int, token: int) -> int:
        """Net tokens received in the call that led here, where that is known."""
        return 0

    @property
    @abstractmethod
    def users(self) -> Iterable[int]: ...

    def address(self, name: str) -> int:
        """An actor such as "player 1", a contract such as "the pot", or a token's symbol."""
        if name not in self._addresses:
            raise ValueError(f"nothing here is called {name!r}; there are: {list(self._addresses)}")
        return self._addresses[name]

    def name(self, address: int) -> str:
        return "a user"

    def gained(self, account: str, token: str) -> int:
        """Net tokens received since deployment. For one of the game's contracts, all it holds."""
        return self.held(self.address(account), self.address(token))

    def tokens_among(self, tokens: Iterable[int]) -> Iterable[int]:
        return dict.fromkeys(tokens)

    def keys(self, view: View, users: Iterable[int] | None = None) -> list[Key]:
        """All that the users and the game's ids make."""
        parts = [
            (users or self.users) if part in view.address_keys else self.spec.ids_of(part, self)
            for part in view.key_names
        ]
        return list(product(*parts))

    def equal(self, subject: str, actual: int, bound: int, token: str | int | None = None) -> None:
        self._judge(actual == bound, subject, "", bound, actual, token)

    def at_least(
        self, subject: str, actual: int, bound: int, token: str | int | None = None
    ) -> None:
        self._judge(actual >= bound, subject, "at least", bound, actual, token)

    def at_most(
        self, subject: str, actual: int, bound: int, token: str | int | None = None
    ) -> None:
        self._judge(actual <= bound, subject, "at most", bound, actual, token)

    def require(self, subject: str, holds: bool) -> None:
        self.equal(subject, holds + 0, 1)

    def sums_to(self, subject: str, total: int, parts: int, token: str | int | None = None) -> None:
        """Like `equal`, for a total of what each user has."""
        if self.is_partial:
            self.at_least(subject, total, parts, token)
            self.unaccounted |= total > parts
        else:
            self.equal(subject, total, parts, token)

    def _judge(
        self,
        holds: bool,
        subject: str,
        relation: str,
        bound: int,
        actual: int,
        token: str | int | None,
    ) -> None:
        address = self.address(token) if isinstance(token, str) else token
        self.judgements.append(Judgement(holds, subject, relation, bound, actual, address))


class ModelState(State):
    """The model's answers, in plain or in symbolic numbers. The model must not change meanwhile."""

    def __init__(self, spec: "Spec", model: Model, named: Mapping[str, int] | None = None) -> None:
        """`named` has the accounts and tokens that are not at their declared addresses."""
        super().__init__(spec, {**spec.addresses, OWNER: model.owner, **(named or {})})
        self._model = model
        self._rows: dict[str, dict[Key, Row]] = {}

    @property
    def now(self) -> int:
        return self._model.now

    def rows(self, view: str) -> Mapping[Key, Row]:
        if view not in self._rows:
            keys = self.spec.view_named(view).in_use(self._model)
            self._rows[view] = {key: self.row(view, *key) for key in list(keys)}
        return self._rows[view]

    def row(self, view: str, *key: int) -> Row:
        declared = self.spec.view_named(view)
        return declared.row(declared.expect(self._model, *key))

    def held(self, holder: int, token: int) -> int:
        return self._model.ledger.balances[token, holder]

    def received(self, holder: int, token: int) -> int:
        return sum(
            amount * (each == token) * (target == holder)
            - amount * (each == token) * (source == holder)
            for each, source, target, amount in self._model.ledger.moves
        )

    @property
    def users(self) -> Iterable[int]:
        return self._model.users

    def tokens_among(self, tokens: Iterable[int]) -> Iterable[int]:
        """Which token is owed may itself be symbolic."""
        held = (token for token, _ in self._model.ledger.balances)
        return dict.fromkeys([*held, *(each for each in tokens if isinstance(each, int))])
