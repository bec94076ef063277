"""A game, declared once: its tokens, contracts, actions, views, debts and invariants."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial, wraps
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from referee.spec.actions import SEQUENCES, Action
from referee.spec.clauses import Clause, Rulebook
from referee.spec.invariants import Invariant
from referee.spec.kinds import Signature
from referee.spec.ledger import ETHER
from referee.spec.liabilities import Debt, Getter, check_getter, invariants_of
from referee.spec.model import Model, Transition
from referee.spec.state import ModelState, State
from referee.spec.views import Field, Key, Values, View, adopter

Function = TypeVar("Function", bound=Callable[..., Any])
# One signature, or several that give a word each. Each may come with its contract.
Functions = str | Sequence[str | tuple[int, str]]

_SAFETY = {
    "solvency": "Each contract holds at least what it owes.",
    "conservation": "Money moves only as the rules say, and a gift changes nobody's claim.",
    "exit": "Everyone can take out what the views show as theirs, once it is due.",
    "views": "The views show the true state.",
    "owner": "The owner takes nothing that belongs to the users or to a pool.",
}


class Safety(NamedTuple):
    """The clauses that every game has. `_SAFETY` says what each is about."""

    solvency: Clause
    conservation: Clause
    exit: Clause
    views: Clause
    owner: Clause


class Token(NamedTuple):
    address: int
    decimals: int
    styles: Sequence[str]


class Contract(NamedTuple):
    name: str
    role: str
    constructor: Mapping[str, Any]
    setup: Mapping[Signature, Sequence[Any]]

    @property
    def called(self) -> str:
        return f"the {self.role}"


@dataclasses.dataclass(frozen=True)
class NoConventions:
    pass


class DeclarationError(Exception):
    """A mistake in a declaration that shows only when the game is played."""


class Spec:
    """Its methods declare the parts of a game. All of them must have run before it is checked.

    `conventions` is a frozen dataclass whose defaults are the stock conventions. If `selective`, a
    call is followed by reading only the views that its effects bear on, and otherwise all.
    """

    def __init__(
        self,
        rules: Rulebook,
        model: Callable[..., Model],
        *,
        conventions: type[Any] = NoConventions,
        selective: bool = False,
        **safety: Clause,
    ) -> None:
        self.rules, self.conventions, self.selective = rules, conventions, selective
        self.model = model
        usual = {
            part: rules.add(Clause(f"{rules.prefix}-{part.upper()}", "published", "safety", text))
            for part, text in _SAFETY.items()
            if part not in safety
        }
        self.safety = Safety(**usual, **safety)
        self.tokens: dict[str, Token] = {}
        # Of tokens and of other units, by symbol.
        self.decimals: dict[str, int] = {}
        # By their accounts in the model, in order of deployment.
        self.contracts: dict[int, Contract] = {}
        self.addresses: dict[str, int] = {}
        self.actions: dict[str, Action] = {}
        self.views: dict[str, View] = {}
        self.debts: list[Debt] = []
        self.lemmas: list[Callable[[Any], bool]] = []
        self.id_ranges: dict[str, Callable[[State], Iterable[int]]] = {}
        self._invariants: list[Invariant] = []

    def token(
        self,
        symbol: str,
        decimals: int = 18,
        *,
        styles: Sequence[str] = ("standard",),
        address: int = 0,
    ) -> int:
        """An ERC-20 token, which Referee supplies. Gives its address."""
        address = address or (0xC0 << 152) + len(self.tokens)
        _add(self.tokens, symbol, Token(address, decimals, styles))
        self.addresses[symbol], self.decimals[symbol] = address, decimals
        return address

    def ether(self) -> int:
        return self.token("ETH", styles=(), address=ETHER)

    def contract(
        self,
        name: str,
        constructor: Mapping[str, Any] | None = None,
        *,
        setup: Mapping[str, Sequence[Any]] | None = None,
        role: str = "",
        account: int = 0,
    ) -> int:
        """Gives its account in the model's ledger. `setup` has the owner's calls after deployment.

        An argument is a number, a token, `OWNER`, a contract's name, or a function of the
        conventions.
        """
        account = account or -100 - len(self.contracts)
        calls = {Signature.of(each): values for each, values in (setup or {}).items()}
        contract = self.contracts[account] = Contract(
            name, role or name.lower(), constructor or {}, calls
        )
        _add(self.addresses, contract.called, account)
        return account

    def action(
        self, signature: str | Sequence[str], story: str = "", *, at: int = 0, **options: Any
    ) -> Callable[[Function], Function]:
        """The `options` are the fields of `Action`."""
        texts = [signature] if isinstance(signature, str) else signature

        def declare(run: Function) -> Function:
            signatures = tuple(map(Signature.of, texts))
            _add(
                self.actions, run.__name__, Action(run, self._at(at), signatures, story, **options)
            )
            # In the order of their source, whichever module was imported first.
            places = {
                n: (e.run.__module__, e.run.__code__.co_firstlineno)
                for n, e in self.actions.items()
            }
            self.actions = {
                name: self.actions[name] for name in sorted(places, key=places.__getitem__)
            }
            return run

        return declare

    def outside(self, story: str, **options: Any) -> Callable[[Function], Function]:
        """What happens around the game. Its deployment must know how to bring it about."""
        return self.action((), story, **options)

    def view(
        self,
        functions: Functions,
        fields: Mapping[str, Field | Clause],
        *,
        at: int = 0,
        name: str = "",
        title: str | None = None,
        **options: Any,
    ) -> Callable[[Function], Function]:
        """For a function of the model and the key, which gives one value or a tuple of them.

        `title` starts the label of each field. The `options` are the fields of `View`.
        """
        listed = [functions] if isinstance(functions, str) else functions
        placed = [(self._at(at), each) if isinstance(each, str) else each for each in listed]
        calls = tuple((contract, Signature.of(text)) for contract, text in placed)
        declared = {n: Field(e) if isinstance(e, Clause) else e for n, e in fields.items()}
        size = sum(each.size or 1 for each in declared.values())

        def declare(answer: Function) -> Function:
            own, (_, *key_names) = name or answer.__name__, inspect.signature(answer).parameters
            if len(key_names) != len(calls[0][1].types):
                raise ValueError(
                    f"the view {own} takes ({', '.join(key_names)}) after the model, which does "
                    f"not fit {calls[0][1]}"
                )

            @wraps(answer)
            def expect(*model_and_key: Any) -> Values:
                if type(words := answer(*model_and_key)) is not tuple:
                    words = tuple(words) if isinstance(words, SEQUENCES) else (words,)
                if len(words) != size:
                    raise DeclarationError(
                        f"the view {own} has {size} words, and gave {len(words)}"
                    )
                return words

            keys = partial(self._keys, own)
            given: dict[str, Any] = {
                "near": lambda *_: [] if key_names else [()],
                "in_use": keys,
                "every": keys,
            }
            parts = ", ".join(f"{{{each}}}" for each in key_names)
            usual = f"{calls[0][1].name}({parts}): " if key_names else "the "
            heading = usual if title is None else title
            labelled = dict(declared)
            if title is None and key_names and size == 1:
                # The call says it all, as in "winnings(player 1)".
                [(only, field)] = declared.items()
                labelled[only] = field._replace(label=field.label or usual.removesuffix(": "))
            view = View(own, calls, tuple(key_names), heading, labelled, expect, **given | options)
            _add(self.views, own, view)
            return answer

        return declare

    def record(
        self, functions: Functions, fields: Mapping[str, Field | Clause], **options: Any
    ) -> Callable[[Function], Function]:
        """Like `view`, for a function that gives a record with the fields as its attributes.

        After a difference the model goes on from the contracts' value, to find the next one.
        """
        get = attrgetter(*fields)

        def declare(find: Function) -> Function:
            given = {n: Field(e) if isinstance(e, Clause) else e for n, e in fields.items()}
            adopting = {n: e._replace(adopt=adopter(find, n, e.unit)) for n, e in given.items()}
            self.view(functions, adopting, **options)(wraps(find)(lambda *key: get(find(*key))))
            return find

        return declare

    def ids(self, name: str, existing: Callable[[State], Iterable[int]]) -> None:
        """The values that exist of a view's key, or an action's argument, which has this name."""
        _add(self.id_ranges, name, existing)

    def owes(
        self,
        view: str,
        field: str,
        *,
        token: Getter = "",
        at: int = 0,
        to: Getter | None = None,
        by: Transition | None = None,
        clause: Clause | None = None,
        **options: Any,
    ) -> None:
        """Declare a `Debt`. By default the field's unit names the token, and the key the user."""
        shown = self.view_named(view)
        action = self._action_of(by) if by else ""
        if field not in shown.declared or not self.tokens:
            raise ValueError(f"a debt needs a token, and one of these fields: {[*shown.declared]}")
        to, unit = to or next(iter(shown.address_keys), None), shown.declared[field].unit
        if by and not to:
            raise ValueError(f"say with `to` whom {action} pays")
        for getter in (to, options.get("due"), options.get("locked")):
            check_getter(shown, getter)
        token = token or (unit if unit in self.tokens else next(iter(self.tokens)))
        holder, clause = at or shown.functions[0][0], clause or self.safety.solvency
        self.debts.append(Debt(shown, field, holder, token, clause, to, action, **options))

    def invariant(
        self, clause: Clause, *, after: Sequence[Transition] = (), needs: str = ""
    ) -> Callable[[Function], Function]:
        """For a function of a `State`, or of those before and `after` a call to these actions."""

        def declare(check: Function) -> Function:
            text = (inspect.getdoc(check) or clause.text).splitlines()[0].rstrip(".")
            facts, actions = frozenset(needs.split()), frozenset(map(self._action_of, after))
            text = text[:1].lower() + text[1:]
            self._invariants.append(Invariant(clause, check, check.__name__, text, actions, facts))
            return check

        return declare

    def lemma(self, holds: Function) -> Function:
        """A condition on the model alone. It is proved, and the other proofs may assume it."""
        self.lemmas.append(holds)
        return holds

    @cached_property
    def invariants(self) -> tuple[Invariant, ...]:
        return (*invariants_of(self), *self._invariants)

    def invariant_named(self, name: str) -> Invariant:
        return next(each for each in self.invariants if each.name == name)

    def new_model(self, conventions: Any, **fields: Any) -> Any:
        takes_them = "conventions" in inspect.signature(self.model).parameters
        return self.model(**fields, **{"conventions": conventions} if takes_them else {})

    def symbol_of(self, unit: str) -> str:
        """An amount whose token is not stated is of the first."""
        return {"amount": next(iter(self.tokens), ""), "value": "ETH"}.get(unit, unit)

    def amount_of(self, action: str) -> str:
        """Its first argument that is an amount of a token, if any is."""
        kinds = self.actions[action].arguments.items()
        return next((n for n, e in kinds if e.unit == "amount" or e.unit in self.tokens), "")

    def view_named(self, name: str) -> View:
        if name not in self.views:
            raise ValueError(f"there is no view {name!r}; there are: {list(self.views)}")
        return self.views[name]

    def ids_of(self, name: str, state: State) -> Iterable[int]:
        if name not in self.id_ranges:
            raise DeclarationError(
                f'a view has the key {name}: list its values with ids("{name}", ...)'
            )
        return self.id_ranges[name](state)

    def _keys(self, view: str, model: Model, users: Sequence[int] = ()) -> list[Key]:
        declared = self.views[view]
        return ModelState(self, model).keys(declared, users) if declared.key_names else [()]

    def _action_of(self, run: Transition) -> str:
        for name, action in self.actions.items():
            if action.run is run:
                return name
        raise ValueError(f"{run!r} is not the function of an action")

    def _at(self, contract: int) -> int:
        if not self.contracts:
            raise ValueError("declare a contract before its actions and views")
        return contract or next(iter(self.contracts))

    def __deepcopy__(self, memo: object) -> "Spec":
        return self


def _add(declared: dict[str, Any], name: str, value: object) -> None:
    if name in declared:
        raise ValueError(f"{name} is declared twice")
    declared[name] = value
