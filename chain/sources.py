"""Reads a folder's Solidity files and everything they import.

solc is handed these texts and reads no file itself, so the texts that key the cache are exactly
the ones that were compiled.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from referee.chain.errors import BuildError
from referee.chain.toolchain import LIBRARIES, library_folder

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


def read_sources(folder: Path) -> Sources:
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise BuildError(f"The contracts folder {folder} {problem}.")
    pending = list(_solidity_files(folder))
    if not pending:
        raise BuildError(f"There are no .sol files in {folder}.")

    texts = {name: _read(folder / name) for name in pending}
    remappings: set[str] = set()
    while pending:
        importer = pending.pop()
        meanings: dict[str, str] = {}
        for path in _imports(texts[importer]):
            name, solc_name = _source_name(importer, path), _name_in_solc(importer, path)
            if meanings.setdefault(solc_name, name) != name:
                raise BuildError(
                    f"{importer} imports both {meanings[solc_name]} and {name}, which solc "
                    "cannot tell apart. Give the folder that holds both."
                )
            if name != solc_name:
                remappings.add(f"{importer}:{solc_name}={name}")
            # A missing file is left for solc to report, as it knows the line.
            if name not in texts and (file := _locate(folder, name)).is_file():
                texts[name] = _read(file)
                pending.append(name)
    return Sources(dict(sorted(texts.items())), sorted(remappings))


def _solidity_files(folder: Path) -> Iterator[str]:
    def refuse(error: OSError) -> NoReturn:
        raise BuildError(f"Cannot read {error.filename}: {error.strerror}.") from error

    visited: set[Path] = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:  # Symbolic links can form a loop.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "node_modules")
        for file in files:
            if file.endswith(".sol") and not file.startswith("."):
                yield Path(parent, file).relative_to(folder).as_posix()


def _read(file: Path) -> str:
    try:
        # As bytes, to keep line endings: source maps count them.
        return file.read_bytes().decode("utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BuildError(f"{file}:{line} is not valid UTF-8. Save the file as UTF-8.") from error
    except OSError as error:
        raise BuildError(f"Cannot read {file}: {error.strerror}.") from error


def _imports(text: str) -> Iterator[str]:
    """In every form of import, the path is the first string after the keyword."""
    in_import = False
    for token in _TOKEN.finditer(text):
        if token["import"]:
            in_import = True
        elif token["string"] and in_import:
            in_import = False
            yield token["string"][1:-1]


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


def _locate(folder: Path, name: str) -> Path:
    for library in LIBRARIES:
        if name.startswith(f"{library.name}/"):
            return library_folder(library) / name.removeprefix(f"{library.name}/")
    return folder / name
