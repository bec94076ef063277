import pytest

from referee.chain.evm.engines import resolve_engine
from referee.fuzz.campaign import Plan, run_campaign
from referee.fuzz.differential.session import Session
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.evidence import goals_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent

GAME = load_game("stockboard")
ENGINE = resolve_engine("auto")


@pytest.fixture(scope="module")
def stock():
    return Subject.compile(GAME)


@pytest.mark.parametrize(
    "situation",
    [
        "its effect: square 39",
        "its effect: card 15",
        "its effect: the 50th drops out",
        "its effect: wins a tie for 50th",
        "its effect: the floor",
        "its effect: the ceiling",
        "its effect: days left over",
        "its effect: counts a second too late",
        "its effect: not in the last block",
        'build accepted on the limit of the guard "the cost is above the caller\'s coins"',
        'withdraw_lock refused one past the limit, only because "the wait is not over"',
        'claim refused only because "the token transfer returns false"',
    ],
)
def test_no_run_passes_without(situation):
    goals = goals_of(GAME, GAME.spec.conventions())
    assert situation in {str(goal) for each in goals.values() for goal in each}


@pytest.mark.revm
def test_a_seed_gives_the_same_run_on_either_engine(stock):
    runs = [run_campaign(stock, Plan(engine, seed=3, calls=60)) for engine in ("revm", "py-evm")]

    assert runs[0].digest == runs[1].digest
    assert runs[0].digest != run_campaign(stock, Plan("revm", seed=4, calls=60)).digest


def test_a_commit_waits_for_the_block_that_gives_its_roll(stock):
    with Session(GAME, stock.deploy(ENGINE, {})) as session:
        session.sweep("in use")
        for action, args in (("register", {}), ("join", {}), ("commit", {"steps": 3, "card": 11})):
            assert session.act(action, "player 1", args)
        session.wait(0, 3)
        assert session.act("resolve", "stranger", {"player": "player 1"})

        agent = session.comparison.shown.now("agentSnapshot", 1)
        assert (agent[3], agent[6]) == (1_700 * 10**18, 3)
        assert session.divergences == []


def test_a_view_with_another_block_or_seq_does_not_count_as_an_answer(stock):
    with Session(GAME, deployment := stock.deploy(ENGINE, {})) as session:
        session.sweep("in use")
        assert deployment.readers["boardSnapshot"]() is not None

        deployment.send(session.model, Intent("register", "player 1", {}))
        assert deployment.readers["boardSnapshot"]() is None
        assert deployment.readers["feedCursor"]()[-1] == 2
        assert deployment.readers["boardSnapshot"]() is not None

        deployment.engine.set_block(session.model.block + 1, session.model.now)
        assert deployment.readers["feedCursor"]() is None
        assert deployment.readers["boardSnapshot"]() is None


def test_a_forgotten_step_leaves_the_chain_at_the_time_that_a_sweep_expects(stock):
    with Session(GAME, stock.deploy(ENGINE, {})) as session:
        session.sweep("in use")
        session.wait(100 * 86_400, 5)
        assert not session.act("claim", "stranger", {})
        session.forget_last_step()
        session.sweep("in use")

        assert session.divergences == []
