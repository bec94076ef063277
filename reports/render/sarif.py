"""report.sarif: the findings in SARIF 2.1.0, as GitHub's code scanning reads it."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from referee.reports import decisions, phrases
from referee.reports.folder import REPORT
from referee.reports.schema import ClauseResult, Finding, GameResult, Report, Route, SourceLine
from referee.reports.wording import visible

Json = dict[str, Any]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# GitHub's limit on a rule's description.
_LONGEST_DESCRIPTION = 1024
_STEPS_SHOWN = 40
_ITEMS_SHOWN = 8
_PLACES_SHOWN = 50
# A score in each of the bands by which GitHub names a rule's severity.
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}
_BASELINE_STATES = {"new": "new", "unchanged": "unchanged", "worse": "updated"}

_OPEN_TEXT = {"text": "A decision in the bytecode was neither compared with the model nor cleared."}
_OPEN_RULE: Json = {
    "id": "open-decision",
    "shortDescription": _OPEN_TEXT,
    "fullDescription": _OPEN_TEXT,
    "help": _OPEN_TEXT,
    "defaultConfiguration": {"level": "warning"},
}


def render_sarif(report: Report, out: Path) -> str:
    """All games share one run, as GitHub refuses two runs of a tool in one upload."""
    clauses = {clause.id: clause for game in report.games for clause in game.clauses}
    driver: Json = {"name": "evm-referee"}
    if version := report.versions.get("evm-referee"):
        driver["version"] = visible(version)
    # GitHub ignores suppressions, so an accepted finding is a notification and no result.
    findings = [(game, each) for game, each in phrases.all_findings(report) if not each.accepted]
    found = [_result(report, game, each, out) for game, each in findings]
    worst = {each.clause: each.severity for _, each in reversed(findings)}
    left = [
        _open_result(game, row, out)
        for game in report.games
        for row in decisions.rows(game.owner, "open")
    ]
    rules = [_rule(each, worst.get(each.id)) for each in clauses.values()]
    rules += [_OPEN_RULE] if left else []
    run = {
        "tool": {"driver": driver | {"rules": rules}},
        "invocations": [_invocation(report, out)],
        "results": found + left,
        "properties": {
            "verdict": report.verdict,
            "claim": visible(phrases.verdict_claim(report)),
            "stages": report.scope,
            "seed": str(report.seed),
        },
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(clause: ClauseResult, severity: str | None) -> Json:
    if clause.tier == "published":
        level, origin = "error", f"A published rule ({', '.join(clause.sources) or clause.topic})."
    else:
        level, origin = "warning", "A convention: the published rules leave this open."
    if clause.parameters:
        origin += f" Its parameters: {', '.join(clause.parameters)}."
    description = {"text": _escape(clause.text)}
    if len(description["text"]) > _LONGEST_DESCRIPTION:
        # Cut before escaping, which at most doubles it, so that no escape is split.
        description = {"text": _escape(visible(clause.text)[: _LONGEST_DESCRIPTION // 2 - 1] + "…")}
    properties: Json = {"tags": list(dict.fromkeys([visible(clause.topic), clause.tier]))}
    if severity in _SCORES:
        properties["tags"].append("security")
        properties["security-severity"] = _SCORES[severity]
    return {
        "id": visible(clause.id),
        "shortDescription": description,
        "fullDescription": description,
        "help": _message([clause.text, origin]),
        "defaultConfiguration": {"level": level},
        "properties": properties,
    }


def _invocation(report: Report, out: Path) -> Json:
    reasons = [(game, reason) for game in report.games for reason in game.reasons]
    # A reader may discard the results of an unsuccessful run, so one that reached `fail` succeeded.
    # So did one whose only doubt is a different convention, which is itself a result.
    only_conventions = {reason.kind for _, reason in reasons} == {"convention"}
    successful = not report.interrupted and (report.verdict != "incomplete" or only_conventions)
    level = "warning" if successful else "error"
    notifications = []
    for game, reason in reasons:
        lines = [f"{game.name}: {reason.text}."]
        if reason.clauses:
            lines.append(f"Clauses: {', '.join(reason.clauses)}.")
        lines += phrases.ways_to_repeat(game, out, reason.trace)
        notifications.append(_notification(reason.kind, lines, level))
    if report.interrupted and all(reason.kind != "interrupted" for _, reason in reasons):
        notifications.append(_notification("interrupted", ["The run was interrupted."], level))
    notifications += [each for game in report.games for each in _notes(game, out)]
    return {"executionSuccessful": successful, "toolExecutionNotifications": notifications}


def _notes(game: GameResult, out: Path) -> Iterator[Json]:
    if game.owner:
        yield _notification("decisions", [f"{game.name}: {decisions.tally(game.owner)}."])
    for finding in (each for each in game.findings if each.accepted):
        yield _notification("accepted", _describe(game, finding, out))
    yield from (_notification("baseline", [str(each)]) for each in game.gone)
    if game.caveat:
        yield _notification("caveat", [f"{game.name}: {game.caveat}"])
    if excepted := ", ".join(game.excepted):
        yield _notification("excepted", [f"{game.name}: the verdict does not cover {excepted}."])


def _notification(kind: str, lines: Iterable[str], level: str = "note") -> Json:
    return {"descriptor": {"id": kind}, "level": level, "message": _message(lines)}


def _result(report: Report, game: GameResult, finding: Finding, out: Path) -> Json:
    # A route ends at the line that has the effect.
    lines = finding.places or [line for route in finding.routes for line in reversed(route.path)]
    places = [_place(game, line) for line in dict.fromkeys(lines)][:_PLACES_SHOWN]
    text = list(_describe(game, finding, out))
    if not places:
        places = [_location(_nearest_file(report, game, finding, out), 1)]
        text.append("No source line is known for this finding.")
    # Reports from before fingerprints have one finding for each clause or back door.
    name = visible(finding.fingerprint or "/".join([finding.clause, *finding.entry_points]))
    result: Json = {
        "ruleId": visible(finding.clause),
        "level": "error" if finding.kind == "rule" else "warning",
        "message": _message(text),
        "locations": places[:1],
        "relatedLocations": [{"id": id, **each} for id, each in enumerate(places[1:], 1)],
        "fingerprints": {"referee/v1": name},
        # Not primaryLocationLineHash, which GitHub works out itself and warns of if it differs.
        "partialFingerprints": {"referee/v1": name},
        "properties": {"game": visible(game.name), "stage": finding.stage},
    }
    if flows := [_flow(game, route) for route in finding.routes if route.path]:
        result["codeFlows"] = flows[:_ITEMS_SHOWN]
    if finding.severity:
        result["properties"]["severity"] = finding.severity
    if finding.baseline:
        result["baselineState"] = _BASELINE_STATES[finding.baseline]
    return result


def _open_result(game: GameResult, row: decisions.Row, out: Path) -> Json:
    return {
        "ruleId": _OPEN_RULE["id"],
        "level": "warning",
        "message": _message([f"Open at {row}"]),
        "locations": [_place(game, row.place) if row.place else _location(out / REPORT, 1)],
        "properties": {"game": visible(game.name), "stage": "owner"},
    }


def _describe(game: GameResult, finding: Finding, out: Path) -> Iterator[str]:
    yield f"{phrases.title(finding)}: {phrases.headline(finding)}"
    if finding.accepted:
        yield f"Accepted: {finding.accepted_because}"
    steps = [f"{number} {line}".strip() for number, line in phrases.numbered_story(finding)]
    yield from steps[-_STEPS_SHOWN:]
    for each in finding.differences[:_ITEMS_SHOWN]:
        yield f"{each.subject}: expected {each.expected.text}, actual {each.actual.text}"
    yield from map(str, finding.losses[:_ITEMS_SHOWN])
    yield from phrases.remarks(finding)
    if finding.places and not finding.routes:
        yield "The source line is a guess from what ran."
    yield from phrases.ways_to_repeat(game, out, finding.trace, finding.foundry_test)


def _flow(game: GameResult, route: Route) -> Json:
    steps = [{"location": _place(game, line)} for line in route.path[-_PLACES_SHOWN:]]
    return {"message": _message([str(route)]), "threadFlows": [{"locations": steps}]}


def _nearest_file(report: Report, game: GameResult, finding: Finding, out: Path) -> Path:
    """GitHub refuses a result that has no location."""
    # A refuted theorem is no fault of the contracts, but of the parameters or the rules.
    has_files = game.bytecode and game.bytecode[0].file and not (game.fork and not game.contracts)
    if finding.stage != "prove" and has_files:
        return Path(game.source_folder, game.bytecode[0].file)
    return Path(report.configuration.file or out / (finding.trace or REPORT))


def _place(game: GameResult, line: SourceLine) -> Json:
    location = _location(Path(game.source_folder, line.file), max(line.line, 1))
    label = ": ".join(filter(None, (line.function, line.text.strip())))
    return location | ({"message": _message([label])} if label else {})


def _location(path: Path, line: int) -> Json:
    name = Path(os.path.normpath(path)).as_posix()
    try:
        raw = name.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raw = name.encode(errors="surrogatepass")
    if path.is_absolute():
        artifact = {"uri": f"file:///{quote(raw.lstrip(b'/'), safe='/:')}"}
    else:
        artifact = {"uri": quote(raw), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}


def _message(lines: Iterable[str]) -> Json:
    return {"text": "\n".join(map(_escape, lines))}


def _escape(text: str) -> str:
    """In a message, braces make a placeholder and square brackets make a link."""
    text = visible(text).replace("{", "{{").replace("}", "}}")
    # Backslashes before a bracket are doubled, or the last would undo its escape.
    return re.sub(r"(?<!\\)(\\*)([\[\]])", r"\1\1\\\2", text)
