"""Stockboard, as the harness sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from referee.contracts import ROOT
from referee.fuzz.game import Game
from referee.fuzz.stockboard import intents, world
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.shortcuts import shortcuts
from referee.fuzz.stockboard.table import StockboardTable
from referee.fuzz.stockboard.telling import StockboardTeller
from referee.fuzz.stockboard.views import VIEWS
from referee.invariants.stockboard.monitor import StockboardMonitor
from referee.spec.stockboard import clauses, state
from referee.spec.stockboard.actions import ACTIONS, OUTSIDE_ACTIONS
from referee.spec.stockboard.parameters import Conventions

if TYPE_CHECKING:
    from referee.fuzz.stockboard.machine import StockboardMachine
    from referee.fuzz.weaknesses import Weakness
    from referee.invariants.routes.policy import Policy
    from referee.invariants.watcher import Watcher


def _machine() -> "type[StockboardMachine]":
    # Listing the rules or replaying a trace should not wait for Hypothesis or Z3 to load.
    from referee.fuzz.stockboard.machine import StockboardMachine

    return StockboardMachine


def _theorems(conventions: Conventions) -> Sequence[Any]:
    from referee.invariants.stockboard.theorems import theorems

    return theorems(conventions)


def _route_policy() -> "Policy":
    from referee.invariants.stockboard.routes import POLICY

    return POLICY


def _weaknesses() -> "Sequence[Weakness]":
    from referee.fuzz.stockboard.weaknesses import WEAKNESSES

    return WEAKNESSES


def _watcher() -> "type[Watcher]":
    from referee.invariants.stockboard.watcher import StockboardWatcher

    return StockboardWatcher


GAME = Game(
    name="stockboard",
    rules=clauses.RULES,
    conventions=Conventions,
    actions=ACTIONS,
    blank_arguments={},
    blank_model=lambda conventions: state.Game(
        token=1, quote=2, platform=3, conventions=conventions
    ),
    contracts=ROOT / "stockboard",
    fixtures=world.compile_fixtures,
    table=StockboardTable,
    setups=world.SETUPS,
    actors=world.ACTORS,
    intents=intents.INTENTS,
    narrator=intents.narrate,
    teller=StockboardTeller(),
    views=VIEWS,
    usual_views=frozenset({"feedCursor", "boardSnapshot", "agentSnapshot"}),
    wide_actions=frozenset(),
    uncounted_actions=OUTSIDE_ACTIONS,
    monitor=StockboardMonitor,
    machine=_machine,
    default_calls={"revm": 60_000, "py-evm": 10_000},
    solvency_clause=clauses.QUOTE_SOLVENCY,
    conservation_clause=clauses.CONSERVATION,
    drill_clause=clauses.EXIT_DRILL,
    views_clause=clauses.VIEWS,
    owner_clause=clauses.NO_ROLE,
    theorems=_theorems,
    route_policy=_route_policy,
    probers=(world.DEPLOYER, world.PLATFORM, world.STRANGER),
    weaknesses=_weaknesses,
    watcher=_watcher,
    binding_type=StockboardBinding,
    shortcuts=shortcuts,
)
