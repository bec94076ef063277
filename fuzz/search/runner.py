"""A search: what the corpus holds is played again, and then shards are spread over workers."""

import contextlib
import hashlib
import itertools
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from referee.fuzz.differential.faults import Failure
from referee.fuzz.game.evidence import Tally, exercise_by_clause, goals_of
from referee.fuzz.game.extensions import blaming_extensions
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import TraceError
from referee.fuzz.search.corpus import Corpus, pass_over
from referee.fuzz.search.discoveries import Discoveries, Discovery
from referee.fuzz.search.pools import PROCESSES, capacity, ends_soon, open_pool, unpacked
from referee.fuzz.search.shard import Guidance, Shard, ShardResult
from referee.invariants.decisions.dataflow.evidence import Evidence

# The split into shards is fixed, so that the number of workers changes nothing but the speed.
SHARD_CALLS = 5_000
_MOST_DIVERGENT_STEPS = 300_000
_UNLIMITED = 2**62


@dataclass(frozen=True)
class Plan:
    """The budget is `calls` or `seconds`, or the game's default for the engine if neither is set.

    Each game's withdrawals are played to the end, and the corpus comes on top, so a run makes
    somewhat more calls than this.
    """

    engine: str
    seed: int
    calls: int | None = None
    seconds: float | None = None
    workers: int = 1
    fail_fast: bool = False
    corpus: Path | None = None
    scheduler: str | None = None
    # Whether to gather the evidence that accounting for decisions needs.
    record: bool = False
    # Clauses whose divergences do not stop a search that is to fail fast.
    going_past: frozenset[str] = frozenset()

    def stops_at(self, failure: Failure) -> bool:
        blamed = {failure.divergence.clauses[0], *failure.divergence.invariants}
        return self.fail_fast and not failure.beyond and not blamed <= self.going_past


@dataclass(frozen=True)
class Progress:
    """`budget` is None in a timed run. `activity` is empty until the search is over."""

    calls: int
    budget: int | None
    divergences: int
    activity: str = ""


@dataclass
class Search:
    """`unminimised` are the failures that this search has put in the corpus as it met them."""

    budget: int | None
    calls: int = 0
    games: int = 0
    replayed: int = 0
    seconds: float = 0
    tally: Tally = field(default_factory=Tally)
    discoveries: Discoveries = field(default_factory=Discoveries)
    unminimised: list[Path] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    # Each game in which anything diverged, up to the last step that did.
    divergent: list[Failure] = field(default_factory=list)
    _digest: Any = field(default_factory=hashlib.sha256)
    _failures: dict[tuple[object, ...], Failure] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return str(self._digest.hexdigest())

    @property
    def failures(self) -> list[Failure]:
        """The best of each kind."""
        return list(self._failures.values())

    def add(self, result: ShardResult) -> tuple[list[Discovery], list[Failure]]:
        """Give what is new in it."""
        self.tally.add(result.tally)
        self.evidence.add(result.evidence)
        self._digest.update(result.digest)
        if sum(len(each.steps) for each in self.divergent) < _MOST_DIVERGENT_STEPS:
            self.divergent += result.divergent
        kept, kinds = len(self.discoveries.kept), len(self._failures)
        for discovery in result.discoveries:
            self.discoveries.add(discovery, self.calls)
        self.calls, self.games = self.calls + result.calls, self.games + result.games
        for failure in result.failures:
            known = self._failures.setdefault(failure.signature, failure)
            self._failures[failure.signature] = min(known, failure, key=lambda each: each.cost)
        return self.discoveries.kept[kept:], self.failures[kinds:]


def search(
    subject: Subject,
    plan: Plan,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    interrupted: Callable[[], bool] = lambda: False,
) -> Search:
    """Once `interrupted` answers true, wind up at once with what has been seen so far."""
    # A build that cannot be deployed should fail here, not in every worker.
    subject.deploy(plan.engine, {})
    budget = plan.calls
    if budget is None and plan.seconds is None:
        budget = subject.game.search.default_calls[plan.engine]
    found, started, guidance = Search(budget), time.monotonic(), Guidance()

    corpus = Corpus(plan.corpus, subject.game) if plan.corpus else None
    if corpus:
        found.add(_replay_corpus(subject, plan, corpus, interrupted))
        found.replayed = found.calls
        exercise = exercise_by_clause(goals_of(subject.game, subject.conventions), found.tally)
        unseen = frozenset(clause for clause, each in exercise.items() if each.missing)
        guidance = Guidance(unseen, tuple(found.discoveries.kept))

    if not any(map(plan.stops_at, found.failures)):
        for result in _shards(subject, plan, budget, guidance, on_progress, interrupted):
            discoveries, failures = found.add(result)
            if corpus is None:
                continue
            for discovery in discoveries:
                corpus.keep("discoveries", subject.trace(discovery.setup, discovery.steps))
            for each in failures:
                if path := corpus.keep("failures", subject.trace(each.setup, each.steps)):
                    found.unminimised.append(path)
    found.seconds = time.monotonic() - started
    return found


