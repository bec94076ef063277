"""The public names for writing bindings, invariants and games. See docs/extending.md."""

from referee.chain.abi.codec import (
    Function,
    decode_words,
    encode_dynamic,
    encode_words,
    revert_reason,
)
from referee.chain.engine import CHAIN_ID, Engine, Outcome
from referee.chain.hashing import block_hash, keccak
from referee.chain.solc.artifacts import Artifact, Build
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Contract, Deployment, Sent
from referee.fuzz.game.setups import crowd_of, numbers_for
from referee.fuzz.game.trace import Intent, Word
from referee.fuzz.game.views import Field, Reader, View, keys_of
from referee.fuzz.game.world import TOKEN_STYLES, World, compile_fixtures, joined, require_functions
from referee.fuzz.search.handler import Dimension, Handler, LongGames, TargetedScenarios
from referee.fuzz.search.machine import SALT, Machine
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.world import StockboardWorld
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.world import POOLS, SwarmopolyWorld
from referee.invariants.custom import Invariant, State, invariant
from referee.invariants.monitor import Key, Monitor, Observed, Shown, Values
from referee.spec.call import Call
from referee.spec.clauses import Clause, Refusal, Rulebook
from referee.spec.model import Model
from referee.spec.swarmopoly.state import GAME, POT, VAULT

__all__ = [
    "CHAIN_ID",
    "GAME",
    "POOLS",
    "POT",
    "SALT",
    "TOKEN_STYLES",
    "VAULT",
    "Artifact",
    "Build",
    "Call",
    "Clause",
    "Contract",
    "Deployment",
    "Dimension",
    "Engine",
    "Field",
    "Function",
    "Game",
    "Handler",
    "Intent",
    "Invariant",
    "Key",
    "LongGames",
    "Machine",
    "Model",
    "Monitor",
    "Observed",
    "Outcome",
    "Reader",
    "Refusal",
    "Rulebook",
    "Sent",
    "Shown",
    "State",
    "StockboardBinding",
    "StockboardWorld",
    "SwarmopolyBinding",
    "SwarmopolyWorld",
    "TargetedScenarios",
    "Values",
    "View",
    "Word",
    "World",
    "block_hash",
    "compile_fixtures",
    "crowd_of",
    "decode_words",
    "encode_dynamic",
    "encode_words",
    "invariant",
    "joined",
    "keccak",
    "keys_of",
    "numbers_for",
    "require_functions",
    "revert_reason",
]  # fmt: skip
