"""What compiling gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from referee.chain.environment import newest_fork
from referee.chain.errors import BuildError
from referee.chain.outline import Outline
from referee.chain.settings import Settings

_FOREIGN = ("@", "lib/", "node_modules/")


def is_own(source: str) -> bool:
    """Whether a file is the project's, and no dependency's."""
    return not source.startswith(_FOREIGN)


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


@dataclass(frozen=True)
class Build:
    artifacts: tuple[Artifact, ...]
    sources: Mapping[str, str] = field(repr=False, hash=False)
    compiler: str
    source_hash: str
    unlinked: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Contracts (`source:Name`) left out of `artifacts`, with the libraries they must link to."""
    remappings: tuple[str, ...] = ()
    evm_version: str = "cancun"
    unusable: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Contracts (`source:Name`) that cannot be deployed, each with the reason and its mend."""
    outlines: Mapping[str, Outline] = field(default_factory=dict, repr=False, hash=False)
    """Of the project's own files."""
    settings: Mapping[str, Settings] = field(default_factory=dict, repr=False, hash=False)
    """How the contracts of each file were compiled."""

    @property
    def fork(self) -> str:
        """The one to run the code on."""
        return newest_fork({self.evm_version, *(e.evm_version for e in self.settings.values())})

    def has_source(self, name: str) -> bool:
        """Whether Referee itself compiled the contract from `sources`."""
        artifact = self.artifact(name)
        return artifact.source in self.sources and bool(artifact.source_ids)

    def artifact(self, name: str) -> Artifact:
        """The contract called `Name`, or `path/File.sol:Name` where several share the name."""
        linked = {f"{each.source}:{each.name}": each for each in self.artifacts}
        known = sorted({*linked, *self.unlinked, *self.unusable})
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
        if match in self.unlinked:
            raise BuildError(
                f"{match} needs the unlinked library {', '.join(self.unlinked[match])}. "
                "Make the library's functions internal."
            )
        return linked[match]
