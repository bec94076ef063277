"""Which known faults each tool finds, how soon, and how long it takes to minimise them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from bench.figures import Record, show, spread
from bench.jobs import Job
from bench.rig import GAME, Pair, Rig
from bench.runs import Minimised, Run
from referee.fuzz.game.mutants import KnownFault

# What Referee should stay under. forge can take minutes, and is cut off here.
SHRINK_SECONDS = 10


def measure_faults(
    rig: Rig, record: Record, faults: Sequence[KnownFault], seeds: range, limit: int
) -> None:
    results: dict[str, list[Pair]] = {}
    for fault in faults:
        contracts = rig.load(fault)
        for seed in seeds:
            minimise = seed == seeds[0]
            job = Job(GAME, seed, contracts, seconds=limit, hunt=True, minimise=minimise)
            pair = rig.pair(job.run_on, partial(_forge, rig, seed, limit, minimise))
            # Either tool may finish what it was doing after its time is up.
            pair = Pair(*(replace(r, finding=None) if r.seconds > limit else r for r in pair))
            results.setdefault(fault.name, []).append(pair)
            for tool, run in pair._asdict().items():
                record.add("faults", run, fault=fault.name, tool=tool, seed=seed)
    _show_each(results, limit)
    _show_totals(list(results.values()))
    _show_minimising([pairs[0] for pairs in results.values()], SHRINK_SECONDS)


def _forge(rig: Rig, seed: int, limit: int, minimise: bool, core: int) -> Run:
    run = rig.suite.run(core, seed, seconds=limit)
    if minimise and run.finding:
        return replace(run, minimised=rig.suite.shrink(core, seed, run, SHRINK_SECONDS))
    return run


def _times(runs: Iterable[Run]) -> list[float]:
    return [run.seconds for run in runs if run.finding]


def _by_tool(pairs: Iterable[Pair]) -> list[tuple[Run, ...]]:
    return list(zip(*pairs, strict=True))


def _show_each(results: dict[str, list[Pair]], limit: int) -> None:
    rows = []
    for name, pairs in results.items():
        rows.append([name])
        for times in map(_times, _by_tool(pairs)):
            rows[-1] += [f"{len(times)}/{len(pairs)}", spread(times)]
    columns = ["Fault", "Referee", "seconds", "forge", "seconds"]
    show(f"Seeds that find each fault in {limit} s", columns, rows)


def _show_totals(faults: list[list[Pair]]) -> None:
    # For each fault, each tool's times to find it.
    times = [[_times(runs) for runs in _by_tool(pairs)] for pairs in faults]
    both = [[median(each) for each in fault] for fault in times if all(fault)]
    seeds = [_by_tool(pairs) for pairs in zip(*faults, strict=True)]
    runs = _by_tool(pair for pairs in faults for pair in pairs)

    def column(tool: int) -> list[str]:
        return [
            spread((len(_times(seed[tool])) for seed in seeds), 0),
            str(sum(bool(fault[tool]) for fault in times)),
            spread(median(fault[tool]) for fault in times if fault[tool]),
            spread(fault[tool] for fault in both),
            spread(run.start_up for run in runs[tool]),
        ]

    names = [
        "Found by one seed",
        "Found by any seed",
        "Seconds to a finding",
        f"The same, on the {len(both)} that both find",
        "Start-up, s",
    ]
    found = [(len(_times(ours)), len(_times(theirs))) for ours, theirs in seeds]
    ratios = [
        spread(ours / theirs for ours, theirs in found if theirs),
        "",
        "",
        spread(ours / theirs for ours, theirs in both),
        "",
    ]
    columns = ["", "Referee", "forge", "Referee / forge"]
    show(
        f"All {len(faults)} faults", columns, zip(names, column(0), column(1), ratios, strict=True)
    )


def _show_minimising(pairs: list[Pair], limit: int) -> None:
    def column(done: list[Minimised]) -> list[str]:
        return [
            str(len(done)),
            spread(each.seconds for each in done),
            spread((each.steps for each in done if each.steps is not None), 0),
            str(sum(each.steps is None for each in done)),
        ]

    tools = [column([run.minimised for run in runs if run.minimised]) for runs in _by_tool(pairs)]
    ratios = [
        a.minimised.seconds / b.minimised.seconds for a, b in pairs if a.minimised and b.minimised
    ]
    names = ["Findings", "Seconds", "Steps, or handler calls, left", f"Cut off at {limit} s"]
    rows = zip(names, *tools, ["", spread(ratios), "", ""], strict=True)
    show("Minimising, on the first seed", ["", "Referee", "forge", "Referee / forge"], rows)
