"""A whole search: shards spread over workers, and then triage of what they saw."""

import hashlib
import itertools
import multiprocessing
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from referee.fuzz.discoveries import Discoveries
from referee.fuzz.evidence import Exercise, Tally, exercise_by_clause, goals_of
from referee.fuzz.shard import Shard, ShardResult
from referee.fuzz.sight import obscured_clauses
from referee.fuzz.subject import Subject
from referee.fuzz.triage import Fault, Sighting, Triage
from referee.spec.clauses import Observed

# The split into shards is fixed, so that the number of workers changes nothing but the speed.
SHARD_CALLS = 5_000
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Plan:
    """The budget is `calls` or `seconds`, or the game's default for the engine if neither is set.

    Each game's exit drill is played to its end, so a run makes somewhat more calls than this.
    """

    engine: str
    seed: int
    calls: int | None = None
    seconds: float | None = None
    workers: int = 1
    fail_fast: bool = False


@dataclass(frozen=True)
class Progress:
    """`budget` is None in a timed run. `activity` is empty until the search is over."""

    calls: int
    budget: int | None
    divergences: int
    activity: str = ""


@dataclass(frozen=True)
class Campaign:
    """`calls` and `accepted` leave out the game's uncounted actions, which `tally` includes."""

    plan: Plan
    calls: int
    accepted: int
    games: int
    seconds: float
    digest: str
    tally: Tally
    exercise: dict[str, Exercise]
    faults: list[Fault]
    # The clauses that the binding does not let us see in full.
    obscured: Mapping[str, Observed] = field(default_factory=dict)
    discoveries: Discoveries = field(default_factory=Discoveries)
    budget: int | None = None


def run_campaign(
    subject: Subject,
    plan: Plan,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    interrupted: Callable[[], bool] = lambda: False,
) -> Campaign:
    """Once `interrupted` answers true, wind up at once with what has been seen so far."""
    game = subject.game
    # A build that cannot be deployed should fail here, not in every worker.
    subject.table(plan.engine, {})
    budget = plan.calls
    if budget is None and plan.seconds is None:
        budget = game.default_calls[plan.engine]

    started = time.monotonic()
    tally, digest, calls, games = Tally(), hashlib.sha256(), 0, 0
    sightings: dict[tuple[object, ...], Sighting] = {}
    discoveries = Discoveries()
    for result in _search(subject, plan, budget, on_progress, interrupted):
        tally.add(result.tally)
        digest.update(result.digest)
        for discovery in result.discoveries:
            discoveries.add(discovery, calls)
        calls, games = calls + result.calls, games + result.games
        for sighting in result.sightings:
            known = sightings.setdefault(sighting.signature, sighting)
            sightings[sighting.signature] = min(known, sighting, key=lambda each: each.cost)
    seconds = time.monotonic() - started

    def announce(activity: str) -> None:
        on_progress(Progress(calls, budget, len(sightings), activity))

    triage = Triage(subject, plan.engine, tally, interrupted, announce)
    faults = triage.run(list(sightings.values()))
    accepted = sum(n for name, n in tally.accepted.items() if name not in game.uncounted_actions)
    exercise = exercise_by_clause(goals_of(game, subject.conventions), tally)
    return Campaign(
        plan,
        calls,
        accepted,
        games,
        seconds,
        digest.hexdigest(),
        tally,
        exercise,
        faults,
        obscured_clauses(game, subject.conventions),
        discoveries,
        budget,
    )


def _search(
    subject: Subject,
    plan: Plan,
    budget: int | None,
    on_progress: Callable[[Progress], None],
    interrupted: Callable[[], bool],
) -> Iterator[ShardResult]:
    """Yield the shards' results in the shards' order."""
    context = multiprocessing.get_context("spawn")
    board = context.Array("q", 3)
    budgets: Iterator[int] = itertools.repeat(SHARD_CALLS)
    workers = plan.workers
    if budget is not None:
        shards = max(1, round(budget / SHARD_CALLS))
        budgets = ((budget + index) // shards for index in range(shards))
        workers = min(workers, shards)

    pool: Executor
    # The subject goes with each shard: a large start-up message would hang if a worker died.
    shared, packed = (plan, board), pickle.dumps(subject)
    if workers > 1:
        pool = ProcessPoolExecutor(workers, context, _start_worker, shared)
    else:
        pool = ThreadPoolExecutor(1, initializer=_start_worker, initargs=shared)
    deadline = time.time() + plan.seconds if plan.seconds is not None else float("inf")
    waiting = enumerate(budgets)
    running: deque[Future[ShardResult]] = deque()
    with pool:
        try:
            while True:
                if interrupted() or (plan.fail_fast and board[_SIGHTINGS]):
                    board[_STOP] = 1
                if not board[_STOP] and time.time() < deadline:
                    for index, calls in itertools.islice(waiting, 2 * workers - len(running)):
                        running.append(pool.submit(_run_shard, packed, index, calls, deadline))
                if not running:
                    return
                if wait([running[0]], _POLL_SECONDS).done:
                    yield running.popleft().result()
                on_progress(Progress(board[_CALLS], budget, board[_SIGHTINGS]))
        finally:
            board[_STOP] = 1


# What the workers and the parent tell each other while the search runs.
_CALLS, _SIGHTINGS, _STOP = range(3)
_worker = threading.local()


def _start_worker(plan: Plan, board: Any) -> None:
    if threading.current_thread() is threading.main_thread():
        # Ctrl-C is the parent's to handle: it asks for a stop, and gets what we have.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker.subject, _worker.plan, _worker.board = None, plan, board


def _run_shard(packed: bytes, index: int, calls: int, deadline: float) -> ShardResult:
    plan, board = _worker.plan, _worker.board
    _worker.subject = _worker.subject or pickle.loads(packed)

    def check_in(new_calls: int, new_sightings: int) -> bool:
        with board.get_lock():
            board[_CALLS] += new_calls
            board[_SIGHTINGS] += new_sightings
            return bool(board[_STOP])

    seed = int.from_bytes(hashlib.sha256(f"{plan.seed}/{index}".encode()).digest()[:8])
    return Shard(
        _worker.subject,
        plan.engine,
        seed,
        calls,
        fail_fast=plan.fail_fast,
        check_in=check_in,
        out_of_time=lambda: time.time() >= deadline,
    ).run()
