"""Errors in a user's own Python."""

from pathlib import Path

import pytest

from support.command import read_report, referee

pytestmark = pytest.mark.revm

HIVE = Path(__file__).parents[2] / "examples" / "hive"
INVARIANT = """from referee.extending import invariant

@invariant("MINE-1", "The pot holds little.")
def RULE(state):
    {}
"""


def check(folder, body, *options):
    (folder / "mine.py").write_text(INVARIANT.format(body))
    options = ("--invariants", "mine.py:RULE", "--only", "fuzz", "--out", "out", *options)
    return referee("check", "swarmopoly", *options, cwd=folder)


@pytest.mark.parametrize(
    ("body", "error", "workers"),
    [
        ("1 / 0", "ZeroDivisionError", 1),
        ("state.rows('x')", "ValueError", 2),
        ("exit()", "SystemExit", 1),
    ],
)
def test_an_error_in_an_invariant_names_its_line(tmp_path, body, error, workers):
    run = check(tmp_path, body, "--calls", 10_000, "--workers", workers)

    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert f"mine.py:5: {error}" in run.stderr


def test_an_error_in_a_binding_names_its_line(tmp_path):
    text = (HIVE / "binding.py").read_text()
    broken = "class Broken(HiveBinding):\n    def call(self, *_):\n        return {}['x']\n"
    (tmp_path / "mine.py").write_text(text + broken)
    options = ("--config", HIVE / "referee.toml", "--binding", "mine.py:Broken", "--only", "fuzz")
    run = referee("check", *options, "--calls", 100, cwd=tmp_path)

    assert run.returncode == 2
    assert f"mine.py:{len(text.splitlines()) + 3}: KeyError" in run.stderr


@pytest.mark.parametrize(("most", "status"), [(10**18, "broken"), (2**255, "exercised")])
def test_an_assert_is_a_claim(tmp_path, most, status):
    check(tmp_path, f"assert state.gained('the pot', 'IMD') < {most}, 'it is rich'", "--calls", 500)

    (game,) = read_report(tmp_path / "out")["games"]
    assert game["clauses"][-1]["status"] == status
    found = [
        (e["differences"][0]["subject"], e["confirmed"], bool(e["trace"])) for e in game["findings"]
    ]
    assert found == [("it is rich", True, True)] * (status == "broken")
