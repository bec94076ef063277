"""Runs SlithIR on symbolic values, along every path that does not revert."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from slither.core.cfg.node import NodeType
from slither.core.declarations import Contract, Enum, Modifier, SolidityVariable
from slither.core.variables.local_variable import LocalVariable
from slither.core.variables.state_variable import StateVariable
from slither.core.variables.top_level_variable import TopLevelVariable
from slither.slithir import operations as op
from slither.slithir.variables import Constant, ReferenceVariable

from referee.invariants.routes import arithmetic, control
from referee.invariants.routes.calls import Calls
from referee.invariants.routes.data import (
    Data,
    Unfollowable,
    blank,
    copied,
    descend,
    flatten,
    is_compound,
)
from referee.invariants.routes.facts import assume, negation
from referee.invariants.routes.frames import Frame, Part, Scope
from referee.invariants.routes.merging import merge
from referee.invariants.routes.policy import Policy
from referee.invariants.routes.program import Program, signature_of
from referee.invariants.routes.state import Block, Memory, Outcome, Pointer, State, Trail, Value
from referee.invariants.routes.terms import NOUGHT, ORIGIN, Term, operation, party, symbol
from referee.spec.routes import Gap, SourceLine

MAX_STEPS = 150_000
MAX_DEPTH = 24

_RESULT, _CONDITION = "result", "condition"
_Step = tuple[State, Scope]


class TooManyPaths(Exception):
    pass


class Interpreter:
    def __init__(self, program: Program, policy: Policy) -> None:
        self.program = program
        self.data = Data()
        self.gaps: dict[Gap, None] = {}
        self.calls = Calls(self, policy)
        self.close_step: Callable[[State, State], State] | None = None
        """Given the states before and after an inner call, the state to go on with."""
        self._steps = 0
        self._lines: dict[Any, SourceLine] = {}
        self._skips: dict[Any, dict[int, int]] = {}
        self._loops: dict[Any, dict[Any, bool]] = {}
        self._constants: dict[Any, Value] = {}

    def enter(
        self, contract: str, function: Any, arguments: Sequence[Value], sender: Term, state: State
    ) -> list[Outcome]:
        """Every way in which a call from outside can succeed. Each result is a tuple."""
        self._steps, self.data.read = 0, set()
        line = self.program.line(function, function)
        frame = Frame(contract, sender, (line,))
        if isinstance(function, StateVariable):
            return [self.calls.getter(frame, state, function, arguments)]
        try:
            return self._run(frame, state, function, arguments)
        except TooManyPaths:
            self.gap(state, f"{line.function} has too many paths to follow", (line,))
            return []

    def call(
        self, frame: Frame, state: State, function: Any, arguments: Sequence[Value]
    ) -> list[Outcome]:
        if len(frame.trail) > MAX_DEPTH:
            raise Unfollowable("recursion")
        if not function.is_implemented:
            raise Unfollowable("a call to a function without code")
        outcomes = self._run(replace(frame, body=None), state, function, arguments)
        if self.close_step:
            outcomes = [(self.close_step(state, after), result) for after, result in outcomes]
        numeric = [arithmetic.is_number(each.type) for each in function.returns]
        return merge(state, outcomes, numeric)

    def gap(self, state: State, reason: str, trail: Trail) -> State:
        self.gaps[Gap(reason, trail[-1])] = None
        return replace(state, blind=True)

    def pointer(self, frame: Frame, variable: Any) -> Pointer:
        return Pointer(f"{frame.contract}:{variable.canonical_name}", (), variable.type)

    # Control flow

    def _run(
        self, frame: Frame, state: State, function: Any, arguments: Sequence[Value]
    ) -> list[Outcome]:
        scope: Scope = {}
        for variable in function.returns:
            state, scope[variable] = self._empty(state, variable)
        for variable, value in zip(function.parameters, arguments, strict=True):
            state, scope[variable] = self._bound(state, variable, value)
        return self._walk(frame, state, scope, function, function.entry_point)

    def _walk(
        self, frame: Frame, state: State, scope: Scope, function: Any, start: Any
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        pending = [(start, state, scope)]
        while pending:
            node, state, scope = pending.pop()
            if node is None:
                outcomes.append(self._returned(state, scope, function))
                continue
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise TooManyPaths
            if node not in self._lines:
                self._lines[node] = self.program.line(node, function)
            here = replace(frame, trail=(*frame.trail, self._lines[node]))
            pending += reversed(self._visit(here, state, scope, function, node))
        return outcomes

    def _returned(self, state: State, scope: Scope, function: Any) -> Outcome:
        if isinstance(function, Modifier):
            return state, (scope[_RESULT],) if _RESULT in scope else ()
        values = scope.get(_RESULT) or [scope[each] for each in function.returns]
        words = []
        for variable, value in zip(function.returns, values, strict=True):
            state, word = self._bound(state, variable, value)
            words.append(word)
        return state, tuple(words)

    def _visit(
        self, frame: Frame, state: State, scope: Scope, function: Any, node: Any
    ) -> list[tuple[Any, State, Scope]]:
        following = node.sons[0] if node.sons and node.type != NodeType.RETURN else None
        rounds = 0
        if node.type == NodeType.THROW:
            return []
        if node.type == NodeType.ASSEMBLY:
            return self._past_assembly(frame, state, scope, node)
        if node.type == NodeType.PLACEHOLDER and frame.body:
            return [(following, s, {**scope, _RESULT: result}) for s, result in frame.body(state)]
        if node.type == NodeType.VARIABLE and not node.irs:
            variable = node.variable_declaration
            state, scope[variable] = self._empty(state, variable)
        elif node.type == NodeType.STARTLOOP:
            scope.pop(following, None)  # Left behind if an earlier pass ended in `break`.
        elif node.type == NodeType.IFLOOP:
            if node not in self._loops:
                self._loops[node] = control.loop_variables(node)
            rounds, last = scope.pop(node, (0, None))
            state = control.any_round(state, scope, self._loops[node], last)

        failed = [(son, state, dict(scope)) for son in node.sons[1:] if son.type == NodeType.CATCH]
        modifier = node.irs[-1] if node.irs and _is_modifier_call(node.irs[-1]) else None
        successors = []
        for after, local in self._instructions(frame, state, scope, node):
            if modifier:
                successors += self._modified(frame, after, local, function, modifier, following)
            elif node.type in (NodeType.IF, NodeType.IFLOOP):
                successors += self._branches(after, local, node, rounds)
            elif len(node.sons) > 1 and node.type != NodeType.TRY:
                # Slither drops the condition of an `if` that tests a ternary, but keeps both ways.
                successors += [(son, after, dict(local)) for son in node.sons]
            else:
                successors.append((following, after, local))
        return successors + failed

    def _past_assembly(
        self, frame: Frame, state: State, scope: Scope, node: Any
    ) -> list[tuple[Any, State, Scope]]:
        """Go on after the block, so that a gap hides no finding around it."""
        state = self.gap(state, "inline assembly", frame.trail)
        text = node.source_mapping.content
        for variable in list(scope):
            if isinstance(variable, LocalVariable) and control.is_assigned_in(text, variable):
                state, scope[variable] = state.fresh("a value set in assembly")
        return [(control.end_of_assembly(node), self.calls.assembly(frame, state, text), scope)]

    def _branches(
        self, state: State, scope: Scope, node: Any, rounds: int
    ) -> list[tuple[Any, State, Scope]]:
        if _CONDITION not in scope:
            state, scope[_CONDITION] = state.fresh("a condition")
        condition, successors = scope.pop(_CONDITION), []
        for holds, son in ((True, node.son_true), (False, node.son_false)):
            memo = {}
            if holds and node.type == NodeType.IFLOOP:
                if rounds == control.ROUNDS:
                    continue
                memo[node] = (rounds + 1, (state, scope))
            for facts in assume(state.facts, condition, holds):
                successors.append((son, replace(state, facts=facts), scope | memo))
        return successors

    def _modified(
        self, frame: Frame, state: State, scope: Scope, function: Any, ir: Any, following: Any
    ) -> list[tuple[Any, State, Scope]]:
        outer = replace(frame, trail=frame.trail[:-1])

        def body(entered: State) -> list[Outcome]:
            return self._walk(outer, entered, dict(scope), function, following)

        state, arguments = self.read_all(frame, state, scope, ir.arguments)
        return [
            (None, after, {**scope, _RESULT: result[0]} if result else dict(scope))
            for after, result in self._run(replace(frame, body=body), state, ir.function, arguments)
            if isinstance(result, tuple)
        ]

    def _instructions(self, frame: Frame, state: State, scope: Scope, node: Any) -> list[_Step]:
        if node not in self._skips:
            self._skips[node] = control.short_circuits(node)
        irs, skips, done = node.irs, self._skips[node], []
        pending = [(0, state, scope)]
        while pending:
            index, state, scope = pending.pop()
            if index == len(irs) or _is_modifier_call(irs[index]):
                done.append((state, scope))
                continue
            starts = [state]
            if index in skips:
                logic = irs[skips[index]]
                decisive = logic.type == op.BinaryType.OROR
                state, left = self.term(frame, state, scope, logic.variable_left)
                for facts in assume(state.facts, left, decisive):
                    skipped = {**scope, logic.lvalue: Term(int(decisive))}
                    pending.append((skips[index] + 1, replace(state, facts=facts), skipped))
                starts = [replace(state, facts=f) for f in assume(state.facts, left, not decisive)]
            for start in starts:
                local = dict(scope) if len(starts) > 1 else scope
                pending += [
                    (index + 1, *each) for each in self._try(frame, start, local, irs[index])
                ]
        return done

    def _try(self, frame: Frame, state: State, scope: Scope, ir: Any) -> list[_Step]:
        try:
            return self._execute(frame, state, scope, ir)
        except Unfollowable as what:
            return [(self.gap(state, f"cannot follow {what}", frame.trail), scope)]

    # Instructions

    def _execute(self, frame: Frame, state: State, scope: Scope, ir: Any) -> list[_Step]:
        if isinstance(ir, op.EventCall | op.Nop):
            pass
        elif isinstance(ir, op.Condition):
            state, scope[_CONDITION] = self.term(frame, state, scope, ir.value)
        elif isinstance(ir, op.Return):
            state, values = self.read_all(frame, state, scope, ir.values)
            spread = len(values) == 1 and isinstance(values[0], tuple)
            if values and ir.node.function.returns:
                scope[_RESULT] = values[0] if spread else tuple(values)
        elif isinstance(ir, op.Index | op.Member | op.Length):
            state, scope[ir.lvalue] = self._reference(frame, state, scope, ir)
        elif isinstance(ir, op.Delete):
            state, empty = self._empty(state, ir.variable)
            state = self._assign(frame, state, scope, ir.variable, empty)
        elif isinstance(ir, op.Call) and not isinstance(ir, op.NewStructure | op.NewArray):
            steps = []
            for after, result in self.calls.run(frame, state, scope, ir):
                local = dict(scope)
                single = isinstance(result, tuple) and len(result) == 1
                local[ir.lvalue if hasattr(ir, "lvalue") else None] = (
                    result[0] if single and isinstance(result, tuple) else result
                )
                steps.append((after, local))
            return steps
        else:
            state, value = self._evaluate(frame, state, scope, ir)
            state = self._assign(frame, state, scope, ir.lvalue, value, _direction(ir))
        return [(state, scope)]

    def _evaluate(self, frame: Frame, state: State, scope: Scope, ir: Any) -> Outcome:
        if isinstance(ir, op.Assignment):
            return self.read(frame, state, scope, ir.rvalue)
        if isinstance(ir, op.Binary):
            state, left = self.term(frame, state, scope, ir.variable_left)
            state, right = self.term(frame, state, scope, ir.variable_right)
            signed = any(arithmetic.is_signed(each.type) for each in ir.read)
            checked = ir.node.scope.is_checked
            return state, arithmetic.binary(
                ir.type.value, left, right, signed=signed, checked=checked, facts=state.facts
            )
        if isinstance(ir, op.Unary):
            state, term = self.term(frame, state, scope, ir.rvalue)
            return state, negation(term) if ir.type.value == "!" else operation("~", term)
        if isinstance(ir, op.TypeConversion):
            state, value = self.read(frame, state, scope, ir.variable)
            if isinstance(value, Term):
                value = arithmetic.convert(value, getattr(ir.variable, "type", None), ir.type)
            return state, value
        if isinstance(ir, op.Unpack):
            state, value = self.read(frame, state, scope, ir.tuple)
            if isinstance(value, tuple):
                return state, value[ir.index]
            return state, operation(f".{ir.index}", flatten(state, value))
        if isinstance(ir, op.NewStructure):
            names = ir.names or [each.name for each in ir.structure.elems_ordered]
            state, values = self.read_all(frame, state, scope, ir.arguments)
            parts: dict[str | Term, Value] = {}
            for name, value in zip(names, values, strict=False):
                state, parts[name] = _by_value(state, value)
            return state.allocate(Block(parts, NOUGHT))
        if isinstance(ir, op.InitArray):
            state, values = self.read_all(frame, state, scope, ir.init_values)
            return state.allocate(Block({Term(i): each for i, each in enumerate(values)}, NOUGHT))
        if isinstance(ir, op.NewArray):
            state, (length, *_) = self.read_all(frame, state, scope, ir.arguments)
            return state.allocate(Block({"length": length}, NOUGHT))
        if isinstance(ir, op.CodeSize):
            return state.fresh("a code size")
        raise Unfollowable(f"the instruction {type(ir).__name__}")

    def _reference(self, frame: Frame, state: State, scope: Scope, ir: Any) -> tuple[State, Any]:
        base = ir.value if isinstance(ir, op.Length) else ir.variable_left
        step: str | Term = "length"
        if isinstance(ir, op.Index):
            state, step = self.term(frame, state, scope, ir.variable_right)
        elif isinstance(ir, op.Member):
            step = str(ir.variable_right)
        base = scope.get(base, base) if isinstance(scope.get(base), Enum | Contract) else base
        if isinstance(base, Enum) and step in base.values:
            return state, Term(base.values.index(step))
        if isinstance(base, Contract):
            return self._member_of(frame, state, scope, base, str(step))
        state, whole = self.read(frame, state, scope, base)
        return state, descend(whole, step) if isinstance(whole, Pointer) else Part(whole, step)

    def _member_of(
        self, frame: Frame, state: State, scope: Scope, contract: Any, name: str
    ) -> tuple[State, Any]:
        if variable := contract.get_state_variable_from_name(name):
            if not variable.is_constant:
                return state, self.pointer(frame, variable)
            return self.read(frame, state, scope, variable)
        functions = {
            signature_of(each)
            for each in contract.functions
            if each.name == name and each.visibility in ("public", "external")
        }
        if len(functions) == 1:
            return state, symbol("op", f"function {functions.pop()}")
        enum = next((each for each in contract.enums if each.name == name), None)
        return state, enum or symbol("op", f"{contract.name}.{name}")

    # Variables

    def read(self, frame: Frame, state: State, scope: Scope, variable: Any) -> Outcome:
        if isinstance(variable, list | tuple):
            state, values = self.read_all(frame, state, scope, variable)
            return state, tuple(values)
        if isinstance(variable, Constant):
            value = variable.value
            return state, Term(int(value)) if isinstance(value, int) else symbol("op", f'"{value}"')
        if isinstance(variable, SolidityVariable):
            known = {"msg.sender": frame.sender, "tx.origin": ORIGIN, "this": party(frame.contract)}
            return state, known.get(variable.name) or symbol("unknown", variable.name)
        if variable in scope:
            held = scope[variable]
            if isinstance(held, Part):
                return self.data.part(state, *held)
            return state, self.data.load(state.storage, held) if isinstance(held, Pointer) else held
        if isinstance(variable, StateVariable | TopLevelVariable):
            if variable.is_constant or isinstance(variable, TopLevelVariable):
                return state, self._constant(frame, variable)
            return state, self.data.load(state.storage, self.pointer(frame, variable))
        state, scope[variable] = state.fresh("an unknown value")
        return state, scope[variable]

    def read_all(
        self, frame: Frame, state: State, scope: Scope, variables: Sequence[Any]
    ) -> tuple[State, list[Value]]:
        values = []
        for variable in variables:
            state, value = self.read(frame, state, scope, variable)
            values.append(value)
        return state, values

    def term(self, frame: Frame, state: State, scope: Scope, variable: Any) -> tuple[State, Term]:
        state, value = self.read(frame, state, scope, variable)
        return state, flatten(state, value)

    def _constant(self, frame: Frame, variable: Any) -> Value:
        if variable not in self._constants:
            self._constants[variable] = symbol("op", variable.name)
            if node := variable.node_initialization:
                for state, scope in self._instructions(frame, State(), {}, node):
                    if variable in scope:
                        self._constants[variable] = flatten(state, scope[variable])
        return self._constants[variable]

    def _assign(
        self,
        frame: Frame,
        state: State,
        scope: Scope,
        target: Any,
        value: Value,
        direction: Literal["+", "-"] | None = None,
    ) -> State:
        held = scope.get(target) if isinstance(target, ReferenceVariable) else None
        if isinstance(target, StateVariable) and not target.is_constant:
            held = self.pointer(frame, target)
        if isinstance(held, Pointer):
            return self.data.store(state, held, value, frame.trail, direction)
        if isinstance(held, Part):
            state, value = _by_value(state, value)
            return self.data.put(state, *held, value)
        state, scope[target] = self._bound(state, target, value)
        return state

    def _bound(self, state: State, variable: Any, value: Value) -> Outcome:
        if not isinstance(variable, LocalVariable) or variable.location == "storage":
            return state, value
        if isinstance(value, Term) and variable.location == "memory" and is_compound(variable.type):
            return state.allocate(Block({}, value))
        return _by_value(state, value)

    def _empty(self, state: State, variable: Any) -> tuple[State, Term | Memory]:
        if getattr(variable, "location", None) == "memory" and is_compound(variable.type):
            return blank(state, variable.type)
        return state, NOUGHT


def _by_value(state: State, value: Value) -> Outcome:
    return copied(state, value) if isinstance(value, Pointer) else (state, value)


def _is_modifier_call(ir: Any) -> bool:
    return isinstance(ir, op.InternalCall) and isinstance(ir.function, Modifier)


def _direction(ir: Any) -> Literal["+", "-"] | None:
    if isinstance(ir, op.Binary) and ir.lvalue is ir.variable_left and ir.node.scope.is_checked:
        return "+" if ir.type.value == "+" else "-" if ir.type.value == "-" else None
    return None
