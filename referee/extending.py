"""The public names for writing games, invariants and bindings. See docs/games.md."""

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
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.cases import Cases, Moment
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Contract
from referee.fuzz.game.world import TOKEN_STYLES, joined, require_functions
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.world import StockboardWorld
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.world import POOLS, SwarmopolyWorld
from referee.spec.call import Call
from referee.spec.clauses import Clause, Refusal, Rulebook
from referee.spec.declaration import Spec
from referee.spec.invariants import Invariant, invariant
from referee.spec.kinds import Address, Amount, Duration, Id, Kind, Time, Value
from referee.spec.model import DAY, HOUR, MINUTE, Model
from referee.spec.state import OWNER, State
from referee.spec.swarmopoly.state import GAME, POT, VAULT
from referee.spec.views import Field, Key, Row, Values

__all__ = [
    "CHAIN_ID", "DAY", "GAME", "HOUR", "MINUTE", "OWNER", "POOLS", "POT", "TOKEN_STYLES", "VAULT",
    "Address", "Amount", "Artifact", "Build", "Call", "Cases", "Clause", "Contract", "Duration",
    "Engine", "Field", "Function", "Game", "Id", "Invariant", "Key", "Kind", "Model", "Moment",
    "Outcome", "Reader", "Refusal", "Row", "Rulebook", "Spec", "State", "StockboardBinding",
    "StockboardWorld", "SwarmopolyBinding", "SwarmopolyWorld", "Time", "Value", "Values",
    "block_hash", "decode_words", "encode_dynamic", "encode_words", "invariant", "joined", "keccak",
    "require_functions", "revert_reason",
]  # fmt: skip
