"""One campaign against one build. It runs in a worker, which is not told what was changed."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError
from referee.fuzz.campaign import Plan, run_campaign, search
from referee.fuzz.probing import run_probing
from referee.fuzz.subject import Subject

Finder = Literal["deployment", "search", "probing"]


@dataclass(frozen=True)
class Trial:
    """`calls` are the search's. `crash` is why Referee failed, which is never a find."""

    seed: int
    found_by: Finder | None = None
    clauses: tuple[str, ...] = ()
    calls: int = 0
    seconds: float = 0
    crash: str | None = None


def run_trial(subject: Subject, plan: Plan, triage: bool, stop: Path) -> Trial:
    """With `triage`, the blame is the one that a check reports. It gives up once `stop` exists."""
    started = time.monotonic()
    try:
        found_by, clauses, calls = _hunt(subject, plan, triage, stop.exists)
    except DeploymentError:
        found_by, clauses, calls = "deployment", [], 0
    except KeyboardInterrupt:
        raise
    # Not only Exception: a panic in revm is none.
    except BaseException as error:
        return crashed(plan.seed, error)
    seconds = round(time.monotonic() - started, 2)
    return Trial(plan.seed, found_by, tuple(dict.fromkeys(clauses)), calls, seconds)


def crashed(seed: int, error: BaseException) -> Trial:
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" ({Path(each.filename).name}:{each.lineno})" for each in frames)
    return Trial(seed, crash=f"{type(error).__name__}: {error}{place}")


def _hunt(
    subject: Subject, plan: Plan, triage: bool, stopped: Callable[[], bool]
) -> tuple[Finder | None, list[str], int]:
    try:
        subject.table(plan.engine, {})
    except BuildError:
        # The ABI no longer fits the binding, so a check would refuse these contracts.
        return "deployment", [], 0

    clauses = []
    if triage:
        campaign = run_campaign(subject, plan, interrupted=stopped)
        calls = campaign.calls
        clauses = [each.clause for each in campaign.faults if each.confirmed is not False]
    else:
        found = search(subject, plan, interrupted=stopped)
        calls = found.calls
        if found.sightings:
            clearest = min(found.sightings, key=lambda each: each.cost)
            clauses = [clearest.divergence.likeliest(found.tally)[0]]
    if (clauses and plan.fail_fast) or stopped():
        return "search" if clauses else None, clauses, calls

    faults = run_probing(subject, plan.engine, plan.seed, stopped).faults
    probed = [each.clause for each in faults if each.confirmed is not False]
    return "search" if clauses else "probing" if probed else None, clauses + probed, calls
