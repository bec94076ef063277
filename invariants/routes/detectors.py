"""Slither's own detectors, for the report's appendix."""

import inspect
import logging
from collections.abc import Iterator
from typing import Any

from slither.detectors import all_detectors
from slither.detectors.abstract_detector import AbstractDetector, DetectorClassification

from referee.invariants.routes.program import Program
from referee.spec.routes import DetectorNote

_IMPACTS = ("High", "Medium", "Low")
_WANTED = (DetectorClassification.HIGH, DetectorClassification.MEDIUM, DetectorClassification.LOW)


def detector_notes(slither: Any, program: Program) -> tuple[DetectorNote, ...]:
    classes: list[Any] = [each for _, each in inspect.getmembers(all_detectors, inspect.isclass)]
    notes = {
        note
        for detector in classes
        if issubclass(detector, AbstractDetector) and detector.IMPACT in _WANTED
        for note in _run(detector, slither, program)
    }
    return tuple(sorted(notes, key=lambda note: (_IMPACTS.index(note.impact), repr(note))))


def _run(detector: Any, slither: Any, program: Program) -> Iterator[DetectorNote]:
    (unit,) = slither.compilation_units
    try:
        results = detector(unit, slither, logging.getLogger("Detectors")).detect()
    except Exception as error:
        # The appendix decides nothing, so a detector's failure is shown there and is no gap.
        yield DetectorNote(detector.ARGUMENT, "Low", "Low", f"The detector failed: {error!r}", None)
        return
    for result in results:
        place = None
        if first := next((e for e in result["elements"] if e["source_mapping"]["lines"]), None):
            where = first["source_mapping"]
            if where["filename_short"] in program.pinned_files:
                continue
            place = program.line_at(where["filename_short"], where["lines"][0], first["name"])
        # The lines after the first list a set, in an order that changes from run to run.
        summary = result["description"].strip().splitlines()[0].rstrip(":")
        yield DetectorNote(result["check"], result["impact"], result["confidence"], summary, place)
