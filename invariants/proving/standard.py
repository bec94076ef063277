"""The induction of a game that has none of its own, from its declaration alone."""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any

from referee.invariants.proving.any_model import BOUNDS, LONGEST, USERS, any_fields, in_range
from referee.invariants.proving.induction import Induction, claim_of
from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.records import AnySet
from referee.invariants.proving.steps import Step, Values
from referee.invariants.proving.theorem import Obligation, for_theorem, obligations
from referee.spec.declaration import Spec
from referee.spec.kinds import NUMBER, Kind
from referee.spec.liabilities import nobody_loses
from referee.spec.state import ModelState

_RECORDS = "records_stay_consistent"
_TIME_PASSES = "time passes"
_OWNER = USERS[0]


def standard_induction(spec: Spec, conventions: Any) -> Induction:
    """What a game gets by default: a theorem for its records, each invariant, and its owner."""
    game = _Game(spec)
    proofs = Induction(
        conventions=conventions,
        initial=game.initial,
        steps={name: partial(game.step, name) for name in (*spec.actions, _TIME_PASSES)},
        lemmas=game.lemmas,
        step_claims=game.claims,
        state=partial(ModelState, spec),
        bounds=BOUNDS,
        premises=(_RECORDS, *(each.name for each in spec.invariants if not each.after)),
        stated=[each.name for each in spec.invariants],
    )
    claim = "No number of the model is below zero, and each lemma holds."
    proofs.by_induction(_RECORDS, claim, (spec.safety.conservation,))
    for each in spec.invariants:
        after = sorted(each.after) or None
        proofs.by_induction(each.name, claim_of(each), (each.clause,), after=after)
    if office := [name for name, each in spec.actions.items() if each.by_owner]:
        kept = nobody_loses(spec, "", _OWNER)
        claim = f"In each call of the owner's office, {kept.text}."
        proofs.by_induction(kept.name, claim, (kept.clause,), after=office)
    return proofs


class _Game:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def initial(self, conventions: Any, inputs: Inputs, **fields: Any) -> Any:
        clock = {each: inputs.integer(each) for each in ("now", "block")}
        model = self._spec.new_model(conventions, owner=_OWNER, users=USERS, **clock)
        # After construction, so that `__post_init__` does not set them as at the start.
        for name, value in fields.items():
            setattr(model, name, value)
        return model

    def step(self, name: str, conventions: Any, inputs: Inputs) -> Step[Any]:
        step = Step(self._any_model(conventions, inputs), self._any_model(conventions, inputs))
        inputs.assume_all(self.lemmas(step.before))
        if not (action := self._spec.actions.get(name)):
            return step.wait(inputs)
        sender = inputs.choice("the caller", USERS if action.signatures else USERS[-1:])
        values = {e: self._values(e, action.arguments.get(e, NUMBER)) for e in action.parameters}
        return step.call(inputs, action, sender, values)

    def claims(self, inputs: Inputs, step: Step[Any]) -> Iterator[Obligation]:
        invariants = [each for each in self._spec.invariants if step.action in each.after]
        if step.action and self._spec.actions[step.action].by_owner:
            invariants.append(nobody_loses(self._spec, step.action, step.sender))
        for each in invariants:
            states = ModelState(self._spec, step.before), ModelState(self._spec, step.after)
            yield from obligations(each, each.name, *states)

    def lemmas(self, model: Any) -> Iterator[Obligation]:
        spec, state = self._spec, ModelState(self._spec, model)
        yield Obligation("the clock is not negative", model.now >= 0, _RECORDS)
        yield from for_theorem(_RECORDS, in_range(model, spec.model))
        for (_, account), held in model.ledger.balances.items():
            if contract := spec.contracts.get(account):
                yield Obligation(f"{contract.called} is not overdrawn", held >= 0, _RECORDS)
        for lemma in spec.lemmas:
            text = inspect.getdoc(lemma) or f"{lemma.__name__} holds"
            yield Obligation(text, lemma(model), _RECORDS)
        for each in spec.invariants:
            if not each.after:
                yield from obligations(each, each.name, state)

    def _any_model(self, conventions: Any, inputs: Inputs) -> Any:
        model = self.initial(conventions, inputs, **any_fields(inputs, self._spec.model))
        model.ledger.blocked = AnySet(inputs, "blocked")
        names = {at: f"that {each.called} holds" for at, each in self._spec.contracts.items()}
        names |= {user: f"of user {user}" for user in USERS}
        for symbol, token in self._spec.tokens.items():
            for at, name in names.items():
                model.ledger.balances[token.address, at] = inputs.integer(f"the {symbol} {name}")
        return model

    def _values(self, name: str, kind: Kind) -> Values:
        options: dict[str, Values] = {
            "address": (0, *USERS),
            "id": range(LONGEST + 2),
            "token": [each.address for each in self._spec.tokens.values()],
        }
        unit = "id" if name in self._spec.id_ranges else kind.unit
        return kind.choices or options.get(unit) or kind
