"""Solidity's literals, names and comments. Whatever the text, the source stays plain ASCII."""

import re
import textwrap
from collections.abc import Iterator

from eth_utils.address import to_checksum_address

from referee.chain.abi.types import AbiType

WIDTH = 100


def plain(text: str) -> str:
    """Printable ASCII, in which solc and forge find none of their directives."""
    text = "".join(each if " " <= each <= "~" else ascii(each)[1:-1] for each in text)
    return re.sub(r"(?i)(SPDX-License|forge|hardhat)-", r"\1 ", text)


def comment(text: str, indent: str = "") -> list[str]:
    start = f"{indent}// "
    return textwrap.wrap(
        plain(text),
        WIDTH,
        initial_indent=start,
        subsequent_indent=start,
        break_on_hyphens=False,
        break_long_words=False,
    )


def string(text: str) -> str:
    return '"' + plain(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def hex_string(data: bytes) -> str:
    return f'hex"{data.hex()}"'


def number(value: int) -> str:
    if value < 0:
        # A minus binds more tightly than a power.
        return f"-({size})" if " " in (size := number(-value)) else f"-{size}"
    if value == 2**256 - 1:
        return "type(uint256).max"
    if value >= 2**64 and value.bit_count() == 1:
        return f"2 ** {value.bit_length() - 1}"
    if value >= 2**200:
        return f"{value:#066x}"
    if 10**15 <= value < 10**36 and value % 10**12 == 0:
        whole, fraction = divmod(value, 10**18)
        return f"{whole:_}.{fraction:018d}".rstrip("0").rstrip(".") + "e18"
    return f"{value:_}" if value >= 100_000 else str(value)


def address(value: int) -> str:
    """solc takes an address only with its checksum."""
    return to_checksum_address(value.to_bytes(20))


def constant_name(text: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", text)
    name = "_".join(words).upper()
    return name if name[:1].isalpha() else f"AT_{name}"


def word_types(kind: AbiType) -> Iterator[str]:
    """The type of each word of a static value."""
    if kind.element is not None:
        each = list(word_types(kind.element))
        yield from each * ((kind.word_count or 0) // max(len(each), 1))
    elif kind.text.startswith("("):
        for part in kind.parts:
            yield from word_types(part)
    else:
        yield kind.text


def statement(function: str, *arguments: str, indent: str = " " * 8) -> list[str]:
    line = f"{indent}{function}({', '.join(arguments)});"
    if len(line) <= WIDTH:
        return [line]
    inner = f"{indent}    {', '.join(arguments)}"
    if len(inner) > WIDTH:
        inner = ",\n".join(f"{indent}    {each}" for each in arguments)
    return [f"{indent}{function}(", inner, f"{indent});"]
