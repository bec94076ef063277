"""What any game's world is set with: named actors, contract wallets and test tokens."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from referee.chain.abi.codec import Function, decode_words, encode_dynamic, encode_words, signatures
from referee.chain.engine import DeploymentError, Engine, Outcome
from referee.chain.errors import BuildError
from referee.chain.ether import ETHER
from referee.chain.solc.artifacts import Artifact, Build
from referee.chain.solc.compiler import compile_folder
from referee.contracts import ROOT
from referee.fuzz.game import setups
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.setups import Setup, address_of, number
from referee.fuzz.game.trace import TraceError
from referee.spec.limits import LAUNCH
from referee.spec.views import Values

# How a token answers: true or a revert, nothing or a revert, true or false.
TOKEN_STYLES = ("standard", "returns nothing", "returns false")
# Styles that the search leaves out. The first four are the habits of `OddToken`.
ODD_TOKENS = ("fee on transfer", "rebasing", "blocklist", "callbacks", "6 decimals")
_, _, _BLOCKLIST, _CALLBACKS, SIX_DECIMALS = ODD_TOKENS
# A billion of such a token.
_SIX_DECIMAL_FUNDS = 10**15

_QUESTIONS_KEPT = 4_096
_ENDOW = Function("endow(address,uint256,address)")
_SET_BLOCKED, _REFUSE = Function("setBlocked(address,bool)"), Function("refuse(bool)")
_FORCE, _ARM = Function("force(address,uint256)"), "arm(uint256,uint256,bytes)"
TRANSFER = Function("transfer(address,uint256)")

HARNESS = address_of("harness")


class Token(NamedTuple):
    symbol: str
    decimals: int
    returns_false: bool = False


class Request(NamedTuple):
    to: int
    data: bytes
    value: int


def compile_fixtures() -> Build:
    """The test token and the contract wallet that a `World` needs."""
    return compile_folder(ROOT / "fixtures")


def require_functions(artifact: Artifact, needed: Iterable[str]) -> None:
    if missing := sorted(set(needed) - signatures(artifact.abi).keys()):
        raise BuildError(
            f"{artifact.name} in {artifact.source} lacks {', '.join(missing)}. "
            "If the contracts have another ABI, give a binding for it with --binding."
        )


class World:
    deployer = HARNESS
    # On a real chain, what is there already, by the names that a `State` knows.
    existing: Mapping[str, int] | None = None

    def __init__(
        self, engine: Engine, fixtures: Build, actors: Iterable[str], setup: Setup | None = None
    ) -> None:
        self.engine, self.fixtures, self.setup = engine, fixtures, (setup := setup or {})
        self.start_block = self.number(setups.START_BLOCK, setups.FIRST_BLOCK)
        self.start_time = self.number(setups.START_TIME, LAUNCH)
        everyone = (*actors, *setups.crowd_of(setup))
        self.actors = {e: self.number(setups.address_part(e), address_of(e)) for e in everyone}
        self.names = {HARNESS: "the harness"}
        for name, address in self.actors.items():
            self.names[self._unused(address)] = name
        del self.names[HARNESS]
        self.tokens: dict[int, Token] = {}
        self._wallet_operators: dict[int, int] = {}
        self._styles: dict[int, str] = {}
        self._watching: list[int] = []
        # Of outside contracts, whose errors the game's own may pass on.
        self.abis: list[Any] = []
        # By address: the words that its constructor got, and the call that initialised it.
        self.constructed: dict[int, Sequence[int]] = {}
        self.initialised: dict[int, tuple[Function, Sequence[int]]] = {}
        engine.set_block(self.start_block, self.start_time)

    def number(self, part: str, usual: int) -> int:
        """What the setup gives for one of its parts."""
        return number(self.setup, part, usual)

    def deploy(self, artifact: Artifact, *arguments: int, sender: int = HARNESS) -> int:
        try:
            address = self.engine.deploy(sender, artifact.initcode + encode_words(*arguments))
        except DeploymentError as error:
            raise DeploymentError(f"{artifact.name} could not be deployed: {error}") from error
        self.constructed[address] = arguments
        return self._unused(address)

    def _unused(self, address: int) -> int:
        if (name := self.names.get(address)) in self.actors or address == HARNESS:
            raise TraceError(f"the setup gives {address:#042x} to {name} and to another account")
        return address

    def funds_of(self, actor: str, token: int) -> int:
        """What its wallet starts with."""
        usual = _SIX_DECIMAL_FUNDS if self._styles[token] == SIX_DECIMALS else setups.WALLET_FUNDS
        return self.number(setups.funds_part(actor), usual)

    def place(self, address: int, artifact: Artifact, *arguments: int) -> int:
        """Put a contract that keeps nothing in storage at a chosen address."""
        self.engine.set_code(address, self.engine.code(self.deploy(artifact, *arguments)))
        return address

    def add_token(self, address: int, symbol: str, decimals: int, style: str) -> int:
        self._styles[address] = style
        if style == SIX_DECIMALS:
            decimals, style = 6, TOKEN_STYLES[0]
        self.tokens[address] = Token(symbol, decimals, style == "returns false")
        self.names[self._unused(address)] = symbol
        if address == ETHER:
            return address
        if style in ODD_TOKENS:
            self._watching += [address] * (style in (_BLOCKLIST, _CALLBACKS))
            odd = self.fixtures.artifact("OddToken")
            return self.place(address, odd, decimals, ODD_TOKENS.index(style))
        token = self.fixtures.artifact("TestToken")
        return self.place(address, token, decimals, TOKEN_STYLES.index(style))

    def make_wallet(self, actor: str, operator: int = HARNESS) -> None:
        """Make an actor a contract, whose transactions come from `operator`."""
        wallet = "EtherWallet" if ETHER in self.tokens else "Wallet"
        self.place(self.actors[actor], self.fixtures.artifact(wallet))
        self._wallet_operators[self.actors[actor]] = operator

    def is_wallet(self, address: int) -> bool:
        return address in self._wallet_operators

    def send(
        self, sender: int, to: int, data: bytes, value: int = 0, callback: Request | None = None
    ) -> Outcome:
        """A contract wallet that is paid ether meanwhile makes the `callback`."""
        if value and value > self.engine.balance(sender):
            return Outcome(False, b"", ())
        for token in self._watching if self._wallet_operators else ():
            # The first contract wallet is the one that is barred, or that sends its call again.
            wallet = next(iter(self._wallet_operators))
            again = encode_words(to) + data if sender == wallet else b""
            watch = encode_dynamic("watch(address,bytes)", wallet, again)
            self.engine.transact(HARNESS, token, watch)
        if (operator := self._wallet_operators.get(sender)) is None:
            return self.engine.transact(sender, to, data, value)
        if ETHER in self.tokens:
            again = encode_words(callback.to) + callback.data if callback else b""
            arm = encode_dynamic(_ARM, value, callback.value if callback else 0, again)
            self.engine.transact(HARNESS, sender, arm)
        return self.engine.transact(operator, sender, encode_words(to) + data)

    def arrange(self, what: str, to: int, data: bytes, sender: int = HARNESS) -> Outcome:
        """Send a call that the set-up cannot do without."""
        outcome = self.send(sender, to, data)
        if not outcome.ok:
            raise DeploymentError(f"{what} failed with revert data 0x{outcome.data.hex()}")
        return outcome

    def endow(self, token: int, holder: int, amount: int, spender: int) -> None:
        if token != ETHER:
            self.arrange("minting", token, _ENDOW.encode(holder, amount, spender))
        elif amount:
            self.engine.set_balance(holder, amount)

    def give(self, sender: int, token: int, to: int, amount: int) -> Outcome:
        """Without the recipient's being asked. Ether can be forced only from a contract wallet."""
        if self._is_ether_of_wallet(token, sender):
            return self.engine.transact(HARNESS, sender, _FORCE.encode(to, amount))
        outcome = self.send(sender, token, TRANSFER.encode(to, amount))
        return outcome._replace(ok=bool(outcome.logs))

    def set_blocked(self, token: int, holder: int, blocked: bool) -> Outcome:
        """Ether can be refused only by a contract wallet."""
        if self._is_ether_of_wallet(token, holder):
            return self.arrange("blocking a wallet", holder, _REFUSE.encode(blocked))
        return self.arrange("blocking a wallet", token, _SET_BLOCKED.encode(holder, blocked))

    def _is_ether_of_wallet(self, token: int, holder: int) -> bool:
        if token == ETHER and not self.is_wallet(holder):
            wallets = " and ".join(map(self.names.__getitem__, self._wallet_operators))
            raise TraceError(f"only {wallets} can force or refuse ether")
        return token == ETHER

    def reader(self, contract: int, signature: str, words: int) -> Reader:
        """Read the first `words` words of a view's answer."""
        encode = lru_cache(_QUESTIONS_KEPT)(Function(signature).encode)
        view, size = self.engine.view, 32 * words

        def read(*key: int) -> Values | None:
            data = view(contract, encode(*key))
            return decode_words(data[:size]) if data and len(data) >= size else None

        return read


def joined(*readers: Reader) -> Reader:
    """Several views read as one."""

    def read(*key: int) -> Values | None:
        answers = [each(*key) for each in readers]
        return None if None in answers else tuple(w for each in answers for w in each or ())

    return read
