"""The checked code as Slither sees it: its contracts, its lines, and which files are libraries."""

from typing import Any

from slither.core.declarations import Enum, Structure
from slither.core.solidity_types import ArrayType, FunctionType, TypeAlias, UserDefinedType
from slither.core.variables.state_variable import StateVariable

from referee.chain.artifacts import Build
from referee.chain.toolchain import LIBRARIES, library_folder
from referee.invariants.routes.policy import Policy
from referee.spec.routes import SourceLine


class Program:
    def __init__(self, slither: Any, build: Build, policy: Policy) -> None:
        self._lines = {name: text.encode().splitlines() for name, text in build.sources.items()}
        self.pinned_files = _pinned_files(slither, build)
        by_name = {(file_of(each), each.name): each for each in slither.contracts}
        artifacts = {each.party: build.artifact(each.name) for each in policy.contracts}
        self.contracts = {name: by_name[each.source, each.name] for name, each in artifacts.items()}
        self.entry_points = {name: _entry_points(each) for name, each in self.contracts.items()}

    def is_pinned(self, function: Any) -> bool:
        return file_of(function) in self.pinned_files

    def line(self, element: Any, function: Any) -> SourceLine:
        located = element if element.source_mapping and element.source_mapping.lines else function
        file, number = file_of(located), located.source_mapping.lines[0]
        owner = getattr(function, "contract_declarer", None) or getattr(function, "contract", None)
        name = f"{owner.name}.{function.name}" if owner else function.name
        return self.line_at(file, number, name)

    def line_at(self, file: str, number: int, function: str) -> SourceLine:
        return SourceLine(file, number, function, self._lines[file][number - 1].decode().strip())


def file_of(element: Any) -> str:
    return str(element.source_mapping.filename.used)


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


def _entry_points(contract: Any) -> dict[str, Any]:
    functions = [
        each
        for each in contract.functions
        if each.visibility in ("public", "external")
        and each.is_implemented
        and not (each.is_shadowed or each.is_constructor or each.is_constructor_variables)
    ]
    getters = [each for each in contract.state_variables if each.visibility == "public"]
    return dict(sorted({signature_of(each): each for each in (*functions, *getters)}.items()))


def _pinned_files(slither: Any, build: Build) -> set[str]:
    """Files that, with all they import, are byte for byte those of a pinned library."""
    names = {name.rpartition("/")[2] for name in build.sources}
    genuine = {
        file.read_bytes()
        for library in LIBRARIES
        for file in library_folder(library).rglob("*.sol")
        if file.name in names and file.is_file()
    }
    pinned = {name for name, text in build.sources.items() if text.encode() in genuine}
    (unit,) = slither.crytic_compile.compilation_units.values()
    imports = {
        filename.used: {
            node["absolutePath"]
            for node in source.ast["nodes"]
            if node["nodeType"] == "ImportDirective"
        }
        for filename, source in unit.source_units.items()
    }
    while tainted := {name for name in pinned if not imports[name] <= pinned}:
        pinned -= tainted
    return pinned
