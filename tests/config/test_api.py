import inspect
import subprocess
import sys

import pytest

import referee
from referee.config.flags import CheckFlags
from referee.config.options import Options
from referee.reports.folder import OutputFolder

SCRIPT = """
import sys
from concurrent.futures import ThreadPoolExecutor
import referee, referee.contracts

GAME = referee.contracts.ROOT / "swarmopoly"

def check(seed):
    return referee.check("swarmopoly", contracts=GAME, only="fuzz", calls=5, seed=seed)

first, second = ThreadPoolExecutor(2).map(check, [1, 1])
assert isinstance(first, referee.Report) and first.verdict == "incomplete"
assert first.games[0].fuzz.digest == second.games[0].fuzz.digest
assert not any(each.trace for each in first.games[0].weaknesses)
"""


def test_an_unguarded_script_checks_from_threads_in_silence(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    # It is not loaded, which is worth a warning on the command line.
    (tmp_path / "referee.toml").write_text("version = 1")
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, check=False
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["referee.toml", "script.py"]


def test_each_option_is_a_flag_and_a_keyword_of_the_same_name():
    """They are passed on by name, so a misnamed one would be ignored."""
    shared = {*Options.model_fields, "config", "no_config", "profile", "out", "save_smt"}
    shared |= {"rpc", "address", "block", "player", "from_block"}
    assert set(inspect.signature(CheckFlags).parameters) == shared | {"verbose"}
    assert set(inspect.signature(referee.check).parameters) == shared - {"game"} | {"games"}


def test_it_writes_the_report_that_it_returns(tmp_path):
    report = referee.check("swarmopoly", only=["fuzz"], calls=5, no_config=True, out=str(tmp_path))
    assert referee.Report.model_validate_json((tmp_path / "report.json").read_text()) == report


@pytest.mark.parametrize(
    ("game", "options", "error"),
    [
        ("chess", {}, referee.UnknownGameError),
        ("swarmopoly", {"calls": 0}, referee.UsageError),
        ("swarmopoly", {"calls": 5, "time": "1h"}, referee.UsageError),
        ("swarmopoly", {"engine": "geth"}, referee.UsageError),
        ("swarmopoly", {"parameters": {"nothing": 1}}, referee.UsageError),
        ("swarmopoly", {"config": "absent.toml"}, referee.ConfigurationError),
        ("swarmopoly", {"contracts": "absent"}, referee.BuildError),
        ("swarmopoly", {"binding": "absent.py:Binding"}, referee.ExtensionError),
    ],
)
def test_an_error_leaves_no_earlier_verdict(tmp_path, monkeypatch, game, options, error):
    monkeypatch.chdir(tmp_path)
    OutputFolder(tmp_path).publish('{"schema_version": 1, "verdict": "pass"}')
    with pytest.raises(error):
        referee.check(game, out=tmp_path, **options)
    assert not (tmp_path / "report.json").exists()
