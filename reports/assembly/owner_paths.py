"""The owner stage as the report holds it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import get_args

from referee.chain.abi.codec import signatures
from referee.fuzz.game.deployment import Contract
from referee.fuzz.game.evidence import Tally
from referee.fuzz.owner_stage import OwnerStage
from referee.reports import schema
from referee.reports.decisions import code_location
from referee.spec.results.decisions import Accounting, Decision, Status, Target
from referee.spec.results.privileges import Privileges
from referee.spec.results.routes import ANYONE

_CONSTRUCTOR = "constructor"


def stored_owner_paths(stage: OwnerStage, gas: Mapping[str, int]) -> schema.OwnerPaths:
    """`gas` is the most that each action used in the search."""
    privileges = stage.privileges or Privileges(not_run="the run was interrupted")
    accounting = _accounting(stage.accounting) if stage.accounting else None
    decisions = accounting.decisions if accounting else []
    return schema.OwnerPaths.of(
        privileges,
        entry_points=list(_entry_points(stage, privileges)),
        gaps=[_gap(each) for each in decisions if each.status == "open"],
        games=stage.probing.games if stage.probing else 0,
        drills=stage.probing.full_exits if stage.probing else 0,
        accounting=accounting,
        roles=_roles(privileges),
        directed=_directed(stage, gas),
    )


def _directed(stage: OwnerStage, searched: Mapping[str, int]) -> schema.DirectedSearch | None:
    if (directed := stage.directed) is None:
        return None
    curves = [schema.GasCurve.of(each) for each in directed.curves if each.status != "untried"]
    most = {action: max(gas, directed.gas.get(action, 0)) for action, gas in searched.items()}
    return schema.DirectedSearch.of(directed, gas=schema.Gas.of(directed, most=most, curves=curves))


def _signatures(contract: Contract) -> Iterator[tuple[str, bool]]:
    """Each with whether it only reads."""
    abi = contract.artifact.abi
    unnamed = {each["type"]: each for each in abi if each["type"] in ("fallback", "receive")}
    yield _CONSTRUCTOR, False
    for signature, entry in sorted({**signatures(abi), **unnamed}.items()):
        yield signature, entry.get("stateMutability") in ("view", "pure")


def _entry_points(stage: OwnerStage, privileges: Privileges) -> Iterator[schema.EntryPoint]:
    read = {each.entry_point: each for each in privileges.access}
    tally = stage.probing.tally if stage.probing else Tally()
    routes = stage.accounting.routes if stage.accounting else {}
    for name, contract in stage.contracts.items():
        for signature, read_only in _signatures(contract):
            target, deploys = Target(name, signature), signature == _CONSTRUCTOR
            access = read.get(Target(contract.artifact.name, signature))
            callers = ["the deployer"] if deploys else access.callers if access else ["unknown"]
            yield schema.EntryPoint.of(
                target,
                callers=" or ".join(callers) or "nobody",
                read_only=read_only,
                known=deploys or signature in contract.known,
                accepted=tally.accepted[str(target)],
                refused=tally.refused[str(target)],
                routes=routes.get(target, ()),
                guards=access.guards if access else [],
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
    statuses = [each.status for each in accounting.decisions]
    counts = {status: statuses.count(status) for status in get_args(Status)}
    decisions = [
        schema.Decision.of(each, entry_points=list(map(str, each.entry_points)))
        for each in sorted(accounting.decisions, key=_by_line)
    ]
    return schema.Accounting.of(accounting, decisions=decisions, **counts)


def _by_line(decision: Decision) -> tuple[object, ...]:
    line = (decision.place.file, decision.place.line) if decision.place else ()
    return not line, line, decision.contract, decision.creation, decision.offset


def _gap(decision: schema.Decision) -> schema.Gap:
    where = "" if decision.place else f"{code_location([decision])}: "
    return schema.Gap(reason=where + decision.reason, place=decision.place)
