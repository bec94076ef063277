"""Follows each entry point through SlithIR, for who gets through it and what they write."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from slither.core.cfg.node import NodeType
from slither.core.declarations import Function, Modifier, SolidityVariable
from slither.core.variables.local_variable import LocalVariable
from slither.core.variables.state_variable import StateVariable
from slither.core.variables.top_level_variable import TopLevelVariable
from slither.slithir import operations as op
from slither.slithir.variables import Constant, ReferenceVariable

from referee.invariants.privileges.entry_points import entry_points, signature_of
from referee.invariants.privileges.values import (
    EVERYBODY,
    NOBODY,
    UNKNOWN,
    Callers,
    Value,
    both,
    conjunction,
    either,
    equal,
    named,
)
from referee.spec.results.decisions import Target
from referee.spec.results.privileges import Access
from referee.spec.results.routes import ANYONE

_SENDER, _ORIGIN = Value(caller="msg.sender"), Value(caller="tx.origin")
_ITSELF = named("the contract itself")


class _Call(NamedTuple):
    """`contract` is the one whose storage is in use, and `sender` is `msg.sender` there."""

    contract: Any
    function: Any
    sender: Value = _SENDER
    arguments: tuple[Value, ...] = ()


class _Summary(NamedTuple):
    callers: Callers = EVERYBODY
    guards: tuple[str, ...] = ()
    writes: frozenset[tuple[str, str]] = frozenset()
    results: tuple[Value, ...] = ()


def map_access(contracts: Sequence[Any]) -> tuple[Access, ...]:
    game, found = _Game(contracts), []
    for contract, functions in game.entry_points.items():
        for signature, function in functions.items():
            callers, guards, writes, _ = game.summary(_Call(contract, function))
            target = Target(contract.name, signature)
            found.append(Access(target, tuple(sorted(callers)), guards, tuple(sorted(writes))))
    return tuple(found)


class _Game:
    def __init__(self, contracts: Sequence[Any]) -> None:
        self.entry_points = {each: entry_points(each) for each in contracts}
        self._summaries: dict[_Call, _Summary] = {}
        self._running: set[Any] = set()

    def summary(self, call: _Call) -> _Summary:
        function = call.function
        if not (isinstance(function, Function) and function.nodes) or function in self._running:
            return _Summary()
        if call not in self._summaries:
            self._running.add(function)
            self._summaries[call] = _Frame(self, call).run()
            self._running.remove(function)
        return self._summaries[call]

    def implementations(self, function: Any) -> list[tuple[Any, Any]]:
        """The game's contracts that a call can reach. They need not inherit their interfaces."""
        declarer, signature = function.contract, signature_of(function)
        wanted = {signature, *map(signature_of, declarer.functions_entry_points)}
        fitting = [c for c in self.entry_points if declarer in (c, *c.inheritance)] or [
            c for c, offered in self.entry_points.items() if wanted <= offered.keys()
        ]
        return [(c, self.entry_points[c].get(signature)) for c in fitting]


