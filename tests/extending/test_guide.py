"""The files of docs/extending.md, installed outside the checkout and run as a user would."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

from referee import extending
from referee.fuzz.game.definition import game_names, load_game
from support.command import read_report, referee

GUIDE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()
# A block whose first line is a comment with a path is a file.
FILES = dict(re.findall(r"```\w+\n(?:#|//) (\S+)\n(.*?)```", GUIDE, re.DOTALL))
RACE = ("check", "race", "--only", "fuzz", "--calls", 600)
SWARMOPOLY = ("check", "swarmopoly", "--only", "fuzz", "--calls", 150)


class Project:
    def __init__(self, root):
        self.root = root
        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert text.count(old) == 1
        (self.root / name).write_text(text.replace(old, new))

    def run(self, *arguments):
        return referee(*arguments, cwd=self.root / "work", PYTHONPATH=str(self._install()))

    def result(self):
        return read_report(self.root / "work" / "reports" / "out")["games"][0]

    def statuses(self):
        return {each["id"]: each["status"] for each in self.result()["clauses"]}

    def _install(self):
        """Lay out what pip would, which saves building a wheel."""
        site = self.root / "site"
        shutil.copytree(self.root / "race", site / "race", dirs_exist_ok=True)
        project = tomllib.loads((self.root / "pyproject.toml").read_text())["project"]
        info = site / "referee_race-1.0.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        [(group, entries)] = project["entry-points"].items()
        lines = [f"[{group}]", *(f"{name} = {value}" for name, value in entries.items())]
        (info / "entry_points.txt").write_text("\n".join(lines))
        return site


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work").mkdir()
    return Project(tmp_path)


def test_the_guide_uses_only_public_names():
    code = "".join(text for name, text in FILES.items() if name.endswith(".py"))
    assert set(re.findall(r"(?:from|import) (referee\S*)", code)) == {"referee.extending"}
    assert [name for name in extending.__all__ if not hasattr(extending, name)] == []


@pytest.mark.parametrize("game", game_names())
def test_the_guide_lists_every_view(game):
    assert [view.name for view in load_game(game).views if f"`{view.name}`" not in GUIDE] == []


def test_the_race_passes_alike_on_one_worker_and_on_two(project):
    digests = set()
    for workers in (1, 2):
        # The least budget that makes two shards.
        run = project.run(*RACE[:-1], 7_500, "--workers", workers)
        assert run.returncode == 0, run.stdout + run.stderr
        assert list(project.statuses().values()) == ["exercised"] * 7
        digests.add(project.result()["fuzz"]["digest"])
    assert len(digests) == 1


def test_a_planted_fault_is_found_and_replays(project):
    old, new, clause = "winnings += pot", "winnings = pot", "RACE-win"
    project.edit("race/contracts/Race.sol", old, new)
    assert project.run(*RACE).returncode == 1
    [finding] = project.result()["findings"]
    assert (finding["clause"], finding["confirmed"]) == (clause, True)
    assert len(finding["story"]) <= 4

    trace = f"reports/out/{finding['trace']}"
    replay = project.run("replay", trace)
    assert replay.returncode == 1
    assert f"this trace breaks {clause}" in replay.stdout
    project.edit("race/contracts/Race.sol", new, old)
    assert project.run("replay", trace).returncode == 0


@pytest.mark.parametrize(("stage", "said"), [("prove", "proofs"), ("owner", "probing")])
def test_a_stage_that_the_game_has_nothing_for_is_not_run(project, stage, said):
    run = project.run("check", "race", "--only", stage)
    assert (run.returncode, project.result()["verdict"]) == (3, "incomplete"), run.stderr
    assert f"{said} not run" in run.stdout


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("pyproject.toml", "race:GAME", "rice:GAME", "No module named 'rice'"),
        ("race/__init__.py", 'name="race"', 'name="swarmopoly"', "is not a Game with that name"),
    ],
)
def test_a_bad_entry_point_is_a_usage_error(project, name, old, new, message):
    project.edit(name, old, new)
    run = project.run(*RACE)
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_the_guides_invariant_holds_on_swarmopoly(project):
    project.run(*SWARMOPOLY, "--invariants", "../house_rules.py:backed")
    assert project.statuses()["HOUSE-backed"] == "exercised"
    assert project.result()["findings"] == []


def test_a_false_invariant_fails_with_a_trace_that_replays(project):
    project.edit("house_rules.py", 'owed, "IMD")', '2 * owed, "IMD")')
    added = ("--invariants", "../house_rules.py:backed")
    assert project.run(*SWARMOPOLY, *added).returncode == 1
    [finding] = project.result()["findings"]
    assert (finding["clause"], finding["confirmed"]) == ("HOUSE-backed", True)
    replay = project.run("replay", f"reports/out/{finding['trace']}", *added)
    assert replay.returncode == 1
    assert "this trace breaks HOUSE-backed" in replay.stdout
    forgetful = project.run("replay", f"reports/out/{finding['trace']}")
    assert forgetful.returncode == 2
    assert "give its --invariants" in forgetful.stderr


def add_invariant(project, body):
    (project.root / "race" / "extra.py").write_text(
        "from referee.extending import invariant\n"
        f"@invariant('EXTRA', 'A claim.')\ndef extra(state):\n    {body}\n"
    )
    return project.run(*RACE, "--invariants", "race.extra:extra")


@pytest.mark.parametrize(
    ("body", "status", "exit_status"),
    [
        ("state.at_least('held', state.gained('the race', 'COIN'), 0)", "unexercised", 3),
        ("state.at_most('square', max(state.rows('player').values(), default=[0])[0], 1)",
         "exercised", 0),
    ],
)  # fmt: skip
def test_an_invariant_passes_only_if_it_had_something_to_judge(project, body, status, exit_status):
    assert add_invariant(project, body).returncode == exit_status
    statuses = project.statuses()
    assert statuses.pop("EXTRA") == status
    assert set(statuses.values()) == {"exercised"}


def test_an_invariant_that_raises_is_no_pass(project):
    run = add_invariant(project, "state.rows('absent')")
    assert run.returncode == 2
    assert "no view 'absent' can be read in full; there are: ['pot', 'player']" in run.stderr


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("house_rules", "is not of the form module:Name"),
        ("absent.py:backed", "absent.py: FileNotFoundError"),
        ("../house_rules.py:absent", "has nothing named absent"),
        ("race:GAME", "is neither an @invariant nor a list of them"),
    ],
)
def test_a_bad_reference_is_a_usage_error(project, reference, message):
    run = project.run(*RACE, "--invariants", reference)
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr
