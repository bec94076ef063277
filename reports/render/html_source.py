"""Coverage laid over the Solidity source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.reports.schema import Branch, FileCoverage


@dataclass(frozen=True)
class Share:
    run: int
    total: int


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    hits: int | None
    branches: list[Branch]
    state: Literal["", "ran", "partial", "missed"]


def totals(files: Sequence[FileCoverage]) -> dict[str, Share]:
    """Each way out of a branch counts."""
    hits = {
        "lines": [each.hits for file in files for each in file.lines],
        "branches": [way for file in files for each in file.branches for way in each.hits],
        "functions": [each.hits for file in files for each in file.functions],
    }
    return {kind: Share(sum(n > 0 for n in counts), len(counts)) for kind, counts in hits.items()}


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
