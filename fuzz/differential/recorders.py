"""Keeps what ran beside the model apart from what ran in calls that the model cannot judge."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from referee.chain.evm.engines import new_recorder
from referee.chain.evm.recording import Codes, Recorder, Witness
from referee.fuzz.game.trace import Intent
from referee.invariants.decisions.dataflow.evidence import Evidence, Probe, Recording

# A call that takes more is too long to follow. Its outcomes count as not reached.
_MOST_GAS = 5_000_000


class Origin(NamedTuple):
    """Where a witness ran: in or after `step`, which followed the first `earlier` of a `game`."""

    setup: Mapping[str, str]
    game: Sequence[Intent]
    earlier: int
    step: Intent | None


@contextlib.contextmanager
def recording(engine: Any, recorder: Recorder | None) -> Iterator[None]:
    earlier = getattr(engine, "recorder", None)
    if recorder or earlier:
        engine.recorder = recorder
    try:
        yield
    finally:
        if recorder or earlier:
            engine.recorder = earlier


class Recorders:
    def __init__(self, engine: str, codes: Codes) -> None:
        self._engine, self._codes, self._evidence = engine, codes, Evidence()
        self.compared = self.new()
        # The setup and the steps of the game in play.
        self.game: tuple[Mapping[str, str], Sequence[Intent]] = ({}, ())

    def new(self) -> Recorder:
        return new_recorder(self._engine, self._codes.identify)

    def restart(self, engine: Any) -> None:
        """Forget what ran so far, so that the next call has a witness."""
        self._evidence, self.compared = Evidence(), self.new()
        engine.recorder = self.compared

    def note_accepted(self, action: str, arguments: Mapping[str, Any]) -> None:
        for name, value in arguments.items():
            if type(value) is int and value < 256:
                self._evidence.small.add((action, name, value))

    def note_witnesses(self) -> None:
        if witnesses := self.compared.take_witnesses():
            self._evidence.compared.add(Recording(witnesses=self._placed(witnesses)))

    def _placed(self, witnesses: Sequence[Witness]) -> list[Witness]:
        setup, steps = self.game
        origin = Origin(setup, steps, max(len(steps) - 1, 0), steps[-1] if steps else None)
        return [each._replace(origin=origin) for each in witnesses]

    def note_probe(self, recorder: Recorder, gas: int, shown: Sequence[tuple[int, int]]) -> None:
        """The recorder has seen this call alone."""
        if gas <= _MOST_GAS:
            call = Recording.of(recorder)
            self._evidence.probed.count(call)
            self._evidence.keep(
                Probe(each, Counter(shown)) for each in self._placed(call.witnesses)
            )

    def evidence(self) -> Evidence:
        self._evidence.compared.add(Recording.of(self.compared))
        return self._evidence
