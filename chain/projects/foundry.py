"""A Foundry project, built with the settings and remappings that forge gives for it."""

import logging
import os
import posixpath
import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from wcmatch import fnmatch

from referee.chain.errors import BuildError
from referee.chain.projects.forge_config import CONFIG, forge_config, profile_name
from referee.chain.projects.source_project import SourceProject
from referee.chain.solc.imports import Finder
from referee.chain.solc.pragmas import allows, release
from referee.chain.solc.project_files import contract_files, member, read_json
from referee.chain.solc.remappings import Remapping, remap
from referee.chain.solc.settings import EVM_VERSIONS, Settings, supported_evm

log = logging.getLogger("referee")

Config = Mapping[str, Any]

_PROFILE_KEYS = ("via_ir", "evm_version", "optimizer", "optimizer_runs", "bytecode_hash")
# Those that shape a build. Others of forge's may hold secrets.
BUILD_VARIABLES = [
    *(f"FOUNDRY_{key.upper()}" for key in _PROFILE_KEYS),
    *(f"FOUNDRY_{key}" for key in ("PROFILE", "SOLC", "SOLC_VERSION", "SRC", "REMAPPINGS")),
    *("FOUNDRY_LIBRARIES", "HARDHAT_BUILD_PROFILE"),
]


def foundry_project(root: Path) -> SourceProject:
    config = forge_config(root)
    # solc takes the last of those that tie.
    remappings = [
        Remapping.of(each.replace("\ufeff", "")) for each in reversed(config["remappings"])
    ]
    folders = [_inside(root, each) for each in (*config["include_paths"], *config["libs"])]
    libraries: dict[str, dict[str, str]] = {}
    for each in config["libraries"]:
        if not (parts := re.fullmatch(r"(.*):(\w+):(0x[0-9a-fA-F]{40})", each.strip())):
            raise BuildError(f"{root / CONFIG}: write {each!r} as File.sol:Library:0xADDRESS.")
        libraries.setdefault(remap(remappings, "", parts[1]), {})[parts[2]] = parts[3]
    return SourceProject(
        form=f"a Foundry project (profile {profile_name()})",
        finder=Finder(root, remappings, folders),
        entries=_entries(root, config),
        settings_for=partial(_settings_for, config | {"libraries": libraries}),
        versions=_versions(root, config["solc"]),
        favourites=_last_used(root / config["cache_path"] / "solidity-files-cache.json"),
        evm_fix="Set FOUNDRY_EVM_VERSION=osaka to check them as built for Osaka.",
    )


def _inside(root: Path, path: str) -> str:
    return Path(os.path.relpath(root / path, root)).as_posix()


def _matches(pattern: str, name: str) -> bool:
    globs = [pattern.removeprefix("./"), pattern.removeprefix("./").replace("**/", "")]
    is_part = pattern in posixpath.basename(name)
    return is_part or fnmatch.fnmatch(name, globs, flags=fnmatch.BRACE | fnmatch.DOTMATCH)


def _entries(root: Path, config: Config) -> list[str]:
    source = _inside(root, config["src"])
    others = [root / each for each in (*config["libs"], config["test"], config["script"])]
    names = (posixpath.normpath(f"{source}/{e}") for e in contract_files(root / source, others))
    if entries := [name for name in names if not any(_matches(e, name) for e in config["skip"])]:
        return entries
    raise BuildError(
        f"There are no .sol files in {root / source}, the `src` of {CONFIG}. "
        "Give the folder that holds the contracts, or their artifacts."
    )


def _versions(root: Path, solc: str | None) -> list[str]:
    if version := re.fullmatch(r"(\d+\.\d+\.\d+)(\+commit\.\w+)?", solc or ""):
        return [version[1]]
    if solc:
        log.warning("%s names the compiler %r, which Referee never runs", root / CONFIG, solc)
    return []


def _last_used(cache: Path) -> list[str]:
    """forge goes by the compilers that a machine has, so its last build is the best guide."""
    files = member(read_json(cache), "files") if cache.is_file() else None
    artifacts = [member(each, "artifacts") for each in (files or {}).values()]
    builds = [versions for each in artifacts if each for versions in each.values()]
    return sorted({name.partition("+")[0] for e in builds for name in e}, key=release, reverse=True)


def _settings_for(config: Config, version: str, files: Collection[str]) -> Settings | None:
    """Those of the first compiler profile that meets the restrictions on all of these files."""
    restrictions = [
        each
        for each in config["compilation_restrictions"]
        if any(_matches(each["paths"], name) for name in files)
    ]
    for changes in (config, *config["additional_compiler_profiles"]):
        profile = {**config, **{k: changes[k] for k in _PROFILE_KEYS if changes.get(k) is not None}}
        if all(_meets(profile, version, each) for each in restrictions):
            return _settings(profile, version)
    return None


def _meets(profile: Config, version: str, restriction: Config) -> bool:
    wanted: Any = {key: value for key, value in restriction.items() if value is not None}
    forks = {name.lower(): order for order, name in enumerate(EVM_VERSIONS)}
    for key, order in (
        ("optimizer_runs", int),
        ("evm_version", lambda e: forks.get(e.lower(), 99)),
    ):
        least, most = (wanted.get(f"{end}_{key}", profile[key]) for end in ("min", "max"))
        if not order(least) <= order(profile[key]) <= order(most):
            return False
    is_equal = all(profile[key] == wanted[key] for key in _PROFILE_KEYS if key in wanted)
    return is_equal and allows(wanted.get("version", "*").replace(",", " "), version)


def _settings(profile: Config, version: str) -> Settings:
    optimizer = {"enabled": profile["optimizer"], "runs": profile["optimizer_runs"]}
    if profile["optimizer_details"]:
        optimizer["details"] = profile["optimizer_details"]
    others: dict[str, Any] = {"libraries": profile["libraries"]} if profile["libraries"] else {}
    for key, usual, section, name in (
        ("bytecode_hash", "ipfs", "metadata", "bytecodeHash"),
        ("cbor_metadata", True, "metadata", "appendCBOR"),
        ("revert_strings", None, "debug", "revertStrings"),
    ):
        # Older compilers refuse some of these keys.
        if profile[key] != usual:
            others.setdefault(section, {})[name] = profile[key]
    evm = supported_evm(profile["evm_version"], version)
    return Settings(version, evm, optimizer, profile["via_ir"], others)
