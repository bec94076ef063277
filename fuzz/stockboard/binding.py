"""The stock binding: the ABI of docs/stockboard.md, and nothing else of the contracts."""

from collections.abc import Callable, Mapping

from referee.chain.abi.codec import Function, encode_words
from referee.chain.engine import DeploymentError
from referee.chain.hashing import block_hash, created_by, keccak
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.stage import require_functions
from referee.fuzz.game.table import Contract
from referee.fuzz.game.views import Reader
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.world import World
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

# For each action: its contract, its function, and the model's arguments that it takes.
CALLS = {
    action: (contract, Function(signature), tuple(arguments.split()))
    for action, contract, signature, arguments in (
        ("register", "game", "register(uint256)", "agent_id"),
        ("join", "game", "join()", ""),
        ("commit", "game", "commit()", ""),
        ("resolve", "game", "resolve(uint256)", "pawn"),
        (
            "buy_shares",
            "game",
            "buyShares(uint8,uint256,uint256,bool,bool)",
            "square count max_cost limit_order otc_desk",
        ),
        (
            "sell_shares",
            "game",
            "sellShares(uint8,uint256,uint256,bool)",
            "square shares min_proceeds exchange_pass",
        ),
        ("build", "game", "build(uint8)", "square"),
        ("renew", "game", "renew(uint8)", "square"),
        ("shop", "game", "shop(uint8)", "item"),
        ("place_banner", "game", "placeBanner(uint8)", "square"),
        ("use_item", "game", "useItem(uint8)", "item"),
        ("update_index", "game", "updateIndex(uint8)", "square"),
        ("lock", "game", "lock(uint256)", "amount"),
        ("request_unlock", "game", "requestUnlock()", ""),
        ("withdraw_lock", "vault", "withdrawLock()", ""),
        ("claim", "game", "claim()", ""),
        ("advance", "game", "advance()", ""),
        ("pay_platform", "vault", "payPlatform()", ""),
        ("finalize_season", "game", "finalizeSeason()", ""),
    )
}

# Each view's arguments, and how many words follow the block number and `seq`.
VIEWS = {
    "feedCursor": ("", 3),
    "boardSnapshot": ("", 14),
    "agentSnapshot": ("uint256", 27),
    "propertySnapshot": ("uint8,uint256", 14),
    "agentsPage": ("uint256", 30),
    "seasonTop": ("uint256", 154),
    "todo": ("uint256", 6),
}

DICE, CARD, LUCK = range(3)


def known_functions(contract: str) -> dict[str, str]:
    """The signatures that the binding uses on a contract, with the action of each call."""
    if contract == "reader":
        return {f"{view}({arguments})": "" for view, (arguments, _) in VIEWS.items()}
    return {call.signature: action for action, (at, call, _) in CALLS.items() if at == contract}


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

    def __init__(self, world: World, build: Build, conventions: Conventions) -> None:
        super().__init__(world, build, conventions)
        self.artifacts = {each: build.artifact(f"Stockboard{each.title()}") for each in CONTRACTS}
        for contract, artifact in self.artifacts.items():
            require_functions(artifact, known_functions(contract))

        self.addresses = {each: created_by(world.deployer, n) for n, each in enumerate(CONTRACTS)}
        values = self.addresses | {
            "token": world.token,
            "quote": world.quote,
            "platform": world.platform,
            "feed": world.feed,
            "registry": world.registry,
            "threshold": conventions.lock_threshold,
        }
        for contract, names in CONTRACTS.items():
            artifact, arguments = self.artifacts[contract], map(values.__getitem__, names.split())
            if world.deploy(artifact, *arguments, sender=world.deployer) != values[contract]:
                raise DeploymentError(f"{artifact.name} is not at the address computed for it")
        world.open_market(self.addresses["vault"])

        # What each answer must start with. `feedCursor` is always read first, and gives the `seq`.
        self._seq: int | None = None
        self.readers = {view: self._reader(view) for view in VIEWS}
        self.contracts = {
            artifact.name: Contract(self.addresses[name], artifact, known_functions(name))
            for name, artifact in self.artifacts.items()
        }

    def call(self, action: str, arguments: Mapping[str, int]) -> tuple[int, bytes]:
        contract, function, names = CALLS[action]
        return self.addresses[contract], function.encode(*[arguments[name] for name in names])

    def rolls(self, pawn: int, nonce: int) -> Callable[[int], Roll]:
        rest = encode_words(self.addresses["game"], pawn, nonce)
        return lambda target: Roll(keccak(block_hash(target) + rest))

    def roll(self, pawn: int, nonce: int, target_hash: bytes) -> Roll:
        return Roll(keccak(target_hash + encode_words(self.addresses["game"], pawn, nonce)))

    def _reader(self, view: str) -> Reader:
        arguments, words = VIEWS[view]
        read = self.world.reader(self.addresses["reader"], f"{view}({arguments})", 2 + words)

        def read_cursor() -> Values | None:
            answer = read()
            self._seq = answer[1] if answer else None
            return (*answer[2:], answer[1]) if answer and answer[0] == self.block else None

        def read_other(*key: int) -> Values | None:
            answer = read(*key)
            current = answer and answer[0] == self.block and self._seq in (None, answer[1])
            return answer[2:] if answer and current else None

        return read_cursor if view == "feedCursor" else read_other
