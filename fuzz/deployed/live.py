"""A game on a real chain: how its calls are told apart, and how its model takes up from there."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from referee.chain.abi.codec import Function, decode_words, to_signed
from referee.chain.bytecode import instructions
from referee.chain.engine import Log, Outcome
from referee.chain.ether import TRANSFER_TOPIC
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import NoAnswer
from referee.chain.solc.artifacts import Artifact, Build
from referee.fuzz.game.bindings.abi import word_counts
from referee.fuzz.game.bindings.declared import Declared
from referee.fuzz.game.deployment import Deployment, Sent
from referee.fuzz.game.foreign import send_foreign
from referee.fuzz.game.trace import Intent
from referee.fuzz.game.world import Request, Token, World
from referee.invariants.reading import ReadState, balance_of
from referee.spec.declaration import Spec
from referee.spec.kinds import kind_of
from referee.spec.results.findings import Quantity
from referee.spec.state import OWNER, State
from referee.spec.unknown import Undetermined, unknown
from referee.spec.views import Key, Values, View

if TYPE_CHECKING:
    from referee.fuzz.deployed.handler import ForkHandler

# Unlike any constant that a binding might add to a call.
_MARK = 0x7EFE7EE << 64


@dataclass
class Site:
    """`addresses` are by the names that a `State` knows. It was `born` at this block and time."""

    addresses: Mapping[str, int]
    users: Callable[[State], Iterable[int]] = lambda state: ()
    born: tuple[int, int] = (0, 0)


class Heard(NamedTuple):
    """A call to the game, with the words of the declared signature. `value` may be unknown."""

    action: str
    sender: int
    words: Sequence[int]
    value: int = 0


class Real(World):
    """A world that is there already. What a binding does to deploy into it has no effect."""

    def __init__(self, engine: Any, site: Site) -> None:
        self.engine, self.site, self.existing = engine, site, site.addresses
        self.names = {address: name for name, address in reversed([*site.addresses.items()])}
        self.actors, self.tokens, self.abis, self.initialised = {}, {}, [], {}
        self.start_block, self.start_time = site.born
        self.is_bound = False

    def address(self, name: str) -> int:
        """0 if it is not known."""
        return self.site.addresses.get(name, 0)

    def deploy(self, artifact: Artifact, *arguments: int, sender: int = 0) -> int:
        return self.address(artifact.name) or next(iter(self.site.addresses.values()))

    def send(
        self, sender: int, to: int, data: bytes, value: int = 0, callback: Request | None = None
    ) -> Outcome:
        if not self.is_bound:
            return Outcome(True, b"", ())
        return self.engine.transact(sender, to, data, value)


class Fetching(dict[Any, Any]):
    """For a model's picture of the world outside the game. It asks the chain for what it lacks."""

    def __init__(self, fetch: Callable[[Any], Any]) -> None:
        super().__init__()
        self._fetch = fetch

    def __missing__(self, key: Hashable) -> Any:
        return self.setdefault(key, self._fetch(key))

    def get(self, key: Hashable, default: Any = None) -> Any:
        return self[key]

    def __deepcopy__(self, memo: object) -> "Fetching":
        return self


