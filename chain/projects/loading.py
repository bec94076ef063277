"""Recognises what `--contracts` points at, and builds it. Nothing in it is run or written to."""

from dataclasses import replace
from pathlib import Path

from referee.chain.environment import MAX_CODE_SIZE
from referee.chain.errors import BuildError
from referee.chain.projects.forge_config import CONFIG
from referee.chain.projects.foundry import foundry_project
from referee.chain.projects.hardhat import hardhat_config, hardhat_project
from referee.chain.projects.prebuilt import load_prebuilt
from referee.chain.projects.source_project import SourceProject, build_project
from referee.chain.solc.artifacts import Build
from referee.chain.solc.imports import Finder
from referee.chain.solc.project_files import contract_files
from referee.chain.solc.remappings import listed_remappings
from referee.chain.solc.settings import usual_settings
from referee.chain.solc.sources import solidity_files
from referee.chain.solc.toolchain import SOLC_VERSION


def load_project(path: Path) -> Build:
    """A Foundry or Hardhat project, a folder of Solidity, or prebuilt artifacts."""
    try:
        project = _recognise(path)
        return _noting_oversize(build_project(project) if project else load_prebuilt(path))
    except OSError as error:
        raise BuildError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def _recognise(path: Path) -> SourceProject | None:
    if path.is_file():
        if path.suffix == ".json":
            return None
        raise BuildError(f"{path} is neither a folder nor a JSON artifact. Give its folder.")
    if project := _tool_project(path):
        return project
    if path.is_dir() and not contract_files(path):
        return None
    entries = solidity_files(path)
    return _enclosing_project(path) or SourceProject(
        form="a plain folder",
        finder=Finder(path, listed_remappings(path), node_modules=True, pinned=True),
        entries=entries,
        settings_for=lambda version, _: usual_settings(version),
        favourites=[SOLC_VERSION],
    )


def _tool_project(root: Path) -> SourceProject | None:
    if (root / CONFIG).is_file():
        return foundry_project(root)
    config = hardhat_config(root)
    return hardhat_project(config) if config else None


def _enclosing_project(path: Path) -> SourceProject | None:
    """Given a project's src/, its own libraries and settings still apply."""
    folder = path.resolve()
    project = _tool_project(folder.parent) if folder.name in ("src", "contracts") else None
    if project is None:
        return None
    entries = [e for e in project.entries if e.startswith(f"{project.prefix}{folder.name}/")]
    return replace(project, entries=entries) if entries else None


def _noting_oversize(build: Build) -> Build:
    """Not an error yet: the game may not need that contract."""
    unusable = dict(build.unusable)
    for each in build.artifacts:
        if len(each.runtime) > MAX_CODE_SIZE:
            unusable.setdefault(
                each.full_name,
                f"is {len(each.runtime):,} bytes, over the limit of {MAX_CODE_SIZE:,} bytes, so it "
                "cannot be deployed. Build it with the optimizer and fewer runs, or split it.",
            )
    faults = {at: unusable.get(e.full_name) for at, e in build.libraries.items()}
    for each in build.artifacts:
        for address, library in build.linked_to([each]).items():
            if fault := faults[address]:
                unusable.setdefault(each.full_name, f"needs {library.name}, which {fault}")
    libraries = {at: each for at, each in build.libraries.items() if not faults[at]}
    return replace(build, unusable=unusable, libraries=libraries)
