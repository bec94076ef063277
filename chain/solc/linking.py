"""Links contracts to their libraries. Each library has an address that follows from its name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from referee.chain.errors import BuildError
from referee.chain.hashing import keccak
from referee.chain.solc.artifacts import Artifact, Build, links_to

# solc leaves a hash of the library's name between these marks, in place of its address.
_PLACEHOLDER = re.compile(r"__\$([0-9a-f]{34})\$__")


def linked(code: str) -> bytes:
    return bytes.fromhex(_PLACEHOLDER.sub(r"11b\g<1>11b", code))


def placeholders(code: str) -> set[int]:
    """The addresses that `linked` puts in."""
    return {int(f"11b{each}11b", 16) for each in _PLACEHOLDER.findall(code)}


def _address_of(library: Artifact) -> int:
    return int(f"11b{keccak(library.full_name.encode(errors='replace')).hex()[:34]}11b", 16)


def stated_addresses(libraries: Any) -> dict[str, int]:
    """By `source:Name`, from solc's `libraries` setting or its copy in the metadata."""
    try:
        return {
            key if name is None else f"{key}:{name}": int(address, 16)
            for key, value in (libraries or {}).items()
            for name, address in (value.items() if isinstance(value, dict) else [(None, value)])
        }
    except (AttributeError, TypeError, ValueError) as error:
        raise BuildError(f"The addresses of libraries are malformed: {libraries!r:.200}") from error


def with_libraries(build: Build, stated: Mapping[str, int]) -> Build:
    """A library goes where its settings or `stated` say, whatever a real chain has there."""
    for settings in build.settings.values():
        stated = {**stated, **stated_addresses(settings.others.get("libraries"))}
    libraries: dict[int, Artifact] = {}
    for each in (each for each in build.artifacts if each.runtime):
        # A file's name may be left out of the setting.
        names = (each.full_name, f":{each.name}")
        for address in (_address_of(each), *(stated[e] for e in names if e in stated)):
            if any(links_to(user, address) for user in build.artifacts):
                libraries[address] = each
    return replace(build, libraries=libraries)
