"""Parses canonical ABI signatures.

It is strict because a misspelt signature has another selector: every call would revert, and look
like a refusal by the contract.
"""

import re
from functools import cache
from typing import NamedTuple

_STATIC = {
    "address",
    "bool",
    "function",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in range(8, 257, 8)),
    *(f"bytes{size}" for size in range(1, 33)),
}
_DYNAMIC = {"bytes", "string"}


class AbiType(NamedTuple):
    text: str
    word_count: int | None
    """None for a dynamic type."""
    parts: tuple["AbiType", ...] = ()
    """A tuple's members."""
    element: "AbiType | None" = None
    """An array's element."""


@cache
def parse_signature(signature: str) -> AbiType:
    """The arguments of `name(type,...)`, as one tuple type."""
    shape = re.fullmatch(r"(?:[A-Za-z_$][\w$]*)?(\(.*\))", signature)
    if shape is None:
        raise ValueError(f"{signature!r} is not a signature such as 'transfer(address,uint256)'")
    return _parse(shape[1], signature)


def _parse(text: str, signature: str) -> AbiType:
    if array := re.fullmatch(r"(.+)\[([1-9]\d*)?\]", text):
        element = _parse(array[1], signature)
        if array[2] is None or element.word_count is None:
            return AbiType(text, None, element=element)
        return AbiType(text, element.word_count * int(array[2]), element=element)
    if text.startswith("(") and text.endswith(")"):
        parts = tuple(_parse(member, signature) for member in _members(text[1:-1]))
        counts = [part.word_count for part in parts if part.word_count is not None]
        return AbiType(text, sum(counts) if len(counts) == len(parts) else None, parts)
    if text in _STATIC:
        return AbiType(text, 1)
    if text in _DYNAMIC:
        return AbiType(text, None)
    raise ValueError(f"{text!r} in {signature!r} is not a canonical ABI type")


def _members(text: str) -> list[str]:
    """Split at the commas outside any brackets."""
    members = []
    depth = start = 0
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            members.append(text[start:index])
            start = index + 1
    return [*members, text[start:]] if text else []
