"""A contract's entry points in Slither, by the signatures that its ABI gives them."""

from typing import Any

from slither.core.declarations import Enum, Structure
from slither.core.solidity_types import ArrayType, FunctionType, TypeAlias, UserDefinedType
from slither.core.variables.state_variable import StateVariable


def signature_of(function: Any) -> str:
    """Slither's own signatures leave a value type unresolved when a struct has it twice."""
    if isinstance(function, StateVariable):
        return str(function.solidity_signature)
    if getattr(function, "is_fallback", False):
        return "fallback"
    if getattr(function, "is_receive", False):
        return "receive"
    return f"{function.name}({','.join(_abi_type(each.type) for each in function.parameters)})"


def _abi_type(shape: Any) -> str:
    if isinstance(shape, TypeAlias):
        return _abi_type(shape.underlying_type)
    if isinstance(shape, ArrayType):
        return f"{_abi_type(shape.type)}[{shape.length_value or ''}]"
    if isinstance(shape, FunctionType):
        return "function"
    if not isinstance(shape, UserDefinedType):
        return str(shape)
    if isinstance(shape.type, Structure):
        return f"({','.join(_abi_type(each.type) for each in shape.type.elems_ordered)})"
    return "uint8" if isinstance(shape.type, Enum) else "address"


def entry_points(contract: Any) -> dict[str, Any]:
    functions = [
        each
        for each in contract.functions
        if each.visibility in ("public", "external")
        and each.is_implemented
        and not (each.is_shadowed or each.is_constructor or each.is_constructor_variables)
    ]
    getters = [each for each in contract.state_variables if each.visibility == "public"]
    return dict(sorted({signature_of(each): each for each in (*functions, *getters)}.items()))
