import json
from pathlib import Path

import pytest

from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, Trace, TraceError, dump_trace, load_trace
from support.mutants import plant

GAME = load_game("swarmopoly")
SAMPLE = Path(__file__).parent.parent / "fixtures" / "trace-v1.json"


def test_a_stored_trace_of_version_1_still_shows_its_fault(tmp_path):
    trace = GAME.fit(load_trace(SAMPLE))

    faulty = Subject.compile(GAME, plant(tmp_path, "rent split"))
    assert trace.clause in replay(faulty, "py-evm", trace.setup, trace.steps).last.clauses
    sound = replay(Subject.compile(GAME), "py-evm", trace.setup, trace.steps)
    assert sound.divergences == []
    assert all(sound.took_effect)


def test_a_trace_survives_its_file_with_every_digit(tmp_path):
    steps = (
        Intent("deposit", "player 1", {"amount": 2**140 + 1}, seconds=5, blocks=1),
        Intent("commit", "player 1", {"dice": (3, 4), "card": "jail"}),
    )
    trace = Trace("swarmopoly", {"currency": "standard", "owner": "contract"}, steps)
    (tmp_path / "t.json").write_text(dump_trace(trace))

    assert GAME.fit(load_trace(tmp_path / "t.json")) == trace
    assert f'"{2**140 + 1}"' in dump_trace(trace)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "upgrade Referee"),
        ({"steps": [{"actor": "owner", "action": "steal"}]}, "unknown action in step 1"),
        ({"steps": [{"actor": "nobody", "action": "join"}]}, "unknown actor in step 1"),
        ({"steps": [{"actor": "owner", "action": "deposit"}]}, "amount: Field required"),
        ({"steps": [{"actor": "owner", "action": "join", "args": {"x": 1}}]}, "x: Extra inputs"),
        ({"steps": [{"actor": "owner", "action": "join", "seconds": -1}]}, "step 1: seconds"),
        ({"setup": {"currency": "gold"}}, "unknown setup of currency"),
        ({"conventions": {"rent_scale": 0}}, "rent_scale must be at least 1"),
        ({"conventions": {"rent_skale": 1}}, "no parameter 'rent_skale'"),
    ],
)
def test_a_bad_trace_is_refused_with_its_cause(change, message, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))

    with pytest.raises(TraceError, match=message):
        GAME.fit(load_trace(tmp_path / "t.json"))
