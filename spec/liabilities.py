"""What the contracts owe, and the invariants that follow from that alone.

No function here branches on an amount, so that a proof takes one path through it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from referee.spec.clauses import Clause
from referee.spec.invariants import Invariant
from referee.spec.state import OWNER, State, is_zero
from referee.spec.views import Key, Row, View

if TYPE_CHECKING:
    from referee.spec.declaration import Spec

# A field, a part of the key, or a function of the state, the row and the key's parts.
Getter = str | Callable[..., int]


class Liability(NamedTuple):
    """`action` with `arguments` should pay `user` this much, from time `due` on.

    The user has `locked` besides, and cannot take it out yet.
    """

    user: int
    action: str
    arguments: tuple[tuple[str, int], ...]
    token: int
    amount: int
    due: int = 0
    locked: int = 0


@dataclass(frozen=True, eq=False)
class Debt:
    """A field of a view that is money which the contract `holder` must have.

    With no `to` it is a pool, which is nobody's yet. `total` is the view and the field of a running
    total, which `exactly` equals the field's sum or else covers it.
    """

    view: View
    field: str
    holder: int
    token: Getter
    clause: Clause
    to: Getter | None = None
    by: str = ""
    due: Getter | None = None
    locked: Getter | None = None
    total: tuple[str, str] | None = None
    exactly: bool = True
    total_clause: Clause | None = None

    def amounts(self, state: State) -> list[tuple[int, int]]:
        """Each with its token."""
        rows, at = state.rows(self.view.name), self._place
        if callable(token := self.token):
            owed = ((key, row) for key, row in rows.items() if not is_zero(row[at]))
            return [(token(state, row, *key), row[at]) for key, row in owed]
        return [(state.address(token), sum([row[at] for row in rows.values()]))]

    def liabilities(
        self, state: State, parts: Mapping[str, int] | None = None
    ) -> Iterator[tuple[Key, Liability]]:
        """With `parts`, only at the keys that have these."""
        view = self.view
        rows: Iterable[tuple[Key, Row]] = state.rows(view.name).items() if self.to else ()
        for place, name in enumerate(view.key_names):
            if parts and name in parts:
                rows = [each for each in rows if each[0][place] == parts[name]]
        at = self._place
        return ((key, self.liability(state, key, row)) for key, row in rows if not is_zero(row[at]))

    def liability(self, state: State, key: Key, row: Row) -> Liability:
        to, token, due, locked = [each(state, row, *key) for each in self._getters]
        taken = state.spec.actions[self.by].arguments if self.by else ()
        arguments = tuple([e for e in zip(self.view.key_names, key, strict=True) if e[0] in taken])
        return Liability(to, self.by, arguments, token, row[self._place] - locked, due, locked)

    @cached_property
    def _place(self) -> int:
        return self.view.word_names.index(self.field)

    @cached_property
    def _getters(self) -> list[Callable[..., int]]:
        token = self.token if callable(self.token) else _named(self.token)
        return [self._function(each) for each in (self.to, token, self.due, self.locked)]

    def _function(self, getter: Getter | None) -> Callable[..., int]:
        if getter is None or callable(getter):
            return getter or (lambda *_: 0)
        if getter in self.view.key_names:
            place = self.view.key_names.index(getter)
            return lambda state, row, *key: key[place]
        if getter in self.view.declared:
            return lambda state, row, *key: getattr(row, getter)
        return _named(getter)


def _named(name: str) -> Callable[..., int]:
    return lambda state, *_: state.address(name)


def liabilities(state: State) -> list[Liability]:
    """Everything that anyone can take out, now or by waiting."""
    return [each for debt in state.spec.debts for _, each in debt.liabilities(state)]


def debts_at(state: State, holder: int, clause: Clause | None = None) -> list[Debt]:
    """Several of a game's contracts may be one."""
    spec, address = state.spec, _address(state, holder)
    same = [each for each in {e.holder for e in spec.debts} if _address(state, each) == address]
    return [each for each in spec.debts if each.holder in same and clause in (None, each.clause)]


