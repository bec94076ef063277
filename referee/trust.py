"""Keeping a checked project from rigging its own audit, or from running code."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_BUILD_FILES = ("foundry.toml", "hardhat.config.", "remappings.txt", "build-info")
_MOST_ENTRIES_SEARCHED = 20_000


def reason_to_distrust(file: Path, contracts: Path | None) -> str | None:
    """Why a file that was only come across may be the checked project's own.

    What the file says cannot clear it: it could name other contracts, or none.
    """
    if not file.is_file():
        return "it is not a regular file"
    for folder in dict.fromkeys(_real(each) for each in (file.parent, _real(file).parent)):
        root = _project_root(folder)
        if contracts is not None and _overlap(root, contracts):
            return "it lies in the project that is being checked"
        if sign := _sign_of_contracts(root):
            return f"it may belong to the project under audit ({sign})"
    return None


@contextlib.contextmanager
def workers_import_safely() -> Iterator[None]:
    """multiprocessing starts `python -c`, which would import from the working directory first."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = before


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))


def _project_root(folder: Path) -> Path:
    """The outermost one, because a package or a submodule is still part of its project."""
    markers = (".git", "foundry.toml", *(f"hardhat.config.{e}" for e in ("js", "ts", "cjs", "mjs")))
    for each in reversed(folder.parents):
        if any(os.path.lexists(each / marker) for marker in markers):
            return each
    return folder


def _overlap(root: Path, contracts: Path) -> bool:
    # Both where the path is written and where its links lead.
    places = (Path(os.path.normpath(contracts.absolute())), _real(contracts))
    return any(each.is_relative_to(root) or root.is_relative_to(each) for each in places)


def _sign_of_contracts(root: Path) -> str | None:
    searched, own_environment = 0, _real(Path(sys.prefix))
    for parent, folders, files in os.walk(root):
        # Foundry and Hardhat name their artifacts' folders *.sol too.
        for name in (*files, *folders):
            if name.endswith(".sol") or name.startswith(_BUILD_FILES):
                return f"found {Path(parent, name)}"
        searched += len(files) + len(folders)
        if searched > _MOST_ENTRIES_SEARCHED:
            return f"{root} is too large to search for contracts"
        folders[:] = [n for n in folders if n != ".git" and Path(parent, n) != own_environment]
    return None
