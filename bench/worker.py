"""The process that does one job of Referee's. Its argument is the time at which it was started."""

import importlib
import json
import math
import sys
import time
from dataclasses import asdict, replace
from pathlib import Path

import referee
from bench.jobs import Job
from bench.runs import Minimised, Run
from referee.fuzz.campaign import Plan, Search, search, triage
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.probing.entry_points import run_probing
from referee.fuzz.search.machine import machine_of

ENGINE = "revm"


def work(job: Job, launched: float) -> Run:
    subject = _set_up(job)
    started = time.monotonic()
    if job.whole:
        return _check(job, started - launched)
    if job.hunt:
        found, finding = _hunt(subject, job, started + (job.seconds or float("inf")))
    else:
        found = search(subject, Plan(ENGINE, job.seed, job.calls, job.seconds, job.workers))
        finding = _describe(found)
    seconds = time.monotonic() - started

    uncounted = subject.game.uncounted_actions
    return Run(
        start_up=started - launched,
        seconds=seconds,
        writes=found.calls,
        accepted=sum(n for name, n in found.tally.accepted.items() if name not in uncounted),
        finding=finding,
        digest=found.digest,
        peak_megabytes=_peak_megabytes(),
        minimised=_minimise(subject, found) if job.minimise and found.failures else None,
    )


def _set_up(job: Job) -> Subject:
    """What `setUp` is to forge: load the build, and deploy each setup that the search uses."""
    subject = Subject.compile(load_game(job.game), Path(job.contracts) if job.contracts else None)
    machine_of(subject.game)
    # Referee would otherwise import it in mid-search.
    importlib.import_module("eth_abi")
    setting = subject.game.setting
    for turn in range(math.lcm(*map(len, setting.setups.values()))):
        subject.deploy(ENGINE, setting.setup_at(turn))
    return subject


def _hunt(subject: Subject, job: Job, deadline: float) -> tuple[Search, str | None]:
    """Search and then probe, as `referee check` does, and search on with any time left."""

    def late() -> bool:
        return time.monotonic() >= deadline

    plan = Plan(ENGINE, job.seed, fail_fast=True)
    found = search(subject, plan, interrupted=late)
    if not (found.failures or late()):
        if faults := run_probing(subject, ENGINE, job.seed, late).faults:
            return found, f"{faults[0].clause}, by probing"
        plan = replace(plan, seed=-1 - job.seed, seconds=deadline - time.monotonic())
        found = search(subject, plan, interrupted=late)
    return found, _describe(found)


def _check(job: Job, start_up: float) -> Run:
    started = time.monotonic()
    (game,) = referee.check(
        job.game,
        contracts=job.contracts,
        no_config=True,
        only="owner",
        fail_fast=True,
        seed=job.seed,
        calls=job.calls,
    ).games
    assert game.fuzz and game.owner and game.owner.accounting
    return Run(
        start_up=start_up,
        seconds=time.monotonic() - started,
        writes=game.fuzz.calls,
        accepted=game.fuzz.accepted,
        finding=game.findings[0].clause if game.findings else None,
        open_decisions=sum(each.status == "open" for each in game.owner.accounting.decisions),
    )


def _describe(found: Search) -> str | None:
    return " or ".join(found.failures[0].divergence.clauses) if found.failures else None


def _minimise(subject: Subject, found: Search) -> Minimised:
    started = time.monotonic()
    faults = triage(subject, Plan(ENGINE, 0, fail_fast=True), found)
    return Minimised(time.monotonic() - started, len(faults[0].trace.steps))


def _peak_megabytes() -> float:
    """`ru_maxrss` would carry the parent's peak across exec."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    print(json.dumps(asdict(work(Job(**json.load(sys.stdin)), float(sys.argv[1])))))
