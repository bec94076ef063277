"""One campaign against one build. It runs in a worker, which is not told what was changed."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError
from referee.fuzz.campaign import Plan, campaign_of, search, triage
from referee.fuzz.game.extensions import ExtensionError, blaming_extensions
from referee.fuzz.game.subject import Subject
from referee.fuzz.probing.entry_points import run_probing

Finder = Literal["deployment", "search", "probing", "directed search"]


@dataclass(frozen=True)
class Trial:
    """`calls` are the search's. `crash` is why Referee failed, which is never a find."""

    seed: int
    found_by: Finder | None = None
    clauses: tuple[str, ...] = ()
    calls: int = 0
    seconds: float = 0
    crash: str | None = None


def run_trial(subject: Subject, plan: Plan, blame: bool, stop: Path) -> Trial:
    """With `blame`, the clauses are those that a check reports. It gives up once `stop` exists."""
    started = time.monotonic()
    try:
        with blaming_extensions():
            found_by, clauses, calls = _hunt(subject, plan, blame, stop.exists)
    except DeploymentError:
        found_by, clauses, calls = "deployment", [], 0
    except (KeyboardInterrupt, ExtensionError):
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
    subject: Subject, plan: Plan, blame: bool, stopped: Callable[[], bool]
) -> tuple[Finder | None, list[str], int]:
    try:
        subject.deploy(plan.engine, {})
    except BuildError:
        # The ABI no longer fits the binding, so a check would refuse these contracts.
        return "deployment", [], 0

    plan = replace(plan, record=True)
    found = search(subject, plan, interrupted=stopped)
    timely = [each for each in found.failures if not each.beyond]
    faults = triage(subject, plan, found, stopped) if blame else []
    clauses = [each.clause for each in faults if each.is_shown]
    if timely and not blame:
        clearest = min(timely, key=lambda each: each.cost)
        clauses = [clearest.divergence.likeliest(found.tally)[0]]
    finder: Finder | None = "search" if clauses else None
    if (clauses and plan.fail_fast) or stopped():
        return finder, clauses, found.calls

    probing = run_probing(subject, plan.engine, plan.seed, stopped)
    clauses += [each.clause for each in probing.faults if each.is_shown]
    if clauses or stopped():
        return finder or ("probing" if clauses else None), clauses, found.calls

    from referee.fuzz.accounting import account_for

    directed, _ = account_for(subject, campaign_of(subject, plan, found, faults), probing, stopped)
    clauses = [each.clause for each in directed.faults if each.is_shown]
    return "directed search" if clauses else None, clauses, found.calls
