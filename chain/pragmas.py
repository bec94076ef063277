"""Which compilers a file's `pragma solidity` allows."""

import re
from collections.abc import Iterable
from functools import cache

from referee.chain.errors import BuildError
from referee.chain.toolchain import SOLC_VERSION

Release = tuple[int, ...]

_LAST_PATCH = {6: 12, 7: 6, 8: 30}
_NOT_CODE = re.compile(r"""//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
_BOUND = re.compile(r"(\^|~|>=|<=|>|<|=)?\s*(\d+(?:\.\d+){0,2})(?:\.[xX*])*")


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
    """The pinned compiler, the known ones from the newest, and then later ones that are named."""
    known = [f"0.{minor}.{n}" for minor, last in _LAST_PATCH.items() for n in range(last + 1)]
    named = {each for text in ranges for each in re.findall(r"\b0\.8\.\d{2}\b", text)}
    return list(dict.fromkeys([SOLC_VERSION, *reversed(known), *sorted(named)]))


@cache
def allows(version_range: str, version: str) -> bool:
    spelled_out = re.sub(r"(\S+)\s+-\s+(\S+)", r">=\1 <=\2", version_range)
    return any(
        all(_meets(release(version), *bound) for bound in _BOUND.findall(alternative))
        for alternative in spelled_out.split("||")
    )


def _meets(version: Release, operator: str, bound: str) -> bool:
    limit = tuple(map(int, bound.split(".")))
    shown = version[: len(limit)]
    if operator in ("^", "~"):
        fixed = 1 if operator == "^" and limit[0] else 2
        return shown >= limit and shown[:fixed] == limit[:fixed]
    order = (shown > limit) - (shown < limit)
    return order in {">=": (0, 1), "<=": (-1, 0), ">": (1,), "<": (-1,)}.get(operator, (0,))
