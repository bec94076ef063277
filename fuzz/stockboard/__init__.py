"""Stockboard, as the harness sees it."""

from referee.contracts import ROOT
from referee.extending import Game, Lazy, Setting
from referee.fuzz.stockboard import world
from referee.fuzz.stockboard.binding import StockBinding
from referee.fuzz.stockboard.cases import CASES
from referee.fuzz.stockboard.deployment import StockboardDeployment
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.narration import StockboardNarrator
from referee.invariants.stockboard.monitor import StockboardMonitor
from referee.invariants.stockboard.watcher import StockboardWatcher
from referee.spec.stockboard import SPEC

GAME = Game(
    "stockboard",
    SPEC,
    ROOT / "stockboard",
    setting=Setting(
        world=world.StockboardWorld,
        deployment=StockboardDeployment,
        stock_binding=StockBinding,
        binding_type=StockboardBinding,
        fixtures=world.compile_fixtures,
        actors=world.ACTORS,
        probers=(world.DEPLOYER, world.PLATFORM, world.STRANGER),
        setups=world.SETUPS,
        further_numbers=world.AGENT_IDS,
        choices={"token": tuple(world.TOKENS)},
    ),
    cases=CASES,
    narrator=StockboardNarrator(),
    monitor=StockboardMonitor,
    watcher=StockboardWatcher,
    live=Lazy("referee.fuzz.stockboard.live:StockboardLive").load,
    steering=Lazy("referee.fuzz.stockboard.search:search"),
    induction=Lazy("referee.invariants.stockboard.proofs.theorems:own_induction"),
    known_faults=Lazy("referee.fuzz.stockboard.known_faults:KNOWN_FAULTS").load,
    checks_events=True,
)
