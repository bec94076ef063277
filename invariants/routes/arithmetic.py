"""The meaning of Solidity's operators and conversions on symbolic values."""

import re
from typing import Any

from slither.core.declarations import Enum
from slither.core.solidity_types import TypeAlias, UserDefinedType

from referee.invariants.routes.facts import Facts, at_least, equality, is_not_negative, negation
from referee.invariants.routes.terms import Term, operation


def binary(
    name: str, left: Term, right: Term, *, signed: bool, checked: bool, facts: Facts
) -> Term:
    if name in ("==", "!="):
        same = equality(left, right)
        return same if name == "==" else negation(same)
    if signed:
        return operation(f"signed {name}", left, right)
    if name in (">=", "<", "<=", ">"):
        ordered = at_least(left, right) if name in (">=", "<") else at_least(right, left)
        return ordered if "=" in name else negation(ordered)
    if name == "-" and (checked or is_not_negative(facts, left - right)):
        return left - right
    if name in ("+", "-", "*", "**") and not checked:
        return operation(f"wrapping {name}", left, right)
    return left + right if name == "+" else operation(name, left, right)


def convert(value: Term, source: Any, target: Any) -> Term:
    """A conversion that can lose bits gives a new value."""
    (old_kind, old_bits), (new_kind, new_bits) = _width(source), _width(target)
    if not value.atoms and new_kind == "uint" and 0 <= value.constant < 1 << new_bits:
        return value
    if value == Term(0) or new_kind == "other":
        return value
    same_bits = old_bits == new_bits and "int" not in (old_kind, new_kind)
    if same_bits or (old_kind == new_kind == "uint" and old_bits <= new_bits):
        return value
    return operation(f"{new_kind}{new_bits}", value)


def is_signed(shape: Any) -> bool:
    return _width(shape)[0] == "int"


def is_number(shape: Any) -> bool:
    return bool(re.fullmatch(r"u?int\d*", str(shape))) or _is_enum(shape)


def _is_enum(shape: Any) -> bool:
    return isinstance(shape, UserDefinedType) and isinstance(shape.type, Enum)


def _width(shape: Any) -> tuple[str, int]:
    if isinstance(shape, TypeAlias):
        return _width(shape.underlying_type)
    if _is_enum(shape):
        return "uint", 8
    if isinstance(shape, UserDefinedType) or str(shape).startswith("address"):
        return "uint", 160
    if match := re.fullmatch(r"(u?int)(\d*)", str(shape)):
        return match[1], int(match[2] or 256)
    if match := re.fullmatch(r"bytes(\d+)", str(shape)):
        return "bytes", 8 * int(match[1])
    return "other", 0
