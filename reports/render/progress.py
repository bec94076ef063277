"""Showing how far a search has come."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich import progress as bars

from referee.fuzz.campaign import Progress
from referee.reports.render.screen import Screen
from referee.reports.wording import counted, visible

_SECONDS_BETWEEN_LINES = 10

Show = Callable[[Progress], None]


@contextlib.contextmanager
def live_progress(screen: Screen | None, name: str) -> Iterator[Show]:
    if screen is None:
        yield lambda progress: None
        return
    if not screen.is_interactive:
        yield plain_progress(screen, name)
        return
    with bars.Progress(
        bars.BarColumn(bar_width=20),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
        console=screen,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(visible(name), total=None)

        def show(progress: Progress) -> None:
            # A finished bar stops its clock, and the search is not the end of the run.
            done = min(progress.calls, progress.budget - 1) if progress.budget else 0
            line = visible(_describe(name, progress))
            bar.update(task, description=line, completed=done, total=progress.budget)

        yield show


def plain_progress(screen: Screen, name: str, clock: Callable[[], float] = time.monotonic) -> Show:
    """An occasional line, for a log."""
    last_shown = clock()

    def show(progress: Progress) -> None:
        nonlocal last_shown
        if progress.activity or clock() - last_shown >= _SECONDS_BETWEEN_LINES:
            last_shown = clock()
            screen.unbroken(_describe(name, progress))

    return show


def _describe(name: str, progress: Progress) -> str:
    if progress.activity:
        return f"{name}: {progress.activity}"
    budget = f" of {progress.budget:,}" if progress.budget else ""
    seen = counted(progress.divergences, "divergence")
    return f"{name}: {progress.calls:,}{budget} calls, {seen}"
