"""Swarmopoly, as the harness sees it."""

from typing import TYPE_CHECKING

from referee.contracts import ROOT
from referee.fuzz.game import Game
from referee.fuzz.swarmopoly import intents, world
from referee.fuzz.swarmopoly.shortcuts import shortcuts
from referee.fuzz.swarmopoly.table import SwarmopolyTable
from referee.fuzz.swarmopoly.views import VIEWS
from referee.invariants.swarmopoly.monitor import SwarmopolyMonitor
from referee.spec.swarmopoly import clauses, state
from referee.spec.swarmopoly.actions import ACTIONS, OWNER_ACTIONS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import TIERS, Conventions

if TYPE_CHECKING:
    from referee.fuzz.swarmopoly.machine import SwarmopolyMachine


def _machine() -> "type[SwarmopolyMachine]":
    # Listing the rules or replaying a trace should not wait for Hypothesis to load.
    from referee.fuzz.swarmopoly.machine import SwarmopolyMachine

    return SwarmopolyMachine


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
    narrate=intents.narrate,
    views=VIEWS,
    usual_views=frozenset({"player"}),
    wide_actions=OWNER_ACTIONS | {"finalize"},
    uncounted_actions=frozenset({"quote", "donate", "block_wallet", "rehearse_deployment"}),
    monitor=SwarmopolyMonitor,
    machine=_machine,
    default_calls={"revm": 120_000, "py-evm": 10_000},
    solvency_clause=clauses.SOLVENCY,
    conservation_clause=clauses.CONSERVATION,
    drill_clause=clauses.EXIT_DRILL,
    views_clause=clauses.VIEWS,
    owner_clause=clauses.OWNER_TAKES_NOTHING,
    serials={"buy_deed": "deed", "start_season": "season"},
    shortcuts=shortcuts,
)
