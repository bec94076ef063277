"""The owner stage: what became of each decision, who may call what, and what probing found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.deployment import Contract
from referee.fuzz.probing.entry_points import Probing, targets_in
from referee.fuzz.search.coverage import Reached
from referee.spec.results.decisions import Accounting, Target
from referee.spec.results.privileges import Privileges
from referee.spec.results.routes import Route

if TYPE_CHECKING:
    from referee.fuzz.directed.search import Directed


@dataclass(frozen=True)
class BackDoor:
    """Routes that no sound code has, a run that shows harm, or both."""

    entry_points: tuple[Target, ...]
    routes: tuple[Route, ...]
    demonstration: Fault | None


@dataclass(frozen=True)
class OwnerStage:
    """A part that an interruption kept from running is None."""

    contracts: Mapping[str, Contract]
    accounting: Accounting | None
    privileges: Privileges | None
    probing: Probing | None
    directed: "Directed | None" = None
    # The coverage, if a worker has measured it meanwhile.
    reached: Reached | None = None

    @property
    def faults(self) -> list[Fault]:
        return [fault for part in (self.probing, self.directed) if part for fault in part.faults]

    def back_doors(self, fuzz_faults: Sequence[Fault], owner_clause: str) -> list[BackDoor]:
        """Pair forbidden routes with the runs that show them. The search may have made one."""
        forbidden: dict[Target, tuple[Route, ...]] = {}
        for target, ran in self.accounting.routes.items() if self.accounting else ():
            if routes := tuple(each for each in ran if each.allowed_as is None):
                forbidden[target] = routes

        doors, probed = [], self.faults
        for fault in probed:
            if fault.is_shown and (targets := targets_in(fault)):
                routes = tuple(route for each in targets for route in forbidden.get(each, ()))
                doors.append(BackDoor(tuple(targets), routes, fault))
        demonstrated = {target for door in doors for target in door.entry_points}

        thefts = [
            fault
            for fault in (*fuzz_faults, *probed)
            if fault.clause == owner_clause and fault.is_shown
        ]
        for target in sorted(forbidden.keys() - demonstrated):
            contract = self.contracts.get(target.contract)
            action = contract.known.get(target.signature) if contract else None
            shown = next((each for each in thefts if each.divergence.action == action), None)
            doors.append(BackDoor((target,), forbidden[target], shown))
        return doors

    def other_faults(self, known: Sequence[Fault]) -> list[Fault]:
        """What its games ran into besides back doors, unless it is `known`."""
        clauses = {
            clause
            for each in known
            if not each.beyond
            for clause in (each.clause, *each.consequences)
        }
        # A directed search has been told what is known, and probing has not.
        directed = self.directed.faults if self.directed else []
        return [
            fault
            for fault in self.faults
            if fault not in known
            and (fault in directed or targets_in(fault) or fault.clause not in clauses)
        ]
