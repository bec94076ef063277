"""The example of docs/own-parts.md, as it stands."""

import pytest

from support.games import Project, files_of

PARTS = "race/parts.py"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path, "race", files=files_of("new-game.md") | files_of("own-parts.md"))
    project.entry_point = "race.parts:GAME"
    return project


def test_the_race_passes_with_its_own_parts(project):
    run = project.check()
    assert run.returncode == 0, run.stdout + run.stderr
    assert project.proofs()["first_pot"] == "proved"


def test_its_case_is_not_reached_without_its_scenario(project):
    project.edit(PARTS, ", *TARGETED]", "]")
    assert project.check("--only", "fuzz", calls=300).returncode == 3
    assert project.statuses()["RACE-win"] == "unexercised"


def test_its_monitor_and_its_theorem_can_fail(project):
    project.edit(PARTS, "self.claimed, self.staked,", "self.claimed, self.staked // 10,")
    project.edit(PARTS, "game.pot, 100", "game.pot, 99")
    assert project.check("--only", "fuzz,prove", calls=300).returncode == 1
    assert project.statuses()["RACE-claim"] == "broken"
    assert project.proofs()["first_pot"] == "refuted"
