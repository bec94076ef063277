"""Sizes, a smoke game and gas. The fuzzer tests the rules."""

import random
from itertools import count

import pytest
from eth._utils.address import generate_contract_address

from referee.chain.abi.codec import decode_words, encode_dynamic, encode_words, signatures
from referee.chain.environment import MAX_CODE_SIZE
from referee.chain.evm.engines import new_engine
from referee.chain.hashing import block_hash, keccak
from referee.chain.solc.compiler import compile_folder
from referee.contracts import ROOT

ONE = 10**18
DAY = 86_400
THRESHOLD = 10_000 * ONE
DEPLOYER, PLATFORM, FLAP, WALLETS = 0xD0, 0x91A7, 0xF1A9, 0x10000
OTC_DESK = 4
NO_STOCK = {0, 3, 6, 10, 12, 15, 18, 20, 26, 30, 34, 37}
STOCKS = [square for square in range(40) if square not in NO_STOCK]
CONSTRUCTORS = {
    "Journal": "Vault Squares Market Rewards Game",
    "Vault": "Journal Rewards Game token quote platform threshold",
    "Squares": "Journal Game feed",
    "Market": "Journal Squares Rewards Game",
    "Rewards": "Journal Vault Market Game feed",
    "Game": "Journal Vault Squares Market Rewards registry",
    "Reader": "Journal Vault Squares Market Rewards Game",
}
# Places in the views' answers, after the block number and `seq`.
COINS, POSITION, NONCE, CLAIMABLE = 3, 6, 12, 26
MINTED, BURNED, REWARDS_OWED = 2, 3, 11


@pytest.fixture(scope="module")
def artifacts():
    builds = [compile_folder(ROOT / folder) for folder in ("fixtures", "launchpad", "stockboard")]
    return {artifact.name: artifact for build in builds for artifact in build.artifacts}


def hash_of(*words):
    return int.from_bytes(keccak(encode_words(*words)))


class Driver:
    """A deployed game, whose pawn `n` has wallet `WALLETS + n`."""

    def __init__(self, artifacts, engine, token_style=0):
        self.artifacts, self.engine = artifacts, engine
        self.block, self.now = 1_000, 20_000 * DAY + 60
        self.wait(0)
        self.at = {"platform": PLATFORM, "flap": FLAP, "threshold": THRESHOLD}
        self.functions, self.seq, self.pawns = {}, 1, []
        self.deploy("token", "TestToken", 18, token_style)
        self.deploy("quote", "TestToken", 18, token_style)
        self.deploy("feed", "PriceFeed")
        self.deploy("registry", "AgentRegistry")
        self.call("feed", "set", 101, 10**12, self.now)
        for nonce, name in enumerate(CONSTRUCTORS, len(self.functions)):
            self.at[name] = int.from_bytes(generate_contract_address(DEPLOYER.to_bytes(20), nonce))
        for name, parties in CONSTRUCTORS.items():
            self.deploy(name, f"Stockboard{name}", *(self.at[party] for party in parties.split()))
        self.deploy("pair", "TaxedPair", *(self.at[n] for n in ("token", "quote", "flap", "Vault")))

    def deploy(self, name, contract, *args):
        artifact = self.artifacts[contract]
        address = self.engine.deploy(DEPLOYER, artifact.initcode + encode_words(*args))
        assert self.at.setdefault(name, address) == address
        self.functions[name] = {e["name"]: text for text, e in signatures(artifact.abi).items()}

    def attempt(self, contract, name, *args, pawn=0):
        data = encode_dynamic(self.functions[contract][name], *args)
        outcome = self.engine.transact(WALLETS + pawn, self.at[contract], data)
        for log in outcome.logs:
            if any(log.address == self.at.get(part) for part in CONSTRUCTORS):
                self.seq += 1
                assert log.topics[1] == self.seq
        return outcome

    def call(self, contract, name, *args, pawn=0):
        outcome = self.attempt(contract, name, *args, pawn=pawn)
        assert outcome.ok, f"{name} reverted with 0x{outcome.data.hex()}"
        return decode_words(outcome.data)

    def read(self, view, *args):
        block, seq, *words = self.call("Reader", view, *args)
        assert (block, seq) == (self.block, self.seq)
        return words

    def balance(self, token, holder):
        return self.call(token, "balanceOf", holder)[0]

    def wait(self, seconds, blocks=1):
        self.block += blocks
        self.now += seconds
        self.engine.set_block(self.block, self.now)

    def add_pawn(self):
        pawn = len(self.pawns) + 1
        self.pawns.append(pawn)
        self.call("token", "endow", WALLETS + pawn, 100 * THRESHOLD, self.at["Vault"])
        self.call("registry", "mint", WALLETS + pawn, pawn)
        self.call("Game", "register", pawn, pawn=pawn)
        self.call("Game", "lock", THRESHOLD, pawn=pawn)
        self.call("Game", "join", pawn=pawn)
        return pawn

    def commit(self, pawn, steps=None):
        """Leaves a roll ready to resolve; given `steps`, one whose dice add up to that."""
        if steps is not None:
            nonce = self.read("agentSnapshot", pawn)[NONCE] + 1
            for block in count(self.block):
                seed = hash_of(int.from_bytes(block_hash(block + 2)), self.at["Game"], pawn, nonce)
                dice = hash_of(seed, 0)
                if dice % 6 + dice // 6 % 6 + 2 == steps:
                    break
            self.wait(0, block - self.block)
        self.call("Game", "commit", pawn=pawn)
        self.wait(1, 3)

    def roll(self, pawn, steps=None):
        self.commit(pawn, steps)
        self.call("Game", "resolve", pawn)
        return self.read("agentSnapshot", pawn)[POSITION]

    def buy_from_afar(self, pawn, square, shares):
        self.call("Game", "shop", OTC_DESK, pawn=pawn)
        self.call("Game", "buyShares", square, shares, 2**255, False, True, pawn=pawn)

    def fund(self):
        self.call("quote", "mint", self.at["Vault"], 1_000 * ONE)
        self.call("Game", "advance")


