"""Reads and writes storage and memory, following pointers."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from slither.core.declarations import Structure
from slither.core.solidity_types import ArrayType, MappingType, UserDefinedType

from referee.invariants.routes.state import (
    Block,
    Cell,
    Encoded,
    Memory,
    Outcome,
    Pointer,
    State,
    Storage,
    Trail,
    Value,
    Write,
    looked_up,
    stored,
)
from referee.invariants.routes.terms import NOUGHT, Term, operation


class Unfollowable(Exception):
    """The code does something that the analysis has no meaning for."""


def fields_of(shape: Any) -> list[Any]:
    is_struct = isinstance(shape, UserDefinedType) and isinstance(shape.type, Structure)
    return list(shape.type.elems_ordered) if is_struct else []


def is_compound(shape: Any) -> bool:
    return isinstance(shape, ArrayType | MappingType) or bool(fields_of(shape))


def descend(pointer: Pointer, step: str | Term) -> Pointer:
    shape = pointer.shape
    if isinstance(step, Term):
        inner = shape.type_to if isinstance(shape, MappingType) else getattr(shape, "type", None)
        return Pointer(f"{pointer.place}[]", (*pointer.keys, step), inner)
    inner = next((each.type for each in fields_of(shape) if each.name == step), None)
    return Pointer(f"{pointer.place}.{step}", pointer.keys, inner)


def flatten(state: State, value: Value) -> Term:
    """One term that depends on everything in the value."""
    if isinstance(value, Term):
        return value
    if isinstance(value, Pointer):
        return _flatten_stored(state.storage, value)
    if isinstance(value, Memory):
        parts, rest = state.memory[value.address]
        base = rest if isinstance(rest, Term) else _flatten_stored(rest[1], rest[0])
        return operation("data", base, *(flatten(state, each) for each in parts.values()))
    values = value.values if isinstance(value, Encoded) else value
    return operation("data", *(flatten(state, each) for each in values))


def _flatten_stored(storage: Storage, pointer: Pointer) -> Term:
    if fields := fields_of(pointer.shape):
        inner = (_flatten_stored(storage, descend(pointer, each.name)) for each in fields)
        return operation("data", *inner)
    suffix = "[]" if is_compound(pointer.shape) else ""
    return stored(storage, pointer.place + suffix, pointer.keys)


def blank(state: State, shape: Any) -> tuple[State, Memory]:
    """A struct or array of zeros in memory. Nested ones get blocks of their own, to be written."""
    parts: dict[str | Term, Value] = {}
    for each in fields_of(shape):
        if is_compound(each.type):
            state, parts[each.name] = blank(state, each.type)
    return state.allocate(Block(parts, NOUGHT))


def copied(state: State, value: Value) -> Outcome:
    """The value as it is now, whatever is later written to where it came from."""
    if isinstance(value, Pointer):
        return state.allocate(Block({}, (value, state.storage)))
    if isinstance(value, Memory):
        return state.allocate(state.memory[value.address])
    return state, value


@dataclass
class Data:
    fixed: dict[str, Term] = field(default_factory=dict)
    """What deployment left in each place that must not change afterwards."""
    ordered: frozenset[str] = frozenset()
    """The places whose writes are effects. Those to any other place are loose."""
    inverses: dict[str, str] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)
    """The places loaded since this was last emptied."""

    def load(self, storage: Storage, pointer: Pointer) -> Value:
        if isinstance(pointer.shape, ArrayType):
            self.read.add(f"{pointer.place}[]")  # It may be copied whole, with no further load.
        if is_compound(pointer.shape):
            return pointer
        self.read.add(pointer.place)
        if pointer.place in self.fixed and pointer.place not in storage:
            return self.fixed[pointer.place]
        return looked_up(storage, pointer.place, pointer.keys, self.inverses)

    def part(self, state: State, whole: Value, step: str | Term) -> Outcome:
        if isinstance(whole, Pointer):
            return state, self.load(state.storage, descend(whole, step))
        if not isinstance(whole, Memory):
            base = flatten(state, whole)
            if isinstance(step, Term):
                return state, operation("[]", base, step)
            return state, NOUGHT if base == NOUGHT else operation(f".{step}", base)
        parts, rest = state.memory[whole.address]
        if step in parts:
            return state, parts[step]
        if isinstance(step, Term) and parts and (step.atoms or _has_open_index(parts)):
            return state, operation("[]", flatten(state, whole), step)
        if isinstance(rest, Term):
            return self.part(state, rest, step)
        value = self.load(rest[1], descend(rest[0], step))
        if isinstance(value, Pointer):
            state, value = state.allocate(Block({}, (value, rest[1])))
            state = self.put(state, whole, step, value)
        return state, value

    def spread(self, state: State, function: Any, result: Value) -> tuple[Value, ...]:
        """The fields of a returned struct, which the ABI lays out like so many results."""
        fields = fields_of(function.returns[0].type) if isinstance(result, Memory) else []
        return tuple(flatten(*self.part(state, result, each.name)) for each in fields)

    def put(self, state: State, whole: Value, step: str | Term, value: Value) -> State:
        if not isinstance(whole, Memory):
            raise Unfollowable("a write through a reference of unknown origin")
        parts, rest = state.memory[whole.address]
        if isinstance(step, Term) and (step.atoms or _has_open_index(parts)):
            parts, rest = {}, flatten(state, whole)
        block = Block({**parts, step: value}, rest)
        return replace(state, memory={**state.memory, whole.address: block})

    def store(
        self,
        state: State,
        pointer: Pointer,
        value: Value,
        trail: Trail,
        direction: Literal["+", "-"] | None = None,
    ) -> State:
        if isinstance(pointer.shape, MappingType):
            return state
        if is_compound(pointer.shape):
            steps: list[str | Term] = [each.name for each in fields_of(pointer.shape)]
            if not steps:
                state, any_index = state.fresh("any index")
                steps = [any_index]
            for step in steps:
                state, inner = self.part(state, value, step)
                state = self.store(state, descend(pointer, step), inner, trail)
            return state
        place, keys, new = pointer.place, pointer.keys, flatten(state, value)
        old = flatten(state, self.load(state.storage, pointer))
        version = state.storage.get(place, Cell(0)).version + 1
        after = {**state.storage, place: Cell(version, keys, new)}
        write = Write(place, keys, old, new, direction, trail, state.storage, after)
        if place in self.ordered or place in self.fixed:
            return replace(state, storage=after, effects=(*state.effects, write))
        return replace(state, storage=after, loose=state.loose | {(write, state.facts)})


def _has_open_index(parts: Any) -> bool:
    return any(isinstance(step, Term) and step.atoms for step in parts)
