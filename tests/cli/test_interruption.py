"""Real signals, sent to a run that the test itself starts in a process group of its own."""

import contextlib
import os
import signal
import subprocess
import uuid

import pytest

from support.command import REFEREE, copy_contracts, environment, read_report

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs process groups")

HUNG_AFTER_SECONDS = 200
# Holds each worker at its very start, until the signal has been sent.
SLOW_START = """
import os, sys, time
if "--multiprocessing-fork" in sys.orig_argv:
    print("worker starting", file=sys.stderr, flush=True)
    while not os.path.exists("signalled"):
        time.sleep(0.01)
"""


def interrupt(tmp_path, cue, send, *arguments, **variables):
    with subprocess.Popen(
        [*REFEREE, "check", "swarmopoly", "--out", "out", "--time", "300", *arguments],
        cwd=tmp_path,
        env=environment(**variables),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        try:
            assert any(cue(line) for line in run.stderr)
            send(run.pid, signal.SIGINT)
            errors = run.communicate(timeout=HUNG_AFTER_SECONDS)[1]
        finally:
            run.kill()
    assert run.returncode == 130, errors
    assert "Traceback" not in errors
    report = read_report(tmp_path / "out")
    assert (report["verdict"], report["interrupted"]) == ("incomplete", True)
    assert report["games"][0]["reasons"][0]["kind"] == "interrupted"
    return report["games"][0]


def test_ctrl_c_during_the_search_keeps_what_every_worker_saw(tmp_path):
    def under_way(line):
        return " calls, " in line and ": 0 calls" not in line

    game = interrupt(tmp_path, under_way, os.killpg, "--workers", "2")
    assert game["fuzz"]["calls"] > 0


def test_ctrl_c_while_the_workers_start(tmp_path):
    def send(group, number):
        os.killpg(group, number)
        (tmp_path / "signalled").touch()

    def starting(line):
        return "worker starting" in line

    (tmp_path / "sitecustomize.py").write_text(SLOW_START)
    game = interrupt(tmp_path, starting, send, "--workers", "2", PYTHONPATH=str(tmp_path))
    assert game["source_hash"] is not None


@pytest.mark.parametrize("to_the_compiler_too", [True, False])
def test_ctrl_c_during_compilation(tmp_path, to_the_compiler_too):
    contracts = copy_contracts(tmp_path / "contracts")
    (contracts / "Uncached.sol").write_text(f"// {uuid.uuid4()}\n")
    send = os.killpg if to_the_compiler_too else os.kill
    game = interrupt(tmp_path, lambda line: "Compiling" in line, send, "--contracts", "contracts")
    assert (game["source_hash"], game["fuzz"]["calls"]) == (None, 0)


@pytest.mark.parametrize("stage", ["fuzz", "prove"])
def test_no_worker_outlives_a_run_that_is_killed(tmp_path, stage):
    (tmp_path / "sitecustomize.py").write_text(SLOW_START)
    (tmp_path / "signalled").touch()
    # Proofs from the cache would need no workers.
    options = ["--time", "300"] if stage == "fuzz" else ["--save-smt", "smt"]
    with subprocess.Popen(
        [*REFEREE, "check", "swarmopoly", "--only", stage, *options, "--workers", "2"],
        cwd=tmp_path,
        env=environment(PYTHONPATH=str(tmp_path)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        try:
            # Once the second starts, the first has been told all that it needs to go on alone.
            assert all(any("worker starting" in line for line in run.stderr) for _ in range(2))
            run.kill()
            # Every worker holds the pipe open for as long as it lives.
            run.communicate(timeout=HUNG_AFTER_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
