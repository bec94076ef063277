"""The public names for writing games, invariants and bindings. See docs/games.md.

Each is imported on first use. So a model loads only the standard library, and the shipped games,
which are written with these names alone, can have theirs here too.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from referee.chain.abi.codec import (
        Function,
        decode_words,
        encode_dynamic,
        encode_words,
        revert_reason,
    )
    from referee.chain.engine import CHAIN_ID, DeploymentError, Engine, Log, Outcome
    from referee.chain.errors import BuildError, EngineError
    from referee.chain.hashing import block_hash, keccak
    from referee.chain.rpc.node import NodeError, Refused, hex_address
    from referee.chain.rpc.pinned import NoAnswer, Pinned
    from referee.chain.solc.artifacts import Artifact, Build
    from referee.chain.solc.compiler import compile_folder, pool_manager
    from referee.fuzz.deployed.handler import ForkHandler
    from referee.fuzz.deployed.live import Fetching, Heard, Live, Real
    from referee.fuzz.game.bindings.abi import Fitted
    from referee.fuzz.game.bindings.binding import Binding
    from referee.fuzz.game.bindings.declared import Declared
    from referee.fuzz.game.bindings.readers import Reader
    from referee.fuzz.game.cases import Cases, Moment
    from referee.fuzz.game.definition import Game
    from referee.fuzz.game.deployment import Contract, Deployment, Draw, Sent
    from referee.fuzz.game.lazy import Lazy
    from referee.fuzz.game.mutants import Edit, KnownFault, insert_before, known_fault
    from referee.fuzz.game.narration import Narrator, landing
    from referee.fuzz.game.setting import Setting
    from referee.fuzz.game.setups import Number, address_of
    from referee.fuzz.game.trace import Intent, TraceError, without_steps
    from referee.fuzz.game.world import (
        TOKEN_STYLES,
        World,
        compile_fixtures,
        joined,
        require_functions,
    )
    from referee.fuzz.search.fitting import Arguments
    from referee.fuzz.search.handler import (
        DidNotWork,
        Dimension,
        GameOver,
        Handler,
        LongGames,
        TargetedScenarios,
    )
    from referee.fuzz.search.machine import Scenario, Search
    from referee.fuzz.search.standard import standard_search
    from referee.fuzz.search.weaknesses import Abuse, Weaknesses
    from referee.fuzz.stockboard.interface import StockboardBinding
    from referee.fuzz.stockboard.world import StockboardWorld
    from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
    from referee.fuzz.swarmopoly.world import POOLS, SwarmopolyWorld
    from referee.invariants.monitor import Judge, Monitor, Observed
    from referee.invariants.proving.induction import Induction
    from referee.invariants.proving.inputs import Inputs
    from referee.invariants.proving.logic import (
        Table,
        all_of,
        any_of,
        between,
        implies,
        negate,
        pick,
    )
    from referee.invariants.proving.records import any_ledger, any_record, watch_writes
    from referee.invariants.proving.solver import maximise
    from referee.invariants.proving.stand_ins import any_root, replaced, unforked
    from referee.invariants.proving.standard import standard_induction
    from referee.invariants.proving.steps import Step
    from referee.invariants.proving.theorem import Obligation, for_theorem, obligations
    from referee.invariants.watcher import Audit, ChainState, Target, Watcher
    from referee.spec.actions import block_wallet
    from referee.spec.call import Call
    from referee.spec.clauses import Clause, Power, Refusal, Rulebook
    from referee.spec.declaration import Spec
    from referee.spec.invariants import Invariant, invariant
    from referee.spec.kinds import (
        ADDRESS,
        BYTE,
        FLAG,
        LARGEST,
        NUMBER,
        TOKEN,
        Address,
        Amount,
        Duration,
        Id,
        Kind,
        Signature,
        Time,
        Value,
        one_of,
    )
    from referee.spec.liabilities import debts_at, nobody_loses, owed
    from referee.spec.model import BPS, DAY, HOUR, MINUTE, Model
    from referee.spec.results.findings import Quantity
    from referee.spec.state import OWNER, ModelState, State, is_zero
    from referee.spec.swarmopoly.state import GAME, POT, VAULT
    from referee.spec.units import Seconds, Unit
    from referee.spec.unknown import Undetermined, rising, unknown
    from referee.spec.views import Field, Key, Keys, Row, Values, View, adopter, keys_of, padded

__all__ = [
    "ADDRESS", "BPS", "BYTE", "CHAIN_ID", "DAY", "FLAG", "GAME", "HOUR", "LARGEST", "MINUTE",
    "NUMBER", "OWNER", "POOLS", "POT", "TOKEN", "TOKEN_STYLES", "VAULT", "Abuse", "Address",
    "Amount", "Arguments", "Artifact", "Audit", "Binding", "Build", "BuildError", "Call", "Cases",
    "ChainState", "Clause", "Contract", "Declared", "Deployment", "DeploymentError", "DidNotWork",
    "Dimension", "Draw", "Duration", "Edit", "Engine", "EngineError", "Fetching", "Field", "Fitted",
    "ForkHandler", "Function", "Game", "GameOver", "Handler", "Heard", "Id", "Induction", "Inputs",
    "Intent", "Invariant", "Judge", "Key", "Keys", "Kind", "KnownFault", "Lazy", "Live", "Log",
    "LongGames", "Model", "ModelState", "Moment", "Monitor", "Narrator", "NoAnswer", "NodeError",
    "Number", "Obligation", "Observed", "Outcome", "Pinned", "Power", "Quantity", "Reader", "Real",
    "Refusal", "Refused", "Row", "Rulebook", "Scenario", "Search", "Seconds", "Sent", "Setting",
    "Signature", "Spec", "State", "Step", "StockboardBinding", "StockboardWorld",
    "SwarmopolyBinding", "SwarmopolyWorld", "Table", "Target", "TargetedScenarios", "Time",
    "TraceError", "Undetermined", "Unit", "Value", "Values", "View", "Watcher", "Weaknesses",
    "World", "address_of", "adopter", "all_of", "any_ledger", "any_of", "any_record", "any_root",
    "between", "block_hash", "block_wallet", "compile_fixtures", "compile_folder", "debts_at",
    "decode_words", "encode_dynamic", "encode_words", "for_theorem", "hex_address", "implies",
    "insert_before", "invariant", "is_zero", "joined", "keccak", "keys_of", "known_fault",
    "landing", "maximise", "negate", "nobody_loses", "obligations", "one_of", "owed", "padded",
    "pick", "pool_manager", "replaced", "require_functions", "revert_reason", "rising",
    "standard_induction", "standard_search", "unforked", "unknown", "watch_writes", "without_steps",
]  # fmt: skip

if not TYPE_CHECKING:
    _blocks = (each for each in ast.parse(Path(__file__).read_bytes()).body if type(each) is ast.If)
    _HOMES = {name.name: each.module for each in next(_blocks).body for name in each.names}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
