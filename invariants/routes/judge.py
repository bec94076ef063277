"""Judges a path's books, whole or in steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from referee.invariants.routes.books import Books
from referee.invariants.routes.changes import judge_changes, judge_totals
from referee.invariants.routes.flows import judge_flows
from referee.invariants.routes.path import Path
from referee.invariants.routes.policy import Policy
from referee.invariants.routes.roles import EVERYONE, Role, role_of
from referee.invariants.routes.state import BALANCES, Cell, Hazard, State, Step, Transfer
from referee.spec.routes import Route


@dataclass(frozen=True)
class Judge:
    books: Books
    policy: Policy
    pointers: Mapping[str, str | None]

    def routes(self, state: State, role: Role) -> list[Route]:
        routes = self._of_effects(state, role)
        for step in state.steps:
            # A guard that comes after a step guards the step too.
            routes += step.routes if role == EVERYONE else self._of_effects(step.state, role)
        return routes

    def close_step(self, before: State, after: State) -> State:
        """Set an inner call's effects aside if they could be a transaction of their own.

        Paths that differ only in such steps can be joined, so their numbers add and not multiply.
        """
        own = after.effects[len(before.effects) :]
        if not own or after.blind or any(isinstance(each, Hazard) for each in own):
            return after
        if any(isinstance(each, Transfer) for each in before.effects):
            return after  # Until that transfer is booked, the balance is not what it seems.
        alone, role = State(after.storage, facts=after.facts, effects=own), role_of(after.facts)
        routes = []
        # What only the game can call is judged where the game calls it.
        if all(role.party != each.party for each in self.policy.contracts):
            routes = self._of_effects(alone, role)
        if not all(each.allowed_as for each in routes):
            return after
        storage = after.storage
        if any(isinstance(each, Transfer) for each in own):
            storage = {**storage, BALANCES: Cell(storage.get(BALANCES, Cell(0)).version + 1)}
        steps = after.steps | {Step(alone, tuple(routes))}
        return replace(after, storage=storage, effects=before.effects, steps=steps)

    def _of_effects(self, state: State, role: Role) -> list[Route]:
        path = Path(state, role, self.books)
        routes = [*judge_flows(path, self.policy), *judge_changes(path, self.policy, self.pointers)]
        # After any other finding, a total that is off would only repeat it.
        if not state.blind and all(each.allowed_as for each in routes):
            routes += judge_totals(path, self.policy)
        return routes
