"""Any small state of a model, made from the types of its fields."""

import dataclasses
import enum
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.logic import between
from referee.spec.kinds import Kind, kind_of
from referee.spec.model import Model

USERS = (1, 2, 3)
LONGEST = 2
BOUNDS = (
    "Three users, of whom the first is the owner. A list, a dict or a set has up to two entries, "
    "unless its type says otherwise, and those within any but its last entry are full. An id is "
    "at most 2. Amounts and times are unbounded."
)
# The caller makes these.
_GIVEN = {"conventions", *(each.name for each in dataclasses.fields(Model))}


def any_fields(inputs: Inputs, record: Any, name: str = "", *, is_last: bool = True) -> Any:
    return {
        field: any_value(inputs, hint, f"{name}.{field}".lstrip("."), is_last=is_last)
        for field, hint in _hints(record).items()
    }


def any_value(inputs: Inputs, hint: Any, name: str, *, is_last: bool = True) -> Any:
    kind, (origin, parts) = kind_of(hint), _parts(hint)
    if origin is bool:
        return inputs.flag(name)
    if origin is int:
        return any_integer(inputs, kind, name)
    if isinstance(origin, enum.EnumMeta):
        return inputs.choice(name, list[Any](origin))
    if dataclasses.is_dataclass(origin) and isinstance(origin, type):
        return origin(**any_fields(inputs, origin, name, is_last=is_last))
    if origin is UnionType and parts[1:] == (NoneType,):
        is_set = inputs.choice(f"{name} is set", (False, True))
        return any_value(inputs, parts[0], name, is_last=is_last) if is_set else None
    if origin not in (list, set, dict, defaultdict, Counter) or not parts:
        raise TypeError(f"the proofs have no values for {name}, which is a {hint}")

    longest, item = kind.length or LONGEST, int if origin is Counter else parts[-1]
    # An absent entry of these two is as good as a blank one.
    sizes = (0, longest) if origin in (Counter, defaultdict) else range(longest + 1)
    keys = range(1, 1 + (inputs.choice(f"the size of {name}", sizes) if is_last else longest))
    if origin is set:
        return set(keys)
    entries = {
        key: any_value(
            inputs, item, f"{name}[{key - (origin is list)}]", is_last=is_last and key == keys[-1]
        )
        for key in keys
    }
    if origin is defaultdict:
        return defaultdict(_parts(item)[0], entries)
    return list(entries.values()) if origin is list else origin(entries)


def any_integer(inputs: Inputs, kind: Kind, name: str) -> int:
    if kind.unit == "id":
        return inputs.choice(name, range(LONGEST + 1))
    return inputs.integer(name, kind.least, max(USERS) if kind.unit == "address" else None)


def in_range(value: Any, hint: Any, name: str = "") -> Iterator[tuple[str, bool]]:
    """What `any_value` takes for granted of each number."""
    kind, (origin, parts) = kind_of(hint), _parts(hint)
    if origin is int and kind.unit == "address":
        yield f"{name} is a user or 0", between(0, value, max(USERS))
    elif origin is int:
        yield f"{name} is at least {kind.least}", value >= kind.least
    elif dataclasses.is_dataclass(origin) and isinstance(origin, type):
        for field, each in _hints(origin).items():
            yield from in_range(getattr(value, field), each, f"{name}.{field}".lstrip("."))
    elif origin is UnionType and value is not None:
        yield from in_range(value, parts[0], name)
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from in_range(each, int if origin is Counter else parts[-1], f"{name}[]")


@cache
def _hints(record: type[Any]) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    given = _GIVEN if issubclass(record, Model) else ()
    return {e.name: hints[e.name] for e in dataclasses.fields(record) if e.name not in given}


def _parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    parts = get_args(hint)
    return UnionType if NoneType in parts else get_origin(hint) or hint, parts
