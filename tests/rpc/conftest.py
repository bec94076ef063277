from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from referee.chain.rpc import node as rpc
from referee.chain.rpc.development import borrowed, inspect
from referee.chain.rpc.engine import NodeEngine
from referee.cli import main
from referee.fuzz.differential.node_replay import play_noting_draws, wishes_for
from referee.fuzz.differential.session import Session
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, load_trace
from support.chains import GAMES, Chain
from support.games import BANK, Project
from support.nodes import Anvil

FIXTURES = Path(__file__).parents[1] / "fixtures"


class Run(NamedTuple):
    status: int
    text: str


class OnNode:
    """A game on a node, after some steps."""

    def __init__(self, anvil, impersonated, game, setup, steps):
        subject = Subject.compile(game)
        steps = [step._replace(blocks=min(step.blocks, 6)) for step in steps]
        wishes = wishes_for(play_noting_draws(subject, setup, "auto", steps)[1])
        self.anvil, self.url, self.name = anvil, anvil.url, game.name
        self.deployment = subject.deploy(NodeEngine(anvil.node, 0, impersonated, wishes), setup)
        session = Session(game, self.deployment).__enter__()
        assert all(session.play(step) for step in steps)
        assert not session.divergences
        anvil.ask("evm_setAutomine", True)

    def send(self, sender, to, data):
        sender = rpc.hex_address(sender)
        self.anvil.ask("anvil_impersonateAccount", sender)
        self.anvil.ask("anvil_setBalance", sender, hex(10**24))
        call = {"from": sender, "to": rpc.hex_address(to), "data": f"0x{data.hex()}"}
        receipt = self.anvil.ask("eth_sendTransactionSync", call | {"gas": hex(10**7)})
        assert receipt["status"] == "0x1"


def _after_trace(tmp_path_factory, trace_name, more):
    stored = load_trace(FIXTURES / trace_name)
    game = load_game(stored.game)
    trace = game.fit(stored)
    yield from _deployed(tmp_path_factory, game, trace.setup, [*trace.steps, *more])


def _deployed(tmp_path_factory, game, setup, steps):
    with (
        Anvil(tmp_path_factory.mktemp("anvil")) as anvil,
        borrowed(anvil.node, inspect(anvil.node)) as impersonated,
    ):
        yield OnNode(anvil, impersonated, game, setup, steps)


def _undone_afterwards(on_node):
    snapshot = on_node.anvil.ask("evm_snapshot")
    yield on_node
    assert on_node.anvil.ask("evm_revert", snapshot)


@pytest.fixture(scope="session")
def swarmopoly_node(tmp_path_factory):
    more = [Intent("deposit", "player 2", {"amount": 7})]
    yield from _after_trace(tmp_path_factory, "trace-v1.json", more)


@pytest.fixture(scope="session")
def stockboard_node(tmp_path_factory):
    more = [
        Intent("lock", "player 4", {"amount": 10**23}),
        Intent("trade", "player 1", {"buying": True, "volume": 10**20}),
        Intent("advance", "player 1", {}),
        Intent("finalize_season", "player 1", {}, 8 * 86_400, 1),
    ]
    yield from _after_trace(tmp_path_factory, "trace-v1-stockboard.json", more)


@pytest.fixture
def bank(tmp_path_factory, monkeypatch):
    """A declared game for ether, in which two players have money."""
    project = Project(tmp_path_factory.mktemp("bank"), "bank", package=BANK)
    monkeypatch.syspath_prepend(project.install())
    steps = [Intent("deposit", f"player {n}", {"paid": n * 10**18}) for n in (1, 2)]
    yield from _deployed(tmp_path_factory, load_game("bank"), {}, steps)


@pytest.fixture
def swarmopoly(swarmopoly_node):
    yield from _undone_afterwards(swarmopoly_node)


@pytest.fixture
def stockboard(stockboard_node):
    yield from _undone_afterwards(stockboard_node)


@pytest.fixture
def referee(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, with no pause between retries."""
    monkeypatch.setenv("COLUMNS", "400")
    monkeypatch.delenv("REFEREE_RPC_URL", raising=False)
    monkeypatch.setattr(rpc, "BACK_OFF_SECONDS", (0, 0, 0))
    # Whether a line of progress shows would depend on the machine's speed.
    monkeypatch.setattr(rpc, "_PROGRESS_SECONDS", float("inf"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(each) for each in arguments])
        text = "".join(capsys.readouterr())
        assert "Traceback" not in text, text
        return Run(ending.value.code, text)

    return run


@pytest.fixture
def chain(tmp_path):
    with Chain(tmp_path) as fresh:
        yield fresh


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """Gives a game by its name, as forge's script deployed it, in its second season."""
    with ExitStack() as chains:

        @cache
        def game(name):
            return GAMES[name](chains.enter_context(Chain(tmp_path_factory.mktemp(name)))).play()

        yield game


@pytest.fixture
def deployed(played):
    """Likewise. What a test does to it is undone."""
    with ExitStack() as snapshots:

        def game(name):
            ask = played(name).chain.ask
            snapshots.callback(ask, "evm_revert", ask("evm_snapshot"))
            return played(name)

        yield game
