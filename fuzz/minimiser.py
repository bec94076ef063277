"""Cutting a failing trace down until no step can be removed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from referee.fuzz.replay import Replay
from referee.fuzz.subject import Subject
from referee.fuzz.trace import Intent, without_steps


class Minimiser:
    """Shrinks a replay while one of `clauses` stays among the suspects of its last step.

    A shorter trace often has fewer suspects, so `clauses` narrows on the way.
    """

    def __init__(
        self,
        subject: Subject,
        run: Callable[[Sequence[Intent]], Replay],
        start: Replay,
        clauses: Sequence[str],
        should_stop: Callable[[], bool],
    ) -> None:
        self.subject, self.run, self.should_stop = subject, run, should_stop
        self.best, self.clauses = start, list(clauses)

    def minimise(self) -> bool:
        """Tell whether it got to the end."""
        self._drop_refused()
        self._drop_groups(lambda step: step.actor)
        self._drop_groups(lambda step: step.action)
        self._drop_groups(lambda step: (step.actor, step.action))
        self._to_fixed_point()
        if len(self.clauses) > 1:
            del self.clauses[1:]
            self._to_fixed_point()
        return not self.should_stop()

    def _to_fixed_point(self) -> None:
        while True:
            before = self.best
            self._take_shortcuts()
            self._drop_runs()
            if self.best is before:
                self._drop_waits()
            if self.best is before:
                return

    @property
    def _body(self) -> range:
        """The indexes of the steps that may go: all but the last."""
        return range(len(self.best.steps) - 1)

    def _drop_refused(self) -> None:
        self._try_without([index for index in self._body if not self.best.took_effect[index]])

    def _drop_groups(self, group_of: Callable[[Intent], object]) -> None:
        for group in dict.fromkeys(map(group_of, reversed(self.best.steps))):
            self._try_without([i for i in self._body if group_of(self.best.steps[i]) == group])

    def _take_shortcuts(self) -> None:
        shortcuts = self.subject.game.shortcuts
        while any(map(self._try, shortcuts(self.best.steps, self.subject.conventions))):
            pass

    def _drop_runs(self) -> None:
        for size in _halvings(len(self._body)):
            end = len(self._body)
            while end > 0:
                start = max(end - size, 0)
                self._try_without(range(start, end), every_way=size <= 2)
                end = min(start if size > 2 else end - 1, len(self._body))

    def _drop_waits(self) -> None:
        for index in reversed(range(len(self.best.steps))):
            for change in ({"seconds": 0, "blocks": 0}, {"seconds": 0}, {"blocks": 0}):
                steps = list(self.best.steps)
                if index < len(steps) and any(getattr(steps[index], name) for name in change):
                    steps[index] = steps[index]._replace(**change)  # type: ignore[arg-type]
                    self._try(steps)

    def _try_without(self, indexes: Iterable[int], *, every_way: bool = False) -> None:
        gone, steps = set(indexes), self.best.steps
        if not gone:
            return
        options = [without_steps(self._renumbered(gone), gone)]
        if every_way:
            # As someone who deletes a line of the file would: its wait goes too, and ids stay.
            options += [without_steps(steps, gone)]
            options += [[step for index, step in enumerate(steps) if index not in gone]]
        any(self._try(each) for place, each in enumerate(options) if each not in options[:place])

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
        if self.should_stop():
            return False
        outcome = self.run(steps)
        # The fault may now show before the end, which cuts the trace further.
        for divergence in outcome.divergences:
            if clauses := [each for each in self.clauses if each in divergence.clauses]:
                if divergence.step < len(steps) - 1:
                    return self._try(steps[: divergence.step + 1])
                self.best, self.clauses = outcome, clauses
                if not all(outcome.took_effect[:-1]):
                    self._drop_refused()
                return True
        return False


def _halvings(length: int) -> Iterator[int]:
    while length > 4:
        length //= 2
        if length > 2:
            yield length
    yield from (2, 1)
