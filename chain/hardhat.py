"""Reads a Hardhat project. Its configuration is a program, and is never run."""

import logging
import posixpath
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.chain.errors import BuildError
from referee.chain.imports import Finder
from referee.chain.javascript import exported, field_of, is_known
from referee.chain.pragmas import release
from referee.chain.project_files import files_under, member, read_json, read_text
from referee.chain.remappings import listed_remappings
from referee.chain.settings import Settings, supported_evm
from referee.chain.source_project import SourceProject

log = logging.getLogger("referee")


def hardhat_config(root: Path) -> Path | None:
    files = (root / f"hardhat.config.{suffix}" for suffix in ("ts", "js", "cjs", "mjs", "cts"))
    return next((each for each in files if each.is_file()), None)


def hardhat_project(config_file: Path) -> SourceProject:
    root, config = config_file.parent, exported(read_text(config_file))
    modern = _is_hardhat_3(root)
    project = SourceProject(
        form="a Hardhat project",
        finder=Finder(root, listed_remappings(root) if modern else (), node_modules=True),
        entries=_entries(config_file, config),
        versions=(),
        settings_for=lambda version: Settings(version, supported_evm("cancun", version)),
    )
    solidity = field_of(config, "solidity", None)
    if profiles := member(solidity, "profiles"):
        # Hardhat deploys with the production profile.
        solidity = member(profiles, "production") or member(profiles, "default")
    overrides: dict[str, Settings] = {}
    if solidity and is_known(solidity):
        evm = "cancun" if modern else "paris"
        listed = solidity if isinstance(solidity, list) else member(solidity, "compilers")
        listed, special = listed or [solidity], member(solidity, "overrides") or {}
        if not (isinstance(listed, list) and isinstance(special, dict)):
            raise BuildError(f"{config_file}: `compilers` must be a list, `overrides` an object.")
        compilers = [_compiler(each, evm, config_file) for each in listed]
        overrides = {name: _compiler(each, evm, config_file) for name, each in special.items()}
    else:
        compilers = _last_used(root)
        log.warning(
            "The compiler settings in %s cannot be read without running it, so Referee uses %s",
            config_file,
            "those in artifacts/build-info" if compilers else "the pragmas and its own settings",
        )
    if not compilers:
        return project
    by_version = {each.version: each for each in compilers}
    versions = sorted(by_version, key=release, reverse=True)
    return replace(
        project, versions=versions, settings_for=by_version.__getitem__, overrides=overrides
    )


def _is_hardhat_3(root: Path) -> bool:
    file = root / "package.json"
    manifest = read_json(file) if file.is_file() else None
    wanted = [member(manifest, kind, "hardhat") for kind in ("dependencies", "devDependencies")]
    return any(re.match(r"\D*3\b", str(each)) for each in wanted)


def _entries(config_file: Path, config: Any) -> list[str]:
    root = config_file.parent
    given = field_of(field_of(config, "paths", {}), "sources", "contracts")
    given = member(given, "solidity") or given
    folders = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) for each in folders):
        log.warning("paths.sources cannot be read from %s, so Referee uses contracts/", config_file)
        folders = ["contracts"]
    entries = [
        posixpath.normpath(f"{folder}/{name}")
        for folder in folders
        if (root / folder).is_dir()
        for name in files_under(root / folder, ".sol")
        if not name.endswith(".t.sol")
    ]
    if not entries:
        raise BuildError(
            f"There are no .sol files in {' or '.join(str(root / each) for each in folders)}. "
            "Give the folder that holds the contracts, or their artifacts."
        )
    return entries


def _compiler(given: Any, default_evm: str, config_file: Path) -> Settings:
    version = given if isinstance(given, str) else member(given, "version")
    if not isinstance(version, str):
        raise BuildError(f"{config_file}: a compiler under `solidity` has no version. Give it one.")
    return Settings.from_json(version, member(given, "settings") or {}, default_evm)


def _last_used(root: Path) -> list[Settings]:
    """The oldest first."""
    files = sorted(root.glob("artifacts/build-info/*.json"), key=lambda each: each.lstat().st_mtime)
    return [
        Settings.from_json(str(info["solcVersion"]), settings)
        for info in map(read_json, files)
        if member(info, "solcVersion") and (settings := member(info, "input", "settings"))
    ]
