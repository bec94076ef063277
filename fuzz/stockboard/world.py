"""The world around any implementation of Stockboard: actors, tokens, a feed, a pair, Agent IDs."""

from collections.abc import Mapping
from typing import NamedTuple

from referee.contracts import ROOT
from referee.extending import (
    TOKEN_STYLES,
    Build,
    Engine,
    Function,
    Number,
    Outcome,
    TraceError,
    World,
    address_of,
    compile_folder,
)
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.parameters import QUOTE_FEED, TOKEN_FEED

DEPLOYER, PLATFORM, STRANGER = "deployer", "platform", "stranger"
PLAYERS = tuple(f"player {number}" for number in range(1, 13))
# They make up the numbers of a season with more than 50 pawns.
EXTRAS = tuple(f"player {number}" for number in range(13, 61))
ACTORS = (DEPLOYER, PLATFORM, STRANGER, *PLAYERS, *EXTRAS)
CONTRACT_WALLETS = PLAYERS[-2:]
# Each actor owns one from the start.
FIRST_AGENT_ID = 1_000
_AGENT_ID = "Agent ID of {}".format
AGENT_IDS = {
    _AGENT_ID(actor): Number(id, 1, 2**256 - 1) for id, actor in enumerate(ACTORS, FIRST_AGENT_ID)
}
SETUPS = {
    "token": TOKEN_STYLES,
    "quote": (TOKEN_STYLES[0], *reversed(TOKEN_STYLES[1:])),
    "platform": ("account", "contract"),
}

PAIR_FUNDS = 2**200
TOKENS_PER_QUOTE = 1_000
TOKENS = {symbol: each.address for symbol, each in SPEC.tokens.items()}
# In wei of BNB for a whole token.
START_RATES = {QUOTE_FEED: 3 * 10**17 + 1, TOKEN_FEED: 3 * 10**11 + 7}

_SET_PRICE = Function("set(uint256,uint256,uint256)")
_SET_BROKEN = Function("setBroken(uint256,bool)")
_GIVE = Function("give(uint256,address)")
_BUY, _SELL = Function("buy(uint256)"), Function("sell(uint256)")


class Fixtures(NamedTuple):
    common: Build
    launchpad: Build


def compile_fixtures() -> Fixtures:
    return Fixtures(compile_folder(ROOT / "fixtures"), compile_folder(ROOT / "launchpad"))


class StockboardWorld(World):
    def __init__(self, engine: Engine, fixtures: Fixtures, setup: Mapping[str, str]) -> None:
        super().__init__(engine, fixtures.common, ACTORS, setup)
        self._launchpad = fixtures.launchpad
        self.abis += [each.abi for each in fixtures.launchpad.artifacts]
        self.deployer, self.platform = self.actors[DEPLOYER], self.actors[PLATFORM]
        self.flap = address_of("Flap")
        self.token = self.add_token(TOKENS["GAME"], "GAME", 18, setup["token"])
        self.quote = self.add_token(TOKENS["QUOTE"], "QUOTE", 18, setup["quote"])
        self.funds: dict[tuple[int, int], int] = {}

        if setup["platform"] == "contract":
            self.make_wallet(PLATFORM)
        self.make_wallet(CONTRACT_WALLETS[0])
        # One player's key drives another's wallet, which shows any trust in tx.origin.
        self.make_wallet(CONTRACT_WALLETS[1], self.actors[PLAYERS[0]])

        self.feed = self.deploy(self._launchpad.artifact("PriceFeed"))
        for feed, rate in START_RATES.items():
            self.set_price(feed, rate, self.start_time, fails=False)
        self.registry = self.deploy(self._launchpad.artifact("AgentRegistry"))
        self.names |= {self.feed: "the feed", self.registry: "the registry"}
        usual = enumerate(self.actors, FIRST_AGENT_ID)
        self.agent_ids = {actor: self.number(_AGENT_ID(actor), id) for id, actor in usual}
        if len(set(self.agent_ids.values())) < len(self.actors):
            raise TraceError("the setup gives two actors one Agent ID")
        for actor, agent_id in self.agent_ids.items():
            self.give_agent_id(agent_id, self.actors[actor])

    def open_market(self, vault: int) -> None:
        """Deploy the pair that pays its tax to `vault`, and fill the wallets."""
        pair = self._launchpad.artifact("TaxedPair")
        self.pair = self.deploy(pair, self.token, self.quote, self.flap, vault)
        self.names |= {self.pair: "the pair", self.flap: "Flap"}
        for token in self.tokens:
            self._fund(token, self.pair, PAIR_FUNDS, self.pair)
            for actor, holder in self.actors.items():
                self._fund(token, holder, self.funds_of(actor, token), self.pair)
        for holder in self.actors.values():
            self.endow(self.token, holder, 0, vault)

    def set_price(self, feed: int, price: int, updated_at: int, fails: bool) -> None:
        self.arrange("setting a price", self.feed, _SET_PRICE.encode(feed, price, updated_at))
        self.arrange("breaking the feed", self.feed, _SET_BROKEN.encode(feed, fails))

    def give_agent_id(self, agent_id: int, owner: int) -> None:
        self.arrange("moving an Agent ID", self.registry, _GIVE.encode(agent_id, owner))

    def trade(self, trader: int, buying: bool, volume: int, tokens: int) -> Outcome:
        return self.send(trader, self.pair, _BUY.encode(volume) if buying else _SELL.encode(tokens))

    def _fund(self, token: int, holder: int, amount: int, spender: int) -> None:
        self.endow(token, holder, amount, spender)
        self.funds[token, holder] = amount
