"""The induction of a game that has none of its own, from its declaration alone."""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any

from referee.invariants.proving.any_model import BOUNDS, LONGEST, USERS, any_fields, in_range
from referee.invariants.proving.induction import Induction, claim_of, obligations
from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.records import AnySet
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.spec.actions import Action
from referee.spec.declaration import Spec
from referee.spec.kinds import NUMBER, Kind
from referee.spec.liabilities import nobody_loses
from referee.spec.state import ModelState

_RECORDS = "records_stay_consistent"
_TIME_PASSES = "time passes"
_OWNER = USERS[0]


def induction(spec: Spec, conventions: Any) -> Induction:
    game = _Game(spec, conventions)
    steps = {name: partial(game.step, name) for name in (*spec.actions, _TIME_PASSES)}
    cases = {name: Case(name, partial(game.claims, name), is_reachable=False) for name in steps}
    always = (*cases.values(), Case("the start", lambda inputs: game.lemmas(game.initial(inputs))))
    premises = (_RECORDS, *(each.name for each in spec.invariants if not each.after))
    theorem = partial(Theorem, bounds=BOUNDS, rests_on=premises)

    claim = "No number of the model is below zero, and each lemma holds."
    theorems = [theorem(_RECORDS, claim, (spec.safety.conservation,), always)]
    for each in spec.invariants:
        own = tuple(cases[name] for name in sorted(each.after)) or always
        theorems.append(theorem(each.name, claim_of(each), (each.clause,), own))
    if office := tuple(cases[name] for name, each in spec.actions.items() if each.by_owner):
        kept = nobody_loses(spec, "", _OWNER)
        claim = f"In each call of the owner's office, {kept.text}."
        theorems.append(theorem(kept.name, claim, (kept.clause,), office))
    stated = [each.name for each in spec.invariants]
    state = partial(ModelState, spec)
    return Induction(game.initial, steps, game.lemmas, state, BOUNDS, theorems, premises, stated)


class _Game:
    def __init__(self, spec: Spec, conventions: Any) -> None:
        self._spec, self._conventions = spec, conventions

    def initial(self, inputs: Inputs, **fields: Any) -> Any:
        clock = {each: inputs.integer(each) for each in ("now", "block")}
        model = self._spec.new_model(self._conventions, owner=_OWNER, users=USERS, **clock)
        # After construction, so that `__post_init__` does not set them as at the start.
        for name, value in fields.items():
            setattr(model, name, value)
        return model

    def step(self, name: str, inputs: Inputs) -> tuple[Any, Any]:
        before, after = self._any_model(inputs), self._any_model(inputs)
        for each in self.lemmas(before):
            inputs.assume(each.holds)
        if action := self._spec.actions.get(name):
            sender = inputs.choice("the caller", USERS if action.signatures else USERS[-1:])
            inputs.perform(action.run, after, sender, **self._any_arguments(inputs, action))
        else:
            after.now += inputs.integer("seconds passed")
            after.block += inputs.integer("blocks passed")
        return before, after

    def claims(self, name: str, inputs: Inputs) -> Iterator[Obligation]:
        before, after = self.step(name, inputs)
        yield from self.lemmas(after)
        invariants = [each for each in self._spec.invariants if name in each.after]
        if name in self._spec.actions and self._spec.actions[name].by_owner:
            invariants.append(nobody_loses(self._spec, name, inputs.choice("the caller", USERS)))
        for each in invariants:
            states = ModelState(self._spec, before), ModelState(self._spec, after)
            yield from obligations(each, each.name, *states)

    def lemmas(self, model: Any) -> Iterator[Obligation]:
        spec, state = self._spec, ModelState(self._spec, model)
        yield Obligation("the clock is not negative", model.now >= 0, _RECORDS)
        for text, holds in in_range(model, spec.model):
            yield Obligation(text, holds, _RECORDS)
        for (_, account), held in model.ledger.balances.items():
            if contract := spec.contracts.get(account):
                yield Obligation(f"{contract.called} is not overdrawn", held >= 0, _RECORDS)
        for lemma in spec.lemmas:
            yield Obligation(
                inspect.getdoc(lemma) or f"{lemma.__name__} holds", lemma(model), _RECORDS
            )
        for each in spec.invariants:
            if not each.after:
                yield from obligations(each, each.name, state)

    def _any_model(self, inputs: Inputs) -> Any:
        model = self.initial(inputs, **any_fields(inputs, self._spec.model))
        model.ledger.blocked = AnySet(inputs, "blocked")
        for symbol, token in self._spec.tokens.items():
            for account, contract in self._spec.contracts.items():
                held = inputs.integer(f"the {symbol} that {contract.called} holds")
                model.ledger.balances[token.address, account] = held
            for user in USERS:
                model.ledger.balances[token.address, user] = inputs.integer(
                    f"the {symbol} of user {user}"
                )
        return model

    def _any_arguments(self, inputs: Inputs, action: Action) -> dict[str, Any]:
        def one(name: str, kind: Kind) -> Any:
            label = f"the argument {name}"
            options: dict[str, Any] = {
                "address": (0, *USERS),
                "id": range(LONGEST + 2),
                "token": [each.address for each in self._spec.tokens.values()],
            }
            unit = "id" if name in self._spec.id_ranges else kind.unit
            if choices := kind.choices or options.get(unit):
                return inputs.choice(label, choices)
            return (
                inputs.flag(label)
                if unit == "flag"
                else inputs.integer(label, kind.least, kind.most)
            )

        kinds = {name: action.arguments.get(name, NUMBER) for name in action.parameters}
        return {
            name: tuple(one(f"{name}[{n}]", e) for n in range(e.length))
            if e.length
            else one(name, e)
            for name, e in kinds.items()
        }
