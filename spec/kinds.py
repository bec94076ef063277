"""Kinds of values: what an argument may be, and how it is drawn and said."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, get_args

LARGEST = 2**256 - 1
_PARAMETER = re.compile(r"(\(.*?\)[\d\[\]]*|[\w\[\]]+)(?:\s+(?:calldata\s+|memory\s+)?([\w$]+))?")
_STATIC_TYPE = re.compile(r"(u?int|bytes(?=\d)|address|bool)(\d*)(?:\[(\d+)\])?")


@dataclass(frozen=True)
class Kind:
    """`unit` is one of those below, "number", "flag", "hash", or a token's symbol.

    With `choices` the value is one of these words, and with a `length` a tuple of so many. An
    argument that has a `phrase` may be left out of a step, whose story otherwise ends with it.
    """

    unit: str = "number"
    least: int = 0
    most: int = LARGEST
    choices: tuple[str, ...] = ()
    length: int = 0
    phrase: str | None = None

    def optional(self, phrase: str = "") -> "Kind":
        return replace(self, phrase=phrase)


NUMBER, FLAG, ADDRESS, TOKEN = Kind(), Kind("flag"), Kind("address"), Kind("token")
BYTE = Kind(most=255)

Address = Annotated[int, ADDRESS]
Amount = Annotated[int, Kind("amount")]
Time = Annotated[int, Kind("time")]
Duration = Annotated[int, Kind("duration")]
# The number of a record, such as a round.
Id = Annotated[int, Kind("id")]
# The ether that comes with a call.
Value = Annotated[int, Kind("value", most=2**128)]


def one_of(choices: Iterable[str]) -> Kind:
    return Kind(choices=tuple(choices))


def kind_of(annotation: Any) -> Kind:
    stated = (each for each in get_args(annotation) if isinstance(each, Kind))
    return next(stated, FLAG if annotation is bool else NUMBER)


def within_type(kind: Kind, abi_type: str) -> Kind:
    if not (match := _STATIC_TYPE.fullmatch(abi_type)):
        raise ValueError(
            f"an argument cannot be a {abi_type}: only an integer, an address, a bool, a bytes32 "
            "or a fixed array of them"
        )
    base, bits, length = match[1], int(match[2] or 256), int(match[3] or 0)
    if base == "int":
        kind = replace(kind, least=-(2 ** (bits - 1)), most=2 ** (bits - 1) - 1)
    elif base == "uint":
        kind = replace(kind, most=min(kind.most, 2**bits - 1))
    else:
        kind = {"address": ADDRESS, "bool": FLAG}.get(base, Kind("hash"))
    return replace(kind, length=length)


class Signature(NamedTuple):
    name: str
    types: tuple[str, ...]
    arguments: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Signature":
        """From a text such as `sponsor(uint8 slot, uint256 amount)`."""
        if not (parts := re.fullmatch(r"\s*([\w$]+)\s*\((.*)\)\s*", text)):
            raise ValueError(f'{text!r} is no signature, such as "pay(uint256 amount)"')
        pairs = _PARAMETER.findall(re.sub(r"\b(u?int)\b", r"\g<1>256", parts[2]))
        names = (name or f"argument{number}" for number, (_, name) in enumerate(pairs, 1))
        return cls(parts[1], tuple(kind for kind, _ in pairs), tuple(names))

    def __str__(self) -> str:
        return f"{self.name}({','.join(self.types)})"
