"""Compiles a folder of Solidity through crytic-compile, cached by content."""

import hashlib
import json
import logging
import re
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.chain.cache import cache_folder, write_atomically
from referee.chain.errors import BuildError
from referee.chain.solc.artifacts import Artifact, Build, is_own
from referee.chain.solc.linking import linked, with_libraries
from referee.chain.solc.outline import Outline, outline_json
from referee.chain.solc.settings import Settings
from referee.chain.solc.sources import Sources, read_sources
from referee.chain.solc.toolchain import UNISWAP_V4, library_folder, solc_executable

log = logging.getLogger("referee")

_ERRORS_SHOWN = 3
_OUTPUTS = (
    "abi",
    "evm.bytecode.object",
    "evm.bytecode.linkReferences",
    "evm.bytecode.sourceMap",
    "evm.deployedBytecode.object",
    "evm.deployedBytecode.sourceMap",
)


def compile_folder(folder: Path) -> Build:
    """Build every .sol file under `folder`. The result does not depend on where the folder is."""
    return with_libraries(compile_sources(read_sources(folder), Settings(), folder), {})


def compile_sources(
    sources: Sources, settings: Settings, origin: Path, only: Collection[str] = ("*",)
) -> Build:
    """Build the contracts in the files `only`. `origin` is just for messages."""
    request, version = standard_input(sources, settings, only), settings.version
    selection = request["settings"]["outputSelection"]
    for name in filter(is_own, sources.texts):
        selection.setdefault(name, {})[""] = ["ast"]
    entry = cache_folder("builds") / digest([version, request])
    output = _load(entry)
    if output is None:
        solc = solc_executable(version)
        log.info("Compiling %d Solidity files with solc %s", len(sources.texts), version)
        output = _run_solc(solc, version, request, origin)
        _store(entry, output)
    return _build(output, sources, settings)


def merged(parts: Sequence[Build]) -> Build:
    """One build from several compilations, each of the contracts in other files."""
    sources = {name: text for each in parts for name, text in sorted(each.sources.items())}
    inputs: dict[str, tuple[str, ...]] = {}
    for each in parts:
        inputs[each.compiler] = tuple(sorted({*inputs.get(each.compiler, ()), *each.sources}))
    return replace(
        parts[0],
        artifacts=tuple(artifact for each in parts for artifact in each.artifacts),
        sources=sources,
        compiler=", ".join(inputs),
        source_hash=digest(sources),
        remappings=tuple(dict.fromkeys(line for each in parts for line in each.remappings)),
        outlines={name: outline for each in parts for name, outline in each.outlines.items()},
        settings={name: settings for each in parts for name, settings in each.settings.items()},
        inputs=inputs,
    )


def pool_manager() -> Artifact:
    """Uniswap's own build of the v4 PoolManager. Its constructor takes the owner's address."""
    package = library_folder(UNISWAP_V4)
    file = package / "out" / "PoolManager.sol" / "PoolManager.json"
    try:
        built = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise BuildError(f"Cannot read {file}: {error}. Delete {package} and run again.") from error
    return Artifact(
        name="PoolManager",
        source=f"{UNISWAP_V4.name}/src/PoolManager.sol",
        abi=built["abi"],
        initcode=bytes.fromhex(built["bytecode"]["object"].removeprefix("0x")),
        runtime=bytes.fromhex(built["deployedBytecode"]["object"].removeprefix("0x")),
        # The package does not say which files its source ids stand for.
        source_map="",
        source_ids={},
    )


def standard_input(
    sources: Sources, settings: Settings | None = None, only: Collection[str] = ("*",)
) -> dict[str, Any]:
    """The standard JSON that solc is given."""
    return {
        "language": "Solidity",
        "sources": {name: {"content": text} for name, text in sources.texts.items()},
        "settings": {
            **(settings or Settings()).to_json(),
            "remappings": list(sources.remappings),
            "outputSelection": {name: {"*": list(_OUTPUTS)} for name in only},
        },
    }


