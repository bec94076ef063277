"""Ctrl-C as a request to wind up, so that the report is still written."""

import contextlib
import signal
from collections.abc import Iterator

_HAS_MASKS = hasattr(signal, "pthread_sigmask")


class Interruption:
    """Call it to ask whether Ctrl-C has come."""

    def __init__(self) -> None:
        self._requested = False
        self._abrupt = False

    def __call__(self) -> bool:
        return self._requested or (_HAS_MASKS and signal.SIGINT in signal.sigpending())

    def __enter__(self) -> "Interruption":
        self._previous_handler = signal.signal(signal.SIGINT, self._request)
        return self

    def __exit__(self, *_: object) -> None:
        signal.signal(signal.SIGINT, self._previous_handler)

    @contextlib.contextmanager
    def abrupt(self) -> Iterator[None]:
        """Raise KeyboardInterrupt as usual, in work that never asks and has nothing to save."""
        self._abrupt = True
        try:
            if self._requested:
                raise KeyboardInterrupt
            yield
        finally:
            self._abrupt = False

    @contextlib.contextmanager
    def shielding_workers(self) -> Iterator[None]:
        """Block the signal, so that processes started meanwhile are born deaf to it.

        Ctrl-C would kill a worker that is still starting, and its parent would wait for ever.
        """
        if not _HAS_MASKS:
            yield
            return
        from multiprocessing import resource_tracker

        # Starting this helper of multiprocessing's unblocks the signal, so it goes first.
        resource_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _request(self, *_: object) -> None:
        self._requested = True
        if self._abrupt:
            self._abrupt = False
            raise KeyboardInterrupt
