"""`referee report`: render a stored report again."""

import contextlib
from functools import partial
from pathlib import Path

from referee.exits import UsageError
from referee.reports.folder import OutputFolder
from referee.reports.render.forms import render_forms
from referee.reports.render.screen import Screen
from referee.reports.render.terminal import show_report
from referee.reports.schema import Report, dump_report
from referee.reports.stored import load_report


def render_again(screen: Screen, file: Path, out: Path | None, *, verbose: bool) -> Report:
    report, home = load_report(file, UsageError), file.parent
    folder = OutputFolder(out or home)
    if folder.path.resolve() == home.resolve():
        folder.publish_forms(render_forms(report, folder.path))
    else:
        with folder.claimed():
            report = _with_attachments(report, home, folder)
            folder.publish(dump_report(report), partial(render_forms, report, folder.path))
    show_report(screen, report, folder, verbose=verbose)
    return report


def _with_attachments(report: Report, home: Path, folder: OutputFolder) -> Report:
    """Copy the traces and tests too. A report may be a stranger's, so none from outside `home`."""
    stored = report.model_dump()
    for game in stored["games"]:
        for record in (*game["findings"], *game["weaknesses"], *game["reasons"], *game["notes"]):
            for name in filter(record.get, ("trace", "original_trace", "foundry_test")):
                with contextlib.suppress(OSError, ValueError):
                    path = (home / record[name]).resolve().relative_to(home.resolve())
                    if path.parts[:-1] in (("traces",), ("foundry",)) and (home / path).is_file():
                        text = (home / path).read_text(encoding="utf-8")
                        record[name] = folder.attach(path.as_posix(), text)
    return Report.model_validate(stored)
