import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from referee.cli import main
from referee.fuzz.game.extensions import code_hash, extended_game
from support.command import REFEREE, environment, referee

QUICK = ("mutate", "swarmopoly", "--generated", "--calls", "300", "--workers", "1", "--out", "out")


def results(folder):
    return json.loads((folder / "out" / "mutation-swarmopoly.json").read_text())


def by_id(folder):
    return {each["id"]: each for each in results(folder)["mutants"]}


@pytest.fixture(scope="module")
def interrupted(tmp_path_factory):
    """A run that got Ctrl-C after its first mutant."""
    folder = tmp_path_factory.mktemp("interrupted")
    command = [*REFEREE, *QUICK, "--sample", "50"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment(), **pipes) as process:
        next(line for line in process.stderr if line.startswith("[1/"))
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    return folder


def test_a_run_resumes_and_judges_the_claims_of_equivalence(interrupted, tmp_path):
    shutil.copytree(interrupted / "out", tmp_path / "out")
    earlier = by_id(tmp_path)
    killed = next(id for id, each in earlier.items() if each["status"] == "killed")
    (tmp_path / "same.toml").write_text(
        "".join(f'[[equivalent]]\nid = "{id}"\nreason = "Alike."\n' for id in (killed, "nobody"))
    )
    options = ("--sample", "2", "--equivalent", "same.toml", "--min-score", "0")
    done = referee(*QUICK, *options, cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    assert "unmutated" not in done.stderr and killed not in done.stderr
    assert by_id(tmp_path)[killed]["trials"] == earlier[killed]["trials"]
    assert sum(each["status"] != "left-out" for each in by_id(tmp_path).values()) == 2
    assert f"Wrong claim: {killed}" in done.stdout
    assert "Unknown id: nobody" in done.stdout
    assert "Raw score" in (tmp_path / "out" / "mutation-swarmopoly.md").read_text()


def test_other_conditions_start_anew_and_a_diverging_original_ends_it(interrupted, tmp_path):
    shutil.copytree(interrupted / "out", tmp_path / "out")
    done = referee(*QUICK, "--param", "max_salary_bps=0", "--param", "min_season=1", cwd=tmp_path)
    assert done.returncode == 3, done.stderr
    assert "Starting anew" in done.stderr and "differ in parameters" in done.stderr
    assert "already diverge" in done.stdout
    assert results(tmp_path)["mutants"] == []


def test_results_are_not_kept_across_a_change_to_python_code(tmp_path):
    source = Path(__file__).parents[2] / "examples" / "hive"
    binding = f"{shutil.copytree(source, tmp_path / 'hive') / 'binding.py'}:HiveBinding"
    game = extended_game("swarmopoly", binding, ())
    before = code_hash(game)
    (tmp_path / "hive" / "helper.py").write_text("FEE = 2")
    assert code_hash(game) != before


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--known", "--generated"], "not both"),
        (["--known", "--contracts", "."], "reference contracts only"),
        (["--known", "--sample", "3"], "--sample"),
        (["--min-score", "nan"], "percentage"),
        (["--equivalent", "absent.toml"], "cannot read"),
        (["--equivalent", "none.toml"], "reason"),
        (["--equivalent", "blank.toml"], "reason"),
        (["--equivalent", "twice.toml"], "twice"),
        (["--equivalent", "broken.toml"], "not TOML"),
    ],
)
def test_bad_usage_is_refused(options, problem, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    claim = '[[equivalent]]\nid = "0123456789ab"\n'
    (tmp_path / "none.toml").write_text(claim)
    (tmp_path / "blank.toml").write_text(f'{claim}reason = " "\n')
    (tmp_path / "twice.toml").write_text(f'{claim}reason = "Alike."\n' * 2)
    (tmp_path / "broken.toml").write_text("[[")
    with pytest.raises(SystemExit) as ending:
        main(["mutate", "swarmopoly", *options])
    assert ending.value.code == 2
    assert problem in capsys.readouterr().err
