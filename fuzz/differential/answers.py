"""Keeps a view's answer until a call writes storage that the view read."""

from collections import defaultdict
from collections.abc import Mapping

from referee.chain.engine import Engine, Readings
from referee.fuzz.game.bindings.readers import Reader
from referee.spec.views import Key, Values

Place = tuple[str, Key]


class Answers:
    """On an engine without `readings`, none is kept."""

    def __init__(self, engine: Engine, readers: Mapping[str, Reader]) -> None:
        self._readings: Readings | None = getattr(engine, "readings", None)
        self._readers = readers
        self._numbers: dict[Place, int] = {}
        self._places: list[Place] = []
        self._kept: defaultdict[str, dict[Key, Values]] = defaultdict(dict)
        self._outdated: dict[Place, None] = {}
        self.forget()

    def forget(self) -> None:
        self._kept.clear()
        if self._readings:
            self._readings.forget_readings()

    def kept(self, view: str) -> Mapping[Key, Values]:
        """Those of its answers that still hold."""
        self._drop_outdated()
        return self._kept[view]

    def outdated(self) -> list[Place]:
        """Those that were kept, and have not been read since they may have changed."""
        self._drop_outdated()
        return list(self._outdated)

    def read(self, view: str, key: Key) -> Values | None:
        if not (readings := self._readings):
            return self._readers[view](*key)
        if (number := self._numbers.get(place := (view, key))) is None:
            number = self._numbers[place] = len(self._places)
            self._places.append(place)
        self._outdated.pop(place, None)
        readings.start_reading(number)
        answer = self._readers[view](*key)
        if readings.end_reading() and answer is not None:
            self._kept[view][key] = answer
        else:
            self._kept[view].pop(key, None)
        return answer

    def _drop_outdated(self) -> None:
        if self._readings and (numbers := self._readings.take_outdated()):
            # The engine gives them in no fixed order.
            for view, key in map(self._places.__getitem__, sorted(numbers)):
                if self._kept[view].pop(key, None) is not None:
                    self._outdated[view, key] = None
