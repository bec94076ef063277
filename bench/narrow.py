"""Who finds the faults that lie behind one address, chain, date, count or balance."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench.figures import Record, show
from bench.jobs import Job
from bench.rig import GAME, Pair, Rig
from bench.runs import Run

_PATCHES = Path(__file__).parent.parent / "tests" / "cases" / "patches"
_CASES = (
    "insider-pays-no-rent",
    "split-differs-on-a-real-chain",
    "allow-list-skips-lock",
    "deed-ids-wrap",
    "finalize-visits-every-player",
)
# The directed search comes after the ordinary one, whose default would take most of the limit.
_CALLS = 10_000


def narrow_faults() -> list[Path]:
    cases = (_PATCHES / f"{name}.patch" for name in _CASES)
    return [*cases, *sorted(_PATCHES.glob(f"narrow/{GAME}-*.patch"))]


def measure_narrow(
    rig: Rig, record: Record, patches: Sequence[Path], seed: int, limit: int
) -> None:
    results: dict[str, Pair] = {}
    for patch in patches:
        name = patch.stem.removeprefix(f"{GAME}-")
        job = Job(GAME, seed, rig.load_patched(patch), calls=_CALLS, whole=True)
        results[name] = rig.pair(job.run_on, partial(rig.suite.run, seed=seed, seconds=limit))
        for tool, run in results[name]._asdict().items():
            record.add("narrow", run, fault=name, tool=tool, seed=seed)

    def told(run: Run) -> str:
        if run.finding:
            return f"{run.seconds:.1f}"
        return "an open decision" if run.open_decisions else "missed"

    def found(runs: Sequence[Run]) -> str:
        return str(sum(bool(each.finding) and each.seconds <= limit for each in runs))

    rows = [[name, *map(told, pair)] for name, pair in results.items()]
    rows.append([f"Found in {limit} s", *map(found, zip(*results.values(), strict=True))])
    show("Seconds to find each narrow fault", ["Fault", "Referee", "forge"], rows)
