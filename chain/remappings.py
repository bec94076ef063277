"""Import remappings, as solc applies them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from referee.chain.errors import BuildError
from referee.chain.project_files import read_text


class Remapping(NamedTuple):
    context: str
    prefix: str
    target: str


def parse_remappings(lines: Iterable[object], origin: Path) -> list[Remapping]:
    remappings = []
    for line in (str(each).strip() for each in lines):
        if not line or line.startswith(("#", "//")):
            continue
        left, _, target = line.partition("=")
        context, _, prefix = left.rpartition(":")
        if not (prefix and target):
            raise BuildError(f"{origin}: {line!r} is no remapping. Write it as prefix/=folder/.")
        remappings.append(Remapping(context, _as_folder(prefix), _as_folder(target)))
    return remappings


def listed_remappings(folder: Path) -> list[Remapping]:
    file = folder / "remappings.txt"
    return parse_remappings(read_text(file).splitlines(), file) if file.is_file() else []


def remap(remappings: Sequence[Remapping], importer: str, name: str) -> str:
    """The longest context wins, then the longest prefix, then the first in the list."""
    fitting = [
        each
        for each in remappings
        if importer.startswith(each.context) and name.startswith(each.prefix)
    ]
    if not fitting:
        return name
    best = max(fitting, key=lambda each: (len(each.context), len(each.prefix)))
    return best.target + name.removeprefix(best.prefix)


def _as_folder(path: str) -> str:
    return path if path.endswith(("/", ".sol")) else f"{path}/"
