"""What compiling gives back."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from referee.chain.bytecode import Op
from referee.chain.environment import newest_fork
from referee.chain.errors import BuildError
from referee.chain.solc.outline import Outline
from referee.chain.solc.settings import Settings

_FOREIGN = ("@", "lib/", "node_modules/", "dependencies/", "npm/")
_METADATA_HASH = re.compile(rb"\x64ipfs\x58\x22.{34}|\x65bzzr[01]\x58\x20.{32}", re.DOTALL)
_PUSH20 = b"\x73"


def is_own(source: str) -> bool:
    """Whether a file is the project's, and no dependency's."""
    return not source.startswith(_FOREIGN)


def without_metadata(code: bytes) -> bytes:
    """Without the hashes of the sources, which change with any comment or file name."""
    return _METADATA_HASH.sub(b"", code)


def without_trailer(code: bytes) -> bytes:
    """Without the map of metadata that a compiler puts after the code, with its length."""
    start = len(code) - 2 - int.from_bytes(code[-2:])
    is_map = start > 0 and code[start - 1] == Op.INVALID and code[start] in range(0xA1, 0xA8)
    return code[:start] if is_map else code


@dataclass(frozen=True)
class Artifact:
    """One contract. An interface or abstract contract has an ABI and empty code."""

    name: str
    source: str
    abi: list[dict[str, Any]] = field(repr=False, hash=False)
    initcode: bytes = field(repr=False)
    runtime: bytes = field(repr=False)
    """Immutables are zero here; only deployment fills them in."""
    source_map: str = field(repr=False)
    """solc's compressed source map of `runtime`."""
    source_ids: Mapping[int, str] = field(repr=False, hash=False)
    """Source names by their id in `source_map`. Code that solc generated has an id not listed."""
    creation_map: str = field(default="", repr=False)
    """The source map of `initcode`."""

    @property
    def full_name(self) -> str:
        return f"{self.source}:{self.name}"


def links_to(artifact: Artifact, address: int) -> bool:
    return _PUSH20 + address.to_bytes(20) in artifact.initcode


@dataclass(frozen=True)
class Build:
    artifacts: tuple[Artifact, ...]
    sources: Mapping[str, str] = field(repr=False, hash=False)
    compiler: str
    """The version of solc, or several with commas between them."""
    source_hash: str
    libraries: Mapping[int, Artifact] = field(default_factory=dict, repr=False, hash=False)
    """Those that any contract is linked to, by address."""
    remappings: tuple[str, ...] = ()
    evm_version: str = "cancun"
    unusable: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Contracts (`source:Name`) that cannot be deployed, each with the reason and its fix."""
    outlines: Mapping[str, Outline] = field(default_factory=dict, repr=False, hash=False)
    """Of the project's own files."""
    settings: Mapping[str, Settings] = field(default_factory=dict, repr=False, hash=False)
    """How the contracts of each file were compiled."""
    inputs: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False, hash=False)
    """The files that each version of solc was given."""
    proxies: Mapping[str, str] = field(default_factory=dict, hash=False)
    """By a declared contract's name, the kind of proxy that a chain has it behind."""

    @property
    def fork(self) -> str:
        """The one to run the code on."""
        return newest_fork({self.evm_version, *(e.evm_version for e in self.settings.values())})

    def linked_to(self, artifacts: Iterable[Artifact]) -> dict[int, Artifact]:
        """The libraries that these contracts call, however indirectly."""
        found: dict[int, Artifact] = {}
        waiting = list(artifacts)
        for artifact in waiting:
            for address, library in self.libraries.items():
                if address not in found and links_to(artifact, address):
                    found[address] = library
                    waiting.append(library)
        return found

    def compilers_of(self, artifacts: Iterable[Artifact]) -> list[str]:
        sources = (each.source for each in artifacts if each.source_ids)
        return list(dict.fromkeys(self.settings[each].version for each in sources))

    def of_compiler(self, version: str) -> "Build":
        """With only the sources that this version can parse."""
        sources = {name: self.sources[name] for name in self.inputs[version]}
        settings = {name: e for name, e in self.settings.items() if e.version == version}
        return replace(self, sources=sources, compiler=version, settings=settings)

    def without_prefix(self, prefix: str) -> "Build":
        """For a tool that gives solc other names than the files have."""

        def short(name: str) -> str:
            return name.removeprefix(prefix)

        def renamed(each: Artifact) -> Artifact:
            ids = {id: short(name) for id, name in each.source_ids.items()}
            return replace(each, source=short(each.source), source_ids=ids)

        starts = re.compile(f"(^|[:=]){re.escape(prefix)}")
        return replace(
            self,
            artifacts=tuple(map(renamed, self.artifacts)),
            libraries={address: renamed(each) for address, each in self.libraries.items()},
            remappings=tuple(starts.sub(r"\1", each) for each in self.remappings),
            inputs={version: tuple(map(short, names)) for version, names in self.inputs.items()},
            **{
                part: {short(name): each for name, each in getattr(self, part).items()}
                for part in ("sources", "unusable", "outlines", "settings")
            },  # type: ignore[arg-type]
        )

    def has_source(self, name: str) -> bool:
        """Whether Referee itself compiled the contract from `sources`."""
        artifact = self.artifact(name)
        return artifact.source in self.sources and bool(artifact.source_ids)

    def artifact(self, name: str) -> Artifact:
        """The contract called `Name`, or `path/File.sol:Name` where several share the name."""
        linked = {each.full_name: each for each in self.artifacts}
        known = sorted({*linked, *self.unusable})
        matches = [each for each in known if name in (each, each.rpartition(":")[2])]
        if not matches:
            own = [each.rpartition(":")[2] for each in known if is_own(each)]
            raise BuildError(
                f"There is no contract named {name}. The folder has: {', '.join(own) or 'none'}. "
                "Give the project that holds it, or a binding for these contracts."
            )
        if len(matches) > 1:
            raise BuildError(f"The contract name {name} is ambiguous: {', '.join(matches)}.")
        (match,) = matches
        if match in self.unusable:
            raise BuildError(f"{match} {self.unusable[match]}")
        return linked[match]
