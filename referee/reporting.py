"""`referee report`: render a stored report again."""

import contextlib
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from referee.chain.files import read_json
from referee.exits import UsageError
from referee.fuzz.trace import first_problem
from referee.reports.folder import OutputFolder
from referee.reports.forms import render_forms
from referee.reports.schema import Report, dump_report
from referee.reports.screen import Screen
from referee.reports.terminal import show_report
from referee.reports.verdict import game_verdict, overall_verdict

MAX_BYTES = 256 * 1024**2


def render_again(screen: Screen, file: Path, out: Path | None) -> Report:
    report, home = load_report(file), file.parent
    folder = OutputFolder(out or home)
    if folder.path.resolve() == home.resolve():
        folder.publish_forms(render_forms(report, folder.path))
    else:
        folder.prepare()
        report = _with_attachments(report, home, folder)
        folder.publish(dump_report(report), partial(render_forms, report, folder.path))
    show_report(screen, report, folder.path)
    return report


def load_report(file: Path) -> Report:
    document = read_json(file, "report", MAX_BYTES, UsageError)
    if not isinstance(document, dict) or "schema_version" not in document:
        raise UsageError(f"{file} is not a report: it lacks schema_version")
    if isinstance(version := document["schema_version"], int) and version > 1:
        raise UsageError(
            f"{file} is a report of version {version}, and this Referee reads up to version 1: "
            "upgrade Referee"
        )
    try:
        report = Report.model_validate(document)
    except ValidationError as error:
        raise UsageError(f"{file}: {first_problem(error)}") from error
    _require_consistency(report, file)
    return report


def _require_consistency(report: Report, file: Path) -> None:
    """A page must never say PASS above findings that say otherwise."""
    for game in report.games:
        clauses = {clause.id for clause in game.clauses}
        for finding in game.findings:
            if finding.clause not in clauses:
                raise UsageError(f"{file}: a finding names the unknown clause {finding.clause!r}")
        if game.verdict != game_verdict(game.findings, game.reasons):
            raise UsageError(f"{file}: the verdict on {game.name} does not follow from its results")
    if report.verdict != overall_verdict(report.games, interrupted=report.interrupted):
        raise UsageError(f"{file}: the verdict does not follow from those of its games")


def _with_attachments(report: Report, home: Path, folder: OutputFolder) -> Report:
    """Copy the traces and tests too. A report may be a stranger's, so none from outside `home`."""
    stored = report.model_dump()
    for game in stored["games"]:
        for record in (*game["findings"], *game["weaknesses"], *game["reasons"]):
            for name in filter(record.get, ("trace", "original_trace", "foundry_test")):
                with contextlib.suppress(OSError, ValueError):
                    path = (home / record[name]).resolve().relative_to(home.resolve())
                    if path.parts[:-1] in (("traces",), ("foundry",)) and (home / path).is_file():
                        text = (home / path).read_text(encoding="utf-8")
                        record[name] = folder.attach(path.as_posix(), text)
    return Report.model_validate(stored)