def test_contracts_fit_the_size_limit(artifacts):
    for name in CONSTRUCTORS:
        assert 0 < len(artifacts[f"Stockboard{name}"].runtime) <= MAX_CODE_SIZE


def test_the_pair_splits_its_tax(artifacts):
    driver = Driver(artifacts, new_engine("auto"))
    pair = driver.at["pair"]
    driver.call("token", "mint", pair, 10**9)
    driver.call("token", "endow", WALLETS, 0, pair)
    driver.call("quote", "endow", WALLETS, 10_000, pair)
    driver.call("pair", "buy", 10_000)
    assert driver.balance("token", WALLETS) == 9_800_000
    driver.call("pair", "sell", 5_000_999)
    holders = (WALLETS, FLAP, driver.at["Vault"])
    assert [driver.balance("quote", holder) for holder in holders] == [4_900, 30, 270]


def test_the_parts_refuse_outside_callers(artifacts):
    driver = Driver(artifacts, new_engine("auto"))
    driver.add_pawn()
    for name in ("Journal", "Vault", "Squares", "Market", "Rewards"):
        for entry in signatures(artifacts[f"Stockboard{name}"].abi).values():
            writes = entry["stateMutability"] == "nonpayable"
            if writes and entry["name"] not in ("withdrawLock", "payPlatform"):
                blanks = {"bool": False}
                args = (blanks.get(parameter["type"], 1) for parameter in entry["inputs"])
                outcome = driver.attempt(name, entry["name"], *args, pawn=1)
                assert outcome.data == keccak(b"Unauthorized()")[:4], entry["name"]


def test_shares_earn_nothing_of_the_rent_paid_on_their_first_day(artifacts):
    driver = Driver(artifacts, new_engine("auto"))
    early, late, lander = (driver.add_pawn() for _ in range(3))
    driver.buy_from_afar(early, 7, 1)
    driver.wait(DAY)
    driver.buy_from_afar(late, 7, 1)
    coins = driver.read("agentSnapshot", late)[COINS]
    assert driver.roll(lander, steps=7) == 7
    driver.wait(DAY)
    driver.call("Game", "requestUnlock", pawn=late)
    assert driver.read("agentSnapshot", late)[COINS] == coins


