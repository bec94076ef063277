"""One game deployed on one engine, with its actors and tokens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from referee.chain.abi.codec import revert_reason
from referee.chain.engine import Log, Outcome
from referee.chain.ether import TRANSFER_TOPIC
from referee.chain.solc.artifacts import Artifact, Build
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.trace import Intent
from referee.fuzz.game.world import Token, World
from referee.invariants.shown import Accounts
from referee.spec.actions import BLOCK
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.results.findings import Quantity, duration, in_units, moment

NOBODY = "nobody"
# A call as it is put to the model: its action, its sender and its arguments.
Put = tuple[str, int, Mapping[str, Any]]


class Contract(NamedTuple):
    """`known` has the signatures that the binding uses, each with its action or an empty name."""

    address: int
    artifact: Artifact
    known: Mapping[str, str]


class Sent(NamedTuple):
    """What the contracts made of an intent, and the arguments that put it to the model.

    `nested` are the calls that were accepted from inside this one. The model takes this one after
    the first `place` of them. `also_tests` is a clause that the call put to the test without the
    model's knowing, and `also_case` which of its cases.
    """

    accepted: bool
    arguments: Mapping[str, Any]
    data: bytes = b""
    logs: Sequence[Log] = ()
    nested: Sequence[Put] = ()
    place: int = 0
    also_tests: Clause | None = None
    also_case: str = ""

    @classmethod
    def of(cls, outcome: Outcome, arguments: Mapping[str, Any]) -> "Sent":
        return cls(outcome.ok, arguments, outcome.data, outcome.logs)

    def calls(self, action: str, sender: int) -> list[Put]:
        own = (action, sender, self.arguments)
        return [*self.nested[: self.place], own, *self.nested[self.place :]]


class Draw(NamedTuple):
    """A roll that a block's hash decides. Hashes of the same `outcome` play alike."""

    block: int
    outcome: Callable[[bytes], Hashable]