def syntax_input(build: Build, settings: Settings) -> dict[str, Any]:
    """The standard JSON that asks only for the ASTs of a build's sources."""
    request = standard_input(Sources(dict(build.sources), list(build.remappings)), settings)
    request["settings"]["outputSelection"] = {"*": {"": ["ast"]}}
    return request


def _run_solc(solc: Path, version: str, request: dict[str, Any], folder: Path) -> dict[str, Any]:
    # Imported here so that a cache hit does not pay for it.
    from crytic_compile.compiler.compiler import CompilerVersion
    from crytic_compile.platform.exceptions import InvalidCompilation
    from crytic_compile.platform.solc_standard_json import run_solc_standard_json

    # Not the CryticCompile class: it looks source names up in the working directory, and merges
    # A.sol with contracts/A.sol. solc runs in an empty folder, so it finds no file of its own.
    with tempfile.TemporaryDirectory(prefix="referee-") as empty:
        try:
            output = run_solc_standard_json(
                request,
                CompilerVersion(compiler="solc", version=version, optimized=True),
                solc_disable_warnings=True,
                working_dir=empty,
                solc=str(solc),
            )
        except InvalidCompilation as error:
            raise BuildError(f"{folder} does not compile:\n{_first_errors(str(error))}") from error
    if output.get("sources", {}).keys() != request["sources"].keys():
        raise BuildError(f"{solc} did not compile exactly the files it was given from {folder}.")
    for source in output["sources"].values():
        if "ast" in source:
            source["outline"] = outline_json(source.pop("ast"))
    return {"sources": output["sources"], "contracts": output.get("contracts", {})}


def _first_errors(report: str) -> str:
    # crytic-compile repeats each error's type before solc's own text, which marks where it starts.
    parts = re.split(r"^(\w+): (?=\1: )", report, flags=re.MULTILINE)
    errors = [error.strip() for error in parts[::2] if error.strip()]
    shown = errors[:_ERRORS_SHOWN]
    if len(errors) > len(shown):
        shown.append(f"... and {len(errors) - len(shown)} more.")
    return "\n\n".join(shown)


def _build(output: dict[str, Any], sources: Sources, settings: Settings) -> Build:
    source_ids = {source["id"]: name for name, source in output["sources"].items()}
    artifacts = []
    for source, contracts in output["contracts"].items():
        for name, contract in contracts.items():
            creation, deployed = contract["evm"]["bytecode"], contract["evm"]["deployedBytecode"]
            artifacts.append(
                Artifact(
                    name=name,
                    source=source,
                    abi=contract["abi"],
                    initcode=linked(creation["object"]),
                    runtime=linked(deployed["object"]),
                    source_map=deployed["sourceMap"],
                    source_ids=source_ids,
                    creation_map=creation["sourceMap"],
                )
            )
    outlines = {
        name: Outline.from_json(source["outline"])
        for name, source in output["sources"].items()
        if "outline" in source
    }
    return Build(
        tuple(artifacts),
        sources.texts,
        settings.version,
        digest(sources.texts),
        remappings=tuple(sources.remappings),
        evm_version=settings.evm_version,
        inputs={settings.version: tuple(sources.texts)},
        outlines=outlines,
        settings=dict.fromkeys(output["contracts"], settings),
    )


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _seal(entry: Path, payload: bytes) -> bytes:
    """Damaged bytecode can still be valid JSON, so an entry opens with a checksum."""
    return hashlib.sha256(entry.name.encode() + payload).hexdigest().encode()


def _store(entry: Path, output: dict[str, Any]) -> None:
    payload = json.dumps(output).encode()
    write_atomically(entry, _seal(entry, payload) + b"\n" + payload)


def _load(entry: Path) -> dict[str, Any] | None:
    try:
        seal, _, payload = entry.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    except OSError as error:
        log.info("Cannot read the cached build %s (%s); building again", entry, error.strerror)
        return None
    if seal != _seal(entry, payload):
        log.info("The cached build %s is damaged; building again", entry)
        return None
    output: dict[str, Any] = json.loads(payload)
    return output
