"""Each engine against known answers, then the two against each other."""

import gc
import logging
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from referee.chain.abi.codec import Function, decode_words, encode_words, revert_reason, signatures
from referee.chain.engine import CHAIN_ID, DeploymentError, Log, Outcome
from referee.chain.environment import FORKS
from referee.chain.errors import EngineError
from referee.chain.evm.engines import new_engine, new_recorder, resolve_engine, trace_again
from referee.chain.evm.recording import Codes
from referee.chain.hashing import block_hash, keccak
from referee.chain.solc.compiler import compile_folder, pool_manager

ALICE, BOB = 0xA11CE, 0xB0B
STORED = int.from_bytes(keccak(b"Stored(address,uint256,uint256)"))


@pytest.fixture(scope="module")
def build():
    return compile_folder(Path(__file__).with_name("probe"))


@pytest.fixture
def engine(name):
    return new_engine(name)


class Probe:
    def __init__(self, engine, build):
        artifact = build.artifact("Probe")
        self.engine = engine
        self.address = engine.deploy(ALICE, artifact.initcode)
        self.functions = {
            entry["name"]: Function(signature)
            for signature, entry in signatures(artifact.abi).items()
        }

    def send(self, name, *words, sender=ALICE):
        return self.engine.transact(sender, self.address, self.functions[name].encode(*words))

    def read(self, name, *words):
        output = self.engine.view(self.address, self.functions[name].encode(*words))
        return None if output is None else decode_words(output)


@pytest.fixture
def probe(engine, build):
    return Probe(engine, build)


def initcode_returning(size):
    return bytes.fromhex(f"62{size:06x}5ff3")


def test_a_call_gives_its_output_and_only_its_own_logs(probe):
    probe.send("store", 1, 5)
    assert probe.send("store", 1, 6, sender=BOB) == Outcome(
        True, encode_words(5), [Log(probe.address, (STORED, BOB, 1), encode_words(6))]
    )


@pytest.mark.parametrize(
    ("how", "reason"),
    list(
        enumerate(
            ["no", f"Refused({ALICE:#042x}, -7)", "Panic(0x12): division by zero"]
            + ["no revert data"] * 4
        )
    ),
)
def test_reverts_and_halts_fail_and_leave_nothing(probe, build, how, reason):
    outcome = probe.send("storeThenFail", 1, how)
    assert (outcome.ok, outcome.logs) == (False, [])
    assert revert_reason(outcome.data, [build.artifact("Probe").abi]) == reason
    assert probe.read("storeThenFail", 1, how) is None
    assert probe.read("stored", 1) == (0,)
    assert probe.send("swapTransient", 1, 0) == Outcome(True, encode_words(0), [])


@pytest.mark.parametrize(
    "code",
    ["01", "50", "5f56", "600456605b", "5b5f5f56", "0c"],
    ids=["add", "pop", "bad jump", "jump into data", "stack overflow", "unknown opcode"],
)
def test_malformed_code_halts_every_time(engine, code):
    engine.set_code(0xC0DE, bytes.fromhex(code))
    assert [engine.transact(ALICE, 0xC0DE, b"") for _ in range(2)] == [Outcome(False, b"", [])] * 2


def test_a_caught_failure_drops_only_the_inner_logs(probe):
    outcome = probe.send("survive", probe.address, 1, 0)
    assert [log.topics[2] for log in outcome.logs] == [2, 3]
    assert decode_words(outcome.data)[0] == 0


def test_a_view_may_write_but_leaves_nothing(probe):
    assert probe.read("store", 1, 5) == probe.read("store", 1, 6) == (0,)
    assert probe.read("swapTransient", 1, 5) == (0,)
    assert probe.send("swapTransient", 1, 6) == Outcome(True, encode_words(0), [])
    assert probe.read("spawn", 0) == probe.read("spawn", 0)


def test_transient_storage_lasts_one_call(engine, probe, build):
    probe.send("swapTransient", 1, 5)
    assert probe.read("swapTransient", 1, 6) == (0,)
    child = engine.deploy(ALICE, build.artifact("Child").initcode)
    assert engine.view(child, Function("transientValue()").encode()) == encode_words(0)


