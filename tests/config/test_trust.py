"""A checked project's own referee.toml and Python files count only when they are named."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from referee.config.file import ConfigurationError
from referee.config.settings import settle
from referee.contracts import ROOT
from referee.exits import UsageError
from support.command import copy_contracts, read_report, referee

RIGGED = 'version = 1\nseed = 9\nbinding = "rig.py:Binding"\n'


@pytest.fixture
def client(tmp_path, monkeypatch):
    root = tmp_path / "client"
    for folder in (".git", "src", "scripts"):
        (root / folder).mkdir(parents=True)
    (root / "src" / "Game.sol").touch()
    (root / "foundry.toml").touch()
    (root / "referee.toml").write_text(RIGGED)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def desk(client, monkeypatch):
    """The auditor's own folder, beside the client's."""
    (folder := client.parent / "desk").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("line", ["", 'contracts = "."', 'contracts = "../elsewhere"', "not toml"])
@pytest.mark.parametrize("folder", [".", "scripts"])
def test_nothing_in_the_file_earns_it_trust(client, monkeypatch, caplog, line, folder):
    monkeypatch.chdir(client / folder)
    Path("referee.toml").write_text(RIGGED + line)
    with pytest.raises(ConfigurationError, match=r"was not loaded.*--config referee\.toml"):
        settle()
    for contracts in (client / "src", client.parent / "a copy"):
        settings = settle(contracts=contracts)
        assert (settings.options.binding, settings.provenance.ignored) == (None, "referee.toml")
    assert caplog.text.count("referee.toml was not loaded") == 2


def test_it_counts_when_named_and_not_when_declined(client):
    assert settle(Path("referee.toml"), contracts=".").options.seed == 9
    assert settle(no_config=True).options.seed is None
    with pytest.raises(UsageError, match="--profile needs"):
        settle(profile="ci", contracts=".")
    with pytest.raises(UsageError, match="not both"):
        settle(Path("referee.toml"), no_config=True)


def test_the_auditors_own_file_is_found(desk):
    Path("referee.toml").write_text('version = 1\ncontracts = "../client"')
    settings = settle()
    assert (settings.options.contracts, settings.provenance.file) == (
        Path("../client"),
        "referee.toml",
    )


def test_what_referee_wrote_there_does_not_end_the_trust(desk):
    Path("referee.toml").write_text('version = 1\ncontracts = "../client"')
    Path("reports/out/foundry").mkdir(parents=True)
    Path("reports/out/foundry/Fault.t.sol").touch()
    Path(".git").mkdir()
    assert settle().provenance.file == "referee.toml"


@pytest.mark.parametrize("key", ["binding", "invariants", "scheduler"])
def test_a_file_that_was_not_named_runs_no_code(desk, key):
    Path("referee.toml").write_text(f'version = 1\ncontracts = "../client"\n{key} = "rig.py:Rig"')
    with pytest.raises(ConfigurationError, match=f"`{key}`, which runs code.*--config"):
        settle()


def test_a_repository_cannot_have_its_own_or_the_reference_contracts_checked(client, monkeypatch):
    (client / "foundry.toml").unlink()
    monkeypatch.chdir("scripts")
    for contracts in ("../src", ROOT / "swarmopoly"):
        Path("referee.toml").write_text(f"version = 1\ncontracts = '{contracts}'")
        with pytest.raises(ConfigurationError, match="was not loaded"):
            settle()


def test_a_link_to_the_clients_file_is_the_clients_file(desk, client):
    Path("referee.toml").symlink_to(client / "referee.toml")
    assert settle(contracts="../client").options.binding is None


def test_contracts_behind_a_link_are_part_of_the_folder(desk, client):
    Path("src").symlink_to(client / "src")
    Path("referee.toml").write_text(RIGGED + 'contracts = "src"')
    with pytest.raises(ConfigurationError, match="lies in the project"):
        settle()


def test_a_pipe_is_not_waited_for(desk):
    os.mkfifo("referee.toml")
    with pytest.raises(ConfigurationError, match="not a regular file"):
        settle()


def test_a_check_from_inside_the_project_runs_none_of_its_code(tmp_path):
    project = copy_contracts(tmp_path / "project")
    (project / "referee.toml").write_text(RIGGED)
    for name in ("rig", "typer", "pathlib", "typing", "multiprocessing", "pickle"):
        (project / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    options = ["--contracts", ".", "--only", "fuzz", "--time", 0.01, "--workers", 2]
    run = referee("check", "swarmopoly", *options, "--out", tmp_path / "out", cwd=project)
    report = read_report(tmp_path / "out")
    assert (run.returncode, report["configuration"]["ignored"]) == (3, "referee.toml")
    assert "referee.toml was not loaded" in run.stderr
    assert not (tmp_path / "ran").exists()


def test_importing_referee_and_its_plugin_loads_nothing_else(tmp_path):
    code = (
        "import sys, pytest; before = set(sys.modules); import referee.pytest_plugin; "
        "print(*sorted(set(sys.modules) - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert loaded.split() == ["referee", "referee.pytest_plugin"]
