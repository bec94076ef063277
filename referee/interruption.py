"""Ctrl-C as a request to wind up, so that the report is still written."""

import contextlib
import signal
from collections.abc import Iterator


class Interruption:
    """Call it to ask whether Ctrl-C has come."""

    def __init__(self) -> None:
        self._requested = False
        self._abrupt = False

    def __call__(self) -> bool:
        return self._requested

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

    def _request(self, *_: object) -> None:
        self._requested = True
        if self._abrupt:
            self._abrupt = False
            raise KeyboardInterrupt
