"""Reads a folder's Solidity files and everything they import.

solc is handed these texts and reads no file itself, so the texts that key the cache are exactly
the ones that were compiled.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from referee.chain.errors import BuildError
from referee.chain.solc.imports import Finder
from referee.chain.solc.project_files import contract_files, read_text

T = TypeVar("T")

_TOKEN = re.compile(
    r"""//[^\r\n]* | /\*.*?\*/
      | (?P<string>"(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*')
      | (?P<import>(?<![\w$])import(?![\w$]))""",
    re.DOTALL | re.VERBOSE,
)


class Sources(NamedTuple):
    """Texts by source name: a path relative to the folder, or a library's import path."""

    texts: dict[str, str]
    remappings: list[str]


class SourceTree(NamedTuple):
    texts: dict[str, str]
    imports: Mapping[str, Mapping[str, str]]
    """For each file, the source name of each import, by the name that solc would look for."""

    def reached_from(self, entries: Iterable[str]) -> set[str]:
        return reachable(entries, lambda name: self.imports[name].values())

    def sources(self, entries: Iterable[str]) -> Sources:
        """Each import that needs it gets its own remapping, so solc finds the file that we did."""
        names = sorted(self.reached_from(entries))
        remappings = [
            f"{importer}:{solc_name}={name}"
            for importer in names
            for solc_name, name in self.imports[importer].items()
            if name != solc_name
        ]
        return Sources({name: self.texts[name] for name in names}, sorted(remappings))


def reachable(starts: Iterable[T], successors: Callable[[T], Iterable[T]]) -> set[T]:
    reached, pending = set(), list(starts)
    while pending:
        if (each := pending.pop()) not in reached:
            reached.add(each)
            pending += successors(each)
    return reached


def read_sources(folder: Path) -> Sources:
    entries = solidity_files(folder)
    return read_tree(entries, Finder(folder, pinned=True)).sources(entries)


def solidity_files(folder: Path) -> list[str]:
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise BuildError(f"The contracts folder {folder} {problem}.")
    if names := contract_files(folder):
        return names
    raise BuildError(f"There are no .sol files in {folder}.")


def read_tree(entries: Iterable[str], finder: Finder) -> SourceTree:
    texts = {name: read_text(finder.file(name)) for name in entries}
    imports: dict[str, dict[str, str]] = {}
    pending = list(texts)
    while pending:
        importer = pending.pop()
        meanings = imports[importer] = {}
        paths = list(_imports(texts[importer]))
        for path, _ in paths:
            name = finder.source_name(importer, _source_name(importer, path))
            solc_name = _name_in_solc(importer, path)
            if meanings.setdefault(solc_name, name) != name:
                raise BuildError(
                    f"{importer} imports both {meanings[solc_name]} and {name}, which solc "
                    "cannot tell apart. Give the folder that holds both."
                )
        for path, offset in paths:
            if (name := meanings[_name_in_solc(importer, path)]) in texts:
                continue
            if not (file := finder.file(name)).is_file():
                line = texts[importer].count("\n", 0, offset) + 1
                raise BuildError(
                    f'Import "{name}" not found, at {importer}:{line}.\n{finder.fix(name)}'
                )
            texts[name] = read_text(file)
            pending.append(name)
    return SourceTree(texts, imports)


def _imports(text: str) -> Iterator[tuple[str, int]]:
    """In every form of import, the path is the first string after the keyword."""
    in_import = False
    for token in _TOKEN.finditer(text):
        if token["import"]:
            in_import = True
        elif token["string"] and in_import:
            in_import = False
            yield token["string"][1:-1], token.start()


def _is_relative(path: str) -> bool:
    return path.startswith(("./", "../"))


def _source_name(importer: str, path: str) -> str:
    if not _is_relative(path):
        return path
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))


def _name_in_solc(importer: str, path: str) -> str:
    """solc drops any `..` that climbs out of the folder, so such an import needs a remapping."""
    if not _is_relative(path):
        return path
    segments = importer.split("/")[:-1]
    for segment in path.split("/"):
        if segment == "..":
            del segments[-1:]
        elif segment not in ("", "."):
            segments.append(segment)
    return "/".join(segments)
