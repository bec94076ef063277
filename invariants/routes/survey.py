"""Follows every entry point of a loaded game, and judges each path."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from typing import Any, NamedTuple

from slither.core.declarations import Function

from referee.chain.artifacts import Build
from referee.chain.hashing import keccak
from referee.invariants.routes import bytecode
from referee.invariants.routes.books import Books, find_books
from referee.invariants.routes.deployment import arguments_of, deploy
from referee.invariants.routes.inputs import judge_inputs
from referee.invariants.routes.interpreter import Interpreter
from referee.invariants.routes.judge import Judge
from referee.invariants.routes.policy import Contract, Inputs, Policy
from referee.invariants.routes.program import Program
from referee.invariants.routes.roles import DEPLOYER, EVERYONE, Role, role_of
from referee.invariants.routes.state import Hazard, State, Write
from referee.invariants.routes.terms import SENDER, origins, party_of
from referee.invariants.routes.wording import describe
from referee.spec.routes import EntryPoint, Gap, Route


class _Entry(NamedTuple):
    contract: Contract
    signature: str
    function: Any
    paths: list[tuple[State, Role]]
    read: Set[str] = frozenset()


def survey(program: Program, build: Build, policy: Policy) -> tuple[list[EntryPoint], list[Gap]]:
    interpreter = Interpreter(program, policy)
    books = find_books(interpreter, policy)
    interpreter.data.ordered = books.ordered if books else frozenset()
    interpreter.data.inverses = books.inverses if books else {}
    deployment = deploy(interpreter, policy)
    pointers = {
        place: deployment.bound_by.get(place)
        for place, value in interpreter.data.fixed.items()
        if party_of(value)
    }
    judge = Judge(books, policy, pointers) if books else None
    if judge and policy.stepwise:
        interpreter.close_step = judge.close_step
    entries = []
    for contract in policy.contracts:
        constructions = [(each, DEPLOYER) for each in deployment.constructions[contract.party]]
        entries.append(_Entry(contract, "constructor", None, constructions))
        for signature, function in program.entry_points[contract.party].items():
            arguments = arguments_of(function)
            outcomes = interpreter.enter(contract.party, function, arguments, SENDER, State())
            paths = [(state, role_of(state.facts)) for state, _ in outcomes]
            entries.append(_Entry(contract, signature, function, paths, interpreter.data.read))
            if not paths and _has_effects(function):
                reason = f"found no way through {signature}, though it has effects"
                interpreter.gaps[Gap(reason, program.line(function, function))] = None
    if books:
        _add_private_records(books, policy, [s for entry in entries for s, _ in entry.paths])
    inputs = _inputs(books, policy, entries) if books else {}

    judged = [
        _without_echoes(entry, _distinct(_judge(program, entry, judge, policy, inputs)))
        for entry in entries
    ]
    allowed = [route for routes in judged for route in routes if route.allowed_as]
    points = [
        _entry_point(program, entry, routes, allowed)
        for entry, routes in zip(entries, judged, strict=True)
    ]
    gaps = list(interpreter.gaps)
    for contract in policy.contracts:
        points = _with_opcodes(points, build, contract)
        gaps += _hidden_selectors(program, build, contract)
    return points, gaps


def _has_effects(function: Any) -> bool:
    calls = function.all_high_level_calls() or function.all_low_level_calls()
    return bool(calls or function.all_state_variables_written())


def _add_private_records(books: Books, policy: Policy, states: list[State]) -> None:
    """Storage that no view shows is known by where its values flow."""
    named = {each.name: each for each in policy.records}
    for place, name in {pair for state in states for pair in state.steering}:
        books.records.setdefault(place, named[name])
    growing = {name for each in policy.changes if each.grows_by for name in each.records}
    reached = {books.places[name] for name in growing}
    writes = {each for state in states for each in _writes(state)}
    while reached:
        read = (atom for w in writes if w.place in reached for atom in origins(w.new))
        reached = {a.name for a in read if a.kind == "entry"} - {*books.records, *books.feeders}
        books.feeders |= reached


def _writes(state: State) -> Iterator[Write]:
    for part in (state, *(step.state for step in state.steps)):
        yield from (each for each in part.effects if isinstance(each, Write))
    yield from (write for write, _ in state.loose)


def _inputs(books: Books, policy: Policy, entries: list[_Entry]) -> dict[str, Inputs]:
    """By place. Whatever is read counts, so that conditions are covered too."""
    found: dict[str, Inputs] = {}
    for inputs in policy.inputs:
        ledger = books.places[inputs.ledger]
        for entry in entries:
            writes = [w for state, _ in entry.paths for w in _writes(state) if w.place == ledger]
            if writes:
                flowing = {a.name for w in writes for a in origins(w.new) if a.kind == "entry"}
                places = {*entry.read, *flowing} - books.records.keys() - books.inert
                found |= dict.fromkeys(places, inputs)
    return found


def _is_followed_from_outside(entry: _Entry, role: Role, policy: Policy) -> bool:
    """Such a call is judged as part of the one that makes it, where its arguments are known."""
    return any(role.party == each.party for each in policy.contracts) or any(
        (role.party, entry.signature) == (each.party, each.calls_back) for each in policy.outside
    )


def _judge(
    program: Program, entry: _Entry, judge: Judge | None, policy: Policy, inputs: dict[str, Inputs]
) -> Iterator[Route]:
    books = judge.books if judge else Books({})
    for state, role in entry.paths:
        if _is_followed_from_outside(entry, role, policy):
            continue
        for each in state.effects:
            if isinstance(each, Hazard):
                parts = (each.asset, each.recipient, each.amount)
                asset, recipient, amount = (describe(books, part) for part in parts)
                yield Route(each.kind, role.label, asset, recipient, amount, each.trail, None)
        if judge:
            yield from judge.routes(state, role)
            yield from judge_inputs(state, role, books, inputs, program.pinned_files)


def _without_echoes(entry: _Entry, routes: tuple[Route, ...]) -> tuple[Route, ...]:
    """A guarded branch makes all of its path privileged, the writes that anyone makes included.

    Those are left out if the same guard has another finding, which they would bury.
    """
    common = {w.trail for state, role in entry.paths if role == EVERYONE for w in _writes(state)}
    guarded = [each for each in routes if not each.allowed_as and each.caller != EVERYONE.label]
    exposed = {each.caller for each in guarded if each.path not in common}
    echoes = {each for each in guarded if each.path in common and each.caller in exposed}
    return tuple(each for each in routes if each not in echoes)


def _distinct(routes: Iterable[Route]) -> tuple[Route, ...]:
    def order(route: Route) -> tuple[object, ...]:
        lines = [(each.file, each.line) for each in route.path]
        return (
            route.allowed_as or "",
            lines,
            route.caller,
            route.asset,
            route.recipient,
            route.amount,
        )

    kept: dict[object, Route] = {}
    for route in sorted(set(routes), key=order):
        kept.setdefault((route.allowed_as, route.path, route.caller, route.asset), route)
    return tuple(kept.values())


def _entry_point(
    program: Program, entry: _Entry, routes: tuple[Route, ...], allowed: list[Route]
) -> EntryPoint:
    roles, function = {role for _, role in entry.paths}, entry.function
    labels = [EVERYONE.label] if EVERYONE in roles else sorted(each.label for each in roles)
    callers = " or ".join(labels) or "nobody"
    read_only = function is not None
    if isinstance(function, Function):
        read_only = bool(function.view or function.pure)
        if not routes and EVERYONE not in roles:
            head = program.line(function, function)
            span = {(head.file, number) for number in function.source_mapping.lines}
            routes = _distinct(
                replace(route, caller=callers, path=(head, *route.path[index:]))
                for route in allowed
                for index, line in enumerate(route.path)
                if (line.file, line.line) in span
            )
    return EntryPoint(entry.contract.name, entry.signature, callers, read_only, routes)


def _with_opcodes(points: list[EntryPoint], build: Build, contract: Contract) -> list[EntryPoint]:
    """Opcodes that replace code, if the source showed no such route, count as the fallback's."""
    own = [each for each in points if each.contract == contract.name]
    if any(route.kind == "replace code" for each in own for route in each.routes):
        return points
    held = f"all that the {contract.party} holds"
    routes = _distinct(
        Route("replace code", "unknown", held, "unknown", f"{name} in the bytecode", (line,), None)
        for name, line in bytecode.code_changes(build.artifact(contract.name), build.sources)
    )
    if not routes:
        return points
    absent = EntryPoint(contract.name, "fallback", "unknown", False, ())
    fallback = next((each for each in own if each.signature == "fallback"), absent)
    others = [each for each in points if each is not fallback]
    return [*others, replace(fallback, routes=fallback.routes + routes)]


def _hidden_selectors(program: Program, build: Build, contract: Contract) -> list[Gap]:
    followed = {keccak(each.encode())[:4] for each in program.entry_points[contract.party]}
    hidden = bytecode.dispatched_selectors(build.artifact(contract.name)) - followed
    return [
        Gap(f"{contract.name} answers to 0x{each.hex()}, which is no known function", None)
        for each in sorted(hidden)
    ]
