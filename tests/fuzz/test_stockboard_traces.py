import json
from pathlib import Path

import pytest

from referee.chain.evm.engines import resolve_engine
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import TraceError, dump_trace, load_trace
from referee.fuzz.search.shard import Shard
from referee.fuzz.stockboard.moves import Moves
from support.stockboard_mutants import plant

GAME = load_game("stockboard")
SAMPLE = Path(__file__).parent.parent / "fixtures" / "trace-v1-stockboard.json"


def test_a_stored_trace_of_version_1_still_shows_its_fault(tmp_path):
    trace = GAME.fit(load_trace(SAMPLE))

    faulty = Subject.compile(GAME, plant(tmp_path, "rent"))
    assert trace.clause in replay(faulty, "py-evm", trace.setup, trace.steps).last.clauses
    sound = replay(Subject.compile(GAME), "py-evm", trace.setup, trace.steps)
    assert sound.divergences == []
    assert all(sound.took_effect)


@pytest.mark.revm
def test_every_kind_of_step_survives_its_file_is_told_and_replays(tmp_path):
    subject, engine = Subject.compile(GAME), resolve_engine("auto")
    moves = Moves(Shard(subject, engine, seed=0, budget=10**9), {})
    with moves.session as session, moves.guarded():
        moves.sweep("in use")
        for scenario in GAME.search.targeted:
            scenario.play(moves)
    trace = GAME.fit(subject.trace({}, session.steps))
    (tmp_path / "t.json").write_text(dump_trace(trace))

    assert {step.action for step in trace.steps} == GAME.spec.actions.keys()
    assert GAME.fit(load_trace(tmp_path / "t.json")) == trace
    assert not any("{" in GAME.narrate(step) for step in trace.steps)
    again = replay(subject, engine, trace.setup, trace.steps)
    assert again.took_effect == session.took_effect
    assert again.divergences == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": [{"actor": "player 1", "action": "commit", "args": {"steps": 13}}]}, "steps"),
        ({"steps": [{"actor": "player 1", "action": "commit", "args": {"card": 16}}]}, "card"),
        ({"setup": {"quote": "gold"}}, "unknown setup of quote"),
        ({"conventions": {"halt_square": 3}}, "the special squares must all differ"),
        ({"conventions": {"card_coins": [0]}}, "card_coins needs 12 values"),
        ({"conventions": {"curve_shares": 0}}, "curve_shares must be at least 1"),
    ],
)
def test_a_bad_trace_is_refused_with_its_cause(change, message, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))

    with pytest.raises(TraceError, match=message):
        GAME.fit(load_trace(tmp_path / "t.json"))
