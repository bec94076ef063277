"""Keeps what ran beside the model apart from what ran in calls that the model cannot judge."""

from typing import Any, Literal

from referee.chain.engines import new_recorder
from referee.chain.recording import Codes
from referee.invariants.decisions.evidence import Evidence, Recording

Kind = Literal["compared", "probed"]


class Recorders:
    def __init__(self, engine: str, codes: Codes) -> None:
        self._compared, self._probed = (new_recorder(engine, codes.identify) for _ in range(2))
        self.shown: set[tuple[int, int]] = set()

    def switch(self, engine: Any, kind: Kind | None) -> None:
        engine.recorder = kind and (self._compared if kind == "compared" else self._probed)

    def evidence(self) -> Evidence:
        return Evidence(Recording.of(self._compared), Recording.of(self._probed), self.shown)
