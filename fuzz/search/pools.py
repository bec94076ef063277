"""Where work runs: in this process, in others on this machine, or on a Dask cluster."""

import contextlib
import multiprocessing
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import lru_cache
from importlib.metadata import version
from typing import Any, TypeVar

from referee.chain.processes import become_worker

T = TypeVar("T")

PROCESSES = multiprocessing.get_context("spawn")
_CONNECT_SECONDS, _POLL_SECONDS = 15, 0.1
# A seed means the same run only under the same releases of these.
_DECISIVE = ("evm-referee", "hypothesis", "z3-solver")
# Z3's context and Hypothesis's caches belong to a whole process, and a Dask worker has threads.
_one_at_a_time = threading.Lock()
# In a worker, so that it deploys each setup of a subject once.
unpacked = lru_cache(1)(pickle.loads)


class SchedulerError(Exception):
    """The cluster cannot be used."""


@contextlib.contextmanager
def open_pool(
    workers: int,
    scheduler: str | None,
    prepare: Callable[..., None] | None = None,
    *arguments: Any,
) -> Iterator[Executor]:
    """Each local worker first calls `prepare(*arguments)`. A cluster's workers do not."""
    if scheduler:
        with _cluster(scheduler) as cluster:
            yield cluster
        return
    pool: Executor
    if workers > 1:
        pool = ProcessPoolExecutor(workers, PROCESSES, _start_process, (prepare, arguments))
    else:
        pool = ThreadPoolExecutor(1, initializer=prepare, initargs=arguments)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def capacity(pool: Executor, workers: int) -> int:
    """How many tasks can run at once."""
    return pool.size() if isinstance(pool, _Cluster) else workers


def ends_soon(task: Future[Any]) -> bool:
    """Wait for it so briefly that an interruption is not kept waiting."""
    return bool(wait([task], _POLL_SECONDS).done)


def _start_process(prepare: Callable[..., None] | None, arguments: tuple[Any, ...]) -> None:
    become_worker()
    if prepare:
        prepare(*arguments)


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise SchedulerError(
            "--scheduler needs Dask: install Referee with its extra, as in pip install '.[dask]'"
        ) from error
    try:
        # The client would wait half a minute to say that an address is none.
        resolve_address(address)
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SchedulerError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise SchedulerError(f"the scheduler at {address} has no workers") from error
        cluster = _Cluster(client)
        try:
            yield cluster
        finally:
            cluster.shutdown(wait=False)


class _Cluster(Executor):
    """If a worker dies, the scheduler gives its tasks to another. They come out the same there."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._versions = _versions()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        # As one object, which Dask does not search for tasks of its own.
        future: Future[T] = self._executor.submit(_Task(self._versions, fn, args, kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=wait)

    def size(self) -> int:
        return max(len(self._client.nthreads()), 1)


class _Task:
    def __init__(self, versions: str, fn: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self.versions, self.fn, self.args, self.kwargs = versions, fn, args, kwargs

    def __call__(self) -> Any:
        if self.versions != _versions():
            raise SchedulerError(f"a worker has {_versions()}, and must have {self.versions}")
        with _one_at_a_time:
            return self.fn(*self.args, **self.kwargs)


def _versions() -> str:
    return ", ".join(f"{name} {version(name)}" for name in _DECISIVE)
