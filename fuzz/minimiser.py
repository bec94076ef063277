"""Cutting a failing trace down until no step can be removed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, islice

from referee.fuzz.replay import Replay
from referee.fuzz.subject import Subject
from referee.fuzz.trace import Intent, without_steps

Run = Callable[[Sequence[Intent]], Replay]


class Minimiser:
    """Shrinks a replay while one of `clauses` stays among the suspects of its last step.

    A shorter trace often has fewer suspects, so `clauses` narrows on the way.
    """

    def __init__(
        self,
        subject: Subject,
        start: Replay,
        clauses: Sequence[str],
        should_stop: Callable[[], bool],
    ) -> None:
        self.subject, self.should_stop = subject, should_stop
        self.best, self.clauses = start, list(clauses)
        self._run: Run
        self._failed: set[str] = set()

    def shows_under(self, run: Run) -> bool:
        last = run(self.best.steps).last
        return last is not None and self.clauses[0] in last.clauses

    def minimise(self, run: Run) -> None:
        self._run = run
        self._drop_refused()
        self._drop_groups(lambda step: step.actor)
        self._drop_groups(lambda step: step.action)
        self._drop_groups(lambda step: (step.actor, step.action))
        while True:
            length = len(self.best.steps)
            self._take_shortcuts()
            self._drop_runs(_halvings(length))
            if len(self.best.steps) == length:
                break
        self._drop_waits()

    def finish(self, run: Run) -> bool:
        """Settle on one clause, and remove single steps until none can go. False if cut short."""
        self._run, self._failed = run, set()
        del self.clauses[1:]
        self.best = run(self.best.steps)
        while True:
            before = self.best
            self._drop_runs([1], every_way=True)
            if self.best is before:
                return not self.should_stop()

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
            end = len(self._body)
            while end > 0:
                start = max(end - size, 0)
                self._try_without(range(start, end), every_way=every_way)
                end = min(start if size > 2 else end - 1, len(self._body))

    def _drop_waits(self) -> None:
        for index in reversed(range(len(self.best.steps))):
            for change in ({"seconds": 0, "blocks": 0}, {"seconds": 0}):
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
        if self.should_stop() or (key := repr(steps)) in self._failed:
            return False
        outcome = self._run(steps)
        # The fault may now show before the end, which cuts the trace further.
        for divergence in outcome.divergences:
            if clauses := [each for each in self.clauses if each in divergence.clauses]:
                if divergence.step < len(steps) - 1:
                    return self._try(steps[: divergence.step + 1])
                self.best, self.clauses = outcome, clauses
                if not all(outcome.took_effect[:-1]):
                    self._drop_refused()
                return True
        self._failed.add(key)
        return False


def _halvings(length: int) -> Iterator[int]:
    while length > 4:
        length //= 2
        if length > 2:
            yield length
    yield from (2, 1)
