"""The owner stage: read every route from the code, and then try what can be tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from referee.fuzz.probing import Probing, Target, targets_in
from referee.fuzz.table import Contract
from referee.fuzz.triage import Fault
from referee.spec.routes import Route, RouteMap


@dataclass(frozen=True)
class BackDoor:
    """Routes that the spec does not allow, a run that shows harm, or both."""

    entry_points: tuple[Target, ...]
    routes: tuple[Route, ...]
    demonstration: Fault | None


@dataclass(frozen=True)
class OwnerStage:
    """A half that an interruption kept from running is None."""

    contracts: Mapping[str, Contract]
    route_map: RouteMap | None
    probing: Probing | None

    def back_doors(self, fuzz_faults: Sequence[Fault], owner_clause: str) -> list[BackDoor]:
        """Pair what was read with what was seen. The search may have seen some of it already."""
        forbidden: dict[Target, tuple[Route, ...]] = {}
        for entry in self.route_map.entry_points if self.route_map else ():
            if routes := tuple(each for each in entry.routes if each.allowed_as is None):
                target = Target(entry.contract, entry.signature)
                forbidden[target] = forbidden.get(target, ()) + routes

        doors, probed = [], self.probing.faults if self.probing else []
        for fault in probed:
            if fault.confirmed is not False and (targets := targets_in(fault)):
                routes = tuple(route for each in targets for route in forbidden.pop(each, ()))
                doors.append(BackDoor(tuple(targets), routes, fault))

        thefts = [
            fault
            for fault in (*fuzz_faults, *probed)
            if fault.clause == owner_clause and fault.confirmed is not False
        ]
        for target, routes in forbidden.items():
            contract = self.contracts.get(target.contract)
            action = contract.known.get(target.signature) if contract else None
            shown = next((each for each in thefts if each.divergence.action == action), None)
            doors.append(BackDoor((target,), routes, shown))
        return doors

    def other_faults(self, known: Sequence[Fault]) -> list[Fault]:
        """What the probing games ran into besides back doors, unless it is `known`."""
        clauses = {clause for each in known for clause in (each.clause, *each.consequences)}
        return [
            fault
            for fault in (self.probing.faults if self.probing else ())
            if not any(fault is each for each in known)
            and (fault.confirmed is False if targets_in(fault) else fault.clause not in clauses)
        ]
