"""The world around any implementation of Swarmopoly: actors, tokens, and Uniswap v4 pools."""

from collections.abc import Mapping
from typing import NamedTuple

from referee.contracts import ROOT
from referee.extending import (
    OWNER,
    TOKEN_STYLES,
    Artifact,
    Build,
    Engine,
    EngineError,
    Function,
    Outcome,
    World,
    address_of,
    compile_folder,
    decode_words,
    encode_dynamic,
    encode_words,
    keccak,
    pool_manager,
)
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.owner import (
    DYNAMIC_FEE,
    KEY_TYPE,
    MAX_POOL_FEE,
    MAX_TICK_SPACING,
    Pool,
)
from referee.spec.swarmopoly.parameters import IMD

PLAYERS = tuple(f"player {number}" for number in range(1, 15))
ACTORS = (OWNER, *PLAYERS)
CONTRACT_WALLETS = PLAYERS[-2:]
SETUPS = {"currency": TOKEN_STYLES, "owner": ("account", "contract")}

RATION = 20 * IMD

# A pool key sorts its currencies, so the tile tokens lie on both sides of IMD.
TOKENS = {
    "IMD": SPEC.addresses["IMD"],
    "HIVE": 0xA0 << 152,
    "WAX": 0x20 << 152,
    "COMB": 0x40 << 152,
}
_IMD, _HIVE, _WAX, _COMB = TOKENS.values()
# The low bits of a hook's address ask to be called before and after each swap.
_REENTRANT_HOOK, _RATIONING_HOOK = 0xE1 << 152 | 0xC0, 0xE2 << 152 | 0xC0
_UNDEPLOYED = 0xF0 << 152 | 0xC0


class PoolKey(NamedTuple):
    currency0: int
    currency1: int
    fee: int = 3_000
    tick_spacing: int = 60
    hooks: int = 0


LIQUID_POOLS = {
    "HIVE": PoolKey(_IMD, _HIVE),
    "WAX": PoolKey(_WAX, _IMD, 500, 10),
    "COMB": PoolKey(_COMB, _IMD, 10_000, 200),
    "HIVE, with a hook that re-enters": PoolKey(_IMD, _HIVE, hooks=_REENTRANT_HOOK),
}
REENTRANT_POOL = "HIVE, with a hook that re-enters"
RATIONED_POOL = "COMB, with a hook that fills in part"
POOLS = {
    **LIQUID_POOLS,
    RATIONED_POOL: PoolKey(_COMB, _IMD, 3_000, 2_000, _RATIONING_HOOK),
    "unopened, narrowest spacing": PoolKey(_IMD, _HIVE, tick_spacing=1),
    "unopened, widest spacing": PoolKey(_WAX, _IMD, tick_spacing=MAX_TICK_SPACING),
    "unopened, highest fee": PoolKey(_IMD, _HIVE, fee=MAX_POOL_FEE),
    "unopened, dynamic fee": PoolKey(_IMD, _HIVE, fee=DYNAMIC_FEE, hooks=_REENTRANT_HOOK),
    "bad: currencies out of order": PoolKey(_HIVE, _IMD),
    "bad: IMD twice": PoolKey(_IMD, _IMD),
    "bad: no IMD": PoolKey(_WAX, _HIVE),
    "bad: undeployed token": PoolKey(_IMD, _UNDEPLOYED),
    "bad: ether": PoolKey(0, _IMD),
    "bad: undeployed hook": PoolKey(_IMD, _HIVE, hooks=_UNDEPLOYED),
    "bad: no spacing": PoolKey(_IMD, _HIVE, tick_spacing=0),
    "bad: negative spacing": PoolKey(_IMD, _HIVE, tick_spacing=-60),
    "bad: spacing too wide": PoolKey(_IMD, _HIVE, tick_spacing=MAX_TICK_SPACING + 1),
    "bad: fee too high": PoolKey(_IMD, _HIVE, fee=MAX_POOL_FEE + 1),
    "bad: fee above dynamic": PoolKey(_IMD, _HIVE, fee=DYNAMIC_FEE + 1),
}
POOL_NAMES = tuple(POOLS)

_OPEN = Function(f"open({KEY_TYPE},uint160,uint128)")
_QUOTE = Function(f"quote({KEY_TYPE},bool,uint256)")
_DISARM = Function("disarm()")
_REENTERED = int.from_bytes(keccak(b"Reentered(bool)"))
_PRICE_ONE = 2**96


class Fixtures(NamedTuple):
    common: Build
    uniswap: Build
    pool_manager: Artifact