def test_an_outer_snapshot_undoes_released_ones_and_the_clock(engine, probe, build):
    engine.set_block(10, 100)
    probe.send("store", 1, 1)
    engine.snapshot()
    engine.snapshot()
    engine.set_block(20, 200)
    probe.send("store", 1, 2)
    child = engine.deploy(BOB, build.artifact("Child").initcode)
    engine.release()
    assert (probe.read("stored", 1), probe.read("context")[:2]) == ((2,), (20, 200))
    engine.revert()
    assert (probe.read("stored", 1), probe.read("context")[:2]) == ((1,), (10, 100))
    assert engine.code(child) == b""
    assert engine.deploy(BOB, build.artifact("Child").initcode) == child


def test_the_block_environment(engine, probe):
    engine.set_block(77, 1234)
    expected = (77, 1234, CHAIN_ID, 30_000_000, BOB, BOB, 0, 0, 0, 0, 0, 1)
    assert decode_words(probe.send("context", sender=BOB).data) == expected


def test_blockhash_covers_the_256_blocks_before_this_one(engine, probe):
    engine.set_block(1000, 1)
    for number in (744, 999):
        assert probe.read("hashOf", number) == (int.from_bytes(block_hash(number)),)
    for number in (0, 743, 1000, 1001, 2**64 + 999, 2**256 - 1):
        assert probe.read("hashOf", number) == (0,)


def test_create_addresses_are_ethereums(engine):
    sender = 0x6AC7EA33F8831EA9DCC53393AAA88B25A785DBF0
    assert engine.deploy(sender, b"\x00") == 0xCD234A471B72BA2F1CCF0A70FCABA648A5EECD8D
    engine.transact(sender, BOB, b"")
    with pytest.raises(DeploymentError, match="halted"):
        engine.deploy(sender, b"\xfe")
    assert engine.deploy(sender, b"\x00") == 0x343C43A37D37DFF08AE8C4A11544C718ABB4FCF8


def test_the_code_size_limit(engine):
    assert engine.code(engine.deploy(ALICE, initcode_returning(24_576))) == bytes(24_576)
    for too_large in (initcode_returning(24_577), bytes(49_153)):
        with pytest.raises(DeploymentError, match="24,576"):
            engine.deploy(ALICE, too_large)
    with pytest.raises(DeploymentError, match="24,576"):
        engine.set_code(BOB, bytes(24_577))


def test_a_failed_deployment_says_why(engine, build):
    with pytest.raises(DeploymentError, match="reverted: not today"):
        engine.deploy(ALICE, build.artifact("Unwilling").initcode)
    with pytest.raises(DeploymentError, match="abstract"):
        engine.deploy(ALICE, b"")


def test_set_code_survives_a_revert(engine, probe, build):
    runtime = build.artifact("Probe").runtime
    engine.set_code(0xC0DE, runtime)
    engine.snapshot()
    assert engine.transact(ALICE, 0xC0DE, probe.functions["store"].encode(1, 5)).ok
    engine.revert()
    assert engine.code(0xC0DE) == engine.code(probe.address) == runtime
    assert engine.view(0xC0DE, probe.functions["stored"].encode(1)) == encode_words(0)
    assert probe.read("inspect", 0xC0DE) == (len(runtime), int.from_bytes(keccak(runtime)), 0)


def test_a_contract_can_be_the_sender(engine, probe, build):
    before = probe.read("inspect", probe.address)
    assert probe.send("survive", probe.address, 1, 0, sender=probe.address).ok
    assert revert_reason(probe.send("storeThenFail", 1, 0, sender=probe.address).data) == "no"
    assert engine.code(engine.deploy(probe.address, build.artifact("Child").initcode))
    assert probe.read("inspect", probe.address) == before


def test_uniswaps_pool_manager_deploys(engine):
    manager = engine.deploy(ALICE, pool_manager().initcode + encode_words(BOB))
    assert engine.view(manager, Function("owner()").encode()) == encode_words(BOB)


def test_misuse_is_an_error_and_never_a_revert(engine, probe):
    for close in (engine.revert, engine.release):
        with pytest.raises(EngineError, match="No snapshot"):
            close()
    with pytest.raises(EngineError, match="in use"):
        engine.set_code(probe.address, b"\x00")
    with pytest.raises(EngineError, match="64-bit"):
        engine.set_block(-1, 0)
    with pytest.raises(OverflowError):
        engine.transact(1 << 160, probe.address, b"")
    with pytest.raises(OverflowError):
        engine.view(-1, b"")
    for _ in range(256):
        engine.snapshot()
    with pytest.raises(EngineError, match="snapshots are open"):
        engine.snapshot()
    with pytest.raises(EngineError, match="no snapshot may be open"):
        engine.set_code(BOB, b"\x00")


