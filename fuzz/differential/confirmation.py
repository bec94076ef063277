"""Has py-evm judge a trace."""

from collections.abc import Callable, Mapping, Sequence

from referee.chain.evm.engines import fastest_engine
from referee.fuzz.differential.replay import Replay, replay
from referee.fuzz.differential.session import Reach, Session
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent

JUDGE = "py-evm"
# Most faults show without a sweep, which takes the judge seconds.
_SWEEPS: tuple[Reach | None, ...] = (None, "every")
# Of a longer trace, the judge runs only the end, on the state that revm has reached.
_MOST_STEPS, _END = 1_500, 20


def is_confirmed(
    subject: Subject,
    setup: Mapping[str, str],
    steps: Sequence[Intent],
    shows: Callable[[Replay], bool],
    *,
    hurry: bool = False,
) -> bool:
    return any(shows(_judged(subject, setup, steps, sweep, hurry)) for sweep in _SWEEPS)


def _judged(
    subject: Subject,
    setup: Mapping[str, str],
    steps: Sequence[Intent],
    sweep: Reach | None,
    hurry: bool,
) -> Replay:
    if len(steps) <= _MOST_STEPS or fastest_engine() == JUDGE:
        return replay(subject, JUDGE, setup, steps, sweep=sweep, hurry=hurry)
    from referee.chain.evm.relay import Relay

    relay = Relay(subject.build.fork)

    def hand_over(session: Session, _: Intent) -> None:
        if len(session.steps) == len(steps) - _END:
            relay.hand_over()

    return replay(subject, relay, setup, steps, sweep=sweep, hurry=hurry, before=hand_over)
