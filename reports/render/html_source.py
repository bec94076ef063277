"""Coverage laid over the Solidity source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.reports.schema import Branch, FileCoverage


@dataclass(frozen=True)
class Share:
    run: int
    total: int


@dataclass(frozen=True)
class Totals:
    lines: Share
    branches: Share
    """Each way out of a branch counts."""
    functions: Share


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    hits: int | None
    branches: list[Branch]
    state: Literal["", "ran", "partial", "missed"]


def totals(files: Sequence[FileCoverage]) -> Totals:
    return Totals(
        lines=_share(each.hits for file in files for each in file.lines),
        branches=_share(hits for file in files for each in file.branches for hits in each.hits),
        functions=_share(each.hits for file in files for each in file.functions),
    )


def annotated(file: FileCoverage) -> Iterator[Line]:
    counts = {each.line: each.hits for each in file.lines}
    branches = defaultdict(list)
    for branch in file.branches:
        branches[branch.line].append(branch)
    for number, text in enumerate(file.text.removesuffix("\n").split("\n"), 1):
        hits, forks = counts.get(number), branches[number]
        if hits == 0:
            yield Line(number, text, hits, forks, "missed")
        elif any(0 in each.hits for each in forks):
            yield Line(number, text, hits, forks, "partial")
        else:
            yield Line(number, text, hits, forks, "ran" if hits else "")


def _share(hits: Iterable[int]) -> Share:
    counts = list(hits)
    return Share(sum(count > 0 for count in counts), len(counts))
