"""lcov.info: what the search ran of the checked Solidity."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from referee.reports.schema import FileCoverage, Report
from referee.reports.wording import visible


def render_lcov(report: Report, out: Path) -> str:
    lines = ["TN:evm_referee"]
    for game in report.games:
        for file in game.coverage.files if game.coverage else ():
            # A file without code, such as an interface, has nothing to record.
            if hits := _line_hits(file):
                path = Path(game.source_folder, file.file).as_posix()
                lines += [f"SF:{visible(path)}", *_functions(file), *_branches(file)]
                lines += [f"DA:{line},{count}" for line, count in sorted(hits.items())]
                lines += [f"LF:{len(hits)}", f"LH:{sum(map(bool, hits.values()))}", "end_of_record"]
    return "\n".join(lines) + "\n"


def _line_hits(file: FileCoverage) -> dict[int, int]:
    """Readers may drop or refuse a function or a branch on a line with no count of its own."""
    implied = [(each.line, each.hits) for each in file.functions]
    implied += [(each.line, sum(each.hits)) for each in file.branches]
    # Sorted, so that the highest count of a line is the one kept.
    return dict(sorted(implied)) | {each.line: each.hits for each in file.lines}


def _functions(file: FileCoverage) -> Iterator[str]:
    # A comma would end the name.
    named = [(visible(each.name).replace(",", ";"), each) for each in file.functions]
    yield from (f"FN:{each.line},{name}" for name, each in named)
    yield from (f"FNDA:{each.hits},{name}" for name, each in named)
    yield f"FNF:{len(named)}"
    yield f"FNH:{sum(each.hits > 0 for each in file.functions)}"


def _branches(file: FileCoverage) -> Iterator[str]:
    blocks: Counter[int] = Counter()
    for branch in file.branches:
        for way, hits in enumerate(branch.hits):
            # A dash says that the condition itself was never reached.
            taken = hits if any(branch.hits) else "-"
            yield f"BRDA:{branch.line},{blocks[branch.line]},{way},{taken}"
        blocks[branch.line] += 1
    yield f"BRF:{2 * len(file.branches)}"
    yield f"BRH:{sum(hits > 0 for branch in file.branches for hits in branch.hits)}"
