"""Import remappings, as solc applies them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from referee.chain.errors import BuildError
from referee.chain.solc.project_files import read_text


class Remapping(NamedTuple):
    context: str
    prefix: str
    target: str

    @classmethod
    def of(cls, line: str) -> "Remapping":
        left, _, target = line.partition("=")
        context, _, prefix = left.rpartition(":")
        return cls(context, prefix, target)


def listed_remappings(folder: Path) -> list[Remapping]:
    file, remappings = folder / "remappings.txt", []
    for line in map(str.strip, read_text(file).splitlines() if file.is_file() else ()):
        if not line or line.startswith(("#", "//")):
            continue
        context, prefix, target = Remapping.of(line)
        if not (prefix and target):
            raise BuildError(f"{file}: {line!r} is no remapping. Write it as prefix/=folder/.")
        remappings.append(Remapping(context, _as_folder(prefix), _as_folder(target)))
    return remappings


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