class _Frame:
    """One pass over a function. A variable stands for everything assigned to it so far."""

    def __init__(self, game: _Game, call: _Call) -> None:
        self.game, self.call = game, call
        self.callers = EVERYBODY
        self.guards: dict[str, None] = {}
        self.writes: set[tuple[str, str]] = set()
        # By identity: some of Slither's variables are equal if their names are.
        self.values: dict[int, Value] = {}
        self.tuples: dict[int, tuple[Value, ...]] = {}
        self.returned: list[tuple[Value, ...]] = []
        for index, parameter in enumerate(call.function.parameters):
            self._bind(parameter, _nth(call.arguments, index))

    def run(self) -> _Summary:
        function = self.call.function
        reaching = {function.entry_point: EVERYBODY}
        leaving = wrapped = NOBODY
        for node in _in_flow_order(function.entry_point):
            self.callers, condition = reaching[node], UNKNOWN
            if node.type == NodeType.VARIABLE and not node.irs:
                self._bind(node.variable_declaration, UNKNOWN)
            for ir in node.irs:
                if isinstance(ir, op.Condition):
                    condition = self._tested(ir.value, node)
                else:
                    self._step(ir)
            if node.type == NodeType.PLACEHOLDER:
                wrapped = either(wrapped, self.callers)
            if not node.sons and node.type != NodeType.THROW:
                leaving = either(leaving, self.callers)
            for index, son in enumerate(node.sons):
                passing = both(self.callers, condition.if_false if index else condition.if_true)
                reaching[son] = either(reaching.get(son, NOBODY), passing)
        callers = both(leaving, wrapped) if isinstance(function, Modifier) else leaving
        # A check that comes after a write guards the write too.
        writes = {(r, name) for role, name in self.writes for r in both(leaving, frozenset({role}))}
        guards = [_source(each.nodes[-1].expression) for each in function.modifiers_statements]
        if ANYONE not in callers:
            guards += self.guards
        return _Summary(callers, tuple(dict.fromkeys(guards)), frozenset(writes), self._results())

    def _results(self) -> tuple[Value, ...]:
        results = []
        for index, variable in enumerate(self.call.function.returns):
            values = [_nth(each, index) for each in self.returned] or [self._of(variable)]
            results.append(_held_in(variable, reduce(Value.merged, values)))
        return tuple(results)

    def _step(self, ir: Any) -> None:
        match ir:
            case op.Index():
                self.values[id(ir.lvalue)] = self._element(ir)
            case op.Member():
                whole = self._of(ir.variable_left)
                self.values[id(ir.lvalue)] = whole.part(f".{ir.variable_right}")
            case op.Length():
                self.values[id(ir.lvalue)] = self._of(ir.value).part("[]")
            case op.Delete():
                self._assign(ir.variable, UNKNOWN)
            case op.Assignment():
                self._assign(ir.lvalue, self._of(ir.rvalue))
            # Slither takes any assignment to a local array for a literal.
            case op.InitArray() if len(ir.init_values) == 1:
                self._assign(ir.lvalue, self._of(ir.init_values[0]))
            case op.TypeConversion():
                self._assign(ir.lvalue, self._converted(ir))
            case op.Unpack():
                self._assign(ir.lvalue, _nth(self.tuples.get(id(ir.tuple), ()), ir.index))
            case op.Unary() if ir.type.value == "!":
                self._assign(ir.lvalue, self._of(ir.rvalue).negated())
            case op.Binary():
                left, right = self._of(ir.variable_left), self._of(ir.variable_right)
                self._assign(ir.lvalue, _operation(ir.type.value, left, right))
            case op.Return():
                self.returned.append(tuple(map(self._result, ir.values)))
            case op.SolidityCall():
                self._builtin(ir)
            case op.InternalCall() | op.LibraryCall():
                self._give(ir, self._enter(ir, self.call.contract, ir.function, self.call.sender))
            case op.HighLevelCall():
                self._call_out(ir)
            case op.LowLevelCall() if ir.function_name == "delegatecall":
                self._write("(any slot, by delegatecall)")
            case op.InternalDynamicCall():
                self._write("(whatever a function pointer writes)")
            case op.OperationWithLValue() if ir.lvalue is not None:
                self._assign(ir.lvalue, UNKNOWN)

    def _of(self, variable: Any) -> Value:
        if isinstance(variable, StateVariable):
            return named(variable.name, stored=True)
        if isinstance(variable, TopLevelVariable):
            return named(variable.name)
        if isinstance(variable, SolidityVariable):
            known = {"msg.sender": self.call.sender, "tx.origin": _ORIGIN, "this": _ITSELF}
            return known.get(variable.name, UNKNOWN)
        if isinstance(variable, Constant) and str(variable.type) == "address":
            return _address(variable)
        return _held_in(variable, self.values.get(id(variable), UNKNOWN))

    def _converted(self, ir: Any) -> Value:
        if isinstance(ir.variable, Constant) and str(ir.type) == "address":
            return _address(ir.variable)
        return self._of(ir.variable)

    def _element(self, ir: Any) -> Value:
        """A flag that is looked up by the caller's address is a list of those who may pass."""
        element, key = self._of(ir.variable_left).part("[]"), self._of(ir.variable_right)
        if key.caller and str(ir.lvalue.type) == "bool":
            listed = self._of(ir.variable_left).part("[caller]")
            return element._replace(if_true=listed.as_role(key.caller))
        return element

    def _result(self, variable: Any) -> Value:
        value = self._of(variable)
        if isinstance(variable, Constant) and isinstance(variable.value, bool):
            value = Value(if_false=NOBODY) if variable.value else Value(if_true=NOBODY)
        return value._replace(
            if_true=both(self.callers, value.if_true), if_false=both(self.callers, value.if_false)
        )

    def _assign(self, variable: Any, value: Value) -> None:
        if not isinstance(variable, StateVariable | ReferenceVariable):
            self._bind(variable, value)
        elif (place := self._of(variable)).stored:
            for name in place.known_names:
                self._write(name)

    def _bind(self, variable: Any, value: Value) -> None:
        earlier = self.values.get(id(variable))
        self.values[id(variable)] = earlier.merged(value) if earlier else value

    def _write(self, name: str) -> None:
        self.writes |= {(role, f"{self.call.contract.name}.{name}") for role in self.callers}

    def _tested(self, variable: Any, node: Any) -> Value:
        condition = self._of(variable)
        if condition.tests_caller:
            self.guards[_source(node.expression)] = None
        return condition

    def _builtin(self, ir: Any) -> None:
        name = ir.function.name.replace(" ", "(").partition("(")[0]
        if name in ("require", "assert"):
            self.callers = both(self.callers, self._tested(ir.arguments[0], ir.node).if_true)
        elif name in ("revert", "invalid"):
            self.callers = NOBODY
        elif name == "sstore":
            self._write("(a slot chosen in assembly)")
        elif name == "delegatecall":
            self._write("(any slot, by delegatecall)")
        elif name == "sload":
            self._assign(ir.lvalue, named(f"sload({_source(ir.expression.arguments[0])})"))
        elif name in ("caller", "origin"):
            self._assign(ir.lvalue, self.call.sender if name == "caller" else _ORIGIN)

    def _call_out(self, ir: Any) -> None:
        if isinstance(ir.function, Function):
            for contract, function in self.game.implementations(ir.function):
                self._enter(ir, contract, function, UNKNOWN)
        answer = self._of(ir.destination).part(f".{ir.function_name}()")
        self._give(ir, (answer._replace(stored=False),))

    def _enter(self, ir: Any, contract: Any, function: Any, sender: Value) -> tuple[Value, ...]:
        arguments = tuple(map(self._of, ir.arguments))
        summary = self.game.summary(_Call(contract, function, sender, arguments))
        for role, name in summary.writes:
            self.writes |= {(each, name) for each in both(self.callers, frozenset({role}))}
        # A revert in a `try` does not end the caller.
        if ir.node.type != NodeType.TRY:
            self.callers = both(self.callers, summary.callers)
        if summary.callers - EVERYBODY and not isinstance(function, Modifier):
            self.guards[function.name] = None
        return summary.results

    def _give(self, ir: Any, results: tuple[Value, ...]) -> None:
        if ir.lvalue is not None:
            self.tuples[id(ir.lvalue)] = results
            self._assign(ir.lvalue, _nth(results, 0))