def _replay_corpus(
    subject: Subject, plan: Plan, corpus: Corpus, interrupted: Callable[[], bool]
) -> ShardResult:
    shard = Shard(
        subject,
        plan.engine,
        plan.seed,
        _UNLIMITED,
        stops_at=plan.stops_at,
        check_in=lambda *_: interrupted(),
        record=plan.record,
    )
    for path, trace in itertools.chain(corpus.read("failures"), corpus.read("discoveries")):
        if shard.stopped():
            break
        try:
            shard.replay(trace.setup, trace.steps)
        except TraceError as error:
            pass_over(path, error)
    return shard.result()


class _Order(NamedTuple):
    """All that a worker needs for one shard. It needs no compiler."""

    subject: bytes
    plan: Plan
    number: int
    calls: int
    deadline: float
    guidance: Guidance


def _shards(
    subject: Subject,
    plan: Plan,
    budget: int | None,
    guidance: Guidance,
    on_progress: Callable[[Progress], None],
    interrupted: Callable[[], bool],
) -> Iterator[ShardResult]:
    """Yield the shards' results in the shards' order."""
    budgets: Iterator[int] = itertools.repeat(SHARD_CALLS)
    workers = plan.workers
    if budget is not None:
        shards = max(1, round(budget / SHARD_CALLS))
        budgets = ((budget + index) // shards for index in range(shards))
        workers = min(workers, shards)
    deadline = time.time() + plan.seconds if plan.seconds is not None else float("inf")
    in_process = workers == 1 and not plan.scheduler
    counts = [0, 0, _UNLIMITED]
    board: Any = PROCESSES.Array("q", counts) if workers > 1 else _OwnBoard(counts)
    # The subject goes with each shard: a large start-up message would hang if a worker died.
    packed = b"" if in_process else pickle.dumps(subject)

    waiting = enumerate(budgets)
    running: deque[Future[ShardResult]] = deque()
    with open_pool(workers, plan.scheduler, _join, board, subject if in_process else None) as pool:
        ahead = 2 * capacity(pool, workers)
        try:
            while True:
                if interrupted():
                    board[_LAST] = -1
                    if plan.scheduler:
                        # Remote shards cannot be told to stop, so their calls are given up.
                        return
                if board[_LAST] == _UNLIMITED and time.time() < deadline:
                    for number, calls in itertools.islice(waiting, ahead - len(running)):
                        own = guidance.for_shard(number)
                        order = _Order(packed, plan, number, calls, deadline, own)
                        running.append(pool.submit(_run_shard, order))
                if not running:
                    return
                if ends_soon(running[0]):
                    yield (result := running.popleft().result())
                    # Later shards are left out, however far they have come.
                    if any(map(plan.stops_at, result.failures)):
                        return
                    if plan.scheduler:
                        board[_CALLS] += result.calls
                        board[_FAILURES] += len(result.failures)
                on_progress(Progress(board[_CALLS], budget, board[_FAILURES]))
        finally:
            board[_LAST] = -1


# What local workers and the parent tell each other. Shards after the `_LAST` are to stop.
_CALLS, _FAILURES, _LAST = range(3)


class _OwnBoard(list[int]):
    """For a search in one process, which need not wait for shared memory to be set up."""

    def get_lock(self) -> contextlib.nullcontext[None]:
        return contextlib.nullcontext()


class _Worker(threading.local):
    board: Any = None
    subject: Subject | None = None


_worker = _Worker()


def _join(board: Any, subject: Subject | None) -> None:
    _worker.board, _worker.subject = board, subject


def _run_shard(order: _Order) -> ShardResult:
    plan, board = order.plan, _worker.board

    def check_in(new_calls: int, new_failures: int) -> bool:
        if board is None:
            return False
        with board.get_lock():
            board[_CALLS] += new_calls
            board[_FAILURES] += new_failures
            return bool(order.number > board[_LAST])

    def stops_at(failure: Failure) -> bool:
        if (stops := plan.stops_at(failure)) and board is not None:
            with board.get_lock():
                board[_LAST] = min(board[_LAST], order.number)
        return stops

    seed = int.from_bytes(hashlib.sha256(f"{plan.seed}/{order.number}".encode()).digest()[:8])
    # A traceback does not survive the way to the parent.
    with blaming_extensions():
        return Shard(
            _worker.subject or unpacked(order.subject),
            plan.engine,
            seed,
            order.calls,
            stops_at=stops_at,
            check_in=check_in,
            out_of_time=lambda: time.time() >= order.deadline,
            guidance=order.guidance,
            record=plan.record,
        ).run()
