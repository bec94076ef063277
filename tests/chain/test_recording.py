"""What each engine reports of bytecode small enough to work out by hand."""

from itertools import product

import pytest

from referee.chain.abi.codec import encode_words
from referee.chain.bytecode import Op
from referee.chain.evm.engines import new_engine, new_recorder, state_of, trace_again
from referee.chain.evm.recording import DECIDING, Comparison, Frame, outcome

SENDER, CODE, OTHER = 0xA11CE, 0xC0DE, 0xD0
MAX, LEAST = 2**256 - 1, 2**255
EDGES = (0, 1, 2, 30, 31, 32, 127, 128, 254, 255, 256, 257, 2**64 - 1, 2**64, LEAST - 1, LEAST, MAX)
# Copies the first word of its data to slot 1, after reading slot 2.
STORE = bytes.fromhex("600254505f35600155")


def recording(name, code):
    """An engine with this code, which is recorded as number 7."""
    engine = new_engine(name)
    engine.set_code(CODE, code)
    engine.recorder = new_recorder(name, {code: 7}.get)
    return engine


def decide(name, opcode, *pairs):
    engine = recording(name, bytes.fromhex("6020355f35") + bytes([opcode]))
    for pair in pairs:
        engine.view(CODE, encode_words(*pair))
    return engine.recorder.comparisons()


@pytest.mark.parametrize(
    ("opcode", "false", "true"),
    [
        (Op.JUMPI, (9, 0), (9, LEAST)),
        (Op.LT, (MAX, 0), (0, MAX)),
        (Op.GT, (5, 5), (MAX, 0)),
        (Op.SLT, (0, MAX), (LEAST, LEAST - 1)),
        (Op.SGT, (MAX, 0), (LEAST - 1, LEAST)),
        (Op.EQ, (2**64, 0), (MAX, MAX)),
        (Op.ISZERO, (LEAST, 0), (0, 0)),
        (Op.AND, (255, 254), (255, 256)),
        (Op.AND, (MAX, 255), (2**64, 2**64 - 1)),
        (Op.AND, (4, 3), (6, 3)),
        (Op.SIGNEXTEND, (0, 127), (0, 128)),
        (Op.SIGNEXTEND, (31, LEAST), (30, LEAST)),
        (Op.MOD, (4, 5), (5, 5)),
        (Op.DIV, (4, 5), (0, 0)),
        (Op.SHL, (255, 1), (255, 2)),
        (Op.SHL, (MAX, 0), (MAX, 1)),
        (Op.SHR, (256, MAX), (255, MAX)),
    ],
)
def test_known_outcomes(name, opcode, false, true):
    assert decide(name, opcode, false) == {(7, 5): Comparison((1, 0), false, false)}
    assert decide(name, opcode, true) == {(7, 5): Comparison((0, 1), true, true)}


@pytest.mark.parametrize("opcode", sorted(DECIDING))
def test_edge_operands_have_the_outcome_that_is_defined(name, opcode):
    pairs = list(product(EDGES, [0] if opcode == Op.ISZERO else EDGES))
    for came in (False, True):
        some = [pair for pair in pairs if outcome(opcode, *pair) == came]
        assert decide(name, opcode, *some)[7, 5].outcomes[came] == len(some)


def test_outcomes_add_up_and_each_operand_has_its_own_range(name):
    found = decide(name, Op.LT, (1, 9), (8, 2), (3, 4))
    assert found == {(7, 5): Comparison((1, 2), (1, 2), (8, 9))}


def test_other_code_and_traced_calls_are_not_recorded(name):
    engine = recording(name, bytes.fromhex("5f15"))
    engine.set_code(OTHER, bytes.fromhex("5f1515"))
    assert engine.transact(SENDER, OTHER, b"").ok and engine.trace(SENDER, CODE, b"").ok
    assert (engine.recorder.comparisons(), engine.recorder.take_witnesses()) == ({}, [])


def test_an_error_in_identifying_code_is_raised(name):
    engine = recording(name, STORE)
    engine.recorder = new_recorder(name, {}.__getitem__)
    with pytest.raises(KeyError):
        engine.transact(SENDER, CODE, b"")


@pytest.mark.parametrize(("ending", "after"), [("", 6), ("5f5ffd", 5)], ids=["kept", "reverted"])
def test_accesses_give_each_slot_before_and_after(name, ending, after):
    engine = recording(name, STORE + bytes.fromhex(ending))
    engine.set_storage(CODE, 1, 5)
    engine.transact(SENDER, CODE, encode_words(6))
    assert sorted(engine.accesses()) == [(CODE, 1, 5, after), (CODE, 2, 0, 0)]
    engine.view(OTHER, b"")
    assert engine.accesses() == []


def test_a_witness_is_kept_only_of_what_is_new_and_replays_from_the_state_before(name):
    engine = recording(name, STORE)
    engine.set_block(3, 30)
    engine.set_storage(CODE, 1, 4)
    for value in (5, 6, 6, 6):
        engine.transact(SENDER, CODE, encode_words(value))
    writing, idle = engine.recorder.take_witnesses()
    assert engine.recorder.take_witnesses() == []
    assert (writing.clock, writing.call) == ((3, 30), (SENDER, CODE, encode_words(5), 0))
    assert idle.call[2] == encode_words(6)

    again = state_of(name, "cancun", writing)
    again.transact(*writing.call)
    assert sorted(again.accesses()) == [(CODE, 1, 4, 5), (CODE, 2, 0, 0)]
    assert trace_again(name, "cancun", writing).positions[:7] == [0, 2, 3, 4, 5, 6, 8]


@pytest.mark.parametrize(
    ("ending", "ok"),
    [("", True), ("00", True), ("fe", False), ("0c", False)],
    ids=["runs off the end", "stop", "invalid", "unknown opcode"],
)
def test_a_trace_has_each_step_and_call_and_is_undone(name, ending, ok):
    outer = bytes.fromhex(f"5f5f60015f5f60{OTHER:x}5af1{ending}")
    inner = bytes.fromhex("60095f5560015ff3")
    engine = recording(name, outer)
    engine.set_code(OTHER, inner)
    frame = engine.trace(SENDER, CODE, b"in")
    steps = [0, 2, 3, 4, 6, 7]
    called = Frame(OTHER, inner, b"\0", steps, encode_words(0, 9, 0, 0, 1, 0), [], True, b"\0")
    assert frame._replace(tops=b"") == Frame(
        CODE, outer, b"in", [0, 1, 2, 4, 5, 6, 8, 9, 10], b"", [(7, called)], ok, b""
    )
    assert [frame.top(step) for step in (3, 6, 8)] == [1, OTHER, 1]
    engine.view(OTHER, b"")
    assert engine.accesses() == [(OTHER, 0, 0, 9)]


def test_a_call_that_cannot_pay_its_value_is_a_frame_without_steps(name):
    engine = recording(name, bytes.fromhex(f"5f5f60025f600160{OTHER:x}5af1"))
    refused = Frame(OTHER, b"", bytes(2), [], b"", [], False, b"")
    assert engine.trace(SENDER, CODE, b"").calls == [(7, refused)]