def compile_fixtures() -> Fixtures:
    common, uniswap = compile_folder(ROOT / "fixtures"), compile_folder(ROOT / "uniswap")
    return Fixtures(common, uniswap, pool_manager())


def describe_pool(name: str) -> Pool:
    """The facts about a pool key that the model's guards judge."""
    key = POOLS[name]
    token = key.currency1 if key.currency0 == _IMD else key.currency0
    return Pool(
        id=POOL_NAMES.index(name),
        token=token,
        fee=key.fee,
        tick_spacing=key.tick_spacing,
        in_order=key.currency0 < key.currency1,
        trades_currency=_IMD in key[:2],
        token_deployed=token in TOKENS.values(),
        hook_deployed_or_absent=key.hooks != _UNDEPLOYED,
    )


class SwarmopolyWorld(World):
    def __init__(self, engine: Engine, fixtures: Fixtures, setup: Mapping[str, str]) -> None:
        super().__init__(engine, fixtures.common, ACTORS, setup)
        self.owner = self.actors[OWNER]
        self.currency = self.add_token(_IMD, "IMD", 18, setup["currency"])
        self.add_token(_HIVE, "HIVE", 18, "standard")
        self.add_token(_WAX, "WAX", 6, "returns nothing")
        self.add_token(_COMB, "COMB", 18, "returns false")

        if setup["owner"] == "contract":
            self.make_wallet(OWNER)
        self.make_wallet(CONTRACT_WALLETS[0])
        # The owner's key drives one player's wallet, which shows any trust in tx.origin.
        has_key = not self.is_wallet(self.owner)
        self.make_wallet(CONTRACT_WALLETS[1], self.owner if has_key else self.deployer)
        self.owners_puppet = self.actors[CONTRACT_WALLETS[1]] if has_key else None

        self.pool_manager = self.deploy(fixtures.pool_manager, address_of("Uniswap"))
        self.names[self.pool_manager] = "the pool"
        self.abis.append(fixtures.pool_manager.abi)
        self._open_pools(fixtures.uniswap)

    def fund_wallets(self, currency_spender: int, token_spender: int) -> None:
        for token in self.tokens:
            spender = currency_spender if token == self.currency else token_spender
            for actor, holder in self.actors.items():
                self.endow(token, holder, self.funds_of(actor, token), spender)

    def try_swap(self, pool_id: int, amount: int) -> tuple[int, int]:
        """What a pool would take and give for `amount` of IMD. Only the pool is asked."""
        key = POOLS[POOL_NAMES[pool_id]]
        data = self.engine.view(self._probe, _QUOTE.encode(*key, key.currency0 == _IMD, amount))
        if data is None:
            raise EngineError(f"the probe of pool {POOL_NAMES[pool_id]!r} failed")
        taken, output = decode_words(data)
        return taken, output

    def arm_hook(self, wallet: int, to: int, data: bytes, *, after_swap: bool) -> None:
        """Have the re-entering hook make `wallet` send a call during the next swap."""
        arm = encode_dynamic("arm(address,bool,bytes)", wallet, after_swap, encode_words(to) + data)
        self.arrange("arming the hook", _REENTRANT_HOOK, arm)

    def disarm_hook(self, outcome: Outcome) -> bool | None:
        """Tell whether the hook's call was accepted, or None if it made none."""
        self.arrange("disarming the hook", _REENTRANT_HOOK, _DISARM.encode())
        for log in outcome.logs:
            if log.address == _REENTRANT_HOOK and log.topics[0] == _REENTERED:
                return any(log.data)
        return None

    def _open_pools(self, uniswap: Build) -> None:
        manager = self.pool_manager
        self.place(_REENTRANT_HOOK, uniswap.artifact("ReentrantHook"), manager)
        self.place(_RATIONING_HOOK, uniswap.artifact("RationingHook"), manager, RATION)
        self._probe = self.deploy(uniswap.artifact("SwapProbe"), manager)
        desk = self.deploy(uniswap.artifact("LiquidityDesk"), manager)
        for name in (*LIQUID_POOLS, RATIONED_POOL):
            # One WAX, of 6 decimals, is worth one IMD.
            price = _PRICE_ONE * 10**6 if name == "WAX" else _PRICE_ONE
            liquidity = {"WAX": 10**24, RATIONED_POOL: 0}.get(name, 10**30)
            self.arrange(f"opening pool {name}", desk, _OPEN.encode(*POOLS[name], price, liquidity))
