"""Showing what Referee logs, such as an install or a change of engine."""

import contextlib
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from referee.reports.render.screen import Screen


class _ScreenHandler(logging.Handler):
    def __init__(self, screen: "Screen") -> None:
        super().__init__()
        self.screen = screen

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else "dim"
        self.screen.unbroken((record.getMessage(), style))


@contextlib.contextmanager
def notices() -> Iterator["Screen"]:
    """Yield standard error. Progress must share it, so that a notice does not tear the bar."""
    from referee.reports.render.screen import Screen  # --help has no need of rich.

    screen = Screen(stderr=True)
    log, handler = logging.getLogger("referee"), _ScreenHandler(screen)
    level, propagate = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    # A library may give the root logger a handler, which would repeat each notice.
    log.propagate = False
    try:
        yield screen
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
