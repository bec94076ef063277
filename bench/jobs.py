"""Asking for a run of Referee in a process of its own."""

import json
import sys
import time
from collections.abc import Set
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.processes import BenchError, run_pinned
from bench.runs import Minimised, Run

_CHECKOUT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Job:
    """`contracts` is a folder that was compiled.

    With `hunt`, it stops at the first finding. So it does with `whole`, which adds the owner stage.
    """

    game: str
    seed: int
    contracts: str | None = None
    calls: int | None = None
    seconds: int | None = None
    workers: int = 1
    hunt: bool = False
    whole: bool = False
    minimise: bool = False

    def run(self, cores: Set[int]) -> Run:
        command = [sys.executable, "-m", "bench.worker", str(time.monotonic())]
        done = run_pinned(command, cores, _CHECKOUT, given=json.dumps(asdict(self)))
        if done.status:
            raise BenchError(f"Referee failed on {self}:\n{done.errors}")
        fields = json.loads(done.output)
        minimised = fields.pop("minimised")
        return Run(**fields, minimised=minimised and Minimised(**minimised))

    def run_on(self, core: int) -> Run:
        return self.run({core})
