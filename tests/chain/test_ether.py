import pytest

from referee.chain.abi.codec import encode_dynamic, encode_words
from referee.chain.engine import Log
from referee.chain.ether import ETHER, TRANSFER_TOPIC, ether_logs
from referee.chain.evm.engines import new_engine, new_recorder, trace_again
from referee.fuzz.game.world import compile_fixtures

ALICE, BOB = 0xA11CE, 0xB0B0B


def moved(source, target, amount):
    return Log(ETHER, (TRANSFER_TOPIC, source, target), encode_words(amount))


@pytest.fixture
def engine(name):
    engine = new_engine(name)
    engine.set_balance(ALICE, 100)
    return engine


@pytest.fixture
def wallet(engine):
    return engine.deploy(ALICE, compile_fixtures().artifact("EtherWallet").initcode)


def test_the_logs_add_up_to_each_gain():
    logs = list(ether_logs({1: -5, 2: -4, 3: 7, 4: 1, 5: 0}))
    assert logs == [moved(1, 3, 5), moved(2, 4, 1), moved(2, 3, 2), moved(2, 0, 1)]


def test_ether_that_is_sent_shows_in_the_logs_and_goes_back_with_a_snapshot(engine, wallet):
    engine.snapshot()
    assert engine.transact(ALICE, wallet, b"", 30).logs == [moved(ALICE, wallet, 30)]
    engine.transact(ALICE, wallet, encode_dynamic("arm(uint256,uint256,bytes)", 10, 0, b""))
    assert engine.transact(ALICE, wallet, encode_words(BOB)).logs == [moved(wallet, BOB, 10)]
    assert list(map(engine.balance, (ALICE, wallet, BOB))) == [70, 20, 10]
    engine.revert()
    assert list(map(engine.balance, (ALICE, wallet, BOB))) == [100, 0, 0]


def test_a_refused_call_moves_none(engine, wallet):
    assert engine.transact(ALICE, wallet, encode_words(BOB), 30) == (False, b"", [])
    assert engine.balance(ALICE) == 100


@pytest.mark.filterwarnings("ignore:SELFDESTRUCT")
def test_a_witness_has_the_ether_to_run_again(name, engine, wallet):
    engine.transact(ALICE, wallet, b"", 30)
    engine.recorder = new_recorder(name, lambda code: 0 if code else None)
    outcome = engine.transact(ALICE, wallet, encode_dynamic("force(address,uint256)", BOB, 30))
    assert outcome.logs == [moved(wallet, BOB, 30)]
    [witness] = engine.recorder.take_witnesses()
    assert trace_again(name, "cancun", witness).ok
    assert not trace_again(name, "cancun", witness._replace(balances=())).ok
