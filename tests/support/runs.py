"""A passing and a failing run of each game, made once and read by every test of the reports."""

import json
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from referee.reports.schema import Report
from support import mutants, stockboard_mutants
from support.command import read_report, referee

GAMES = ("swarmopoly", "stockboard")
CALLS = 10_000
_FAULTS = {"swarmopoly": (mutants, "rent split"), "stockboard": (stockboard_mutants, "rent")}


class Run(NamedTuple):
    """`folder` is where the command ran. A failing run checked its `contracts`."""

    folder: Path
    out: Path
    report: Report
    stdout: str


def real_run(shared: Path, game: str, verdict: str) -> Run:
    """Read its files, and change none."""
    folder = shared / f"{game}-{verdict}"
    with FileLock(shared / f"{folder.name}.lock"):
        if not folder.exists():
            folder.mkdir()
            options = ["--only", "fuzz", "--calls", CALLS, "--workers", 1, "--out", "out"]
            if verdict == "fail":
                faults, name = _FAULTS[game]
                faults.plant(folder, name)
                options += ["--contracts", "contracts", "--fail-fast"]
            done = referee("check", game, "--coverage", *options, cwd=folder)
            (folder / "printed.json").write_text(json.dumps([done.stdout, done.stderr]))
    stdout, stderr = json.loads((folder / "printed.json").read_text())
    assert (folder / "out" / "report.json").exists(), stderr
    report = Report.model_validate(read_report(folder / "out"))
    assert report.verdict == verdict, stdout
    return Run(folder, folder / "out", report, stdout)
