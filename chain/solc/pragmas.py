"""Which compilers a file's `pragma solidity` allows."""

import re
from collections.abc import Iterable
from functools import cache

from semantic_version import NpmSpec, Version

from referee.chain.errors import BuildError
from referee.chain.solc.toolchain import SOLC_VERSION

Release = tuple[int, ...]

# As far as the pinned forge knows them.
_LAST_PATCH = {6: 12, 7: 6, 8: 35}
_NOT_CODE = re.compile(r"""//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)


def release(version: str) -> Release:
    if not re.fullmatch(r"\d{1,4}\.\d{1,4}\.\d{1,4}", version):
        raise BuildError(f"{version!r} is not a solc version; give one such as {SOLC_VERSION}.")
    return tuple(map(int, version.split(".")))


def code_of(text: str) -> str:
    """Without comments and strings."""
    return _NOT_CODE.sub(" ", text)


def ranges_in(text: str) -> list[str]:
    return [each.strip() for each in re.findall(r"\bpragma\s+solidity\b([^;]*);", code_of(text))]


def candidates(ranges: Iterable[str]) -> list[str]:
    """The known compilers from the newest, and then later ones that are named."""
    known = [f"0.{minor}.{n}" for minor, last in _LAST_PATCH.items() for n in range(last + 1)]
    named = {each for text in ranges for each in re.findall(r"\b0\.8\.\d{2}\b", text)}
    return list(dict.fromkeys([*reversed(known), *sorted(named)]))


@cache
def allows(version_range: str, version: str) -> bool:
    # solc has npm's ranges, and is less strict about spaces.
    spaced = " ".join(re.sub(r"([<>=^~]+)\s*", r" \1", version_range).split())
    try:
        return Version(version) in NpmSpec(spaced)
    except ValueError:
        # solc will say what is wrong with it, and where.
        return True
