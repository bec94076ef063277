"""Loads prebuilt artifacts. Sources count only where compiling them gives the same bytecode."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.chain.environment import newest_fork
from referee.chain.errors import BuildError
from referee.chain.projects.artifact_formats import Prebuilt, contracts_in
from referee.chain.projects.hardhat_imports import OWN_FILES
from referee.chain.solc.artifacts import Artifact, Build, links_to
from referee.chain.solc.compiler import compile_sources, digest, merged
from referee.chain.solc.linking import with_libraries
from referee.chain.solc.project_files import TESTS_AND_SCRIPTS, files_under, member, read_json
from referee.chain.solc.settings import Settings, require_runnable
from referee.chain.solc.sources import Sources

log = logging.getLogger("referee")

_TEST_FOLDERS = ("test/", "script/", "lib/forge-std/")
_EVM_FIX = "Build them again with the EVM version osaka or an earlier one."
_SOLC_IN_METADATA = re.compile(rb"\x64solc\x43(...)\x00.", re.DOTALL)


def load_prebuilt(path: Path) -> Build:
    files = [path / each for each in files_under(path, ".json")] if path.is_dir() else [path]
    documents = {file: read_json(file) for file in files}
    infos = {file: each for file, each in documents.items() if member(each, "input", "sources")}
    # Build-info outlives the contracts in it, so it counts only where there is nothing else.
    current = [file for file in files if file.parent.name != "build-info"]
    found = _contracts(documents, current) or _contracts(documents, files)
    if not found:
        raise BuildError(
            f"There are no .sol files and no compiled contracts in {path}. Give a Foundry or "
            "Hardhat project, a folder of Solidity, or artifacts with ABI and bytecode."
        )
    for each in found:
        require_runnable(each.evm_version or "cancun", _EVM_FIX)

    build = _sourceless(found)
    forms = " and ".join(sorted({each.form for each in found}))
    log.info("%s holds prebuilt contracts: %s, solc %s", path, forms, build.compiler)
    build = _with_sources(build, infos)
    if not build.sources:
        log.warning("There is no source for them, so what needs source is not run")
    elif lacking := _without_source(build):
        log.warning("The sources in build-info do not give the code of %s", ", ".join(lacking))
    else:
        log.info("The sources in build-info give exactly this bytecode")
    stated = {name: address for each in found for name, address in each.stated.items()}
    build = _noting_unlinked(with_libraries(build, stated), found)
    is_hardhat_3 = any(member(each, "inputSourceName") for each in documents.values())
    return build.without_prefix(OWN_FILES) if is_hardhat_3 else build


def _noting_unlinked(build: Build, found: Iterable[Prebuilt]) -> Build:
    unusable = {}
    for each in found:
        stated = {at: name for name, at in each.stated.items() if links_to(each.artifact, at)}
        if (each.needs | stated.keys()) - build.libraries.keys():
            names = " or ".join([*each.library_names, *stated.values()]) or "that it links to"
            reason = f"needs the library {names}. Give a folder with its artifact too."
            unusable[each.artifact.full_name] = reason
    return replace(build, unusable={**unusable, **build.unusable})


def _contracts(documents: Mapping[Path, Any], files: Iterable[Path]) -> list[Prebuilt]:
    return [
        each
        for file in files
        for each in contracts_in(documents[file], file)
        if not each.artifact.source.endswith(TESTS_AND_SCRIPTS)
        and not each.artifact.source.startswith(_TEST_FOLDERS)
    ]


def _sourceless(found: Iterable[Prebuilt]) -> Build:
    by_name: dict[str, Prebuilt] = {}
    unusable = {}
    for each in found:
        name = each.artifact.full_name
        if by_name.setdefault(name, each).artifact.initcode != each.artifact.initcode:
            unusable[name] = "has several artifacts that differ. Clean and build again."
    artifacts = tuple(each.artifact for each in by_name.values())
    versions = {
        ".".join(map(str, version))
        for each in artifacts
        for version in _SOLC_IN_METADATA.findall(each.initcode)
    }
    targets = {each.evm_version for each in by_name.values()}
    return Build(
        artifacts,
        sources={},
        compiler=", ".join(sorted(versions)) or "unknown",
        source_hash=digest({each.full_name: each.initcode.hex() for each in artifacts}),
        evm_version=newest_fork(targets),
        unusable=unusable,
    )


def _without_source(build: Build) -> list[str]:
    return [each.name for each in build.artifacts if each.initcode and not each.source_ids]


def _with_sources(build: Build, infos: Mapping[Path, Any]) -> Build:
    """Build-info may be of any earlier build, and each may hold only some of the contracts."""
    wanted = {_identity(each) for each in build.artifacts if each.initcode}
    parts: list[Build] = []
    for file in sorted(infos, key=lambda each: -each.stat().st_mtime):
        try:
            if not (part := _rebuild(infos[file], {source for source, _, _ in wanted}, file)):
                continue
        except BuildError as error:
            log.warning("Not using the sources in %s: %s", file, error)
            continue
        genuine = tuple(each for each in part.artifacts if _identity(each) in wanted)
        texts = {name: text for each in parts for name, text in each.sources.items()}
        if genuine and all(texts.get(n, text) == text for n, text in part.sources.items()):
            require_runnable(part.evm_version, _EVM_FIX)
            settings = {each.source: part.settings[each.source] for each in genuine}
            parts.append(replace(part, artifacts=genuine, settings=settings))
            wanted -= set(map(_identity, genuine))
    if not parts:
        return build
    whole = merged(parts)
    by_identity = {_identity(each): each for each in whole.artifacts}
    artifacts = tuple(by_identity.get(_identity(each), each) for each in build.artifacts)
    whole = replace(
        whole, artifacts=artifacts, unusable=build.unusable, evm_version=build.evm_version
    )
    # A hash of the sources would not tell apart two builds that differ where there are none.
    return replace(whole, source_hash=build.source_hash) if wanted else whole


def _identity(artifact: Artifact) -> tuple[str, str, bytes]:
    return artifact.source, artifact.name, artifact.initcode


def _rebuild(info: dict[str, Any], wanted: set[str], file: Path) -> Build | None:
    given, options = info["input"]["sources"], info["input"].get("settings", {})
    if not isinstance(given, dict):
        raise BuildError("its sources are malformed.")
    texts = {name: member(given, name, "content") for name in given}
    if not all(isinstance(each, str) for each in texts.values()):
        raise BuildError("it does not hold the text of every file.")
    if not (only := sorted(wanted & texts.keys())):
        return None
    settings = Settings.from_json(str(info.get("solcVersion")), options)
    sources = Sources(texts, list(options.get("remappings") or ()))
    return compile_sources(sources, settings, file, only)
