"""One game deployed on one engine, with its actors and tokens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from referee.chain.abi.codec import revert_reason
from referee.chain.engine import Engine, Log, Outcome
from referee.chain.ether import TRANSFER_TOPIC
from referee.chain.solc.artifacts import Artifact
from referee.fuzz.game.trace import Intent
from referee.fuzz.game.views import Reader
from referee.invariants.monitor import Monitor, Shown
from referee.spec.clauses import Clause
from referee.spec.model import Model
from referee.spec.results.findings import Quantity, duration, in_units, moment


class Token(NamedTuple):
    symbol: str
    decimals: int
    returns_false: bool = False


class Contract(NamedTuple):
    """`known` has the signatures that the binding uses, each with its action or an empty name."""

    address: int
    artifact: Artifact
    known: Mapping[str, str]


class Sent(NamedTuple):
    """What the contracts made of an intent, and the arguments that put it to the model.

    `nested` are the calls that were accepted from inside this one, as (action, sender,
    arguments). `also_tests` is a clause that the call put to the test without the model's knowing,
    and `also_case` which of its cases.
    """

    accepted: bool
    arguments: Mapping[str, Any]
    data: bytes = b""
    logs: Sequence[Log] = ()
    nested: Sequence[tuple[str, int, Mapping[str, Any]]] = ()
    also_tests: Clause | None = None
    also_case: str = ""

    @classmethod
    def of(cls, outcome: Outcome, arguments: Mapping[str, Any]) -> "Sent":
        return cls(outcome.ok, arguments, outcome.data, outcome.logs)


class Draw(NamedTuple):
    """A roll that a block's hash decides. Hashes of the same `outcome` play alike."""

    block: int
    outcome: Callable[[bytes], Hashable]


class Deployment(ABC):
    """Subclasses deploy in their constructor, and leave the engine's clock at the model's start."""

    engine: Engine
    actors: dict[str, int]
    tokens: dict[int, Token]
    # The address behind each of the model's accounts that is not a user, and a name for each.
    custodians: dict[int, int]
    names: dict[int, str]
    readers: Mapping[str, Reader]
    # The contracts under test, by name.
    contracts: Mapping[str, Contract]
    owner: int | None = None
    # Whether its setup names an address, an id or a chain.
    singles_out = False

    @abstractmethod
    def new_model(self) -> Model:
        """The model of the game as just deployed."""

    @abstractmethod
    def new_monitor(self, shown: Shown) -> Monitor: ...

    @abstractmethod
    def send(self, model: Any, intent: Intent) -> Sent:
        """Make the call. The model has not yet taken it, and must not be changed."""

    def send_data(self, sender: int, to: int, data: bytes) -> Outcome:
        return self.engine.transact(sender, to, data)

    def predict(self, model: Any, intent: Intent) -> Mapping[str, Any]:
        """Arguments that are good enough to ask the model's guards, without changing the chain."""
        return intent.args

    def revert_reason(self, data: bytes) -> str:
        return revert_reason(data, [each.artifact.abi for each in self.contracts.values()])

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
        return Quantity(raw, f"{raw:#x}" if unit == "hash" else str(raw))

    def amount(self, token: int, raw: int) -> Quantity:
        return in_units(raw, *self.tokens.get(token, Token("units", 0))[:2])

    def name_of(self, address: int) -> str:
        return self.names.get(address) or (f"{address:#042x}" if address else "nobody")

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
