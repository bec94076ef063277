"""How Referee's own cost grows with workers, and with the length of a run."""

from collections.abc import Callable
from dataclasses import replace

from bench.figures import Record, show, spread
from bench.jobs import Job
from bench.processes import BenchError, usable_cores
from bench.runs import Run

LONGER = 10


def measure_scale(record: Record, game: str, seeds: range, calls: int) -> None:
    cores = usable_cores()
    if len(cores) < 2:
        raise BenchError("Comparing one worker with two takes two cores.")
    pairs = []
    for seed in seeds:
        runs = {}
        for workers in (1, 2) if seed % 2 else (2, 1):
            runs[workers] = Job(game, seed, calls=calls, workers=workers).run(set(cores[:workers]))
            record.add("scale", runs[workers], game=game, workers=workers, seed=seed)
        if runs[1].digest != runs[2].digest:
            raise BenchError(f"With seed {seed}, two workers played other games than one.")
        pairs.append((runs[1], runs[2]))
    show(
        f"Workers, on {calls:,} calls of {game} with equal digests",
        ["", "One", "Two", "Two / one"],
        [_row("Game writes a second", pairs, lambda run: run.rate)],
    )


def measure_length(record: Record, game: str, seeds: range, calls: int, core: int) -> None:
    pairs = []
    for seed in seeds:
        job = Job(game, seed, calls=calls)
        runs = []
        for each in (job, replace(job, calls=LONGER * calls)):
            runs.append(each.run_on(core))
            record.add("length", runs[-1], game=game, calls=each.calls, seed=seed)
        pairs.append((runs[0], runs[1]))
    show(
        f"Length, on {game}",
        ["", f"{calls:,} calls", f"{LONGER * calls:,} calls", "Long / short"],
        [
            _row("Peak memory, MB", pairs, lambda run: run.peak_megabytes),
            _row("Microseconds a call", pairs, lambda run: 1e6 / run.rate),
        ],
    )


def _row(name: str, pairs: list[tuple[Run, Run]], figure: Callable[[Run], float]) -> list[str]:
    return [
        name,
        spread((figure(first) for first, _ in pairs), 0),
        spread((figure(second) for _, second in pairs), 0),
        spread(figure(second) / figure(first) for first, second in pairs),
    ]
