"""Running a trace again."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from referee.chain.engine import Engine
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.recorders import Recorders
from referee.fuzz.differential.session import Reach, Session
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.spec.views import Key


@dataclass(frozen=True)
class Replay:
    """`took_effect` has an entry for each step that ran; it is short if the two sides derailed."""

    steps: Sequence[Intent]
    took_effect: Sequence[bool]
    divergences: Sequence[Divergence]

    @property
    def last(self) -> Divergence | None:
        """The divergence at the trace's last step, or at deployment if it has none."""
        final = [each for each in self.divergences if each.step == len(self.steps) - 1]
        return final[-1] if final else None

    @property
    def earlier(self) -> list[Divergence]:
        return [each for each in self.divergences if each.step < len(self.steps) - 1]


def replay(
    subject: Subject,
    engine: str | Engine,
    setup: Mapping[str, str],
    steps: Sequence[Intent],
    *,
    sweep_from: int | None = None,
    sweep: Reach | None = "every",
    watch: Sequence[tuple[str, Key]] = (),
    adopting: bool = True,
    hurry: bool = False,
    before: Callable[[Session, Intent], None] | None = None,
    recorders: Recorders | None = None,
) -> Replay:
    """Replay `steps`, comparing what each bears on and the `watch`ed views.

    From step `sweep_from` on, by default the last, the views in reach of `sweep` are compared
    around each step. In a `hurry` none are before that, and the invariants are not judged.
    """
    first_swept = len(steps) - 1 if sweep_from is None else sweep_from
    views = subject.game.spec.views
    deployment = subject.deploy(engine, setup)
    with Session(subject.game, deployment, adopting=adopting, recorders=recorders) as session:
        session.watched = [(views[name], key) for name, key in watch]
        session.sweep("in use" if steps else "every")
        try:
            for index, intent in enumerate(steps):
                if sweep and index == first_swept:
                    session.sweep(sweep)
                if before:
                    before(session, intent)
                hurries = hurry and index < first_swept
                with session.hurrying() if hurries else contextlib.nullcontext():
                    session.play(intent, sweep if index >= first_swept else None)
                if session.derailed:
                    break
        except Exception as error:
            if not session.excuses(error):
                raise
        return Replay(steps, session.took_effect, session.divergences)
