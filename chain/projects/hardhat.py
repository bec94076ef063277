"""Reads a Hardhat project. Its configuration is a program, and is never run."""

import logging
import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.chain.errors import BuildError
from referee.chain.projects.hardhat_imports import OWN_FILES, PackageFinder
from referee.chain.projects.javascript import exported, field_of, is_known
from referee.chain.projects.source_project import SourceProject
from referee.chain.solc.imports import Finder, declared_versions
from referee.chain.solc.pragmas import release
from referee.chain.solc.project_files import contract_files, member, read_json, read_text
from referee.chain.solc.settings import Settings, usual_settings
from referee.chain.solc.toolchain import SOLC_VERSION

log = logging.getLogger("referee")

CONFIGS = [f"hardhat.config.{each}" for each in ("ts", "js", "cjs", "mjs", "cts", "mts")]


def hardhat_config(root: Path) -> Path | None:
    files = (root / name for name in CONFIGS)
    return next((each for each in files if each.is_file()), None)


def hardhat_project(config_file: Path) -> SourceProject:
    root, config = config_file.parent, exported(read_text(config_file))
    modern = _is_hardhat_3(root)
    prefix, solidity = OWN_FILES * modern, field_of(config, "solidity", None)
    if solidity and is_known(solidity):
        compilers, overrides = _stated(solidity, config_file, modern=modern)
        overrides = {prefix + name: each for name, each in overrides.items()}
    else:
        overrides = _last_used(root)
        compilers = list(overrides.values())
        log.warning(
            "The compiler settings in %s cannot be read without running it, so Referee uses %s",
            config_file,
            "those in artifacts/build-info" if compilers else "the pragmas and its own settings",
        )
    by_version = {each.version: each for each in reversed(compilers)}
    return SourceProject(
        form="a Hardhat project",
        finder=(PackageFinder if modern else Finder)(root, node_modules=True),
        entries=[prefix + each for each in _entries(config_file, config)],
        settings_for=lambda version, _: by_version.get(version) or usual_settings(version),
        versions=sorted(by_version, key=release, reverse=True),
        favourites=[SOLC_VERSION],
        overrides=overrides,
        shares_compilers=not compilers,
        prefix=prefix,
    )


def _is_hardhat_3(root: Path) -> bool:
    """By the one that is installed here or in a workspace above, or else the one asked for."""
    for folder in (root.absolute(), *root.absolute().parents):
        if (file := folder / "node_modules" / "hardhat" / "package.json").is_file():
            return str(member(read_json(file), "version")).startswith("3.")
    return any(re.match(r"\D*3\b", each) for each in declared_versions(root, "hardhat"))


def _stated(
    solidity: Any, config_file: Path, *, modern: bool
) -> tuple[list[Settings], dict[str, Settings]]:
    """The compilers, and the overrides by file."""
    profiles = member(solidity, "profiles") or {"default": solidity}
    if not isinstance(profiles, dict) or not (
        given := profiles.get("default") or profiles.get("production")
    ):
        raise BuildError(f"{config_file}: `profiles` must be an object with a default profile.")
    name = _profile_name(profiles) if modern or "production" in profiles else "default"
    given = profiles.get(name, given)
    listed = given if isinstance(given, list) else member(given, "compilers")
    listed, special = listed or [given], member(given, "overrides") or {}
    if not (isinstance(listed, list) and isinstance(special, dict)):
        raise BuildError(f"{config_file}: `compilers` must be a list, `overrides` an object.")
    if name not in (*profiles, "production"):
        raise BuildError(f"{config_file} has no profile {name}. Correct HARDHAT_BUILD_PROFILE.")

    def compiler(entry: Any) -> Settings:
        version = entry if isinstance(entry, str) else member(entry, "version")
        if not isinstance(version, str):
            raise BuildError(f"{config_file}: a compiler under `solidity` has no version.")
        # A profile that the file leaves out takes only the versions from the default one.
        stated = member(entry, "settings") if name in profiles else None
        settings = Settings.from_json(version, stated or {}, None if modern else "paris")
        usual = {"enabled": modern and name == "production", "runs": 200}
        return replace(settings, optimizer={**usual, **settings.optimizer})

    return list(map(compiler, listed)), {file: compiler(each) for file, each in special.items()}


def _profile_name(profiles: Mapping[str, Any]) -> str:
    """Hardhat deploys with production. But to derive that, it drops the default's settings."""
    is_tuned = "production" not in profiles and re.search("'(optimizer|viaIR)'", repr(profiles))
    return os.environ.get("HARDHAT_BUILD_PROFILE") or ("default" if is_tuned else "production")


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
        for name in contract_files(root / folder)
    ]
    if not entries:
        raise BuildError(
            f"There are no .sol files in {' or '.join(str(root / each) for each in folders)}. "
            "Give the folder that holds the contracts, or their artifacts."
        )
    return entries


def _last_used(root: Path) -> dict[str, Settings]:
    """How each file was last compiled. Build-info also holds the files that were only imported."""
    files = sorted(root.glob("artifacts/build-info/*.json"), key=lambda each: each.lstat().st_mtime)
    built_by = {}
    for file in root.glob("artifacts/**/*.sol/*.json"):
        artifact = read_json(file)
        source = member(artifact, "inputSourceName") or file.parent.relative_to(root / "artifacts")
        if info := member(artifact, "buildInfoId") or member(artifact, "buildInfo"):
            built_by[Path(source).as_posix()] = Path(str(info)).stem
    used: dict[str, Settings] = {}
    for file in (each for each in files if not each.name.endswith(".output.json")):
        info = read_json(file)
        if member(info, "solcVersion") and (given := member(info, "input", "settings")):
            settings = Settings.from_json(str(info["solcVersion"]), given)
            names = member(info, "input", "sources") or ()
            used |= {e: settings for e in names if built_by.get(e, file.stem) == file.stem}
    return used
