"""Swarmopoly, as the harness sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from referee.contracts import ROOT
from referee.fuzz.game import Game
from referee.fuzz.swarmopoly import intents, world
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.shortcuts import shortcuts
from referee.fuzz.swarmopoly.table import SwarmopolyTable
from referee.fuzz.swarmopoly.telling import SwarmopolyTeller
from referee.fuzz.swarmopoly.views import VIEWS
from referee.invariants.swarmopoly.monitor import SwarmopolyMonitor
from referee.spec.swarmopoly import clauses, state
from referee.spec.swarmopoly.actions import ACTIONS, OWNER_ACTIONS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import TIERS, Conventions

if TYPE_CHECKING:
    from referee.fuzz.swarmopoly.machine import SwarmopolyMachine
    from referee.fuzz.weaknesses import Weakness
    from referee.invariants.routes.policy import Policy
    from referee.invariants.watcher import Watcher


def _machine() -> "type[SwarmopolyMachine]":
    # Listing the rules or replaying a trace should not wait for Hypothesis or Z3 to load.
    from referee.fuzz.swarmopoly.machine import SwarmopolyMachine

    return SwarmopolyMachine


def _theorems(conventions: Conventions) -> Sequence[Any]:
    from referee.invariants.swarmopoly.theorems import theorems

    return theorems(conventions)


def _route_policy() -> "Policy":
    from referee.invariants.swarmopoly.routes import POLICY

    return POLICY


def _weaknesses() -> "Sequence[Weakness]":
    from referee.fuzz.swarmopoly.weaknesses import WEAKNESSES

    return WEAKNESSES


def _watcher() -> "type[Watcher]":
    from referee.invariants.swarmopoly.watcher import SwarmopolyWatcher

    return SwarmopolyWatcher


GAME = Game(
    name="swarmopoly",
    rules=clauses.RULES,
    conventions=Conventions,
    actions=ACTIONS,
    blank_arguments={"pool": Pool(), "rents": (0,) * TIERS},
    blank_model=lambda conventions: state.Game(owner=1, currency=2, conventions=conventions),
    contracts=ROOT / "swarmopoly",
    fixtures=world.compile_fixtures,
    table=SwarmopolyTable,
    setups=world.SETUPS,
    actors=world.ACTORS,
    intents=intents.INTENTS,
    narrator=intents.narrate,
    teller=SwarmopolyTeller(),
    views=VIEWS,
    usual_views=frozenset({"player"}),
    wide_actions=OWNER_ACTIONS | {"finalize"},
    uncounted_actions=frozenset({"quote", "donate", "block_wallet", "rehearse_deployment"}),
    monitor=SwarmopolyMonitor,
    machine=_machine,
    default_calls={"revm": 80_000, "py-evm": 10_000},
    solvency_clause=clauses.SOLVENCY,
    conservation_clause=clauses.CONSERVATION,
    drill_clause=clauses.EXIT_DRILL,
    views_clause=clauses.VIEWS,
    owner_clause=clauses.OWNER_TAKES_NOTHING,
    theorems=_theorems,
    route_policy=_route_policy,
    probers=(world.OWNER, world.PLAYERS[0]),
    weaknesses=_weaknesses,
    watcher=_watcher,
    binding_type=SwarmopolyBinding,
    serials={"buy_deed": "deed", "start_season": "season"},
    shortcuts=shortcuts,
)
