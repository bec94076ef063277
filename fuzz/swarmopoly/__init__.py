"""Swarmopoly, as the harness sees it."""

from referee.contracts import ROOT
from referee.fuzz.game.definition import Game
from referee.fuzz.game.lazy import Lazy
from referee.fuzz.game.setups import numbers_for
from referee.fuzz.swarmopoly import intents, world
from referee.fuzz.swarmopoly.binding import StockBinding
from referee.fuzz.swarmopoly.deployment import SwarmopolyDeployment
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.narration import SwarmopolyNarrator
from referee.fuzz.swarmopoly.shortcuts import shortcuts
from referee.fuzz.swarmopoly.views import VIEWS
from referee.invariants.swarmopoly.monitor import SwarmopolyMonitor
from referee.spec.swarmopoly import clauses, state
from referee.spec.swarmopoly.actions import ACTIONS, OWNER_ACTIONS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import TIERS, Conventions

GAME = Game(
    name="swarmopoly",
    rules=clauses.RULES,
    conventions=Conventions,
    actions=ACTIONS,
    blank_arguments={"pool": Pool(), "rents": (0,) * TIERS},
    blank_model=lambda conventions: state.Swarmopoly(owner=1, currency=2, conventions=conventions),
    contracts=ROOT / "swarmopoly",
    fixtures=world.compile_fixtures,
    deploy=SwarmopolyDeployment,
    setups=world.SETUPS,
    numbers=numbers_for(world.ACTORS),
    actors=world.ACTORS,
    intents=intents.INTENTS,
    describe=intents.narrate,
    narrator=SwarmopolyNarrator(),
    views=VIEWS,
    usual_views=frozenset({"player"}),
    wide_actions=OWNER_ACTIONS | {"finalize"},
    uncounted_actions=frozenset({"quote", "donate", "block_wallet", "rehearse_deployment"}),
    monitor=SwarmopolyMonitor,
    machine=Lazy("referee.fuzz.swarmopoly.machine:SwarmopolyMachine"),
    default_calls={"revm": 80_000, "py-evm": 10_000},
    solvency_clause=clauses.SOLVENCY,
    conservation_clause=clauses.CONSERVATION,
    exit_clause=clauses.FULL_EXIT,
    views_clause=clauses.VIEWS,
    owner_clause=clauses.OWNER_TAKES_NOTHING,
    theorems=Lazy("referee.invariants.swarmopoly.proofs.theorems:theorems").call,
    probers=(world.OWNER, world.PLAYERS[0]),
    weaknesses=Lazy("referee.fuzz.swarmopoly.weaknesses:WEAKNESSES"),
    known_faults=Lazy("referee.fuzz.swarmopoly.known_faults:KNOWN_FAULTS"),
    watcher=Lazy("referee.invariants.swarmopoly.watcher:SwarmopolyWatcher"),
    binding_type=SwarmopolyBinding,
    stock_binding=StockBinding,
    serials={"buy_deed": "deed", "start_season": "season"},
    lasting_actions=OWNER_ACTIONS | {"finalize", "fund_pot", "block_wallet"},
    shortcuts=shortcuts,
)
