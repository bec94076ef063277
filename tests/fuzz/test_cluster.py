"""A real Dask scheduler and two workers, on loopback."""

import contextlib
import json
import os
import subprocess
import sys
import time

import pytest
from distributed import Client

from referee.fuzz.campaign import Plan, search
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.search import pools
from referee.fuzz.search import runner as searching
from referee.reports.mutation.results import Mutation, results_path
from support.command import referee

pytestmark = pytest.mark.revm
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def eventually(answer):
    for _ in range(1_200):
        with contextlib.suppress(OSError, ValueError):
            if result := answer():
                return result
        time.sleep(0.05)
    raise AssertionError("the cluster did not get there in a minute")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The workers have no program on their PATH and an empty cache, so no compiler."""
    folder = tmp_path_factory.mktemp("cluster")
    bare = os.environ | {"PATH": "", "REFEREE_CACHE": str(folder / "cache")}
    processes = {}

    def start(name, role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        with (folder / f"{name}.log").open("w") as log:
            processes[name] = subprocess.Popen(command, cwd=folder, env=bare, stderr=log)

    try:
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = eventually(lambda: json.loads((folder / "scheduler.json").read_text())["address"])
        for name in ("a", "b"):
            start(name, "worker", address, "--name", name, "--nthreads", "2", "--no-nanny")
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, client, processes
        assert {each.name for each in folder.glob("cache/*")} <= {"hypothesis"}
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def test_a_worker_that_is_killed_in_mid_run_loses_nothing(cluster, monkeypatch):
    address, client, processes = cluster
    monkeypatch.setattr(searching, "SHARD_CALLS", 400)
    subject, killed = Subject.compile(load_game("swarmopoly")), []

    def kill_a_busy_worker(progress):
        busy = [worker for worker, tasks in client.processing().items() if tasks]
        if progress.calls and busy and not killed:
            killed.append(client.scheduler_info()["workers"][busy[0]]["name"])
            processes[killed[0]].kill()

    remote = search(subject, Plan("revm", 5, 3_200, scheduler=address), kill_a_busy_worker)
    local = search(subject, Plan("revm", 5, 3_200))

    assert processes[killed[0]].wait() == -9
    assert (remote.digest, remote.calls) == (local.digest, local.calls)
    assert remote.tally.seen == local.tally.seen


@pytest.mark.sweep
def test_mutants_are_tried_on_the_cluster(cluster, tmp_path):
    options = ["--name", "rent-without-holders-stuck", "--fail-fast", "--calls", 300, "--out", "."]

    done = referee("mutate", "swarmopoly", *options, "--scheduler", cluster[0], cwd=tmp_path)

    assert done.returncode == 0, done.stdout + done.stderr
    results = Mutation.model_validate_json(results_path(tmp_path, "swarmopoly").read_bytes())
    assert [each.status for each in results.known] == ["killed"]


def test_a_worker_with_another_release_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(pools, "_versions", lambda: "hypothesis 1.0")
    with pools.open_pool(1, cluster[0]) as pool, pytest.raises(pools.SchedulerError, match="must"):
        pool.submit(abs, -1).result()


def test_an_address_that_is_none_is_refused(tmp_path):
    options = ["--only", "fuzz", "--scheduler", "nonsense://"]
    done = referee("check", "swarmopoly", *options, cwd=tmp_path)
    assert done.returncode == 2
    assert "no Dask scheduler answers at nonsense://" in done.stderr
