"""The stock binding: the ABI of docs/stockboard.md, and nothing else of the contracts."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from referee.chain.abi.codec import encode_words
from referee.chain.engine import DeploymentError
from referee.chain.hashing import block_hash, created_by, keccak
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.abi import Interface, Signature
from referee.fuzz.game.views import Reader
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.world import StockboardWorld
from referee.invariants.monitor import Values
from referee.spec.stockboard.parameters import CARDS, LUCKS, Conventions

# In order of deployment, each with its constructor's arguments.
CONTRACTS = {
    "journal": "vault squares market rewards game",
    "vault": "journal rewards game token quote platform threshold",
    "squares": "journal game feed",
    "market": "journal squares rewards game",
    "rewards": "journal vault market game feed",
    "game": "journal vault squares market rewards registry",
    "reader": "journal vault squares market rewards game",
}

# For each action: its contract and its function, whose arguments are named as the model's are.
CALLS = {
    action: (contract, Signature.of(signature))
    for action, contract, signature in (
        ("register", "game", "register(uint256 agent_id)"),
        ("join", "game", "join()"),
        ("commit", "game", "commit()"),
        ("resolve", "game", "resolve(uint256 pawn)"),
        (
            "buy_shares",
            "game",
            "buyShares(uint8 square, uint256 count, uint256 max_cost, "
            "bool limit_order, bool otc_desk)",
        ),
        (
            "sell_shares",
            "game",
            "sellShares(uint8 square, uint256 shares, uint256 min_proceeds, bool exchange_pass)",
        ),
        ("build", "game", "build(uint8 square)"),
        ("renew", "game", "renew(uint8 square)"),
        ("shop", "game", "shop(uint8 item)"),
        ("place_banner", "game", "placeBanner(uint8 square)"),
        ("use_item", "game", "useItem(uint8 item)"),
        ("update_index", "game", "updateIndex(uint8 square)"),
        ("lock", "game", "lock(uint256 amount)"),
        ("request_unlock", "game", "requestUnlock()"),
        ("withdraw_lock", "vault", "withdrawLock()"),
        ("claim", "game", "claim()"),
        ("advance", "game", "advance()"),
        ("pay_platform", "vault", "payPlatform()"),
        ("finalize_season", "game", "finalizeSeason()"),
    )
}

# Each view's arguments, and how many words follow the block number and `seq`.
VIEWS = {
    "feedCursor": ("", 3),
    "boardSnapshot": ("", 14),
    "agentSnapshot": ("uint256 pawn", 27),
    "propertySnapshot": ("uint8 square, uint256 pawn", 14),
    "agentsPage": ("uint256 first", 30),
    "seasonTop": ("uint256 season", 154),
    "todo": ("uint256 pawn", 6),
}

DICE, CARD, LUCK = range(3)


def _view(name: str) -> Signature:
    return Signature.of(f"{name}({VIEWS[name][0]})")


def _interface(contract: str) -> Interface:
    calls = {call: action for action, (at, call) in CALLS.items() if at == contract}
    views = list(map(_view, VIEWS)) if contract == "reader" else []
    return Interface(CONTRACTS[contract].split(), calls, views)


class Roll:
    """What a target block gives a pawn. Each draw is hashed only if it is asked for."""

    def __init__(self, seed: bytes) -> None:
        self._seed = seed

    @property
    def dice(self) -> tuple[int, int]:
        draw = self._draw(DICE)
        return draw % 6 + 1, draw // 6 % 6 + 1

    @property
    def card(self) -> int:
        return self._draw(CARD) % CARDS

    @property
    def luck(self) -> int:
        return self._draw(LUCK) % LUCKS

    def _draw(self, tag: int) -> int:
        return int.from_bytes(keccak(self._seed + tag.to_bytes(32)))


class StockBinding(StockboardBinding):
    any_chain = True
    interfaces: ClassVar = {f"Stockboard{each.title()}": _interface(each) for each in CONTRACTS}

    def __init__(self, world: StockboardWorld, build: Build, conventions: Conventions) -> None:
        super().__init__(world, build, conventions)
        self._parts = {each: self._fitted(build, f"Stockboard{each.title()}") for each in CONTRACTS}
        self.addresses = {each: created_by(world.deployer, n) for n, each in enumerate(CONTRACTS)}
        values = self.addresses | {
            "token": world.token,
            "quote": world.quote,
            "platform": world.platform,
            "feed": world.feed,
            "registry": world.registry,
            "threshold": conventions.lock_threshold,
        }
        for contract, part in self._parts.items():
            artifact, arguments = part.artifact, part.arguments(values)
            if world.deploy(artifact, *arguments, sender=world.deployer) != values[contract]:
                raise DeploymentError(f"{artifact.name} is not at the address computed for it")
        world.open_market(self.addresses["vault"])

        # What each answer must start with. `feedCursor` is always read first, and gives the `seq`.
        self._seq: int | None = None
        self.readers = {view: self._reader(view) for view in VIEWS}
        self.contracts = {
            part.artifact.name: part.at(self.addresses[name]) for name, part in self._parts.items()
        }

    def call(self, action: str, arguments: Mapping[str, int]) -> tuple[int, bytes]:
        contract, stock = CALLS[action]
        words = [arguments[name] for name in stock.arguments]
        return self.addresses[contract], self._parts[contract].functions[stock].encode(*words)

    def rolls(self, pawn: int, nonce: int) -> Callable[[int], Roll]:
        rest = encode_words(self.addresses["game"], pawn, nonce)
        return lambda target: Roll(keccak(block_hash(target) + rest))

    def roll(self, pawn: int, nonce: int, target_hash: bytes) -> Roll:
        return Roll(keccak(target_hash + encode_words(self.addresses["game"], pawn, nonce)))

    def _reader(self, view: str) -> Reader:
        address, words = self.addresses["reader"], 2 + VIEWS[view][1]
        read = self._parts["reader"].reader(self.world, address, _view(view), words)

        def read_cursor() -> Values | None:
            answer = read()
            self._seq = answer[1] if answer else None
            return (*answer[2:], answer[1]) if answer and answer[0] == self.block else None

        def read_other(*key: int) -> Values | None:
            answer = read(*key)
            current = answer and answer[0] == self.block and self._seq in (None, answer[1])
            return answer[2:] if answer and current else None

        return read_cursor if view == "feedCursor" else read_other
