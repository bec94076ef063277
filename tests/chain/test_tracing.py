"""Coverage of a contract small enough to work out by hand."""

import pytest

from referee.chain.abi.codec import Function
from referee.chain.evm import tracing
from referee.chain.solc.code_map import CodeMap
from referee.chain.solc.compiler import compile_folder

SOURCE = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26; // Offsets are in bytes: ééééééééééééééééééééééééééééééééééé
contract Gate {
    address immutable owner;
    uint256 public total;
    constructor() {
        owner = msg.sender;
    }
    function add(uint256 n) external {
        require(msg.sender == owner, "no");
        if (total > 10) {
            total = n / 2;
        } else {
            total += n;
        }
    }
    function reset() external {
        total = 1;
    }
}
"""
ADD = Function("add(uint256)")


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    (folder / "Gate.sol").write_text(SOURCE, encoding="utf-8")
    return compile_folder(folder)


@pytest.fixture
def tracer(name, build, monkeypatch):
    monkeypatch.setattr(tracing, "fastest_engine", lambda: name)
    return tracing.Tracer(CodeMap(build))


def lines(tracer, marks):
    blocks = [m.program.statements.get(m.position, ()) for m in marks if m.jumped is None]
    return {tracer.code_map.line_of(place) for places in blocks for place in places}


def forks(tracer, marks):
    return {
        tracer.code_map.line_of(m.program.forks[m.position]): m.jumped
        for m in marks
        if m.jumped is not None and m.position in m.program.forks
    }


def test_each_call_is_credited_with_the_lines_and_branches_that_it_ran(tracer, build):
    engine = tracer.new_engine()
    with tracer.recording(engine, afresh=True, views=False) as calls:
        gate = engine.deploy(7, build.artifact("Gate").initcode)
        outcomes = [engine.transact(who, gate, ADD.encode(20)).ok for who in (8, 7, 7)]
        total = engine.view(gate, Function("total()").encode())

    assert (outcomes, int.from_bytes(total)) == ([False, True, True], 10)
    assert [lines(tracer, each) for each in calls] == [{7}, {10}, {10, 11, 14}, {10, 11, 12}]
    _, refused, low, high = (forks(tracer, each) for each in calls)
    assert refused == {10: not low[10]}
    assert high == {10: low[10], 11: not low[11]}


def test_a_path_is_given_once_unless_the_recording_starts_afresh(tracer, build):
    engine = tracer.new_engine()
    gate = engine.deploy(7, build.artifact("Gate").initcode)
    counts = []
    for afresh in (False, False, True):
        with tracer.recording(engine, afresh=afresh) as calls:
            for _ in range(2):
                engine.view(gate, Function("total()").encode())
        counts.append(len(calls))
    assert counts == [1, 0, 1]


def test_a_line_that_never_ran_is_known_to_have_code(tracer, build):
    program = tracer.code_map.program(build.artifact("Gate"), False)
    places = {place for block in program.statements.values() for place in block}
    assert set(map(tracer.code_map.line_of, places)) == {10, 11, 12, 14, 18}