def owed(state: State, debts: Sequence[Debt]) -> dict[int, int]:
    """By token."""
    amounts = []
    for debt in debts:
        amounts += (parts := debt.amounts(state))
        if debt.total and (state.is_partial or not debt.exactly):
            # A claim counts even if the total leaves it out, and the other way round.
            rest = _total(state, debt) - parts[0][1]
            amounts.append((parts[0][0], rest * (rest > 0)))
    # A symbolic token cannot be a key, and comparing it is slow.
    sums: dict[int, tuple[int, int]] = {}
    for token, amount in amounts:
        key = token if isinstance(token, int) else id(token)
        sums[key] = token, sums.get(key, (0, 0))[1] + amount
    tokens = state.tokens_among(token for token, _ in sums.values())
    return {token: sum([n * (each == token) for each, n in sums.values()]) for token in tokens}


def nobody_loses(spec: "Spec", action: str, sender: int, only: Debt | None = None) -> Invariant:
    """Of one call by the owner. The caller may take out their own, and pay others theirs."""

    def check(before: State, after: State) -> None:
        # What each user's earlier claims have fallen by, so that a payment counts once.
        falls: list[tuple[Liability, int]] = []
        for debt in [only] if only else spec.debts:
            for key, old in debt.liabilities(before):
                new = debt.liability(after, key, after.row(debt.view.name, *key))
                stands = (old.amount + old.locked > 0) & (
                    (old.user != sender) | (debt.by != action)
                )
                kept = (new.user == old.user) & (new.token == old.token)
                who, token = before.name(old.user), old.token
                has, had = (new.amount + new.locked) * kept, old.amount + old.locked
                if not is_zero(paid := after.received(old.user, token)):
                    paid -= sum([n * ((e.user == old.user) & (e.token == token)) for e, n in falls])
                    paid *= paid > 0
                    falls.append((old, (had - has) * (had > has)))
                subject = f"what {who} can get by {debt.by}" if debt.by else f"what {who} is owed"
                free = new.amount * kept + paid
                after.at_least(subject, free * stands, old.amount * stands, token)
                after.at_most(f"the wait for {subject}", new.due * stands, old.due * stands)
                if not is_zero(old.locked):
                    after.at_least(
                        f"all that {who} has", (has + paid) * stands, had * stands, token
                    )

    text = "nothing that a user is owed is lowered, delayed or reassigned"
    return Invariant(spec.safety.owner, check, "owner_cannot_reduce_user_claims", text)


def invariants_of(spec: "Spec") -> Iterator[Invariant]:
    """Each contract holds what it owes, and each running total fits its parts."""
    groups: Mapping[tuple[int, Clause], Debt] = {(e.holder, e.clause): e for e in spec.debts}
    for (holder, clause), debt in groups.items():
        role, what = spec.contracts[holder].role, "what"
        if sum(each == holder for each, _ in groups) > 1:
            what = f"the {debt.token}"
        text = f"the {role} holds {what} it owes"
        name = text.removeprefix("the ").replace(" ", "_")
        yield Invariant(clause, partial(_is_solvent, holder, clause), name, text)
    for debt in (each for each in spec.debts if each.total):
        label = _total_label(spec, debt)
        text = f"{label} {'is' if debt.exactly else 'covers'} the sum of its parts"
        name = f"{debt.total and debt.total[1]}_adds_up"
        yield Invariant(
            debt.total_clause or spec.safety.conservation, partial(_adds_up, debt), name, text
        )


def _is_solvent(holder: int, clause: Clause, state: State) -> None:
    address = _address(state, holder)
    for token, amount in owed(state, debts_at(state, holder, clause)).items():
        if not is_zero(amount):
            subject = f"what {state.name(address)} holds"
            state.at_least(subject, state.held(address, token), amount, token)


def _adds_up(debt: Debt, state: State) -> None:
    [(token, parts)] = debt.amounts(state)
    judge = state.sums_to if debt.exactly else state.at_least
    judge(_total_label(state.spec, debt), _total(state, debt), parts, token)


def _total(state: State, debt: Debt) -> int:
    view, field = debt.total or ("", "")
    total: int = getattr(state.row(view), field)
    return total


def _total_label(spec: "Spec", debt: Debt) -> str:
    name, field = debt.total or ("", "")
    return spec.view_named(name).field(field).label


def _address(state: State, holder: int) -> int:
    return state.address(state.spec.contracts[holder].called)


def check_getter(view: View, getter: Getter | None) -> None:
    known = [*view.key_names, *view.declared, OWNER]
    if isinstance(getter, str) and getter not in known:
        raise ValueError(f"the view {view.name} has no {getter!r}; there are: {known}")
