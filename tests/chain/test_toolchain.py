"""Installing and choosing tools, against stand-ins on PATH."""

import logging
import os
import shutil
import subprocess
import sys

import pytest

from referee.chain.errors import BuildError
from referee.chain.solc.toolchain import OPENZEPPELIN, library_folder, solc_executable

NODE = shutil.which("node")

FAKE_NPM = """
import os, pathlib, signal, sys, time
with open(os.environ["NPM_CALLS"], "a") as calls:
    print(*sys.argv[1:], file=calls)
name, _, version = sys.argv[-1].rpartition("@")
package = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "node_modules", name)
package.mkdir(parents=True)
(package / "package.json").write_text("{}")
ending = os.environ.get("NPM_ENDING")
if ending == "error":
    sys.exit("npm error network is down")
if ending == "killed":
    os.kill(os.getppid(), signal.SIGKILL)
    sys.exit()
if ending == "slow":
    time.sleep(1)
(package / "index.js").write_text(f"exports.version = () => '{version}+commit.abcdef12'")
"""

INSTALL = [
    sys.executable,
    "-c",
    "from referee.chain.solc.toolchain import OPENZEPPELIN, library_folder;"
    "print((library_folder(OPENZEPPELIN) / 'index.js').exists())",
]


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """The only folder on PATH, beside an empty cache."""
    folder = tmp_path / "my tools"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    return folder


@pytest.fixture
def npm_calls(tools, tmp_path, monkeypatch):
    (tmp_path / "npm.py").write_text(FAKE_NPM)
    program(tools / "npm", f'exec "{sys.executable}" "{tmp_path / "npm.py"}" "$@"')
    calls = tmp_path / "calls"
    calls.touch()
    monkeypatch.setenv("NPM_CALLS", str(calls))
    return lambda: calls.read_text().splitlines()


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def solc_answering(version):
    return f"echo 'Version: {version}+commit.8a97fa7a.Linux.g++'"


def test_a_package_is_installed_once_alone_and_announced(npm_calls, caplog):
    with caplog.at_level(logging.INFO, logger="referee"):
        assert library_folder(OPENZEPPELIN) == library_folder(OPENZEPPELIN)
    (call,) = npm_calls()
    assert "--ignore-scripts" in call
    assert call.endswith(" @openzeppelin/contracts@5.1.0")
    assert caplog.text.count("Installing @openzeppelin/contracts@5.1.0") == 1


def test_two_runs_at_once_share_one_complete_install(npm_calls, monkeypatch):
    monkeypatch.setenv("NPM_ENDING", "slow")
    runs = [subprocess.Popen(INSTALL, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == ["True\n", "True\n"]
    assert len(npm_calls()) == 1


def test_a_killed_install_is_done_again(npm_calls, tmp_path):
    killed = subprocess.run(INSTALL, env={**os.environ, "NPM_ENDING": "killed"}, check=False)
    assert killed.returncode < 0
    assert (library_folder(OPENZEPPELIN) / "index.js").exists()
    assert len(npm_calls()) == 2
    assert list((tmp_path / "my cache" / "packages").glob("*draft*")) == []


def test_a_failed_install_says_why_and_is_tried_again(npm_calls, monkeypatch):
    monkeypatch.setenv("NPM_ENDING", "error")
    with pytest.raises(BuildError, match=r"(?s)Could not install.*network is down.*run again"):
        library_folder(OPENZEPPELIN)
    monkeypatch.delenv("NPM_ENDING")
    assert (library_folder(OPENZEPPELIN) / "index.js").exists()


def test_missing_node_and_npm_are_named(tools):
    with pytest.raises(BuildError, match=r"`npm` is not on PATH.*Install Node\.js"):
        library_folder(OPENZEPPELIN)
    with pytest.raises(BuildError, match=r"`node` is not on PATH.*Install Node\.js"):
        solc_executable()


def test_an_unusable_cache_names_the_setting(tools, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(program(tools / "a file", "")))
    with pytest.raises(BuildError, match="Set REFEREE_CACHE"):
        library_folder(OPENZEPPELIN)


def test_a_matching_native_solc_is_used_and_nothing_is_installed(tools, npm_calls, monkeypatch):
    program(tools / "solc", solc_answering("0.8.25"))
    wanted = program(tools / "later" / "solc", solc_answering("0.8.26"))
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{wanted.parent}")
    assert solc_executable() == wanted
    assert solc_executable("0.8.25") == tools / "solc"
    assert npm_calls() == []


@pytest.mark.skipif(NODE is None, reason="node is not installed")
@pytest.mark.parametrize(
    "native", [solc_answering("0.8.2"), solc_answering("0.8.24-nightly.2024.1.1"), "exit 1"]
)
def test_any_other_native_solc_gives_way_to_npms(tools, npm_calls, native):
    program(tools / "solc", native)
    (tools / "node").symlink_to(NODE)
    answer = subprocess.check_output([solc_executable("0.8.24"), "--version"], text=True)
    assert answer.endswith("\nVersion: 0.8.24+commit.abcdef12\n")
    assert npm_calls()[0].endswith(" solc@0.8.24")


def test_solc_selects_binary_is_used_without_running_its_wrapper(tools, tmp_path):
    program(tools / "solc", f'# solc_select\n: > "{tmp_path / "ran"}"')
    binary = tmp_path / ".solc-select" / "artifacts" / "solc-0.8.26" / "solc-0.8.26"
    assert program(binary, solc_answering("0.8.26")) == solc_executable()
    assert not (tmp_path / "ran").exists()


def test_a_version_must_be_exact(tools):
    with pytest.raises(BuildError, match="not a solc version"):
        solc_executable("latest")
