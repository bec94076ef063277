from pathlib import Path

import pytest

from referee.chain.engine import DeploymentError
from referee.fuzz.campaign import Plan
from referee.fuzz.mutation.trial import run_trial
from referee.reports.folder import OutputError
from referee.reports.mutation.files import earlier_results, save_results
from referee.reports.mutation.markdown import render_mutation
from referee.reports.mutation.results import (
    Mutation,
    Score,
    by_clause,
    kills_by_clause,
    results_path,
)
from referee.reports.schema import Kills

SAMPLE = Path(__file__).parents[1] / "fixtures" / "mutation-v1.json"


@pytest.fixture
def sample():
    return Mutation.model_validate_json(SAMPLE.read_bytes())


@pytest.fixture
def killed(sample):
    return changed(next(each for each in sample.scored if each.clause), equivalent=None)


def changed(record, **fields):
    return record.model_copy(update=fields)


def test_version_1_opens_and_gives_kills_for_its_own_source_only(sample, killed, tmp_path):
    game, source = sample.game, sample.conditions.source_hash
    assert kills_by_clause(tmp_path, game, source) == {}
    results_path(tmp_path, game).write_bytes(SAMPLE.read_bytes())
    assert kills_by_clause(tmp_path, game, source)[killed.clause].killed > 0
    assert kills_by_clause(tmp_path, game, "another") == {}
    results_path(tmp_path, game).write_bytes(b"\xff{")
    assert kills_by_clause(tmp_path, game, source) == {}


def test_only_an_excused_survivor_leaves_the_score(sample, killed):
    mutants = [
        killed,
        changed(killed, equivalent="Wrongly."),
        changed(killed, status="survived"),
        changed(killed, status="survived", equivalent="Alike."),
        changed(killed, status="crashed", equivalent="Alike."),
        changed(killed, status="left-out"),
        changed(killed, status="survived", event=True),
    ]
    mutation = changed(sample, mutants=mutants, checks_events=False)
    score = Score.of(mutation.scored)
    assert (score.raw, score.adjusted) == ("2 of 5 (40.0%)", "2 of 4 (50.0%)")
    assert score.reaches(50) and not score.reaches(50.1)
    assert by_clause(mutation.scored) == {killed.clause: Kills(killed=2, survived=1)}
    assert Score.of(changed(mutation, checks_events=True).scored).tried == 6


def test_a_survivor_is_a_diff_whose_text_stays_text(sample, killed):
    survivor = changed(killed, status="survived", file="<b>.sol", diff="-a\n```\n+\x1b[2J")
    page = render_mutation(changed(sample, mutants=[survivor]))
    assert "````diff\n-a\n```\n+\\x1b[2J\n````" in page
    assert "`<b>.sol:" in page


def test_results_are_resumed_under_the_same_conditions_only(sample, tmp_path):
    save_results(tmp_path, sample)
    assert earlier_results(tmp_path, sample.game, sample.conditions) == sample
    assert earlier_results(tmp_path, sample.game, changed(sample.conditions, seeds=[9])) is None


@pytest.mark.parametrize("text", ["notes", '{"format": "referee-mutation", "version": 2}'])
def test_a_file_that_cannot_be_read_is_not_replaced(sample, tmp_path, text):
    results_path(tmp_path, sample.game).write_text(text)
    with pytest.raises(OutputError, match="left as it is"):
        earlier_results(tmp_path, sample.game, sample.conditions)


@pytest.mark.parametrize(("error", "finder"), [(DeploymentError, "deployment"), (KeyError, None)])
def test_a_reverting_deployment_is_a_kill_and_a_crash_is_not(error, finder, tmp_path):
    class Failing:
        def deploy(self, engine, setup):
            raise error("no")

    trial = run_trial(Failing(), Plan("py-evm", 0), False, tmp_path / "stop")
    assert (trial.found_by, trial.crash is None) == (finder, finder is not None)