class Deployment(ABC):
    """Turns a trace's steps into calls to the contracts, and into arguments for the model."""

    # The address behind each of the model's accounts that is not a user.
    custodians: dict[int, int]
    readers: Mapping[str, Reader]
    # The contracts under test, by name.
    contracts: Mapping[str, Contract]
    owner: int
    # Whether its setup names an address, an id or a chain.
    singles_out = False
    # Whether a call whose payment fails is refused, with no guard for that in the model.
    implies_payments = False

    def __init__(
        self, spec: Spec, world: World, build: Build, conventions: Any, binding: type[Any]
    ) -> None:
        self.spec, self.world, self.conventions = spec, world, conventions
        self.engine, self.actors, self.tokens = world.engine, world.actors, world.tokens
        self.names = world.names
        self._abis = [each.abi for each in build.artifacts]
        self.deploy(build, binding)

    @abstractmethod
    def deploy(self, build: Build, binding: type[Any]) -> None:
        """Set `custodians`, `readers`, `contracts` and `owner`, and add the contracts' `names`."""

    @abstractmethod
    def call(self, model: Any, intent: Intent, arguments: Mapping[str, Any]) -> Sent:
        """Make the call. The model has not yet taken it, and must not be changed."""

    def new_model(self, **fields: Any) -> Any:
        """The model of the game as just deployed."""
        world, users = self.world, tuple(self.actors.values())
        clock = {"now": world.start_time, "block": world.start_block}
        model = self.spec.new_model(
            self.conventions, owner=self.owner, users=users, **clock, **fields
        )
        model.ledger.return_false = {at for at, each in self.tokens.items() if each.returns_false}
        for token in self.tokens:
            for actor, holder in self.actors.items():
                model.ledger.balances[token, holder] = world.funds_of(actor, token)
        return model

    @cached_property
    def addresses(self) -> dict[str, int]:
        """By name. Several of a game's contracts may be one."""
        known = ((self.spec.contracts.get(each), at) for each, at in self.custodians.items())
        roles = {contract.called: at for contract, at in known if contract}
        return {name: address for address, name in self.names.items()} | roles

    @cached_property
    def accounts(self) -> Accounts:
        contracts = frozenset(each.address for each in self.contracts.values())
        return Accounts(self.addresses, self.name_of, contracts, self.owner, self.actors.values())

    def send(self, model: Any, intent: Intent) -> Sent:
        sender, arguments = self.actors[intent.actor], self.predict(model, intent)
        if intent.action == BLOCK:
            return Sent.of(self.world.set_blocked(holder=sender, **arguments), arguments)
        return self.call(model, intent, arguments)

    def give(self, intent: Intent, account: int, arguments: Mapping[str, Any]) -> Sent:
        """Send an `amount` of a `token` that one of the model's accounts has not asked for."""
        sender, to = self.actors[intent.actor], self.custodians.get(account, account)
        gift = self.world.give(sender, arguments["token"], to, arguments["amount"])
        return Sent.of(gift, arguments)

    def predict(self, model: Any, intent: Intent) -> Mapping[str, Any]:
        """Arguments that are good enough to ask the model's guards, without changing the chain."""
        action = self.spec.actions[intent.action]
        arguments = {name: each for name, each in intent.args.items() if name in action.parameters}
        for name, value in arguments.items():
            if action.arguments[name].unit in ("address", "token"):
                is_many = isinstance(value, tuple)
                arguments[name] = (*map(self._named, value),) if is_many else self._named(value)
        return action.with_inputs(model, self.actors[intent.actor], arguments)

    def _named(self, name: str) -> int:
        return 0 if name == NOBODY else self.addresses[name]

    def revert_reason(self, data: bytes) -> str:
        return revert_reason(data, [*self._abis, *self.world.abis])

    def set_clock(self, block: int, now: int) -> None:
        self.engine.set_block(block, now)

    def blocks_to_skip(self, model: Any, intent: Intent) -> int:
        """Blocks to let pass before a step, for a game whose dice are steered by the block."""
        return 0

    def draw(self, model: Any, intent: Intent) -> Draw | None:
        """The roll that a step would play out. A replay on a node mines a block to fit it."""
        return None

    def quantity(self, model: Any, unit: str, key: Mapping[str, int], raw: int) -> Quantity:
        """Say a value of one of the units that the game's views use."""
        if unit == "address":
            return Quantity(raw, self.name_of(raw))
        if unit in ("time", "duration"):
            return Quantity(raw, moment(raw) if unit == "time" else duration(raw))
        if unit == "flag" and raw in (0, 1):
            return Quantity(raw, "yes" if raw else "no")
        if unit in self.spec.tokens or unit == "amount":
            return self.amount(self.spec.tokens[self.spec.symbol_of(unit)].address, raw)
        if token := next((at for at, e in self.tokens.items() if e.symbol == unit), None):
            return self.amount(token, raw)
        if unit in self.spec.decimals:
            return in_units(raw, unit, self.spec.decimals[unit])
        return Quantity(raw, f"{raw:#x}" if unit == "hash" else str(raw))

    def amount(self, token: int, raw: int) -> Quantity:
        return in_units(raw, *self.tokens.get(token, Token("units", 0))[:2])

    def name_of(self, address: int) -> str:
        return self.names.get(address) or (f"{address:#042x}" if address else NOBODY)

    def net_transfers(self, logs: Sequence[Log]) -> dict[tuple[int, int], int]:
        """Each account's gain by (token, address). The tokens are ours, so their logs are true."""
        moved: dict[tuple[int, int], int] = {}
        for transfer in self.transfers(logs):
            add_transfer(moved, *transfer)
        return moved

    def transfers(self, logs: Sequence[Log]) -> list[tuple[int, int, int, int]]:
        """Each as its token, source, target and amount."""
        return [
            (token, topics[1], topics[2], int.from_bytes(data))
            for token, topics, data in logs
            if token in self.tokens and topics[0] == TRANSFER_TOPIC
        ]

    def party(self, address: int) -> str:
        """A name for an account in the flow of money, where the players count as one."""
        if address in self.actors.values() and self.name_of(address).startswith("player"):
            return "the players"
        return self.name_of(address)


def add_transfer(
    moved: dict[tuple[int, int], int], token: int, source: int, target: int, amount: int
) -> None:
    for key, change in (((token, source), -amount), ((token, target), amount)):
        if total := moved.pop(key, 0) + change:
            moved[key] = total
