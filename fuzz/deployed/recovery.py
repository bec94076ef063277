"""A build made from what a chain holds, for a game whose source is not at hand."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import evmole

from referee.chain.abi.codec import Function
from referee.chain.abi.types import AbiType, parse_signature
from referee.chain.bytecode import Op, instructions
from referee.chain.evm.fork import ForkEngine
from referee.chain.rpc.pinned import Pinned
from referee.chain.solc.artifacts import Artifact, Build
from referee.chain.solc.compiler import digest
from referee.fuzz.deployed.creation import creation_code
from referee.fuzz.game.bindings.abi import NAME, Interface, Renames, interfaces_of, spellings
from referee.fuzz.game.definition import Game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Creation, DeployedCode, TraceError

_PUSH20 = Op.PUSH0 + 20
# Functions that matter by their names. Their arguments are read from the code.
_NAMES = ("initialize", "initialise", "init", "reinitialize", "initializeV2")
_SIGNATURES = (
    "proxiableUUID()",
    "upgradeToAndCall(address,bytes)",
    "upgradeTo(address)",
    "owner()",
)


class Unrecoverable(Exception):
    """Its text says why the deployed bytes cannot be deployed again."""


def interface_build(game: Game, codes: Mapping[str, bytes], fork: str) -> Build:
    """With the ABI that the game declares and the code shows. `codes` are by declared name."""
    artifacts = []
    for name, stock in interfaces_of(game.spec).items():
        renames, code = game.binding.renames.get(name, {}), codes.get(name, b"")
        theirs = renames.get(NAME, [name])[0]
        abi = _abi(code, stock, renames)
        artifacts.append(Artifact(theirs, theirs, abi, b"", code, "", {}))
    hashed = digest([each.runtime.hex() for each in artifacts])
    return Build(tuple(artifacts), {}, "unknown", hashed, evm_version=fork)


def recover(
    game: Game, build: Build, chain: Pinned, engine: ForkEngine, addresses: Mapping[str, int]
) -> tuple[dict[str, Creation], dict[int, bytes]]:
    """The contracts of an `interface_build`, and their libraries. `addresses` are of the code."""
    contracts, libraries = {}, dict[int, bytes]()
    for artifact, (name, stock) in zip(
        build.artifacts, interfaces_of(game.spec).items(), strict=True
    ):
        if not addresses.get(name):
            raise Unrecoverable(f"{name} was not found")
        if lacking := [e["name"] for e in artifact.abi if e.get("lacking")]:
            raise Unrecoverable(f"{name}'s code shows no function {lacking[0]}")
        created = creation_code(chain, engine, addresses[name])
        if (start := _start_of_runtime(created, artifact.runtime)) is None:
            raise Unrecoverable(f"{name}'s creation code was not found on the node")
        end, counts = start + len(artifact.runtime), {len(stock.constructor)}
        counts |= {0} if name in build.proxies else set()
        if len(created) - end not in (32 * each for each in counts):
            raise Unrecoverable(f"{name}'s constructor does not take the declared arguments")
        contracts[name] = Creation(
            initcode=created[:end], runtime=created[start:end], takes_arguments=len(created) > end
        )
        libraries = _libraries(engine, artifact.runtime, libraries)
    return contracts, libraries


def recovered_build(game: Game, deployed: DeployedCode) -> Build:
    codes = {name: each.runtime for name, each in deployed.contracts.items()}
    build, artifacts = interface_build(game, codes, deployed.evm), []
    for artifact, (name, stock) in zip(
        build.artifacts, interfaces_of(game.spec).items(), strict=True
    ):
        if (made := deployed.contracts.get(name)) is None:
            raise TraceError(f"the trace has no code for {name}")
        inputs = [{"name": each, "type": "uint256"} for each in stock.constructor]
        abi = [*artifact.abi, {"type": "constructor", "inputs": inputs * made.takes_arguments}]
        artifacts.append(dataclasses.replace(artifact, abi=abi, initcode=made.initcode))
    libraries = {}
    for address, runtime in deployed.libraries.items():
        name, abi = f"library {address:#042x}", _abi(runtime, Interface((), {}), {})
        libraries[address] = Artifact(name, name, abi, b"", runtime, "", {})
    everything = (*artifacts, *libraries.values())
    return dataclasses.replace(build, artifacts=everything, libraries=libraries)


def as_deployed(subject: Subject, deployed: DeployedCode) -> Subject:
    """Referee then deploys it as the chain has it."""
    build = recovered_build(subject.game, deployed) if deployed.contracts else subject.build
    build = dataclasses.replace(build, proxies=deployed.proxies)
    return dataclasses.replace(subject, build=build, _deployments={})


def _abi(code: bytes, stock: Interface, renames: Renames) -> list[dict[str, Any]]:
    info = evmole.contract_info(code, selectors=True, arguments=True, state_mutability=True)
    found = {bytes.fromhex(each.selector): each for each in info.functions or ()}
    guessed = {selector: f"({each.arguments or ''})" for selector, each in found.items()}
    entries = []
    for function in stock.functions:
        name, exact = spellings(function, renames)
        # The client's integers may be of other widths.
        forms = (exact, *(name + each for each in guessed.values()))
        signature = next((each for each in forms if Function(each).selector in found), exact)
        selector = Function(signature).selector
        kind = "view" if function in stock.views else "nonpayable"
        is_payable = selector in found and found[selector].state_mutability == "payable"
        entry = _entry(signature, "payable" if is_payable else kind)
        entries.append(entry | {"lacking": True} if selector not in found else entry)
        guessed.pop(selector, None)
    for selector, arguments in guessed.items():
        forms = (*_SIGNATURES, *(each + arguments for each in _NAMES))
        named = (each for each in forms if Function(each).selector == selector)
        signature = next(named, f"0x{selector.hex()}{arguments}")
        kind = found[selector].state_mutability or "nonpayable"
        entries.append(_entry(signature, kind) | {"guessed": signature.startswith("0x")})
    return entries


def _entry(signature: str, mutability: str) -> dict[str, Any]:
    inputs = list(map(_parameter, parse_signature(signature).parts))
    name = signature.partition("(")[0]
    return {"type": "function", "name": name, "inputs": inputs, "stateMutability": mutability}


def _parameter(kind: AbiType) -> dict[str, Any]:
    return {"name": "", "type": kind.text}


def _start_of_runtime(created: bytes, runtime: bytes) -> int | None:
    """Creation code holds the runtime code, with zeros for its immutables."""
    first = next((e.position for e in instructions(runtime) if e.opcode == Op.PUSH32), len(runtime))
    start = created.rfind(runtime[: first + 1])
    held = created[start : start + len(runtime)]
    fits = len(held) == len(runtime) and all(
        a in (0, b) for a, b in zip(held, runtime, strict=True)
    )
    return start if runtime and start >= 0 and fits else None


def _libraries(engine: ForkEngine, code: bytes, known: Mapping[int, bytes]) -> dict[int, bytes]:
    """A library's code starts by pushing its own address."""
    found = dict(known)
    pushed = {each.pushed or 0 for each in instructions(code) if each.opcode == _PUSH20}
    for address in sorted(pushed - found.keys()):
        if (theirs := engine.code(address)).startswith(bytes([_PUSH20]) + address.to_bytes(20)):
            found[address] = theirs[:1] + bytes(20) + theirs[21:]
            found = _libraries(engine, theirs, found)
    return found
