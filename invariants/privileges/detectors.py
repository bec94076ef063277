"""Slither's own detectors, for the report's appendix."""

import inspect
import logging
from collections.abc import Iterator
from typing import Any

from slither.detectors import all_detectors
from slither.detectors.abstract_detector import AbstractDetector, DetectorClassification

from referee.chain.solc.artifacts import Build, is_own
from referee.spec.results.privileges import DetectorNote
from referee.spec.results.routes import SourceLine

_IMPACTS = ("High", "Medium", "Low")
_WANTED = (DetectorClassification.HIGH, DetectorClassification.MEDIUM, DetectorClassification.LOW)


def detector_notes(slither: Any, build: Build) -> tuple[DetectorNote, ...]:
    classes: list[Any] = [each for _, each in inspect.getmembers(all_detectors, inspect.isclass)]
    notes = {
        note
        for detector in classes
        if issubclass(detector, AbstractDetector) and detector.IMPACT in _WANTED
        for note in _run(detector, slither, build)
    }
    return tuple(sorted(notes, key=lambda note: (_IMPACTS.index(note.impact), repr(note))))


def _run(detector: Any, slither: Any, build: Build) -> Iterator[DetectorNote]:
    (unit,) = slither.compilation_units
    try:
        results = detector(unit, slither, logging.getLogger("Detectors")).detect()
    except Exception as error:
        # The appendix decides nothing, so a detector's failure is only shown there.
        yield DetectorNote(detector.ARGUMENT, "Low", "Low", f"The detector failed: {error!r}", None)
        return
    for result in results:
        place = None
        if first := next((e for e in result["elements"] if e["source_mapping"]["lines"]), None):
            where = first["source_mapping"]
            file, line = where["filename_short"], where["lines"][0]
            if not is_own(file):
                continue
            text = build.sources[file].encode().splitlines()[line - 1].decode().strip()
            place = SourceLine(file, line, first["name"], text)
        # The lines after the first list a set, in an order that changes from run to run.
        summary = result["description"].strip().splitlines()[0].rstrip(":")
        yield DetectorNote(result["check"], result["impact"], result["confidence"], summary, place)
