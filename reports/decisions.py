"""The decisions that were not compared, as every form lists them. All of it is raw text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from referee.reports.schema import Decision, OwnerPaths, SourceLine
from referee.spec.results.decisions import Status

# So that no row grows long enough to be clipped.
_OFFSETS_A_ROW = 40


class Row(NamedTuple):
    """The decisions of one line and reason. Without source, those of one contract and reason."""

    where: str
    place: SourceLine | None
    reason: str
    decisions: int = 1
    contract: str = ""
    entry_points: Sequence[str] = ()

    def __str__(self) -> str:
        several = f" ({self.decisions:,} decisions)" if self.decisions > 1 else ""
        return f"{self.where}: {self.reason}{several}"


def tally(owner: OwnerPaths) -> str:
    if (counts := owner.accounting) is None:
        return "Decisions in the bytecode: not accounted for"
    return (
        f"Decisions in the bytecode: {counts.compared:,} compared, {counts.cleared:,} cleared, "
        f"{counts.broken:,} broken, {counts.open:,} open"
    )


def open_lines(owner: OwnerPaths | None) -> list[str]:
    return [f"Open at {row}" for row in rows(owner, "open")]


def rows(owner: OwnerPaths | None, status: Status) -> list[Row]:
    """In order of source line. In a report without an accounting, the gaps are the open ones."""
    if owner is None:
        return []
    if owner.accounting is None:
        gaps = owner.gaps if status == "open" else []
        return [Row(str(g.place or "the code"), g.place, g.reason) for g in gaps]
    groups: defaultdict[Hashable, list[Decision]] = defaultdict(list)
    for each in owner.accounting.decisions:
        if each.status == status:
            where = str(each.place) if each.place else (each.contract, each.creation)
            groups[where, each.reason].append(each)
    found = []
    for group in groups.values():
        size = len(group) if group[0].place else _OFFSETS_A_ROW
        found += [_row(group[start : start + size]) for start in range(0, len(group), size)]
    return found


def by_file(listed: Sequence[Row]) -> dict[str, list[Row]]:
    """A contract without source stands for a file."""
    files = defaultdict(list)
    for row in listed:
        files[row.place.file if row.place else row.contract].append(row)
    return dict(files)


def grounds(owner: OwnerPaths) -> list[tuple[str, int]]:
    """How many were cleared on each, the commonest first."""
    decisions = owner.accounting.decisions if owner.accounting else []
    return Counter(each.ground for each in decisions if each.status == "cleared").most_common()


def code_location(group: Sequence[Decision]) -> str:
    first, offsets = group[0], ", ".join(f"{each.offset:#x}" for each in group)
    code = f"{first.contract}'s creation code" if first.creation else first.contract
    return f"{code} at offset{'s' * (len(group) > 1)} {offsets}"


def _row(group: Sequence[Decision]) -> Row:
    first = group[0]
    where = str(first.place or code_location(group))
    reached_from = sorted({name for each in group for name in each.entry_points})
    return Row(where, first.place, first.reason, len(group), first.contract, reached_from)
