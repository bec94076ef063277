"""What a mutant is: a known fault written out as edits, or a generated change to one span."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class EditError(Exception):
    """An edit no longer fits the source that it was written for."""


class Edit(NamedTuple):
    """`old` must be in the file exactly once."""

    file: str
    old: str
    new: str


class KnownFault(NamedTuple):
    """`clause` is the id of the one that the rules say it breaks, whatever a campaign blames."""

    name: str
    clause: str
    edits: tuple[Edit, ...]

    @property
    def id(self) -> str:
        return self.name

    def applied_to(self, sources: Mapping[str, str]) -> dict[str, str]:
        return planted(sources, self.edits)


class Mutant(NamedTuple):
    """`start` and `end` count bytes of the file's UTF-8, as solc does."""

    id: str
    file: str
    function: str
    operator: str
    line: int
    start: int
    end: int
    new: str
    event: bool

    def applied_to(self, sources: Mapping[str, str]) -> dict[str, str]:
        text = sources[self.file].encode()
        changed = text[: self.start] + self.new.encode() + text[self.end :]
        return {**sources, self.file: changed.decode()}


def known_fault(name: str, clause: str, *edits: Edit) -> KnownFault:
    return KnownFault(name, clause, edits)


def insert_before(file: str, anchor: str, lines: str) -> Edit:
    return Edit(file, anchor, lines + anchor)


def planted(sources: Mapping[str, str], edits: Iterable[Edit]) -> dict[str, str]:
    """All the sources, with the edits made in order."""
    changed = dict(sources)
    for file, old, new in edits:
        if (found := changed.get(file, "").count(old)) != 1:
            raise EditError(f"{old!r} is in {file} {found} times, not once")
        changed[file] = changed[file].replace(old, new)
    return changed
