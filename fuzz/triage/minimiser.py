"""Cutting a failing trace down until no step can be removed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice
from typing import NamedTuple

from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.replay import Replay
from referee.fuzz.differential.screening import Sign
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, without_steps

_SHORTEST_TAIL = 16
# A fault that needs hundreds of like steps would take the square of that to try them one by one.
_MOST_TRIED_SINGLY, _TAIL_TRIED_SINGLY, _MOST_GROUPS = 400, 24, 80
# In steps replayed, for such a trace.
_MOST_EFFORT = 100_000


class Run(NamedTuple):
    """`screen` clears most of the traces that `replay` would, at a third of the cost."""

    replay: Callable[[Sequence[Intent]], Replay]
    screen: Callable[[Sequence[Intent]], Sign | None]


class Minimiser:
    """Shrinks a replay while one of `clauses` stays among those `accused` at its last step.

    A shorter trace often has fewer suspects, so `clauses` narrows on the way.
    """

    def __init__(
        self,
        subject: Subject,
        start: Replay,
        clauses: Sequence[str],
        should_stop: Callable[[], bool],
        accused: Callable[[Divergence], Sequence[str]],
    ) -> None:
        self.subject, self.should_stop, self.accused = subject, should_stop, accused
        self.best, self.clauses = start, list(clauses)
        self._replay: Callable[[Sequence[Intent]], Replay]
        self._screen: Callable[[Sequence[Intent]], Sign | None] | None
        self._failed: set[int] = set()
        self._coarse_cuts_failed, self._effort = False, 0

    def shows_under(self, run: Run) -> bool:
        last = run.replay(self.best.steps).last
        return last is not None and self.clauses[0] in self.accused(last)

    def minimise(self, run: Run) -> None:
        start, clauses = self.best, self.clauses
        if start.last and (sign := self._use(run)):
            # Go by the screen alone, and see afterwards whether the fault is still the same.
            self._replay, self._screen = partial(_supposed, run, start.last, sign), None
            self._cut()
            rough, self.best, self.clauses = list(self.best.steps), start, clauses
            self._use(run)
            if self._take(rough):
                return
        self._cut()

    def _cut(self) -> None:
        self._drop_the_past()
        self._drop_refused()
        self._drop_runs(list(_halvings(len(self.best.steps)))[:2])
        self._drop_groups(lambda step: step.actor)
        self._drop_groups(lambda step: step.action)
        while length := len(self.best.steps):
            self._drop_runs(size for size in _halvings(length) if size > length // 32)
            self._drop_groups(lambda step: step.actor)
            # Finer cuts are many, and each costs as much as the trace is long.
            if len(self.best.steps) > 0.8 * length:
                self._coarse_cuts_failed = True
                self._drop_runs(size for size in _halvings(length) if 2 <= size <= length // 32)
                if not self._is_long:
                    self._take_shortcuts()
            # The last few are left to `finish`, as a further round would mostly fail.
            if len(self.best.steps) > 0.9 * length:
                break
        self._drop_extras()

    def finish(self, run: Run) -> bool:
        """Settle on one clause, and remove single steps until none can go. False if cut short."""
        del self.clauses[1:]
        self._replay, self._screen, self._failed = run.replay, None, set()
        # A sweep may show the fault sooner, or set it aside before the last step can show it.
        if not self._take(list(self.best.steps)):
            return False
        self._use(run)
        while True:
            before = self.best
            self._drop_runs([1], every_way=True)
            if self.best is before or self._is_long:
                return not (self.should_stop() or self._is_long)

    def _use(self, run: Run) -> Sign | None:
        """Screen the tries only if the screen shows the fault, and nothing before it."""
        steps, last, sign = self.best.steps, self.best.last, None
        plain = steps and not self.best.earlier and all(step.action != FOREIGN for step in steps)
        if plain and last and last.symptom != "invariant":
            sign = run.screen(steps)
        if sign and len(sign.took_effect) < len(steps) - 1:
            sign = None
        self._replay, self._screen, self._failed = run.replay, run.screen if sign else None, set()
        return sign

    def _drop_the_past(self) -> None:
        """Short tails are cheap to try, and most faults need only their own season."""
        lasting, tail = self.subject.game.lasting_actions, _SHORTEST_TAIL
        while lasting and tail < (length := len(self.best.steps)):
            steps = self.best.steps
            self._try_without(i for i in range(length - tail) if steps[i].action not in lasting)
            tail = length if len(self.best.steps) < length else 2 * tail

    @property
    def _is_long(self) -> bool:
        return len(self.best.steps) > _MOST_TRIED_SINGLY and self._coarse_cuts_failed

    @property
    def _body(self) -> range:
        """The indexes of the steps that may go: all but the last."""
        return range(len(self.best.steps) - 1)

    def _drop_refused(self) -> None:
        self._try_without([index for index in self._body if not self.best.took_effect[index]])

    def _drop_groups(self, group_of: Callable[[Intent], object]) -> None:
        groups = dict.fromkeys(map(group_of, reversed(self.best.steps)))
        for group in islice(groups, _MOST_GROUPS if len(groups) <= _MOST_GROUPS else 8):
            self._try_without([i for i in self._body if group_of(self.best.steps[i]) == group])

    def _take_shortcuts(self) -> None:
        shortcuts = self.subject.game.search.shortcuts
        # Offers that failed are not tried again in this pass, though the trace has changed.
        failed = 0
        while True:
            for offer in islice(shortcuts(self.best.steps, self.subject.conventions), failed, None):
                if self._try(offer):
                    break
                failed += 1
            else:
                return

    def _drop_runs(self, sizes: Iterable[int], *, every_way: bool = False) -> None:
        for size in sizes:
            end, failures = len(self._body), 0
            while end > 0 and not (self._is_long and failures >= _TAIL_TRIED_SINGLY):
                before, start = self.best, max(end - size, 0)
                self._try_without(range(start, end), every_way=every_way and not self._is_long)
                failures += self.best is before
                end = min(start if size > 2 else end - 1, len(self._body))

    def _drop_extras(self) -> None:
        """Waits, and the arguments that any step may have, such as a callback."""
        further = self.subject.game.setting.further_arguments
        changes: list[Callable[[Intent], Intent]] = [
            lambda step: step._replace(seconds=0, blocks=0),
            lambda step: step._replace(seconds=0),
            lambda step: step._replace(
                args={n: e for n, e in step.args.items() if n not in further}
            ),
        ]
        indexes = reversed(range(len(self.best.steps)))
        for index in islice(indexes, _TAIL_TRIED_SINGLY if self._is_long else None):
            for change in changes:
                steps = list(self.best.steps)
                if index < len(steps) and (plainer := change(steps[index])) != steps[index]:
                    self._try([*steps[:index], plainer, *steps[index + 1 :]])

    def _try_without(self, indexes: Iterable[int], *, every_way: bool = False) -> None:
        gone, steps = set(indexes), self.best.steps
        if not gone:
            return
        options = [without_steps(self._renumbered(gone), gone)]
        if every_way:
            # As someone who deletes a line of the file would: its wait goes too, and ids stay.
            options += [without_steps(steps, gone)]
            options += [[step for index, step in enumerate(steps) if index not in gone]]
        any(map(self._try, options))

    def _renumbered(self, gone: set[int]) -> list[Intent]:
        """Keep references to ids pointing at the same things when earlier ones are not made."""
        steps = list(self.best.steps)
        for action, argument in self.subject.game.serials.items():
            makers = [
                i for i in self._body if steps[i].action == action and self.best.took_effect[i]
            ]
            lost = [0, *accumulate(index in gone for index in makers)]
            for index, step in enumerate(steps):
                if lost[-1] and (old := step.args.get(argument)):
                    new = old - lost[min(old - 1, len(makers))]
                    steps[index] = step._replace(args={**step.args, argument: new})
        return steps

    def _try(self, steps: list[Intent]) -> bool:
        self._effort += len(steps)
        if self._is_long and self._effort > _MOST_EFFORT:
            return False
        if self.should_stop() or (key := hash(repr(steps))) in self._failed:
            return False
        if (self._screen is None or self._screen(steps)) and self._take(steps):
            return True
        self._failed.add(key)
        return False

    def _take(self, steps: list[Intent]) -> bool:
        outcome = self._replay(steps)
        # The fault may now show before the end, which cuts the trace further.
        for divergence in outcome.divergences:
            if clauses := [each for each in self.clauses if each in self.accused(divergence)]:
                if divergence.step < len(steps) - 1:
                    return self._try(steps[: divergence.step + 1])
                self.best, self.clauses = outcome, clauses
                if not all(outcome.took_effect[:-1]):
                    self._drop_refused()
                return True
        return False


def _supposed(run: Run, fault: Divergence, original: Sign, steps: Sequence[Intent]) -> Replay:
    """What a replay would give, if trouble that looks like the original's is the same fault."""
    sign = run.screen(steps)
    if sign is None or not sign.resembles(original):
        return Replay(steps, (), ())
    took_effect = [*sign.took_effect, True]
    return Replay(steps, took_effect, [replace(fault, step=len(sign.took_effect))])


def _halvings(length: int) -> Iterator[int]:
    while length > 4:
        length //= 2
        if length > 2:
            yield length
    yield from (2, 1)
