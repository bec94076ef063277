"""Finds arguments that an action's guards accept, and those on and around each of their limits."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from random import Random
from typing import Any

from referee.fuzz.differential.session import Session
from referee.fuzz.game.deployment import NOBODY
from referee.fuzz.game.trace import Intent
from referee.invariants.proving.boundaries import solve_boundaries
from referee.spec.kinds import Kind
from referee.spec.model import DAY
from referee.spec.state import ModelState

Arguments = Mapping[str, Any]
_PASSES = 3


class Fitter:
    def __init__(self, session: Session, random: Random, supply: int) -> None:
        self.session, self.game, self.random, self.supply = session, session.game, random, supply

    def is_within_supply(self, args: Arguments) -> bool:
        values = (e for each in args.values() for e in (each if type(each) is tuple else [each]))
        return all(type(each) is not int or each <= self.supply for each in values)

    def kinds(self, action: str) -> Mapping[str, Kind]:
        return self.game.spec.actions[action].arguments

    def any_arguments(self, action: str, unit: int = 0) -> dict[str, Any]:
        """With a `unit`, each amount is a few of it."""

        def one(name: str, kind: Kind) -> Any:
            if self._decimals(kind) is not None and unit:
                return min(unit * self.random.randint(1, 9), kind.most)
            return self.random.choice(self._usual(name, kind))

        return {
            name: tuple(one(name, kind) for _ in range(kind.length))
            if kind.length
            else one(name, kind)
            for name, kind in self.kinds(action).items()
        }

    def fit(self, action: str, who: str, args: Arguments, keep: str = "") -> Arguments:
        """Change one argument at a time, for as long as that gets past more guards, or others."""
        failed = self.session.refusals(action, who, args)
        names = [each for each in self.kinds(action) if each != keep]
        for _ in range(_PASSES):
            before = failed
            for name in self.random.sample(names, len(names)):
                if not failed:
                    return args
                options = [
                    e for e in self._changes(action, who, args, name) if self.is_within_supply(e)
                ]
                self.random.shuffle(options)
                tried = ((self.session.refusals(action, who, each), each) for each in options)
                others = [
                    each for each in tried if each[0] != failed and len(each[0]) <= len(failed)
                ]
                failed, args = min(others, key=lambda each: len(each[0]), default=(failed, args))
            if failed == before:
                break
        return args

    def variants(self, action: str, who: str) -> Iterator[Arguments]:
        if not self.game.spec.actions[action].signatures:
            return
        yield (usual := self.fit(action, who, self.any_arguments(action)))
        for name, kind in self.kinds(action).items():
            for args in self._changes(action, who, usual, name):
                if self.is_within_supply(args):
                    yield args
                    yield self.fit(action, who, args, keep=name)
                elif self.session.refusals(action, who, args):
                    yield args
            # What the rules do not refuse of these, sound contracts may.
            extreme = {**usual, name: NOBODY if kind.unit == "address" else kind.most}
            if not (kind.length or kind.unit == "flag") and self.session.refusals(
                action, who, extreme
            ):
                yield extreme

    def limits(self, action: str, who: str, args: Arguments, unknown: str) -> list[int]:
        """The values of an argument or a clock on and one past each limit, as Z3 finds them."""
        session = self.session
        given = session.deployment.predict(session.model, Intent(action, who, args))
        run, sender = self.game.spec.actions[action].run, session.deployment.actors[who]
        return solve_boundaries(session.model, run, sender, given, unknown)

    def _changes(self, action: str, who: str, args: Arguments, name: str) -> list[Arguments]:
        kind = self.kinds(action)[name]
        values = self._usual(name, kind)
        if kind.length:
            old, at = args[name], self.random.randrange(kind.length)
            values = [
                e for v in values for e in ((v,) * kind.length, (*old[:at], v, *old[at + 1 :]))
            ]
        elif type(args[name]) is int:
            limits = [
                e for e in self.limits(action, who, args, name) if kind.least <= e <= kind.most
            ]
            values += [*limits, *(self.random.randint(*pair) for pair in pairwise(limits))]
        return [{**args, name: each} for each in dict.fromkeys(values)]

    def _usual(self, name: str, kind: Kind) -> list[Any]:
        game, model, random = self.game, self.session.model, self.random
        if choices := game.setting.choices_of(kind):
            return list(choices)
        if kind.unit == "flag":
            return [False, True]
        if name in game.spec.id_ranges:
            ids = list(game.spec.ids_of(name, ModelState(game.spec, model)))
            values = [*ids[-3:], *random.sample(ids, min(len(ids), 3)), max(ids, default=-1) + 1, 0]
        elif kind.unit in ("time", "duration"):
            start = model.now * (kind.unit == "time")
            values = [
                start + each for each in (0, random.randrange(DAY), random.randrange(30 * DAY))
            ]
        elif (decimals := self._decimals(kind)) is not None:
            values = [0, 1, random.randrange(10**decimals), random.randrange(100 * 10**decimals)]
        else:
            values = [0, 1, 2, 3, random.randrange(100)]
        return [max(kind.least, min(each, kind.most)) for each in values]

    def _decimals(self, kind: Kind) -> int | None:
        spec = self.game.spec
        return spec.decimals.get(spec.symbol_of(kind.unit))