class Live(Deployment):
    """These defaults serve a declared game. Its model is taken up only before anyone has played."""

    world: Real
    world_type: type[Real] = Real
    # The names of those who may have powers. The first is the owner.
    roles: Sequence[str] = (OWNER,)
    # Whether `resume` can take up a game in any state.
    resumes = False

    def __init__(
        self, spec: Spec, engine: Any, site: Site, build: Build, conventions: Any, binding: Any
    ) -> None:
        world, self.site, self._missing = self.world_type(engine, site), site, binding.missing_facts
        self.missing_actions: frozenset[str] = binding.missing_actions
        self.owner, (self.block, self.now) = world.address(self.roles[0]), site.born
        self._real_tokens = {e.address: world.address(symbol) for symbol, e in spec.tokens.items()}
        for symbol, token in spec.tokens.items():
            world.tokens[world.address(symbol)] = Token(symbol, token.decimals)
        super().__init__(spec, world, build, conventions, binding)
        world.is_bound = True

    # What a game with a deployment of its own supplies

    def deploy(self, build: Build, binding: type[Any]) -> None:
        declared = Declared(self.spec, self.world, build, binding.renames, self.conventions)
        self._declared, self.custodians = declared, declared.addresses
        self.contracts = declared.contracts
        self.readers = {name: declared.reader(view) for name, view in self.spec.views.items()}

    def found(self) -> Mapping[str, int]:
        """Further addresses that the binding or the chain can tell, by name."""
        return {}

    def request(self, action: str, words: Sequence[int]) -> tuple[int, bytes]:
        """The target and the calldata."""
        return self._declared.call(action, words)

    def moved_on(self) -> None:
        """The clock has moved, or a call has been made."""

    def arguments(self, model: Any, call: Heard, logs: Sequence[Log] | None) -> Mapping[str, Any]:
        """For the model. `logs` are None unless they are of this call alone."""
        named = self.named(call._replace(words=self.as_declared(call.words)))
        return self.spec.actions[call.action].with_inputs(model, call.sender, named)

    def resume(self, state: State) -> Any:
        """A model in the state that the views show, with `unknown` numbers for what they do not."""
        block, now = self.site.born
        fields = {"owner": self.owner or unknown(), "users": tuple(state.users)}
        return self.spec.new_model(self.conventions, now=now, block=block, **fields)

    def hidden(self, state: State) -> Iterable[str]:
        """What the views do not show of this state, in words."""
        return ()

    def look_outside(self, model: Any) -> None:
        """Before each call, give the model what it knows of the world, besides balances."""

    def gains(
        self, call: Heard, moved: Mapping[tuple[int, int], int]
    ) -> dict[tuple[int, int], int]:
        """With the addresses that stand for one account of the model taken together."""
        return dict(moved)

    def prepare(self, handler: "ForkHandler") -> None:
        """Make the calls that anyone can, and that withdrawals may need first."""

    def abuse_powers(self, handler: "ForkHandler") -> None:
        """Make the owner's worst lawful moves."""
        for action in (each for each in self.spec.actions.values() if each.by_owner):
            for words in handler.guesses(action.name, self.owner):
                handler.do(action.name, self.owner, *words)

    def wind_up(self, handler: "ForkHandler") -> None:
        """Do what makes every claim fall due, without the owner."""

    def play(self, handler: "ForkHandler", players: Sequence[int]) -> None:
        """Have real players take some turns, after which the claims are paid out."""
        for who in players:
            for token in self.tokens:
                for contract in self.contracts.values():
                    handler.approve(who, token, contract.address)
            for action in (
                e for e in self.spec.actions.values() if e.signatures and not e.by_owner
            ):
                for words in handler.guesses(action.name, who):
                    handler.do(action.name, who, *words)

    # The rest follows from those

    def call(self, model: Any, intent: Intent, arguments: Mapping[str, Any]) -> Sent:
        """A step on a chain is a plain call."""
        outcome = send_foreign(self, self.address_of(intent.actor), intent.args)
        self.moved_on()
        return Sent.of(outcome, arguments)

    def address_of(self, actor: str) -> int:
        return self.site.addresses[actor] if actor in self.site.addresses else int(actor, 16)

    def as_deployed(self, word: int) -> int:
        """A declared model knows each token by the address that it has in Referee's own world."""
        return self._real_tokens.get(word, word) if isinstance(word, int) else word

    def as_declared(self, words: Iterable[int]) -> tuple[int, ...]:
        declared = {at: each for each, at in self._real_tokens.items() if at and not self.resumes}
        return tuple(declared.get(each, each) for each in words)

    def amount(self, token: int, raw: int) -> Quantity:
        return super().amount(self.as_deployed(token), raw)

    def name_of(self, address: int) -> str:
        return self.names.get(address) or hex_address(address)

    def set_clock(self, block: int, now: int) -> None:
        super().set_clock(block, now)
        self.see_clock(block, now)

    def see_clock(self, block: int, now: int) -> None:
        self.block, self.now = block, now
        self.moved_on()

    def state(self) -> ReadState:
        source: Any = self.engine
        addresses, users = self.site.addresses, self.site.users
        return ReadState(self.spec, addresses, source, self.now, self.read, users, self._missing)

    def read(self, view: View, key: Key) -> Values:
        if (answer := self.readers[view.name](*key)) is None:
            raise NoAnswer(f"the view {view.name} does not answer")
        return answer

    def held(self, holder: int, token: int) -> int:
        source: Any = self.engine
        return balance_of(source, holder, token)

    def add_token(self, token: int) -> None:
        self.tokens.setdefault(token, Token(f"units of {hex_address(token)}", 0))

    def transfers(self, logs: Sequence[Log]) -> list[tuple[int, int, int, int]]:
        """Of the game's tokens, and of any that its contracts pay out."""
        logs = [e for e in logs if e.topics[:1] == (TRANSFER_TOPIC,) and len(e.topics) == 3]
        for each in (each for each in logs if each.topics[1] in self.accounts.contracts):
            self.add_token(each.address)
        return super().transfers(logs)

    def named(self, call: Heard) -> dict[str, Any]:
        """Its words, by the names of the model's parameters."""
        action, words = self.spec.actions[call.action], iter(call.words)
        kinds = {n: kind_of(e) for n, e in action.parameters.items() if n not in action.inputs}
        named: dict[str, Any] = {n: call.value for n, each in kinds.items() if each.unit == "value"}
        signature = next(e for e in action.signatures if _size(str(e)) == len(call.words))
        sent = [name for name in kinds if name not in named]
        for name, text, size in zip(
            sent, signature.types, word_counts(str(signature)), strict=False
        ):
            convert = bool if text.startswith("bool") else to_signed if text[:3] == "int" else int
            values = tuple(convert(next(words)) for _ in range(size))
            named[name] = values if text.endswith(("]", ")")) else values[0]
        return named

    def hear(self, sender: int, to: int, data: bytes, value: int) -> Heard | None:
        """None unless the binding would make this very call. It may have bytes to spare."""
        for action, places in self._shapes.get((to, data[:4]), ()):
            sent = decode_words(data[4 : 4 + (len(data) - 4) // 32 * 32])
            words = [sent[at] if at is not None and at < len(sent) else 0 for at in places]
            if data.startswith(self.request(action, words)[1]):
                return Heard(action, sender, words, value)
        return None

    @cached_property
    def _shapes(self) -> dict[tuple[int, bytes], list[tuple[str, list[int | None]]]]:
        """Where each word goes in each call, as the binding shows when it is given marked ones."""
        shapes: dict[tuple[int, bytes], list[tuple[str, list[int | None]]]] = {}
        for action in (e for e in self.spec.actions.values() if e.name not in self.missing_actions):
            for signature in action.signatures:
                marks = range(_MARK, _MARK + _size(str(signature)))
                to, data = self.request(action.name, marks)
                offsets = (data.find(each.to_bytes(32), 4) for each in marks)
                places = [None if each < 0 else each // 32 for each in offsets]
                shapes.setdefault((to, data[:4]), []).append((action.name, places))
        return shapes

    def contract_that_answers(self, signature: str, *key: int, words: int = 1) -> int:
        """Among those whose addresses the game's code holds. 0 unless there is just one."""
        codes = (self.engine.code(each.address) for each in self.contracts.values())
        held = {each.pushed or 0 for code in codes for each in instructions(code)}
        others = (each for each in held if 2**64 < each < 2**160 and each not in self.names)
        answers = (
            (each, self.engine.view(each, Function(signature).encode(*key))) for each in others
        )
        found = [each for each, answer in answers if len(answer or b"") == 32 * words]
        return found[0] if len(found) == 1 else 0

    def ask(self, name: str, signature: str, *key: int) -> Values | None:
        """A view of a contract outside the game, or None if it fails."""
        if not (address := self.world.address(name)):
            raise Undetermined
        answer = self.engine.view(address, Function(signature).encode(*key))
        return decode_words(answer[: len(answer) // 32 * 32]) if answer else None


def _size(signature: str) -> int:
    return sum(word_counts(signature))
