"""What each kind of call does: internal, to a library, a token, or another contract."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from slither.core.solidity_types import ArrayType, MappingType
from slither.core.variables.state_variable import StateVariable
from slither.slithir import operations as op
from slither.slithir.variables import Constant

from referee.invariants.routes.data import Unfollowable, copied, descend, fields_of, flatten
from referee.invariants.routes.facts import assume
from referee.invariants.routes.frames import Frame, Scope
from referee.invariants.routes.policy import OutsideCall, Policy
from referee.invariants.routes.program import signature_of
from referee.invariants.routes.state import (
    Encoded,
    Hazard,
    Outcome,
    State,
    Transfer,
    Value,
    opening_balance,
)
from referee.invariants.routes.terms import (
    NOUGHT,
    ONE,
    Term,
    operation,
    origins,
    party,
    party_of,
    symbol,
    total,
)

if TYPE_CHECKING:
    from referee.invariants.routes.interpreter import Interpreter

ETHER = party("ether")

_TRANSFER, _TRANSFER_FROM = "transfer(address,uint256)", "transferFrom(address,address,uint256)"
_APPROVE = "approve(address,uint256)"
_APPROVALS = (_APPROVE, "increaseAllowance(address,uint256)", "setApprovalForAll(address,bool)")
_SELECTORS = {0xA9059CBB: _TRANSFER, 0x23B872DD: _TRANSFER_FROM, 0x095EA7B3: _APPROVE}
_SAFE_ERC20 = {
    "safeTransfer": _TRANSFER,
    "safeTransferFrom": _TRANSFER_FROM,
    "safeIncreaseAllowance": _APPROVE,
    "safeDecreaseAllowance": _APPROVE,
    "forceApprove": _APPROVE,
}
_CODE_CHANGES = ("selfdestruct", "delegatecall", "callcode", "create", "create2")
_POTENT_ASSEMBLY = re.compile(rf"\b(sstore|call|{'|'.join(_CODE_CHANGES)})\s*\(")
_DETERMINISTIC = ("keccak256", "sha256", "abi.", "bytes.concat", "string.concat", "type")


class Calls:
    def __init__(self, interpreter: "Interpreter", policy: Policy) -> None:
        self._interpreter = interpreter
        self._program = interpreter.program
        self._outside = {(each.party, each.signature): each for each in policy.outside}

    def run(self, frame: Frame, state: State, scope: Scope, ir: Any) -> list[Outcome]:
        if isinstance(ir, op.SolidityCall):
            return self._builtin(frame, state, scope, ir)
        read = self._interpreter.term
        if isinstance(ir, op.NewContract):
            return self._changes_code(frame, state, "create", str(ir.contract_name))
        if isinstance(ir, op.NewElementaryType):
            return [state.fresh("new bytes")]
        if isinstance(ir, op.InternalDynamicCall):
            raise Unfollowable("a call through a function pointer")
        given = [] if isinstance(ir, op.Send | op.Transfer) else ir.arguments
        state, arguments = self._interpreter.read_all(frame, state, scope, given)
        if isinstance(ir, op.InternalCall | op.LibraryCall):
            return self._internal(frame, state, ir.function, arguments)

        state, target = read(frame, state, scope, ir.destination)
        unpaid = state
        if ir.call_value is not None:
            state, amount = read(frame, state, scope, ir.call_value)
            state = state.doing(Transfer(ETHER, party(frame.contract), target, amount, frame.trail))
        if isinstance(ir, op.Transfer):
            return [(state, ())]
        if isinstance(ir, op.Send):
            return [(state, ONE), (unpaid, NOUGHT)]
        if isinstance(ir, op.LowLevelCall):
            failed, reason = unpaid.fresh("revert data")
            succeeded = self._low_level(frame, state, target, ir, arguments[0])
            return [
                *((after, (ONE, data)) for after, data in succeeded),
                (failed, (NOUGHT, reason)),
            ]
        callee = ir.function
        if not hasattr(callee, "solidity_signature"):
            raise Unfollowable("a call to an unknown function")
        static = isinstance(callee, StateVariable) or callee.view or callee.pure
        return self._external(frame, state, target, signature_of(callee), arguments, static=static)

    def getter(self, frame: Frame, state: State, variable: Any, keys: Sequence[Value]) -> Outcome:
        if variable.is_constant:
            state, value = self._interpreter.read(frame, state, {}, variable)
            return state, (value,)
        pointer = self._interpreter.pointer(frame, variable)
        for key in keys:
            pointer = descend(pointer, flatten(state, key))
        words = [
            descend(pointer, each.name)
            for each in fields_of(pointer.shape)
            if not isinstance(each.type, ArrayType | MappingType)
        ]
        load = self._interpreter.data.load
        return state, tuple(load(state.storage, each) for each in words or [pointer])

    def assembly(self, frame: Frame, state: State, text: str) -> State:
        code = re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.DOTALL)
        for name in _CODE_CHANGES:
            if re.search(rf"\b{name}\s*\(", code):
                ((state, _),) = self._changes_code(frame, state, name, "an address set in assembly")
        return state

    def _builtin(self, frame: Frame, state: State, scope: Scope, ir: Any) -> list[Outcome]:
        name = ir.function.name.partition("(")[0]
        if name.startswith("revert"):
            return []
        given = ir.arguments[:1] if name in ("abi.decode", "require", "assert") else ir.arguments
        state, values = self._interpreter.read_all(frame, state, scope, given)
        if name in ("require", "assert"):
            ways = assume(state.facts, flatten(state, values[0]), True)
            return [(replace(state, facts=facts), ()) for facts in ways]
        if name in _CODE_CHANGES:
            return self._changes_code(frame, state, name, flatten(state, values[0]))
        if name == "abi.decode" and isinstance(values[0], Encoded) and not values[0].signature:
            return [self._copies(state, values[0].values)]
        if name == "abi.encode":
            state, copies = self._copies(state, values)
            return [(state, Encoded(copies))]
        if name.startswith("abi.encode") and (signature := _encoded_signature(name, ir, values)):
            spread = values[1] if len(values) == 2 and isinstance(values[1], tuple) else values[1:]
            state, copies = self._copies(state, spread)
            return [(state, Encoded(copies, signature))]
        if name.startswith(_DETERMINISTIC):
            # The line keeps apart, say, two decodings of the same bytes as different types.
            label = f"{name} at {frame.trail[-1].line}" if name == "abi.decode" else name
            return [(state, operation(label, *(flatten(state, each) for each in values)))]
        return [state.fresh(name)]

    def _copies(self, state: State, values: Sequence[Value]) -> tuple[State, tuple[Value, ...]]:
        copies = []
        for value in values:
            state, copy = copied(state, value)
            copies.append(copy)
        return state, tuple(copies)

    def _changes_code(self, frame: Frame, state: State, how: str, to: Term | str) -> list[Outcome]:
        hazard = Hazard(
            "replace code", f"all that the {frame.contract} holds", to, how, frame.trail
        )
        return [state.doing(hazard).fresh(f"the result of {how}")]

    def _internal(
        self, frame: Frame, state: State, function: Any, arguments: list[Value]
    ) -> list[Outcome]:
        if not self._program.is_pinned(function):
            return self._interpreter.call(frame, state, function, arguments)
        library = getattr(getattr(function, "contract_declarer", None), "name", "")
        terms = [flatten(state, each) for each in arguments]
        if library == "SafeERC20" and function.name in _SAFE_ERC20:
            signature = _SAFE_ERC20[function.name]
            return self._external(frame, state, terms[0], signature, arguments[1:], static=False)
        if library == "SafeCast" and function.name.startswith("toUint"):
            return [(state, terms[0])]
        if library == "Math" and function.name == "mulDiv" and len(terms) == 3:
            return [(state, operation("/", operation("*", *terms[:2]), terms[2]))]
        if function.pure and function.returns:
            return [(state, operation(function.name, *terms))]
        if function.contains_assembly:
            if _POTENT_ASSEMBLY.search(function.source_mapping.content):
                raise Unfollowable(f"the assembly in {function.canonical_name}")
            return [state.fresh(f"the result of {function.name}")]
        return self._interpreter.call(frame, state, function, arguments)

    def _low_level(
        self, frame: Frame, state: State, target: Term, ir: Any, data: Value
    ) -> list[Outcome]:
        how = str(ir.function_name)
        if how in _CODE_CHANGES:
            return self._changes_code(frame, state, how, target)
        if how == "staticcall":
            return [state.fresh("the answer of another contract")]
        if isinstance(data, Encoded) and data.signature:
            outcomes = self._external(
                frame, state, target, data.signature, data.values, static=False
            )
            return [(s, Encoded(r) if isinstance(r, tuple) else r) for s, r in outcomes]
        if data == symbol("op", '""') and ir.call_value is not None:
            return [state.fresh("the answer of another contract")]
        return self._unresolved(frame, state, target, flatten(state, data), "calldata")

    def _external(
        self,
        frame: Frame,
        state: State,
        target: Term,
        signature: str,
        arguments: Sequence[Value],
        *,
        static: bool,
    ) -> list[Outcome]:
        name, here = party_of(target), party(frame.contract)
        if name in self._program.entry_points:
            return self._dispatch(frame, state, name, signature, arguments, here)
        terms = [flatten(state, each) for each in arguments]
        if name and (outside := self._outside.get((name, signature))):
            return self._trusted(frame, state, outside, arguments, terms)
        if signature == _TRANSFER and len(terms) == 2:
            return [(state.doing(Transfer(target, here, terms[0], terms[1], frame.trail)), ONE)]
        if signature == _TRANSFER_FROM and len(terms) == 3:
            sender, recipient, amount = terms
            return [(state.doing(Transfer(target, sender, recipient, amount, frame.trail)), ONE)]
        if signature in _APPROVALS and len(terms) == 2:
            return [(state.doing(Hazard("approve", target, terms[0], terms[1], frame.trail)), ONE)]
        if signature == "balanceOf(address)" and static:
            return [(state, _balance(state, target, terms[0]))]
        if static:
            return [state.fresh("the answer of another contract")]
        return self._unresolved(frame, state, target, NOUGHT, f"call to {signature}")

    def _dispatch(
        self,
        frame: Frame,
        state: State,
        contract: str,
        signature: str,
        arguments: Sequence[Value],
        sender: Term,
    ) -> list[Outcome]:
        function = self._program.entry_points[contract].get(signature)
        if function is None:
            raise Unfollowable(f"a call to {signature}, which the {contract} does not declare")
        inner = Frame(contract, sender, frame.trail)
        state, copies = self._copies(state, arguments)
        if isinstance(function, StateVariable):
            return [self.getter(inner, state, function, copies)]
        if len(copies) != len(function.parameters):
            raise Unfollowable(f"a call to {signature} with other arguments than it takes")
        return self._interpreter.call(inner, state, function, copies)

    def _trusted(
        self,
        frame: Frame,
        state: State,
        call: OutsideCall,
        arguments: Sequence[Value],
        terms: list[Term],
    ) -> list[Outcome]:
        sender = party(call.party)
        if call.calls_back:
            return self._dispatch(frame, state, frame.contract, call.calls_back, arguments, sender)
        if call.pays:
            token, recipient, amount = (terms[position] for position in call.pays)
            state = state.doing(Transfer(token, sender, recipient, amount, frame.trail))
        if call.steered_by:
            places = {(a.name, call.steered_by) for a in origins(terms[0]) if a.kind == "entry"}
            state = replace(state, steering=state.steering | places)
        return [state.fresh(call.party)]

    def _unresolved(
        self, frame: Frame, state: State, target: Term, data: Term, what: str
    ) -> list[Outcome]:
        if any(each.kind == "argument" or each.name == "msg.data" for each in origins(data)):
            held = f"all that the {frame.contract} holds or may spend"
            state = state.doing(Hazard("move", held, target, "an arbitrary call", frame.trail))
        state = self._interpreter.gap(state, f"cannot resolve the {what}", frame.trail)
        return [state.fresh("the answer of another contract")]


def _encoded_signature(builtin: str, ir: Any, values: list[Value]) -> str | None:
    first = ir.arguments[0] if ir.arguments else None
    if builtin == "abi.encodeWithSignature":
        return str(first.value) if isinstance(first, Constant) else None
    if builtin == "abi.encodePacked" or not isinstance(values[0], Term):
        return None
    if (atom := values[0].atom) and atom.kind == "op" and atom.name.startswith("function "):
        return atom.name.removeprefix("function ")
    return None if values[0].atoms else _SELECTORS.get(values[0].constant)


def _balance(state: State, token: Term, holder: Term) -> Term:
    """Known only as a change since the call began, and only while one token is moved."""
    moves = [each for each in state.effects if isinstance(each, Transfer)]
    own = [each for each in moves if each.token == token]
    received = total(each.amount for each in own if each.recipient == holder)
    sent = total(each.amount for each in own if each.sender == holder)
    return opening_balance(state.storage, token, holder, len(moves) - len(own)) + received - sent
