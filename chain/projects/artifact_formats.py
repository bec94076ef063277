"""Reads contracts from the JSON that forge, Hardhat and solc write."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from referee.chain.errors import BuildError
from referee.chain.solc.artifacts import Artifact
from referee.chain.solc.linking import linked, placeholders, stated_addresses
from referee.chain.solc.project_files import member


class Prebuilt(NamedTuple):
    artifact: Artifact
    form: str
    # The addresses that it needs libraries at, and the names that the file gives for them.
    needs: set[int]
    library_names: list[str]
    stated: dict[str, int]
    evm_version: str | None


def contracts_in(document: Any, file: Path) -> Iterator[Prebuilt]:
    """Nothing, for JSON of any other kind."""
    if member(document, "abi") is not None and member(document, "bytecode") is not None:
        target = member(document, "metadata", "settings", "compilationTarget")
        named = next(iter(target.items())) if isinstance(target, dict) and target else None
        source, name = named or (file.parent.name, file.name.partition(".")[0])
        source, name = document.get("sourceName", source), document.get("contractName", name)
        source = document.get("inputSourceName", source)
        form = "Hardhat artifacts" if "contractName" in document else "Foundry artifacts"
        yield _contract(str(source), str(name), document, form, file)
        return
    contracts = member(document, "contracts") or member(document, "output", "contracts")
    for key, value in contracts.items() if isinstance(contracts, dict) else ():
        if isinstance(member(value, "bin"), str):
            source, _, name = key.rpartition(":")
            yield _contract(source, name, value, "solc's combined JSON", file)
        elif isinstance(value, dict):
            for name, each in value.items():
                if code := member(each, "evm", "bytecode"):
                    fields = {**each, **each["evm"], "bytecode": code}
                    yield _contract(key, name, fields, "solc's standard JSON", file)


def _contract(source: str, name: str, fields: dict[str, Any], form: str, file: Path) -> Prebuilt:
    creation = fields.get("bytecode", fields.get("bin"))
    deployed = fields.get("deployedBytecode", fields.get("bin-runtime", ""))
    try:
        abi, metadata = _decoded(fields.get("abi")), _decoded(fields.get("metadata") or {})
        if not isinstance(abi, list) or not all(map(_is_abi_entry, abi)):
            raise ValueError("its ABI is missing or malformed")
        code = _hex(creation)
        initcode, runtime = linked(code), linked(_hex(deployed))
    except ValueError as error:
        raise BuildError(
            f"Cannot read {name} from {file}: {error}. Build it again, with ABI and bytecode."
        ) from error
    links = fields.get("linkReferences") or member(creation, "linkReferences")
    by_file = links.values() if isinstance(links, dict) else ()
    named = [each for names in by_file if isinstance(names, dict) for each in names]
    stated = stated_addresses(member(metadata, "settings", "libraries"))
    artifact = Artifact(name, source, abi, initcode, runtime, source_map="", source_ids={})
    evm_version = member(metadata, "settings", "evmVersion")
    return Prebuilt(artifact, form, placeholders(code), named, stated, evm_version)


def _is_abi_entry(entry: Any) -> bool:
    if member(entry, "type") in ("function", "event", "error"):
        return isinstance(entry.get("name"), str) and isinstance(entry.get("inputs"), list)
    return isinstance(member(entry, "type"), str)


def _decoded(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _hex(code: Any) -> str:
    text = code.get("object", "") if isinstance(code, dict) else code
    if not isinstance(text, str):
        raise ValueError("its bytecode is malformed")
    return text.removeprefix("0x")
