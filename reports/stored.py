"""Reading a report.json."""

from pathlib import Path

from pydantic import ValidationError

from referee.chain.files import read_json
from referee.fuzz.game.trace import first_problem
from referee.reports.consistency import contradictions
from referee.reports.schema import Report

MAX_BYTES = 256 * 1024**2


def load_report(file: Path, failure: type[Exception]) -> Report:
    document = read_json(file, "report", MAX_BYTES, failure)
    if not isinstance(document, dict) or "schema_version" not in document:
        raise failure(f"{file} is not a report: it lacks schema_version")
    if isinstance(version := document["schema_version"], int) and version > 1:
        raise failure(
            f"{file} is a report of version {version}, and this Referee reads up to version 1: "
            "upgrade Referee"
        )
    try:
        report = Report.model_validate(document)
    except ValidationError as error:
        raise failure(f"{file}: {first_problem(error)}") from error
    # A page must never say PASS above results that say otherwise.
    if problem := next(contradictions(report), None):
        raise failure(f"{file}: {problem}")
    return report
