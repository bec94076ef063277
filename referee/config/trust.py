"""Keeping a checked project from rigging its own audit, or from running code."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from referee import contracts as reference
from referee.chain.projects.hardhat import CONFIGS

_BUILD_FILES = ("foundry.toml", *CONFIGS)


def reason_to_distrust(file: Path, contracts: Path | None) -> str | None:
    """Why a file that was only come across may be the checked project's own."""
    if not file.is_file():
        return "it is not a regular file"
    if contracts is not None and _real(contracts).is_relative_to(_real(reference.ROOT)):
        return "the contracts are Referee's own"
    for folder in dict.fromkeys(_real(each) for each in (file.parent, _real(file).parent)):
        if project := _outermost(folder, *_BUILD_FILES):
            return f"it lies in the project {project}"
        if contracts is not None and _overlap(_outermost(folder, ".git") or folder, contracts):
            return "it lies in the project that is being checked"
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


def _outermost(folder: Path, *markers: str) -> Path | None:
    """A package or a submodule is still part of its project."""
    folders = reversed([folder, *folder.parents])
    return next((e for e in folders if any(os.path.lexists(e / name) for name in markers)), None)


def _overlap(root: Path, contracts: Path) -> bool:
    # Both where the path is written and where its links lead.
    places = (Path(os.path.normpath(contracts.absolute())), _real(contracts))
    return any(each.is_relative_to(root) or root.is_relative_to(each) for each in places)
