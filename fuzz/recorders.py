"""Keeps what ran beside the model apart from what ran in calls that the model cannot judge."""

from collections.abc import Mapping
from typing import Any, Literal

from referee.chain.engines import new_recorder
from referee.chain.recording import Codes
from referee.invariants.decisions.evidence import Evidence, Recording

Kind = Literal["compared", "probed"]


class Recorders:
    def __init__(self, engine: str, codes: Codes) -> None:
        self._compared, self._probed = (new_recorder(engine, codes.identify) for _ in range(2))
        self.shown: set[tuple[int, int]] = set()
        self._small: set[tuple[str, str, int]] = set()

    def switch(self, engine: Any, kind: Kind | None) -> None:
        engine.recorder = kind and (self._compared if kind == "compared" else self._probed)

    def note_accepted(self, action: str, arguments: Mapping[str, Any]) -> None:
        for name, value in arguments.items():
            if type(value) is int and value < 256:
                self._small.add((action, name, value))

    def evidence(self) -> Evidence:
        compared, probed = Recording.of(self._compared), Recording.of(self._probed)
        return Evidence(compared, probed, self.shown, self._small)
