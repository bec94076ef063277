"""Reads a checked project's files, which may be anything."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

from referee.chain.errors import BuildError

TESTS_AND_SCRIPTS = (".t.sol", ".s.sol")


def files_under(folder: Path, suffix: str, leaving_out: Collection[Path] = ()) -> Iterator[str]:
    """Paths relative to `folder`, without hidden ones and node_modules."""

    def refuse(error: OSError) -> NoReturn:
        raise BuildError(f"Cannot read {error.filename}: {error.strerror}.") from error

    visited = {each.resolve() for each in leaving_out} - {folder.resolve()}
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:  # Symbolic links can form a loop.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "node_modules")
        for file in sorted(files):
            if file.endswith(suffix) and not file.startswith("."):
                yield Path(parent, file).relative_to(folder).as_posix()


def contract_files(folder: Path, leaving_out: Collection[Path] = ()) -> list[str]:
    """Not tests or scripts, and so none of the tests that Referee itself has written."""
    names = files_under(folder, ".sol", leaving_out) if folder.is_dir() else ()
    return [each for each in names if not each.endswith(TESTS_AND_SCRIPTS)]


def read_text(file: Path) -> str:
    """With its line endings, as source maps count them."""
    if file.exists() and not file.is_file():  # Reading a pipe or a device may never end.
        raise BuildError(f"Cannot read {file}: it is not a regular file.")
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BuildError(f"{file}:{line} is not valid UTF-8. Save the file as UTF-8.") from error
    except OSError as error:
        raise BuildError(f"Cannot read {file}: {error.strerror}.") from error


def read_json(file: Path) -> Any:
    try:
        return json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise BuildError(f"{file} is not valid JSON: {error}.") from error


def member(value: Any, *keys: str) -> Any:
    """`value[key][key]...`, or None where the document has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
