"""A game that led to a decision, and the edits that put another value there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from pydantic import ValidationError

from referee.chain.abi.codec import decode_words, encode_words
from referee.fuzz.differential.recorders import Origin
from referee.fuzz.directed.player import Growth
from referee.fuzz.game.definition import Game
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.setting import adapter_of
from referee.fuzz.game.setups import CROWD, START_BLOCK, START_TIME, Setup, funds_part, number
from referee.fuzz.game.trace import MOST_WAIT, Intent, without_steps
from referee.invariants.decisions.dataflow.terms import Source
from referee.invariants.decisions.leads import Change
from referee.spec.model import DAY

# Nobody holds its key, and sound code may treat it as the place to burn.
_DEAD = 0xDEAD
_STEPS_AFTER = 250
_TAILS = (40, 160, 640)
# Below this an equal value is more likely chance than the same value.
_DISTINCTIVE = 256
_AMOUNT = 10**6


@dataclass(frozen=True)
class Script:
    """The last of the `steps` is the one that is aimed at a decision.

    A `growth` comes before them all, or if it is `late`, before the last.
    """

    setup: Setup
    steps: tuple[Intent, ...]
    rest: tuple[Intent, ...] = ()
    growth: Growth | None = None
    late: bool = False

    @classmethod
    def of(cls, origin: Origin | None) -> "Script":
        if origin is None or origin.step is None:
            return cls(origin.setup if origin else {}, ())
        setup, game, earlier, _ = origin
        return cls(setup, (*game[:earlier], origin.step), (*game[earlier + 1 :][:_STEPS_AFTER],))

    def with_step(self, index: int, step: Intent) -> "Script":
        steps = list(self.steps)
        steps[index] = step
        return replace(self, steps=tuple(steps))

    def with_inserted(self, step: Intent) -> "Script":
        """Just before the last step, and at the same moment."""
        *earlier, last = self.steps
        first = step._replace(seconds=last.seconds, blocks=last.blocks)
        return replace(self, steps=(*earlier, first, last._replace(seconds=0, blocks=0)))


class Editor:
    def __init__(self, game: Game) -> None:
        self._game = game

    def edits(self, script: Script, changes: Sequence[Change]) -> Iterator[Script]:
        """Scripts with each new value wherever its old one may have come from."""
        if not changes:
            yield script
            return
        for edited in filter(None, self._edits(script, changes[0])):
            yield from self.edits(edited, changes[1:])

    def _edits(self, script: Script, change: Change) -> Iterator[Script | None]:
        source, _, old, new, gave_old = change
        came_from = gave_old or (lambda value: value == old >= _DISTINCTIVE)
        if source == Source.ARGUMENT and script.steps:
            yield self._with_argument(script, -1, old, new)
        for part in () if source & Source.CLOCK else self._game.setting.numbers:
            is_name = not part.startswith((START_TIME, START_BLOCK, CROWD, funds_part("")))
            if is_name and came_from(value := self._number(script, part)):
                yield self._with_number(self._renamed(script, value, new), part, new)
        if source == Source.OUTSIDE and script.steps:
            # A wallet has what it started with, less the little that it has spent.
            funds = funds_part(script.steps[-1].actor)
            start = self._number(script, funds) if funds in self._game.setting.numbers else 0
            if abs(old - start) < start // 99:
                yield self._with_number(script, funds, start + new - old)
        if source & (Source.STORAGE | Source.OUTSIDE):
            numbers = (
                (i, each) for i, step in enumerate(script.steps) for each in _numbers_in(step)
            )
            for index, value in reversed([each for each in numbers if came_from(each[1])][-2:]):
                yield self._with_argument(script, index, value, new)
        if source & (Source.CLOCK | Source.STORAGE) and not gave_old:
            yield from self._moved(script, change)

    def _renamed(self, script: Script, old: int, new: int) -> Script:
        steps, rest = (
            tuple(self.replaced(step, {old: new}) or step for step in each)
            for each in (script.steps, script.rest)
        )
        return replace(script, steps=steps, rest=rest)

    def _moved(self, script: Script, change: Change) -> Iterator[Script | None]:
        """With the whole game later, or only its last step, or all that follows the deployment."""
        source, _, old, new, _ = change
        clocks = (START_TIME, "seconds", Source.TIME), (START_BLOCK, "blocks", Source.BLOCK)
        for part, unit, own in clocks:
            start = self._number(script, part) if part in self._game.setting.numbers else 0
            now = start + sum(getattr(step, unit) for step in script.steps)
            is_stored = source == Source.STORAGE and start - DAY * (own == Source.TIME) <= old
            if source == own or (is_stored and start and old <= 2 * now):
                if start:
                    yield self._with_number(script, part, start + new - old)
                if start and own == Source.TIME and (new - old) % DAY:
                    # A game that goes by the day plays alike only at the same hours.
                    yield self._with_number(script, part, start - (old - new) // DAY * DAY)
                for index in (-1, 0) if script.steps and 0 < new - old < MOST_WAIT // 2 else ():
                    wait = {unit: getattr(script.steps[index], unit) + new - old}
                    yield script.with_step(index, script.steps[index]._replace(**wait))

    def _number(self, script: Script, part: str) -> int:
        return number(script.setup, part, self._game.setting.numbers[part].usual)

    def _with_number(self, script: Script, part: str, value: int) -> Script | None:
        kind = self._game.setting.numbers[part]
        if not kind.least <= value <= kind.most or (kind.is_address and value == _DEAD):
            return None
        return replace(script, setup={**script.setup, part: kind.spelt(value)})

    def _with_argument(self, script: Script, index: int, old: int, new: int) -> Script | None:
        step = script.steps[index]
        edited = self.replaced(step, {old: new})
        return script.with_step(index, edited) if edited and edited != step else None

    def replaced(self, step: Intent, values: Mapping[int, int]) -> Intent | None:
        """None if a new value does not fit its argument's type."""
        if step.action == FOREIGN:
            return with_words(step, {n: values.get(e, e) for n, e in enumerate(words_of(step))})
        args = {name: _replaced(each, values) for name, each in step.args.items()}
        return step if args == step.args else self.with_args(step, args)

    def with_args(self, step: Intent, args: Mapping[str, Any]) -> Intent | None:
        adapter = adapter_of(self._game.setting, self._game.spec.actions[step.action])
        try:
            adapter.validate_python(args)
        except ValidationError:
            return None
        return step._replace(args=args)

    def shorter(self, script: Script) -> Iterator[Script]:
        """With only the end of the game, and what may last from before it. Shortest first."""
        steps, lasting = script.steps, self._game.lasting_actions
        for tail, whose in product(_TAILS, ({steps[-1].actor}, None)):
            gone = {
                index
                for index, step in enumerate(steps[:-1])
                if step.action not in lasting
                and (index < len(steps) - tail or (whose and step.actor not in whose))
            }
            if 2 * len(gone) > len(steps):
                yield Script(script.setup, tuple(without_steps(steps, gone)))

    def levers(self, script: Script) -> Iterator["Lever"]:
        """The latest amount of each kind in a game, and then a new call of each kind."""
        actor, latest = script.steps[-1].actor, dict[tuple[str, str], int]()
        for index, step in enumerate(script.steps):
            for name in _amounts_in(step):
                earlier = latest.get((step.action, name))
                if earlier is None or step.actor == actor or script.steps[earlier].actor != actor:
                    latest[step.action, name] = index
        kinds = {_kind(e): e for e in (*script.rest, *script.steps) if len(_amounts_in(e)) == 1}
        for step in kinds.values():
            (name,) = _amounts_in(step)
            added = script.with_inserted(step._replace(actor=actor, args={**step.args, name: 0}))
            yield Lever(self, added, len(added.steps) - 2, name)
        for (_, name), index in sorted(latest.items(), key=lambda each: -each[1]):
            yield Lever(self, script, index, name)


