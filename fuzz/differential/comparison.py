"""Holding the contracts' views and token movements against the model's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from referee.fuzz.differential.answers import Answers
from referee.fuzz.differential.blame import roundings_behind
from referee.fuzz.game.bindings.readers import readers_of
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Deployment, add_transfer
from referee.invariants.monitor import Violation
from referee.invariants.shown import Shown
from referee.spec.call import Call
from referee.spec.clauses import CUSTODY, WALLET, Clause
from referee.spec.model import Model
from referee.spec.results.findings import Difference, Quantity, duration
from referee.spec.views import Field, Key, Values, View

# By token and address.
Gains = Mapping[tuple[int, int], int]


@dataclass
class Mismatch:
    """Everything that differed in one step."""

    differences: list[Difference] = field(default_factory=list)
    facts: dict[str, Clause] = field(default_factory=dict)
    places: list[tuple[str, Key]] = field(default_factory=list)
    circumstances: list[Clause] = field(default_factory=list)
    owner_gained: bool = False
    unreadable: bool = False

    def is_tolerated(self, calls: Sequence[Call]) -> bool:
        """Whether it is rounding that the conventions leave free.

        The model has adopted it. The invariants still bound what such differences add up to.
        """
        return any(each.free for each in roundings_behind(calls, self.facts, self.differences))


class Comparison:
    """Compares one game, and sets each difference aside so that it is met only once.

    If `adopting`, the model goes on from the contracts' value wherever it can. Otherwise, and
    where it cannot, that value is not compared again.
    """

    def __init__(self, game: Game, deployment: Deployment, model: Model, *, adopting: bool) -> None:
        self.game, self.deployment, self.model, self.adopting = game, deployment, model, adopting
        self.shown = Shown(game.spec)
        self.mismatch: Mismatch | None = None
        self.readers = readers_of(
            game.spec.views.values(), game.binding.missing_facts, deployment.readers, model
        )
        self.answers = Answers(deployment.engine, self.readers)
        self.has_adopted = False
        self._muted: set[tuple[str, Key, int]] = set()
        self._just_muted: list[tuple[View, Key, int, int | None]] = []

    @property
    def lost_track(self) -> bool:
        """Whether something differs that the model could not go on from."""
        return bool(self._muted)

    def take(self) -> Mismatch | None:
        """What has differed since the last take."""
        # A total or a score comes right once its parts have been adopted.
        for view, key, index, value in self._just_muted:
            if view.expect(self.model, *key)[index] == value:
                self._muted.discard((view.name, key, index))
        mismatch, self.mismatch, self._just_muted = self.mismatch, None, []
        return mismatch

    def forget_call(self) -> None:
        """The latest call is undone on both sides, which agreed before it."""
        self._muted.clear()
        self.shown.forget_call()
        self.answers.forget()

    def views(self, view: View, keys: Iterable[Key]) -> None:
        name, expect, model, shown = view.name, view.expect, self.model, self.shown
        kept, compared = self.answers.kept(name), len(view.fields)
        for key in list(keys):
            # A kept answer can only confirm. Whatever differs is read again.
            if kept.get(key) == (expected := expect(model, *key)):
                shown.fresh[name, key] = expected
                continue
            if (actual := self.answers.read(name, key)) is not None:
                shown.record(name, key, actual)
            if actual is None or actual[:compared] != expected:
                self._view_differs(view, key, actual)

    def affected_views(self, call: Call, arguments: Mapping[str, Any]) -> None:
        """Those that the effects of an accepted call bear on."""
        action = self.game.spec.actions[call.action]
        wide = action.wide or action.by_owner
        clauses = frozenset(note.clause for note in call.effects)
        for view in _views_affected(self.game, clauses):
            self.views(view, view.near(self.model, call.sender, arguments))
            if (wide and view.key_names) or not view.widened_by.isdisjoint(clauses):
                self.views(view, view.in_use(self.model))

    def written_views(self) -> None:
        """Those whose storage a call has written, though the model saw no cause to look."""
        for name, key in self.answers.outdated():
            self.views(self.game.spec.views[name], (key,))

    def money(self, moved: Gains, *, final: bool) -> None:
        """Compare net gains, so that the route is the contracts' own affair.

        The ledger follows the real tokens if the movement is `final`, and not about to be undone.
        """
        custodians = self.deployment.custodians
        if (expected := self._expected_gains(moved)) == moved:
            return

        mismatch = self._open()
        for token, address in sorted(expected.keys() | moved.keys()):
            due, got = expected.get((token, address), 0), moved.get((token, address), 0)
            if due == got:
                continue
            fact = CUSTODY if address in custodians.values() else WALLET
            mismatch.facts[fact] = self.game.spec.safety.conservation
            mismatch.owner_gained |= address == self.deployment.owner and got > max(due, 0)
            mismatch.differences.append(
                Difference(
                    f"net tokens to {self.deployment.name_of(address)}",
                    self.deployment.amount(token, due),
                    self.deployment.amount(token, got),
                    party=self.deployment.name_of(address),
                    gap=self.deployment.amount(token, abs(got - due)).text,
                    transfer=True,
                    custody=fact == CUSTODY,
                )
            )
            if final:
                self.model.ledger.balances[token, address] += got - due
                self.has_adopted = True

    def _expected_gains(self, moved: Gains) -> Gains:
        custodians, expected = self.deployment.custodians, dict[tuple[int, int], int]()
        for token, source, target, amount in self.model.ledger.moves:
            source, target = custodians.get(source, source), custodians.get(target, target)
            add_transfer(expected, token, source, target, amount)
        return expected

    def result(self, expected: int, data: bytes) -> None:
        actual = int.from_bytes(data[:32]) if len(data) >= 32 else None
        if actual != expected:
            said = Quantity(actual, "nothing" if actual is None else str(actual))
            mismatch = self._open()
            mismatch.facts["result"] = self.game.spec.safety.views
            mismatch.differences.append(
                Difference("the value returned", Quantity(expected, str(expected)), said)
            )

    def _view_differs(self, view: View, key: Key, actual: Values | None) -> None:
        expected = view.expect(self.model, *key)
        parts = dict(zip(view.key_names, key, strict=True))
        names: dict[str, Any] = {
            part: self.deployment.names.get(value)
            or (f"{value:#042x}" if part in view.address_keys else value)
            for part, value in parts.items()
        }
        for index, field_ in enumerate(view.fields):
            value = None if actual is None else actual[index]
            if value == expected[index] or (view.name, key, index) in self._muted:
                continue
            mismatch = self._open()
            mismatch.facts.setdefault(field_.fact, field_.clause)
            mismatch.places.append((view.name, key))
            if field_.governed_by:
                mismatch.circumstances += field_.governed_by(self.model, *key)
            mismatch.unreadable |= value is None
            label = field_.label.format_map(names)
            mismatch.differences.append(self._word(label, field_, parts, expected[index], value))
            if self.adopting and field_.adopt and value is not None:
                field_.adopt(self.model, *key, value)
                self.has_adopted = True
            if view.expect(self.model, *key)[index] != value:
                self._muted.add((view.name, key, index))
                self._just_muted.append((view, key, index, value))

    def _word(
        self, label: str, word: Field, key: Mapping[str, int], expected: int, actual: int | None
    ) -> Difference:
        say = partial(self.deployment.quantity, self.model, word.unit, key)
        if actual is None:
            return Difference(label, say(expected), Quantity(None, "the view fails"))
        party = self.game.narrator.claimant(self.deployment, self.model, word.fact, key)
        gap = say(abs(actual - expected)).text if party else ""
        if word.unit == "time" and actual and expected:
            gap = f"{duration(abs(actual - expected))} {'later' if actual > expected else 'sooner'}"
        return Difference(label, say(expected), say(actual), party, gap)

    def _open(self) -> Mismatch:
        self.mismatch = self.mismatch or Mismatch()
        return self.mismatch


def described(deployment: Deployment, violation: Violation) -> Difference:
    expected, actual = (
        Quantity(raw, str(raw))
        if violation.token is None
        else deployment.amount(violation.token, raw)
        for raw in (violation.expected, violation.actual)
    )
    bound = Quantity(expected.raw, f"{violation.relation} {expected.text}".strip())
    return Difference(violation.subject, bound, actual)


@cache
def _views_affected(game: Game, clauses: frozenset[Clause]) -> list[View]:
    facts = {fact for clause in clauses for fact in clause.changes}
    return [
        view
        for view in game.spec.views.values()
        if view.usual or any(field.fact in facts for field in view.fields)
    ]
