"""Swarmopoly, as the harness sees it."""

from referee.contracts import ROOT
from referee.extending import Game, Lazy, Setting
from referee.fuzz.swarmopoly import world
from referee.fuzz.swarmopoly.binding import StockBinding
from referee.fuzz.swarmopoly.cases import CASES
from referee.fuzz.swarmopoly.deployment import SwarmopolyDeployment
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.narration import SwarmopolyNarrator
from referee.invariants.swarmopoly.monitor import SwarmopolyMonitor
from referee.invariants.swarmopoly.watcher import SwarmopolyWatcher
from referee.spec.swarmopoly import SPEC

GAME = Game(
    "swarmopoly",
    SPEC,
    ROOT / "swarmopoly",
    setting=Setting(
        world=world.SwarmopolyWorld,
        deployment=SwarmopolyDeployment,
        stock_binding=StockBinding,
        binding_type=SwarmopolyBinding,
        fixtures=world.compile_fixtures,
        actors=world.ACTORS,
        probers=world.ACTORS[:2],
        setups=world.SETUPS,
        choices={"token": tuple(world.TOKENS), "pool": world.POOL_NAMES},
    ),
    cases=CASES,
    narrator=SwarmopolyNarrator(),
    monitor=SwarmopolyMonitor,
    watcher=SwarmopolyWatcher,
    live=Lazy("referee.fuzz.swarmopoly.live:SwarmopolyLive").load,
    steering=Lazy("referee.fuzz.swarmopoly.search:search"),
    induction=Lazy("referee.invariants.swarmopoly.proofs.theorems:own_induction"),
    known_faults=Lazy("referee.fuzz.swarmopoly.known_faults:KNOWN_FAULTS").load,
)
