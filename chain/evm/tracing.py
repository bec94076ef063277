"""Which blocks of a build's code each call runs."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from referee.chain.bytecode import Op
from referee.chain.environment import VIEW_SENDER
from referee.chain.evm.engines import fastest_engine, new_engine, new_recorder, trace_again
from referee.chain.evm.recording import Codes, Frame, RecordingEngine
from referee.chain.solc.code_map import CodeMap, Program


class Mark(NamedTuple):
    """A block that was entered, or if `jumped` is set, a way out of the fork at `position`."""

    program: Program
    position: int
    jumped: bool | None = None


class Tracer:
    def __init__(self, code_map: CodeMap) -> None:
        self.code_map = code_map
        self._codes = Codes(each for each in code_map.build.artifacts if each.source_map)
        self._name, self._fork = fastest_engine(), code_map.build.fork
        self._lasting = new_recorder(self._name, self._codes.identify)

    def new_engine(self) -> RecordingEngine:
        return new_engine(self._name, self._fork)

    @contextlib.contextmanager
    def recording(
        self, engine: Any, *, afresh: bool, views: bool = True
    ) -> Iterator[list[Counter[Mark]]]:
        """Give a list that gets the marks, in order and counted, of each call on a new path.

        The paths of earlier recordings are not new, unless `afresh`.
        """
        recorder, calls = self._lasting, list[Counter[Mark]]()
        if afresh:
            recorder = new_recorder(self._name, self._codes.identify)
        engine.recorder = recorder
        try:
            yield calls
        finally:
            engine.recorder = None
            for each in recorder.take_witnesses():
                if views or each.call[0] != VIEW_SENDER:
                    marks = self._marks(trace_again(self._name, self._fork, each))
                    calls.append(Counter(marks))

    def _marks(self, frame: Frame) -> Iterator[Mark]:
        if (number := self._codes.identify(frame.code)) is None:
            for _, call in frame.calls:
                yield from self._marks(call)
            return
        program, calls = self.code_map.program(*self._codes[number].key), dict(frame.calls)
        yield Mark(program, 0)
        for step, (position, following) in enumerate(pairwise(frame.positions)):
            opcode = frame.code[position]
            if opcode == Op.JUMPDEST:
                yield Mark(program, position)
            elif opcode == Op.JUMPI:
                yield Mark(program, position, following != position + 1)
                if following == position + 1:
                    yield Mark(program, following)
            elif step in calls:
                yield from self._marks(calls[step])
