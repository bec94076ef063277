"""Runs the deployment, to learn which variable holds which party without knowing its name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from slither.core.declarations import Function
from slither.slithir.operations import InternalCall

from referee.invariants.routes.interpreter import Interpreter
from referee.invariants.routes.policy import Policy
from referee.invariants.routes.state import State
from referee.invariants.routes.terms import SENDER, Term, party, party_of, symbol
from referee.spec.routes import Gap


@dataclass
class Deployment:
    constructions: dict[str, list[State]] = field(default_factory=dict)
    bound_by: dict[str, str] = field(default_factory=dict)
    """The places that a `Setup` fills, each with the party that may do so once."""


def arguments_of(function: Any, parties: Sequence[str | None] = ()) -> list[Term]:
    if isinstance(function, Function):
        names = [f"{each.type} {each.name}" for each in function.parameters]
    else:
        names = function.signature[1]
    given = dict(enumerate(parties))
    return [
        party(name) if (name := given.get(index)) else symbol("argument", label, serial=index)
        for index, label in enumerate(names)
    ]


def deploy(interpreter: Interpreter, policy: Policy) -> Deployment:
    deployment, program = Deployment(), interpreter.program
    for spec in policy.contracts:
        contract, states = program.contracts[spec.party], [State()]
        for function in _construction_steps(contract):
            arguments = arguments_of(function, spec.arguments)
            states = [
                after
                for before in states
                for after, _ in interpreter.enter(spec.party, function, arguments, SENDER, before)
            ]
        if not states:
            interpreter.gaps[Gap(f"found no way to deploy {spec.name}", None)] = None
        deployment.constructions[spec.party] = states
        immutables = {
            f"{spec.party}:{each.canonical_name}"
            for each in contract.state_variables_ordered
            if each.is_immutable
        }
        interpreter.data.fixed |= {
            place: value
            for place, value in _agreed(states).items()
            if party_of(value) or (place in immutables and not value.atoms)
        }
    for call in policy.setup:
        outcomes = []
        if function := program.entry_points[call.contract].get(call.signature):
            arguments, sender = arguments_of(function, call.arguments), party(call.caller)
            outcomes = interpreter.enter(call.contract, function, arguments, sender, State())
        if not outcomes:
            reason = f"found no way to call {call.signature} on the {call.contract}"
            interpreter.gaps[Gap(reason, None)] = None
        for place, value in _agreed([state for state, _ in outcomes]).items():
            if party_of(value) and place not in interpreter.data.fixed:
                interpreter.data.fixed[place] = value
                deployment.bound_by[place] = call.caller
    return deployment


def _construction_steps(contract: Any) -> list[Any]:
    """The initial values, then each constructor that no other one calls, bases first."""
    constructors = [each for each in contract.functions if each.is_constructor]
    called = {
        ir.function.canonical_name
        for each in constructors
        for ir in each.slithir_operations
        if isinstance(ir, InternalCall)
    }
    order = [*reversed(contract.inheritance), contract]
    constructors.sort(key=lambda each: order.index(each.contract_declarer))
    initial = [each for each in contract.functions if each.name == "slitherConstructorVariables"]
    return [*initial, *(each for each in constructors if each.canonical_name not in called)]


def _agreed(states: list[State]) -> dict[str, Term]:
    """The plain variables that hold the same value at the end of every path."""
    held = [
        {(at, cell.value) for at, cell in each.storage.items() if cell.value and cell.keys == ()}
        for each in states
    ]
    return dict(set.intersection(*held)) if held else {}