@pytest.mark.parametrize("token_style", range(3))
def test_a_season_pays_out_all_that_it_releases(artifacts, token_style):
    driver = Driver(artifacts, new_engine("auto"), token_style)
    choose = random.Random(token_style)
    pawns = [driver.add_pawn() for _ in range(4)]
    driver.fund()
    for _ in range(27):
        for pawn in pawns:
            square = driver.roll(pawn)
            driver.attempt("Game", "buyShares", square, 2, 2**255, False, False, pawn=pawn)
            driver.attempt("Game", "build", square, pawn=pawn)
            driver.attempt("Game", "sellShares", choose.choice(STOCKS), ONE, 0, False, pawn=pawn)
            if choose.random() < 0.1:
                driver.attempt("Game", "requestUnlock", pawn=pawn)
                driver.call("Game", "lock", 1, pawn=pawn)
        driver.wait(DAY // 2)
    board = driver.read("boardSnapshot")
    dust = board[MINTED] - board[BURNED] - sum(driver.read("agentsPage", 1)[10:20])
    assert 0 <= dust <= len(pawns)

    driver.wait(DAY)
    driver.call("Game", "finalizeSeason")
    assert driver.read("seasonTop", 1)[:4] == [0, 4, 4, 1]
    for pawn in pawns:
        claimable = driver.read("agentSnapshot", pawn)[CLAIMABLE]
        driver.call("Game", "claim", pawn=pawn)
        assert driver.balance("quote", WALLETS + pawn) == claimable
    assert driver.read("boardSnapshot")[REWARDS_OWED] <= 14 * len(pawns)
    driver.call("Vault", "payPlatform")
    assert driver.balance("quote", PLATFORM) == 100 * ONE

    driver.call("Game", "requestUnlock", pawn=1)
    driver.wait(7 * DAY - 1)
    assert not driver.attempt("Vault", "withdrawLock", pawn=1).ok
    driver.wait(1)
    driver.call("Vault", "withdrawLock", pawn=1)
    assert driver.call("Vault", "totalLocked")[0] == driver.balance("token", driver.at["Vault"])


def test_the_top_keeps_the_best_fifty_and_ties_go_to_the_lower_id(artifacts):
    driver = Driver(artifacts, new_engine("auto"))
    for _ in range(53):
        driver.add_pawn()
    driver.buy_from_afar(2, 1, 1)
    driver.roll(53, steps=12)
    driver.wait(14 * DAY)
    for _ in range(6):
        driver.call("Game", "finalizeSeason")
    assert driver.read("seasonTop", 1)[:54] == [0, 53, 53, 1, 53, 1, *range(3, 51)]


def gas_of_calls(artifacts, pawns, idle_days):
    """Every pawn holds the square on which the first lands, and the game then lies idle."""
    driver = Driver(artifacts, new_engine("auto"))
    for _ in range(pawns):
        driver.buy_from_afar(driver.add_pawn(), 7, 1)
    driver.fund()
    gas = {}

    def measure(name, *args, pawn=1):
        driver.call("Game", name, *args, pawn=pawn)
        gas[name] = max(gas.get(name, 0), driver.engine.gas_used)

    driver.wait(4 * DAY)
    driver.commit(1, steps=7)
    measure("resolve", 1)
    measure("buyShares", 7, 1, 2**255, False, False)
    measure("build", 7)
    measure("requestUnlock", pawn=3)
    driver.wait(idle_days * DAY)
    while driver.read("todo", 0)[0]:
        measure("advance")
    measure("claim", pawn=2)
    driver.wait(14 * DAY)
    driver.call("Game", "advance")
    measure("join")
    measure("commit")
    measure("finalizeSeason")
    return gas


def test_gas_grows_with_neither_pawns_nor_idle_days(artifacts):
    small = gas_of_calls(artifacts, pawns=5, idle_days=1)
    large = gas_of_calls(artifacts, pawns=61, idle_days=400)
    # These two work in pages, which the small game does not fill.
    assert large.pop("advance") < 2_000_000
    assert large.pop("finalizeSeason") < 1_500_000
    for name, gas in large.items():
        assert gas < small[name] * 1.25, name
