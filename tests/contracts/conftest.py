"""A chain with the real pool manager on it, and contracts that are called by function name."""

from functools import cache
from pathlib import Path

import pytest

import referee.contracts
from referee.chain.abi.codec import decode_words, encode_dynamic, encode_words, signatures
from referee.chain.evm.engines import new_engine
from referee.chain.solc.compiler import compile_folder, pool_manager

DEPLOYER = 0xD0
PRICE_ONE = 1 << 96


@cache
def build(folder):
    return compile_folder(Path(referee.contracts.__file__).parent / folder)


class Contract(int):
    """An address that knows its ABI."""

    def __new__(cls, engine, address, abi):
        contract = super().__new__(cls, address)
        contract.engine, contract.abi = engine, abi
        return contract

    def calldata(self, name, *args):
        (signature,) = (
            signature
            for signature, entry in signatures(self.abi).items()
            if entry["name"] == name and len(entry["inputs"]) == len(args)
        )
        return encode_dynamic(signature, *args)

    def attempt(self, name, *args, sender=DEPLOYER):
        return self.engine.transact(sender, self, self.calldata(name, *args))

    def call(self, name, *args, sender=DEPLOYER):
        """The words that a successful call returns; a single one comes bare."""
        outcome = self.attempt(name, *args, sender=sender)
        assert outcome.ok, f"{name} reverted with 0x{outcome.data.hex()}"
        words = decode_words(outcome.data)
        return words[0] if len(words) == 1 else words


class Chain:
    def __init__(self):
        self.engine = new_engine("auto")
        self.engine.set_block(1_000, 1_700_000_000)
        self.manager = self._create(pool_manager(), DEPLOYER)
        self.desk = self.deploy("uniswap", "LiquidityDesk", self.manager)
        self.probe = self.deploy("uniswap", "SwapProbe", self.manager)

    def deploy(self, folder, name, *args, at=None):
        """With `at`, returns a copy of the runtime code there, as the harness places fixtures."""
        contract = self._create(build(folder).artifact(name), *args)
        if at is None:
            return contract
        self.engine.set_code(at, self.engine.code(contract))
        return Contract(self.engine, at, contract.abi)

    def token(self, at, decimals=18, style=0):
        return self.deploy("fixtures", "TestToken", decimals, style, at=at)

    def open_pool(self, tokens, liquidity, hook=0):
        """Opens a pool at price 1 with a 0.3% fee, and returns its key."""
        key = (*sorted(tokens), 3_000, 200, hook)
        self.desk.call("open", key, PRICE_ONE, liquidity)
        return key

    def _create(self, artifact, *args):
        address = self.engine.deploy(DEPLOYER, artifact.initcode + encode_words(*args))
        return Contract(self.engine, address, artifact.abi)


@pytest.fixture
def chain():
    return Chain()


@pytest.fixture
def game_build():
    return build("swarmopoly")
