"""Processes: how many there is room for, what a worker does first, and garbage collection."""

import contextlib
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def become_worker() -> None:
    """Leave Ctrl-C to the parent, which asks for a stop, and end when the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def end_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


@contextlib.contextmanager
def collecting_rarely() -> Iterator[None]:
    """For work that makes many objects and few cycles, where scanning the heap is wasted."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