@dataclass(frozen=True)
class Lever:
    """An amount in one step, which may move a balance at the last."""

    editor: Editor
    script: Script
    index: int
    name: str

    @property
    def amount(self) -> int:
        return int(self.script.steps[self.index].args[self.name])

    def moved_by(self, change: int) -> Script | None:
        step = self.script.steps[self.index]
        edited = self.editor.with_args(step, {**step.args, self.name: self.amount + change})
        return edited and self.script.with_step(self.index, edited)


def _kind(step: Intent) -> object:
    return step.action, *(each for each in step.args.values() if isinstance(each, str))


def _amounts_in(step: Intent) -> list[str]:
    return [name for name, each in step.args.items() if type(each) is int and each >= _AMOUNT]


def _numbers_in(step: Intent) -> list[int]:
    if step.action == FOREIGN:
        return words_of(step)
    values = (e for each in step.args.values() for e in (each if type(each) is tuple else [each]))
    return [each for each in values if type(each) is int]


def _replaced(value: Any, values: Mapping[int, int]) -> Any:
    if isinstance(value, tuple):
        return tuple(_replaced(each, values) for each in value)
    return values.get(value, value) if type(value) is int else value


def words_of(step: Intent) -> list[int]:
    data = bytes.fromhex(step.args["data"][10:])
    return list(decode_words(data)) if len(data) % 32 == 0 else []


def with_words(step: Intent, by_position: Mapping[int, int]) -> Intent:
    words = [by_position.get(position, each) for position, each in enumerate(words_of(step))]
    if words == words_of(step):
        return step
    data = step.args["data"][:10] + encode_words(*words).hex()
    said = (
        f"{each:#042x}" if each.bit_length() in range(140, 161) else str(each) for each in words
    )
    return step._replace(args={**step.args, "data": data, "arguments": ", ".join(said)})
