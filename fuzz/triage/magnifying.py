"""Tells rounding from a wrong share of a small amount, by playing it with large amounts."""

from collections.abc import Iterator, Mapping, Sequence

from referee.fuzz.differential.replay import Replay, replay
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, TraceError

# Several, as the rules cap some amounts.
_LARGE = (10**24, 10**20, 10**17)
_MOST_STEPS = 100


def magnified(
    subject: Subject, engine: str, setup: Mapping[str, str], small: Replay
) -> Replay | None:
    """The trace with one argument raised, if it then differs by more than rounding could."""
    assert small.last
    for steps in _raised(small.steps):
        try:
            subject.game.fit(subject.trace(setup, steps))
            large = replay(subject, engine, setup, steps)
        except TraceError:
            # That argument is no amount.
            continue
        if large.last and large.last.is_like(small.last) and not large.last.may_be_rounding:
            return large
    return None


def _raised(steps: Sequence[Intent]) -> Iterator[list[Intent]]:
    for amount in _LARGE:
        for index, step in list(enumerate(steps))[-_MOST_STEPS:]:
            for name, value in step.args.items():
                if type(value) is int and value < amount:
                    raised = step._replace(args={**step.args, name: amount})
                    yield [*steps[:index], raised, *steps[index + 1 :]]
