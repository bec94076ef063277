"""Printing figures with their spread, and saving the raw ones."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from bench.processes import BenchError
from bench.runs import Run

screen = Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else 120)
progress = Console(highlight=False, markup=False, stderr=True)


class Record:
    """Rewritten after every run, so that an interrupted benchmark keeps what it measured."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.figures: dict[str, Any] = {}

    def note(self, **facts: object) -> None:
        self.figures.update(facts)
        if self.path:
            try:
                self.path.write_text(json.dumps(self.figures, indent=1) + "\n")
            except OSError as error:
                raise BenchError(f"Cannot write {self.path}: {error.strerror}") from error

    def add(self, measure: str, run: Run, **labels: object) -> None:
        self.note(**{measure: [*self.figures.get(measure, []), {**labels, **asdict(run)}]})
        about = ", ".join(f"{name} {value}" for name, value in labels.items())
        progress.print(f"{about}: {run.seconds:.2f} s, {run.finding or 'no finding'}", style="dim")


def spread(values: Iterable[float], digits: int = 2) -> str:
    """The median, then the least and the most."""
    ordered = sorted(values)
    if not ordered:
        return "-"
    middle, low, high = (f"{x:,.{digits}f}" for x in (median(ordered), ordered[0], ordered[-1]))
    return middle if len(ordered) == 1 else f"{middle} ({low} to {high})"


def show(title: str, columns: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    screen.print(table)