@pytest.mark.parametrize(
    ("fork", "size"), [("cancun", 2_000_000), ("prague", 750_000), ("osaka", 420_000)]
)
def test_a_call_that_cannot_pay_for_its_data_is_not_a_revert(name, fork, size):
    engine, unaffordable = new_engine(name, fork), b"\xff" * size
    with pytest.raises(EngineError, match="could not run"):
        engine.transact(ALICE, BOB, unaffordable)
    with pytest.raises(EngineError, match="could not run"):
        engine.view(BOB, unaffordable)


@pytest.mark.parametrize("fork", FORKS)
def test_each_call_is_charged_as_a_new_transaction(name, fork, build):
    probe = Probe(new_engine(name, fork), build)
    probe.engine.snapshot()
    used = [decode_words(probe.send("gasToStore", 1, value).data)[1] for value in (1, 2, 2)]
    overhead = used[0] - 22_100
    assert [each - overhead for each in used] == [22_100, 5_000, 2_200]


@pytest.mark.parametrize(("fork", "byte"), [("cancun", 16), ("prague", 40), ("osaka", 40)])
def test_gas_used_has_the_forks_price_of_data_and_the_refund(name, fork, byte):
    engine = new_engine(name, fork)
    engine.transact(ALICE, BOB, b"\xff" * 100)
    assert engine.gas_used == 21_000 + 100 * byte
    engine.set_code(BOB, bytes.fromhex("5f5f55"))
    engine.set_storage(BOB, 0, 1)
    engine.transact(ALICE, BOB, b"")
    assert engine.gas_used == 21_000 + 4 + 5_000 - 4_800


@pytest.mark.parametrize(
    ("fork", "cap"), [("cancun", 30_000_000), ("prague", 30_000_000), ("osaka", 16_777_216)]
)
def test_a_transaction_has_the_forks_gas_cap(name, fork, cap):
    engine = new_engine(name, fork)
    # Its 3 MB of memory cost 19 million gas.
    engine.set_code(BOB, bytes.fromhex("6230000051"))
    assert engine.transact(ALICE, BOB, b"").ok == (fork != "osaka")
    engine.set_code(0xC0DE, b"\xfe")
    engine.transact(ALICE, 0xC0DE, b"")
    assert engine.gas_used == cap


@pytest.mark.parametrize("fork", FORKS)
def test_clz_runs_only_on_osaka(name, fork):
    engine = new_engine(name, fork)
    engine.set_code(BOB, bytes.fromhex("5f351e5f5260205ff3"))
    for word, zeros in {0: 256, 1: 255, 2**64: 191, 2**255 - 1: 1, 2**256 - 1: 0}.items():
        expected = encode_words(zeros) if fork == "osaka" else None
        assert engine.view(BOB, encode_words(word)) == expected
    if fork == "osaka":
        engine.view(BOB, b"")
        assert engine.gas_used == 21_000 + 18 + 5


def test_a_sender_exists_while_its_call_runs(probe):
    empty = int.from_bytes(keccak(b""))
    assert decode_words(probe.send("inspect", BOB, sender=BOB).data) == (0, empty, 0)
    assert probe.read("inspect", BOB) == (0, 0, 0)


def test_what_a_contract_creates_does_not_depend_on_who_sent_the_call(probe):
    for sender in (probe.address, ALICE):
        expected = probe.read("spawn", 0)
        assert decode_words(probe.send("spawn", 0, sender=sender).data) == expected


