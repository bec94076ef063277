"""Control flow that SlithIR leaves implicit: loops, short circuits and the extent of assembly."""

import re
from dataclasses import replace
from typing import Any

from slither.core.cfg.node import NodeType
from slither.core.variables.local_variable import LocalVariable
from slither.slithir.operations import Binary, BinaryType, Call

from referee.invariants.routes.data import flatten
from referee.invariants.routes.policy import LOOP_VALUE
from referee.invariants.routes.state import Block, Cell, State
from referee.invariants.routes.terms import Term, operation

ROUNDS = 2
"""A second round shows what one cannot, such as a payment repeated against a single debit."""


def loop_variables(header: Any) -> dict[Any, bool]:
    """The locals that the loop assigns, and for each whether it is only ever added to."""
    assigned: dict[Any, bool] = {}
    body = _reachable(header, "sons") & _reachable(header, "fathers")
    for node in sorted(body, key=lambda each: each.node_id):
        for ir in node.irs:
            target = getattr(ir, "lvalue", None)
            if isinstance(target, LocalVariable):
                adds = isinstance(ir, Binary) and ir.type == BinaryType.ADDITION
                adds = adds and ir.variable_left is target and bool(_is_variable(ir.variable_right))
                assigned[target] = assigned.get(target, True) and adds
    return assigned


def any_round(
    state: State, scope: dict[Any, Any], variables: dict[Any, bool], last: tuple[State, Any] | None
) -> State:
    """Forget what changes from round to round, so that the next round stands for any.

    Running totals are kept, as they must later match the sum of what the rounds did.
    """
    for variable, is_total in variables.items():
        value, earlier = scope.get(variable), last[1].get(variable) if last else None
        if is_total and isinstance(value, Term):
            step = value - earlier if isinstance(earlier, Term) else Term(0)
            if step.atoms or not step.constant:
                continue
        state, unknown = state.fresh(LOOP_VALUE)
        # Where it came from is kept, or a loop could launder an argument.
        if isinstance(value, Term) and value.atoms:
            unknown = operation("data", unknown, value)
        scope[variable] = unknown
    if last is None:
        return state
    storage = {
        place: cell if last[0].storage.get(place) == cell else Cell(cell.version + 1)
        for place, cell in state.storage.items()
    }
    memory = dict(state.memory)
    for address, block in last[0].memory.items():
        if memory[address] is not block:
            contents = flatten(state, tuple(memory[address].parts.values()))
            state, unknown = state.fresh(LOOP_VALUE)
            memory[address] = Block({}, operation("data", unknown, contents))
    return replace(state, storage=storage, memory=memory)


def short_circuits(node: Any) -> dict[int, int]:
    """For each right operand that calls something: its first instruction, and its operator's."""
    found = {}
    for end, ir in enumerate(node.irs):
        if isinstance(ir, Binary) and ir.type in (BinaryType.ANDAND, BinaryType.OROR):
            right = ir.expression.expression_right.source_mapping
            inside = [
                index
                for index, each in enumerate(node.irs[:end])
                if each.expression  # `type(T).max` has none.
                and (at := each.expression.source_mapping)
                and right.start <= at.start < right.end
            ]
            if any(isinstance(node.irs[index], Call) for index in inside):
                found[inside[0]] = end
    return found


def end_of_assembly(start: Any) -> Any:
    """None if control never gets there. Slither numbers a block's nodes in order."""
    ends = (each for each in _reachable(start, "sons") if each.type == NodeType.ENDASSEMBLY)
    later = [each for each in ends if each.node_id > start.node_id]
    return min(later, key=lambda each: each.node_id, default=None)


def is_assigned_in(assembly: str, variable: Any) -> bool:
    pattern = rf"(?<![\w$]){re.escape(variable.name)}(?![\w$])[\w$., ]*:="
    return bool(variable.name and re.search(pattern, assembly))


def _is_variable(operand: Any) -> bool:
    return not getattr(operand, "is_constant", False) and not hasattr(operand, "original_value")


def _reachable(start: Any, edges: str) -> set[Any]:
    seen, pending = set(), [start]
    while pending:
        for node in getattr(pending.pop(), edges):
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return seen
