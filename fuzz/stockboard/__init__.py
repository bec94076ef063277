"""Stockboard, as the harness sees it."""

from referee.contracts import ROOT
from referee.fuzz.game.definition import Game
from referee.fuzz.game.lazy import Lazy
from referee.fuzz.stockboard import intents, world
from referee.fuzz.stockboard.binding import StockBinding
from referee.fuzz.stockboard.deployment import StockboardDeployment
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.narration import StockboardNarrator
from referee.fuzz.stockboard.shortcuts import shortcuts
from referee.fuzz.stockboard.views import VIEWS
from referee.invariants.stockboard.monitor import StockboardMonitor
from referee.spec.stockboard import clauses, state
from referee.spec.stockboard.actions import ACTIONS, OUTSIDE_ACTIONS
from referee.spec.stockboard.parameters import Conventions

GAME = Game(
    name="stockboard",
    rules=clauses.RULES,
    conventions=Conventions,
    actions=ACTIONS,
    blank_arguments={},
    blank_model=lambda conventions: state.Stockboard(
        token=1, quote=2, platform=3, conventions=conventions
    ),
    contracts=ROOT / "stockboard",
    fixtures=world.compile_fixtures,
    deploy=StockboardDeployment,
    setups=world.SETUPS,
    numbers=world.NUMBERS,
    actors=world.ACTORS,
    intents=intents.INTENTS,
    describe=intents.narrate,
    narrator=StockboardNarrator(),
    views=VIEWS,
    usual_views=frozenset({"feedCursor", "boardSnapshot", "agentSnapshot"}),
    wide_actions=frozenset(),
    uncounted_actions=OUTSIDE_ACTIONS,
    monitor=StockboardMonitor,
    machine=Lazy("referee.fuzz.stockboard.machine:StockboardMachine"),
    default_calls={"revm": 60_000, "py-evm": 10_000},
    solvency_clause=clauses.QUOTE_SOLVENCY,
    conservation_clause=clauses.CONSERVATION,
    exit_clause=clauses.FULL_EXIT,
    views_clause=clauses.VIEWS,
    owner_clause=clauses.NO_ROLE,
    theorems=Lazy("referee.invariants.stockboard.proofs.theorems:theorems").call,
    probers=(world.DEPLOYER, world.PLATFORM, world.STRANGER),
    weaknesses=Lazy("referee.fuzz.stockboard.weaknesses:WEAKNESSES"),
    known_faults=Lazy("referee.fuzz.stockboard.known_faults:KNOWN_FAULTS"),
    watcher=Lazy("referee.invariants.stockboard.watcher:StockboardWatcher"),
    binding_type=StockboardBinding,
    stock_binding=StockBinding,
    lasting_actions=OUTSIDE_ACTIONS | {"register", "lock", "advance", "finalize_season"},
    shortcuts=shortcuts,
    checks_events=True,
)
