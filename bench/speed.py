"""Game writes a second, on the reference contracts."""

from collections.abc import Callable
from functools import partial

from bench.figures import Record, show, spread
from bench.jobs import Job
from bench.processes import BenchError
from bench.rig import GAME, Pair, Rig
from bench.runs import Run


def measure_speed(rig: Rig, record: Record, seeds: range, seconds: int) -> None:
    rig.load()
    for eager in (False, True):
        _measure(rig, record, seeds, seconds, eager)


def _measure(rig: Rig, record: Record, seeds: range, seconds: int, eager: bool) -> None:
    pairs: list[Pair] = []
    for seed in seeds:
        job = Job(GAME, seed, seconds=seconds)
        forge = partial(rig.suite.run, seed=seed, seconds=seconds, eager=eager)
        pairs.append(rig.pair(job.run_on, forge))
        for tool, run in pairs[-1]._asdict().items():
            record.add("speed", run, tool=tool, seed=seed, eager=eager)
            if run.finding:
                raise BenchError(f"{tool} fails the reference contracts: {run.finding}")

    def row(name: str, figure: Callable[[Run], float], digits: int) -> list[str]:
        return [
            name,
            spread((figure(each.referee) for each in pairs), digits),
            spread((figure(each.forge) for each in pairs), digits),
            spread(figure(each.referee) / figure(each.forge) for each in pairs),
        ]

    show(
        f"Speed, in {len(pairs)} rounds of {seconds} s, "
        f"with forge checking {'after every call' if eager else 'every 50 calls'}",
        ["", "Referee", "forge", "Referee / forge"],
        [
            row("Game writes a second", lambda run: run.rate, 0),
            row("Accepted, %", lambda run: 100 * run.accepted / run.writes, 0),
            row("Start-up, s", lambda run: run.start_up, 2),
        ],
    )