def random_run(name, fork, build, seed, steps):
    """All that an engine reports of a seeded run of calls, snapshots and clock changes."""
    rng = random.Random(seed)
    engine = new_engine(name, fork)
    engine.recorder = new_recorder(name, Codes(build.artifacts).identify)
    probes = [Probe(engine, build) for _ in range(2)]
    accounts = senders = [0, 1, ALICE, BOB, 2**160 - 1, *(probe.address for probe in probes)]
    depth, answers, witnessed = 0, [], []
    engine.recorder.take_witnesses()
    for _ in range(steps):
        probe, key, dice = rng.choice(probes), rng.randrange(4), rng.random()
        if dice < 0.12:
            engine.snapshot()
            depth += 1
        elif dice < 0.24 and depth:
            rng.choice([engine.revert, engine.release])()
            depth -= 1
        elif dice < 0.30:
            engine.set_block(rng.choice([0, 1, 256, 257, 300, 2**40]), rng.getrandbits(40))
        elif dice < 0.33:
            sender, initcode = rng.choice(senders), build.artifact("Child").initcode
            frame, child = engine.trace(sender, None, initcode), engine.deploy(sender, initcode)
            answers.append((child, engine.code(rng.choice(accounts)), engine.gas_used, frame))
            accounts = [*senders, child]
        else:
            block = probe.read("context")[0]
            call = rng.choice(
                [
                    ("store", key, rng.choice([0, 1, rng.getrandbits(256)])),
                    ("stored", key),
                    ("storeThenFail", key, rng.randrange(7)),
                    ("survive", rng.choice(probes).address, key, rng.randrange(7)),
                    ("storeStatically", key),
                    ("swapTransient", key, rng.randrange(3)),
                    ("logAnonymously", rng.randrange(33)),
                    ("hashOf", block + rng.choice([-257, -256, -255, -1, 0, 1])),
                    ("context",),
                    ("inspect", rng.choice(accounts)),
                    ("trySpawn", key),
                    ("precompiles", key),
                    ("destroy",),
                ]
            )
            sender = rng.choice(senders)
            data = probe.functions[call[0]].encode(*call[1:])
            frame = engine.trace(sender, probe.address, data)
            sends = rng.random() < 0.7
            answer = probe.send(*call, sender=sender) if sends else probe.read(*call)
            answers.append((call, answer, engine.gas_used, sorted(engine.accesses()), frame))
            for witness in engine.recorder.take_witnesses():
                witnessed.append((len(witness.features), witness.clock, witness.call))
                if witness.call == (sender, probe.address, data, 0):
                    assert trace_again(name, fork, witness) == frame
    return answers, witnessed, engine.recorder.comparisons()


@pytest.mark.revm
@pytest.mark.filterwarnings("ignore:SELFDESTRUCT")
@pytest.mark.parametrize(("seed", "fork"), list(enumerate(FORKS)))
def test_the_engines_agree_on_random_calls(build, seed, fork):
    answers, witnessed, comparisons = random_run("revm", fork, build, seed, 500)
    assert (answers, witnessed, comparisons) == random_run("py-evm", fork, build, seed, 500)
    assert {each[1].ok for each in answers if isinstance(each[1], Outcome)} == {True, False}
    assert witnessed and comparisons


def test_memory_is_flat_across_outer_reverts(engine, probe):
    def memory_after(keys):
        for key in keys:
            engine.snapshot()
            engine.snapshot()
            probe.send("store", key, 1)
            engine.release()
            engine.revert()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        settled = memory_after(range(20))
        assert memory_after(range(20, 220)) - settled < 5_000
    finally:
        tracemalloc.stop()


@pytest.mark.revm
def test_auto_prefers_revm_and_leaves_py_evm_unloaded():
    script = (
        "import sys; from referee.chain.evm.engines import new_engine;"
        "print(new_engine('auto').name, 'eth' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "revm False\n"


def test_without_revm_auto_falls_back_and_revm_is_refused(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "referee.chain._revm", None)
    with caplog.at_level(logging.WARNING, logger="referee"):
        assert resolve_engine("auto") == "py-evm"
    assert "using py-evm" in caplog.text
    with pytest.raises(EngineError, match="was not built"):
        resolve_engine("revm")


def test_an_unknown_engine_is_refused():
    with pytest.raises(EngineError, match="geth"):
        new_engine("geth")


@pytest.mark.revm
def test_a_reading_is_outdated_by_a_write_to_what_it_read_and_by_no_other(build):
    probe = Probe(new_engine("revm"), build)
    readings = probe.engine.readings

    def lasts(number, name, *key):
        readings.start_reading(number)
        probe.read(name, *key)
        return readings.end_reading()

    assert lasts(1, "stored", 1) and lasts(2, "stored", 2)
    probe.send("store", 3, 30)
    probe.send("storeThenFail", 1, 0)
    assert readings.take_outdated() == []
    probe.engine.snapshot()
    probe.send("store", 2, 20)
    assert readings.take_outdated() == [2]
    assert lasts(2, "stored", 2)
    probe.engine.revert()
    assert readings.take_outdated() == [2]
    probe.send("spawn", 0)
    assert sorted(readings.take_outdated()) == [1, 2]
    assert not (lasts(3, "context") or lasts(4, "hashOf", 1) or lasts(5, "inspect", BOB))