def _operation(symbol: str, left: Value, right: Value) -> Value:
    match symbol:
        case "==":
            return equal(left, right)
        # Assembly tests for a difference with `xor` or `sub`.
        case "!=" | "^" | "-":
            return equal(left, right).negated()
        case "&&":
            return conjunction(left, right)
        case "||" | "|":
            return conjunction(left.negated(), right.negated()).negated()
    return UNKNOWN


def _held_in(variable: Any, value: Value) -> Value:
    """A copy in memory is not storage. A pointer that assembly aims is named for its type."""
    if not isinstance(variable, LocalVariable):
        return value
    if not variable.is_storage:
        return value._replace(stored=False)
    return value if value.stored else named(f"({variable.type})", stored=True)


def _address(constant: Any) -> Value:
    return named(f"{int(constant.value):#042x}")


def _nth(values: Sequence[Value], index: int) -> Value:
    return values[index] if index < len(values) else UNKNOWN


def _source(expression: Any) -> str:
    return " ".join(expression.source_mapping.content.split())


def _in_flow_order(entry: Any) -> list[Any]:
    """Each node after those that lead to it, loops apart. Slither appends the arms of a `?:`."""
    finished, seen, stack = [], {entry}, [(entry, iter(entry.sons))]
    while stack:
        sons = stack[-1][1]
        if (son := next((each for each in sons if each not in seen), None)) is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(son)
            stack.append((son, iter(son.sons)))
    return finished[::-1]
