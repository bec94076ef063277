"""Reads a Foundry project as forge would. forge is never run, nor anything the project names."""

import logging
import os
import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from referee.chain.errors import BuildError
from referee.chain.imports import Finder
from referee.chain.project_files import files_under, member, read_text
from referee.chain.remappings import Remapping, listed_remappings, parse_remappings
from referee.chain.settings import Settings, supported_evm
from referee.chain.source_project import SourceProject

log = logging.getLogger("referee")

CONFIG = "foundry.toml"
TESTS_AND_SCRIPTS = (".t.sol", ".s.sol")
_TYPES = {
    str: "src test script solc solc_version evm_version bytecode_hash revert_strings",
    list: "libs remappings skip",
    bool: "via_ir optimizer cbor_metadata auto_detect_remappings",
    int: "optimizer_runs",
    dict: "optimizer_details",
}
_NOT_APPLIED = ("extends", "compilation_restrictions", "libraries", "include_paths")
_SOURCE_FOLDERS = ("src", "contracts")
_NESTING = 6


def foundry_project(root: Path) -> SourceProject:
    name = os.environ.get("FOUNDRY_PROFILE") or "default"
    profile = _profile(root, name)
    if ignored := [key for key in _NOT_APPLIED if profile.get(key)]:
        log.warning("Referee does not apply %s of %s", ", ".join(ignored), root / CONFIG)
    libraries = _libraries(root, profile)
    return SourceProject(
        form=f"a Foundry project (profile {name})",
        finder=Finder(root, _remappings(root, profile, libraries), libraries),
        entries=_entries(root, profile, libraries),
        versions=_versions(root, profile),
        settings_for=lambda version: _settings(profile, version),
        evm_mend="Set FOUNDRY_EVM_VERSION=osaka to check them as built for Osaka.",
    )


def _document(root: Path) -> dict[str, Any]:
    file = root / CONFIG
    try:
        return tomllib.loads(read_text(file)) if file.is_file() else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BuildError(f"{file} is not valid TOML: {error}.") from error


def _profile(root: Path, name: str) -> dict[str, Any]:
    document = _document(root)
    profile: dict[str, Any] = {}
    for each in ("default", name):
        # Older projects write [default] for [profile.default].
        table = member(document, "profile", each)
        table = document.get(each) if table is None else table
        if isinstance(table, dict):
            spelled = {key.replace("-", "_"): value for key, value in table.items()}
            profile |= {{"solc_version": "solc"}.get(k, k): v for k, v in spelled.items()}
        elif each != "default":
            raise BuildError(f"{root / CONFIG} has no profile {name}. Correct FOUNDRY_PROFILE.")
    for kind, keys in _TYPES.items():
        for key in keys.split():
            if key in profile and type(profile[key]) is not kind:
                raise BuildError(f"{root / CONFIG}: {key} must be of type {kind.__name__}.")
    return profile


def _libraries(root: Path, profile: dict[str, Any]) -> list[str]:
    usual = ["lib", "node_modules"] if (root / "node_modules").is_dir() else ["lib"]
    return [posixpath.normpath(str(each)) for each in profile.get("libs", usual)]


def _entries(root: Path, profile: dict[str, Any], libraries: Sequence[str]) -> list[str]:
    usual = next((each for each in _SOURCE_FOLDERS if (root / each).is_dir()), "src")
    source = profile.get("src", usual)
    others = [root / each for each in libraries]
    others += [root / profile.get(each, each) for each in ("test", "script")]
    found = files_under(root / source, ".sol", others) if (root / source).is_dir() else ()
    skipped = [str(each).removeprefix("./") for each in profile.get("skip", ())]
    entries = [
        name
        for name in (posixpath.normpath(f"{source}/{each}") for each in found)
        if not name.endswith(TESTS_AND_SCRIPTS) and not any(fnmatch(name, e) for e in skipped)
    ]
    if not entries:
        raise BuildError(
            f"There are no .sol files in {root / source}, the `src` of {CONFIG}. "
            "Give the folder that holds the contracts, or their artifacts."
        )
    return entries


def _versions(root: Path, profile: dict[str, Any]) -> list[str]:
    if "solc" not in profile:
        return []
    if version := re.fullmatch(r"[v=]?(\d+\.\d+\.\d+)(\+commit\.\w+)?", profile["solc"]):
        return [version[1]]
    log.warning(
        "%s names the compiler %r, which Referee never runs", root / CONFIG, profile["solc"]
    )
    return []


def _settings(profile: dict[str, Any], version: str) -> Settings:
    runs = profile.get("optimizer_runs")
    optimizer = {
        "enabled": profile.get("optimizer", bool(runs)),
        "runs": 200 if runs is None else runs,
    }
    if "optimizer_details" in profile:
        optimizer["details"] = profile["optimizer_details"]
    others: dict[str, dict[str, Any]] = {}
    for key, section, name in (
        ("bytecode_hash", "metadata", "bytecodeHash"),
        ("cbor_metadata", "metadata", "appendCBOR"),
        ("revert_strings", "debug", "revertStrings"),
    ):
        # True is the default, and older compilers refuse the key.
        if profile.get(key, True) is not True:
            others.setdefault(section, {})[name] = profile[key]
    evm = os.environ.get("FOUNDRY_EVM_VERSION") or profile.get("evm_version", "cancun")
    via_ir = profile.get("via_ir", False)
    return Settings(version, supported_evm(evm, version), optimizer, via_ir, others)


def _remappings(root: Path, profile: dict[str, Any], libraries: Sequence[str]) -> list[Remapping]:
    """In order of precedence."""
    stated = _stated(root, profile)
    if not profile.get("auto_detect_remappings", True):
        return stated
    detected: list[Remapping] = []
    folders = [root / each for each in libraries]
    for _ in range(_NESTING):
        packages = [each for folder in folders for each in sorted(folder.glob("[!.]*/"))]
        detected += [each for package in packages for each in _detected(root, package)]
        folders = [each / "lib" for each in packages if each.parent.name != "node_modules"]
    # What the project states for `a/` is not undercut by a guess for `a/b/`.
    taken = tuple(each.prefix for each in stated if not each.context)
    return stated + [each for each in detected if not each.prefix.startswith(taken)]


def _stated(folder: Path, profile: dict[str, Any]) -> list[Remapping]:
    in_config = parse_remappings(profile.get("remappings", ()), folder / CONFIG)
    return listed_remappings(folder) + in_config


def _detected(root: Path, package: Path) -> Iterator[Remapping]:
    home = Path(os.path.relpath(package, root)).as_posix()
    if package.parent.name == "node_modules":
        yield Remapping("", f"{package.name}/", f"{home}/")
        return
    if (package / CONFIG).is_file():
        for context, prefix, target in _stated(package, _profile(package, "default")):
            # A library's `src/=src/` must not capture the project's own imports.
            if prefix not in ("src/", "test/", "script/", "contracts/", "lib/"):
                yield Remapping(context and f"{home}/{context}", prefix, f"{home}/{target}")
    inner = [package / each for each in _SOURCE_FOLDERS if (package / each).is_dir()]
    if not inner and not any(package.glob("*.sol")):
        deeper = [each for name in _SOURCE_FOLDERS for each in package.glob(f"*/{name}/")]
        inner = deeper if len(deeper) == 1 else []
    folder = f"{inner[0].relative_to(package).as_posix()}/" if inner else ""
    yield Remapping("", f"{package.name}/", f"{home}/{folder}")
