"""The owner stage as the report holds it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from referee.chain.abi.codec import signatures
from referee.fuzz.game.deployment import Contract
from referee.fuzz.owner_stage import OwnerStage
from referee.reports import schema
from referee.reports.assembly.findings import stored_route
from referee.reports.decisions import code_location
from referee.spec.results.decisions import Accounting, Decision, Target
from referee.spec.results.privileges import Access, Privileges
from referee.spec.results.routes import ANYONE

_CONSTRUCTOR = "constructor"


def stored_owner_paths(stage: OwnerStage, gas: Mapping[str, int]) -> schema.OwnerPaths:
    """`gas` is the most that each action used in the search."""
    privileges = stage.privileges or Privileges(not_run="the run was interrupted")
    accounting = _accounting(stage.accounting) if stage.accounting else None
    decisions = accounting.decisions if accounting else []
    access = {each.entry_point: each for each in privileges.access}
    return schema.OwnerPaths(
        entry_points=[
            _entry_point(
                stage,
                Target(name, signature),
                read_only,
                access.get(Target(contract.artifact.name, signature)),
            )
            for name, contract in stage.contracts.items()
            for signature, read_only in _signatures(contract)
        ],
        gaps=[_gap(each) for each in decisions if each.status == "open"],
        games=stage.probing.games if stage.probing else 0,
        drills=stage.probing.full_exits if stage.probing else 0,
        detectors=[schema.DetectorNote.model_validate(asdict(e)) for e in privileges.detectors],
        not_run=privileges.not_run,
        accounting=accounting,
        roles=_roles(privileges),
        directed=_directed(stage, gas),
    )


def _directed(stage: OwnerStage, searched: Mapping[str, int]) -> schema.DirectedSearch | None:
    if (directed := stage.directed) is None:
        return None
    curves = [
        schema.GasCurve(
            action=each.action,
            dimension=each.dimension,
            points=[schema.GasPoint(size=size, gas=gas) for size, gas in each.points],
            crossing=each.crossing,
        )
        for each in directed.curves
        if each.status != "untried"
    ]
    most = {action: max(gas, directed.gas.get(action, 0)) for action, gas in searched.items()}
    gas = schema.Gas(cap=directed.cap, most=most, curves=curves)
    return schema.DirectedSearch(
        games=directed.games, calls=directed.calls, gas=gas, left_out=list(directed.left_out)
    )


def _signatures(contract: Contract) -> Iterator[tuple[str, bool]]:
    """Each with whether it only reads."""
    abi = contract.artifact.abi
    unnamed = {each["type"]: each for each in abi if each["type"] in ("fallback", "receive")}
    yield _CONSTRUCTOR, False
    for signature, entry in sorted({**signatures(abi), **unnamed}.items()):
        yield signature, entry.get("stateMutability") in ("view", "pure")


def _entry_point(
    stage: OwnerStage, target: Target, read_only: bool, access: Access | None
) -> schema.EntryPoint:
    deploys, probing = target.signature == _CONSTRUCTOR, stage.probing
    callers = ["the deployer"] if deploys else access.callers if access else ["unknown"]
    routes = stage.accounting.routes.get(target, ()) if stage.accounting else ()
    return schema.EntryPoint(
        contract=target.contract,
        signature=target.signature,
        callers=" or ".join(callers) or "nobody",
        read_only=read_only,
        known=deploys or target.signature in stage.contracts[target.contract].known,
        accepted=probing.tally.accepted[str(target)] if probing else 0,
        refused=probing.tally.refused[str(target)] if probing else 0,
        routes=list(map(stored_route, routes)),
        guards=list(access.guards) if access else [],
        writes=sorted({storage for _, storage in access.writes}) if access else [],
    )


def _roles(privileges: Privileges) -> list[schema.Role]:
    writes = defaultdict(set)
    for access in privileges.access:
        for role, storage in access.writes:
            writes[role].add(storage)
    names = sorted(writes, key=lambda name: (name == ANYONE, name))
    return [schema.Role(name=name, writes=sorted(writes[name])) for name in names]


def _accounting(accounting: Accounting) -> schema.Accounting:
    counts = Counter(each.status for each in accounting.decisions)
    return schema.Accounting(
        compared=accounting.compared,
        cleared=counts["cleared"],
        broken=counts["broken"],
        open=counts["open"],
        decisions=[
            schema.Decision.model_validate(
                asdict(each) | {"entry_points": list(map(str, each.entry_points))}
            )
            for each in sorted(accounting.decisions, key=_by_line)
        ],
        assumptions=list(accounting.assumptions),
    )


def _by_line(decision: Decision) -> tuple[object, ...]:
    line = (decision.place.file, decision.place.line) if decision.place else ()
    return not line, line, decision.contract, decision.creation, decision.offset


def _gap(decision: schema.Decision) -> schema.Gap:
    where = "" if decision.place else f"{code_location([decision])}: "
    return schema.Gap(reason=where + decision.reason, place=decision.place)
