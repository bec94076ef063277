"""The ways in which the calls that ran made assets change hands."""

from collections import defaultdict

from referee.invariants.decisions.clearing import rulings
from referee.invariants.decisions.clearing.effects import Effect
from referee.invariants.decisions.dataflow.evidence import World
from referee.invariants.decisions.dataflow.run import APPROVE, Call, Run, Trail, Write
from referee.invariants.decisions.dataflow.terms import (
    Source,
    Word,
    is_in_fixed_slot,
    sources_of,
    value_of,
    variables,
)
from referee.invariants.decisions.places import Places
from referee.spec.results.decisions import Target
from referee.spec.results.routes import ANYONE, Route, RouteKind

_JUDGED_BY = {
    "compared": "compared with the model",
    "probed": "judged by the invariants",
    "setup": "part of the deployment",
}


class Routes:
    def __init__(self, world: World, places: Places) -> None:
        self._world, self._places = world, places
        self._routes: defaultdict[Target, dict[tuple[Trail, RouteKind], Route]] = defaultdict(dict)

    def add(self, run: Run) -> None:
        for call in run.calls:
            if call.amount is not None and call.ok:
                guilty = run.entry in self._world.guilty
                self._add(run, "move", call, None if guilty else _JUDGED_BY[run.role])

    def add_effect(self, effect: Effect) -> None:
        run, step, ruling, harm = effect
        guilty = run.entry in self._world.guilty
        if harm:
            self._routes[run.entry].pop((step.trail, harm), None)
            self._add(run, harm, step, None if guilty or ruling.status == "broken" else "open")
        elif ruling == rulings.KNOWN_SPENDER:
            self._add(run, "approve", step, _JUDGED_BY["setup"])
        elif guilty and isinstance(step, Write):
            matters = ruling != rulings.UNREAD_WRITE
            if matters and run.changed(step):
                self._add(run, "reassign", step, None)

    def by_entry_point(self) -> dict[Target, tuple[Route, ...]]:
        return {at: tuple(dict.fromkeys(found.values())) for at, found in self._routes.items()}

    def _add(self, run: Run, kind: RouteKind, step: Call | Write, allowed_as: str | None) -> None:
        routes, key = self._routes[run.entry], (step.trail, kind)
        caller = self._world.name_of(run.witness, run.caller) if run.is_privileged else ANYONE
        if run.entry.signature == "constructor":
            caller = "the deployer"
        if key in routes and (routes[key].caller == ANYONE or caller != ANYONE):
            return
        if isinstance(step, Write):
            asset = "any of its storage" if kind == "write any slot" else str(step.family)
            words = asset, "whoever it favours", self._say(step.value)
        elif step.ether is not None:
            words = "ether", self._who(run, step.target), self._say(step.ether)
        elif step.amount is not None:
            recipient = step.arguments[step.arguments.index(step.amount, 1) - 1]
            words = self._who(run, step.target), self._who(run, recipient), self._say(step.amount)
        elif step.selector == APPROVE:
            spender, amount = step.arguments[:2]
            words = self._who(run, step.target), self._who(run, spender), self._say(amount)
        else:
            words = "all that it holds", self._who(run, step.target), "any"
        routes[key] = Route(kind, caller, *words, self._places.own_path(step.trail), allowed_as)

    def _who(self, run: Run, address: Word) -> str:
        """By its name, if it is always the same account."""
        is_fixed = all(map(is_in_fixed_slot, variables(address)))
        if is_fixed or run.role == "setup" or sources_of(address) == Source.OWN_ADDRESS:
            return self._world.name_of(run.witness, value_of(address))
        return rulings.listed(variables(address))

    def _say(self, amount: Word) -> str:
        inputs = variables(amount)
        if not inputs:
            return rulings.number(value_of(amount))
        if amount in inputs:
            return rulings.listed(inputs)
        return f"computed from {rulings.listed(inputs)}" if len(inputs) < 4 else "computed"
