"""Parses canonical ABI signatures.

It is strict because a misspelt signature has another selector: every call would revert, and look
like a refusal by the contract.
"""

import re
from functools import cache
from typing import Any, NamedTuple

_ALIAS = re.compile(r"\b(u?int|u?fixed|byte)\b")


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
    # Slow to import, and `referee rules` has no need of it.
    from eth_abi import abi, grammar

    shape = re.fullmatch(r"(?:[A-Za-z_$][\w$]*|0x[0-9a-f]{8})?(\(.*\))", signature)
    if (arguments := shape[1] if shape else "") == "()":
        return AbiType(arguments, 0)
    # eth-abi takes `uint` for `uint256`, and a selector does not.
    if _ALIAS.search(arguments) or not abi.is_encodable_type(arguments):
        raise ValueError(f"{signature!r} is not a canonical signature such as 'f(address,uint256)'")
    return _of(grammar.parse(arguments))


def _of(parsed: Any) -> AbiType:
    text = parsed.to_type_str()
    if parsed.is_array:
        element, length = _of(parsed.item_type), parsed.arrlist[-1]
        words = None if parsed.is_dynamic else length[0] * element.word_count
        return AbiType(text, words, element=element)
    parts = tuple(map(_of, getattr(parsed, "components", ())))
    words = sum(each.word_count or 0 for each in parts) if parts else 1
    return AbiType(text, None if parsed.is_dynamic else words, parts)
