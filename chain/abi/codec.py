"""ABI encoding with every static value a plain int, addresses and booleans included."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from struct import Struct
from typing import Any

from referee.chain.abi.types import AbiType, parse_signature
from referee.chain.hashing import keccak

Abi = Sequence[Mapping[str, Any]]

_WORD = 1 << 256
_from_bytes = int.from_bytes
_BUILT_IN_ERRORS = ("Error(string)", "Panic(uint256)")
_PANICS = {
    0x01: "assertion failed",
    0x11: "arithmetic overflow or underflow",
    0x12: "division by zero",
    0x21: "invalid enum value",
    0x22: "corrupt storage byte array",
    0x31: "pop from an empty array",
    0x32: "index out of bounds",
    0x41: "out of memory",
    0x51: "call to an unset function",
}


class Function:
    """A function whose arguments are all static, ready to encode calls quickly."""

    __slots__ = ("_word_count", "selector", "signature")

    def __init__(self, signature: str) -> None:
        self.signature = signature
        self.selector = _selector(signature)
        self._word_count = parse_signature(signature).word_count

    def encode(self, *words: int) -> bytes:
        """Calldata. Tuples and fixed arrays are passed flattened.

        A value need only fit a word, not its type, so that a fuzzer can send a dirty one.
        """
        if len(words) != self._word_count:
            if self._word_count is None:
                raise TypeError(f"{self.signature} has dynamic arguments; use encode_dynamic")
            raise TypeError(f"{self.signature} takes {self._word_count} words, not {len(words)}")
        return _append_words(self.selector, words)

    def __repr__(self) -> str:
        return f"Function({self.signature!r})"


def encode_words(*words: int) -> bytes:
    """`abi.encode` of static values. Negative ones become two's complement."""
    return _append_words(b"", words)


def _append_words(data: bytes, words: tuple[int, ...]) -> bytes:
    for word in words:
        try:
            data += word.to_bytes(32, signed=word < 0)
        except OverflowError:
            raise ValueError(f"{word} does not fit in a 256-bit word") from None
    return data


def decode_words(data: bytes) -> tuple[int, ...]:
    """Every word of `data`, unsigned."""
    size = len(data)
    if size == 32:
        return (_from_bytes(data),)
    if size % 32:
        raise ValueError(f"{size} bytes are not a whole number of 32-byte words")
    return tuple(map(_from_bytes, _splitter(size)(data)))


@lru_cache(maxsize=1024)
def _splitter(size: int) -> Callable[[bytes], tuple[bytes, ...]]:
    return Struct("32s" * (size // 32)).unpack


def to_signed(word: int) -> int:
    """Read a decoded word as a signed integer of any width."""
    return word - _WORD if word >> 255 else word


def encode_dynamic(signature: str, *values: object) -> bytes:
    """Calldata for any function. Tuples and arrays are passed as sequences, not flattened.

    A signature with no name, such as `(string,uint8)`, gives no selector: constructor arguments.
    """
    from eth_abi.abi import encode

    arguments = parse_signature(signature)
    encoded = encode([part.text for part in arguments.parts], _for_eth_abi(arguments, values))
    return encoded if signature.startswith("(") else _selector(signature) + encoded


def _for_eth_abi(kind: AbiType, value: Any) -> Any:
    if kind.element is not None:
        return [_for_eth_abi(kind.element, item) for item in value]
    if kind.text.startswith("("):
        if len(value) != len(kind.parts):
            raise TypeError(f"{kind.text} takes {len(kind.parts)} values, not {len(value)}")
        return [_for_eth_abi(part, item) for part, item in zip(kind.parts, value, strict=True)]
    if isinstance(value, int):
        if kind.text == "address":
            return value.to_bytes(20)
        if kind.text == "bool" and value in (0, 1):
            return bool(value)
        if kind.text.startswith("bytes") and kind.word_count == 1:
            return value.to_bytes(int(kind.text.removeprefix("bytes")))
    return value


def signatures(abi: Abi) -> dict[str, dict[str, Any]]:
    """The functions of an ABI by canonical signature."""
    return {_signature(entry): dict(entry) for entry in abi if entry["type"] == "function"}


def _signature(entry: Mapping[str, Any]) -> str:
    return f"{entry['name']}{_tuple_type(entry['inputs'])}"


def _tuple_type(parameters: Abi) -> str:
    types = (
        _tuple_type(each["components"]) + each["type"].removeprefix("tuple")
        if each["type"].startswith("tuple")
        else each["type"]
        for each in parameters
    )
    return f"({','.join(types)})"


def _selector(signature: str) -> bytes:
    """Without source, a function may have its selector for a name."""
    if signature.startswith("0x"):
        return bytes.fromhex(signature[2:10])
    return keccak(signature.encode())[:4]


def revert_reason(data: bytes, abis: Iterable[Abi] = ()) -> str:
    """Revert data for people to read: a message, a panic, a custom error of `abis`, or hex."""
    if not data:
        return "no revert data"
    custom = (_signature(entry) for abi in abis for entry in abi if entry["type"] == "error")
    for signature in (*_BUILT_IN_ERRORS, *custom):
        if _selector(signature) == data[:4] and (reason := _describe_error(signature, data[4:])):
            return reason
    return f"0x{data.hex()}"


def _describe_error(signature: str, payload: bytes) -> str | None:
    from eth_abi.abi import decode
    from eth_abi.exceptions import DecodingError

    try:
        values = decode([part.text for part in parse_signature(signature).parts], payload)
    except (DecodingError, OverflowError, ValueError):
        return None  # Contracts can revert with any bytes; the caller shows them as hex.
    if signature == "Error(string)":
        return str(values[0]) or 'Error("")'
    if signature == "Panic(uint256)":
        return f"Panic(0x{values[0]:02x}): {_PANICS.get(values[0], 'unknown code')}"
    return signature.partition("(")[0] + _show(values)


def _show(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_show, value))})"
    return f"0x{value.hex()}" if isinstance(value, bytes) else str(value)
