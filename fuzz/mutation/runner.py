"""Takes mutants through the compiler and the campaigns, keeping the workers busy."""

import contextlib
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from referee.chain.solc.artifacts import Build
from referee.chain.solc.pool import CompilerStopped
from referee.chain.solc.rebuilding import Rebuilder, Unbuildable
from referee.fuzz.campaign import Plan
from referee.fuzz.game.mutants import KnownFault, Mutant
from referee.fuzz.game.subject import Subject
from referee.fuzz.mutation.trial import Trial, crashed, run_trial
from referee.fuzz.search.pools import SchedulerError, capacity, open_pool

_POLL_SECONDS = 0.1


@dataclass
class Attempt:
    """A mutant on its way, or with None the original. It ends at the first seed that misses it."""

    mutant: Mutant | KnownFault | None
    seeds: Sequence[int]
    trials: list[Trial] = field(default_factory=list)
    unbuildable: str | None = None
    same_bytecode: bool = False
    build: Build | None = None


class Runner:
    """`plan.workers` is how many compilers and campaigns run here at once, together."""

    def __init__(
        self, subject: Subject, rebuilder: Rebuilder, plan: Plan, interrupted: Callable[[], bool]
    ) -> None:
        self._subject, self._rebuilder, self._plan = subject, rebuilder, plan
        self._interrupted = interrupted
        self._compiling: dict[Future[Any], Attempt] = {}
        self._trying: dict[Future[Any], Attempt] = {}
        self._waiting: deque[Attempt] = deque()

    def __enter__(self) -> "Runner":
        with contextlib.ExitStack() as stack:
            self._stop = Path(stack.enter_context(tempfile.TemporaryDirectory()), "stop")
            self._compilers = ThreadPoolExecutor(self._plan.workers)
            stack.callback(self._compilers.shutdown, wait=False)
            self._pools = stack.enter_context(contextlib.ExitStack())
            self._pool = self._open_pool()
            stack.callback(self._stop.touch)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def add(self, mutant: Mutant | KnownFault | None, seeds: Sequence[int]) -> None:
        self._waiting.append(Attempt(mutant, seeds))

    def finished(self) -> Iterator[Attempt]:
        """Each attempt as it ends. More may be added meanwhile. An interrupted one never ends."""
        while self._waiting or self._compiling or self._trying:
            while self._waiting and self._has_room():
                attempt = self._waiting.popleft()
                self._compiling[self._compilers.submit(self._compile, attempt)] = attempt
            done, _ = wait([*self._compiling, *self._trying], _POLL_SECONDS, FIRST_COMPLETED)
            if self._interrupted():
                return
            for future in done:
                attempt = self._collect(future)
                if self._goes_on(attempt):
                    self._try(attempt)
                else:
                    yield attempt

    def _open_pool(self) -> Executor:
        plan = self._plan
        return self._pools.enter_context(open_pool(plan.workers, plan.scheduler))

    def _has_room(self) -> bool:
        workers, busy = self._plan.workers, len(self._compiling) + len(self._trying)
        remote = capacity(self._pool, workers) if self._plan.scheduler else 0
        return len(self._compiling) < workers and busy < workers + remote

    def _compile(self, attempt: Attempt) -> None:
        mutant, original = attempt.mutant, self._rebuilder.original
        if mutant is None:
            attempt.build = original
            return
        span = (mutant.start, mutant.end) if isinstance(mutant, Mutant) else None
        try:
            build = self._rebuilder.rebuild(mutant.applied_to(original.sources), span)
        except Unbuildable as error:
            attempt.unbuildable = str(error)
        except CompilerStopped as error:
            attempt.trials.append(crashed(attempt.seeds[0], error))
        else:
            attempt.same_bytecode = self._rebuilder.is_unchanged(build)
            attempt.build = None if attempt.same_bytecode else build

    def _collect(self, future: Future[Any]) -> Attempt:
        if future in self._compiling:
            future.result()
            return self._compiling.pop(future)
        attempt = self._trying.pop(future)
        try:
            attempt.trials.append(future.result())
        except SchedulerError:
            raise
        except Exception as error:
            attempt.trials.append(crashed(attempt.seeds[len(attempt.trials)], error))
        return attempt

    @staticmethod
    def _goes_on(attempt: Attempt) -> bool:
        found = all(each.found_by for each in attempt.trials)
        return attempt.build is not None and found and len(attempt.trials) < len(attempt.seeds)

    def _try(self, attempt: Attempt) -> None:
        assert attempt.build
        triage = isinstance(attempt.mutant, KnownFault)
        subject = replace(self._subject, build=attempt.build, _deployments={})
        plan = Plan(
            self._plan.engine,
            attempt.seeds[len(attempt.trials)],
            self._plan.calls,
            fail_fast=self._plan.fail_fast or not triage,
        )
        try:
            future = self._pool.submit(run_trial, subject, plan, triage, self._stop)
        except BrokenExecutor:
            # A worker died, and its pool with it. The trials that were in it count as crashed.
            self._pools.close()
            self._pool = self._open_pool()
            future = self._pool.submit(run_trial, subject, plan, triage, self._stop)
        self._trying[future] = attempt
