"""junit.xml: a suite for each game and a case for each clause. It is red unless the run passed."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from referee.reports import decisions, phrases
from referee.reports.acceptance import as_toml_value
from referee.reports.schema import ClauseResult, Finding, GameResult, Reason, Report, Status
from referee.reports.wording import visible

_TOOL = "evm-referee"
_NOT_UPHELD: dict[Status, str] = {
    "untested": "Not tested: the fuzz stage did not run",
    "unchecked": "Not checked: the binding lacks what it takes",
    "unexercised": "Not exercised",
    "affected": "Affected by another fault",
}


class _Outcome(NamedTuple):
    """Only a broken published rule is a `failure`. All else that stops a pass is an `error`."""

    tag: Literal["failure", "error", "skipped"]
    type: str
    message: str
    details: Sequence[str] = ()


def render_junit(report: Report, out: Path) -> str:
    root = Element("testsuites", name=_TOOL)
    root.extend([_suite(report, game, out) for game in report.games])
    # A run that is interrupted between two games has no game to blame.
    if report.verdict != "pass" and not (_count(root, "failure") or _count(root, "error")):
        cause = "the run was interrupted" if report.interrupted else phrases.verdict_claim(report)
        tag: Literal["failure", "error"] = "failure" if report.verdict == "fail" else "error"
        outcome = _Outcome(tag, report.verdict, f"{report.verdict.capitalize()}: {cause}")
        _add_case(SubElement(root, "testsuite", name=_TOOL), _TOOL, "verdict", outcome)
    for each in (root, *root):
        each.set("tests", str(_count(each, "testcase")))
        each.set("failures", str(_count(each, "failure")))
        each.set("errors", str(_count(each, "error")))
    for suite in root:
        suite.set("skipped", str(_count(suite, "skipped")))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _count(element: Element, tag: str) -> int:
    return len(element.findall(f".//{tag}"))


def _suite(report: Report, game: GameResult, out: Path) -> Element:
    suite = Element("testsuite", name=visible(game.name))
    properties = SubElement(suite, "properties")
    for name, value in {
        "verdict": game.verdict,
        "stages": ",".join(report.scope),
        "seed": str(report.seed),
        "contracts": phrases.subject_of(game),
        "source_hash": game.source_hash,
        "caveat": game.caveat,
        "decisions": game.owner and decisions.tally(game.owner),
        "baseline": "; ".join(map(str, game.gone)),
    }.items():
        if value:
            SubElement(properties, "property", name=name, value=visible(value))
    for clause in game.clauses:
        name = f"{clause.id}: {clause.text}"
        _add_case(suite, f"{game.name}.{clause.topic}", name, _outcome(game, clause, out))
    known = {clause.id for clause in game.clauses}
    for reason in game.reasons:
        if known.isdisjoint(reason.clauses):
            outcome = _incomplete(game, [reason], out)
            _add_case(suite, f"{game.name}.run", f"{reason.kind}: {reason.text}", outcome)
    for row in decisions.rows(game.owner, "open"):
        source = [phrases.quoted(game, row.place)] if row.place else []
        outcome = _Outcome("error", "open", row.reason, [str(row), *source])
        _add_case(suite, f"{game.name}.decisions", f"open: {row}", outcome)
    return suite


def _add_case(suite: Element, group: str, name: str, outcome: _Outcome | None) -> None:
    case = SubElement(suite, "testcase", classname=visible(group), name=visible(name), time="0")
    if outcome:
        result = SubElement(case, outcome.tag, type=outcome.type, message=visible(outcome.message))
        # Some readers show only the attribute, and some only the text.
        result.text = "\n".join(map(visible, outcome.details or [outcome.message]))


def _outcome(game: GameResult, clause: ClauseResult, out: Path) -> _Outcome | None:
    """None only for a clause that was exercised and upheld."""
    findings = [each for each in game.findings if each.clause == clause.id]
    details = [line for each in findings for line in (*_describe(game, each, out), "")][:-1]
    if new := [each for each in findings if not each.accepted]:
        what = "; ".join(map(phrases.headline, new))
        if any(each.kind == "rule" for each in new):
            return _Outcome("failure", "rule", f"{phrases.title(new[0])}: {what}", details)
        return _Outcome("error", "convention", f"Different convention {clause.id}: {what}", details)
    missing = [f"Not seen: {each}" for each in clause.missing]
    if reasons := [each for each in game.reasons if clause.id in each.clauses]:
        return _incomplete(game, reasons, out, [*missing, *details])
    if findings:
        why = "; ".join(dict.fromkeys(each.accepted_because or "" for each in findings))
        return _Outcome("skipped", "accepted", f"Accepted: {why}", details)
    if clause.id in game.excepted:
        why = "; ".join(each.accepted_because or "" for each in game.findings if each.accepted)
        return _Outcome("skipped", "waived", f"Waived with an accepted finding: {why}", missing)
    if clause.status == "exercised":
        return None
    message = _NOT_UPHELD.get(clause.status, clause.status)
    if causes := [each.clause for each in game.findings if clause.id in each.consequences]:
        message += f": {', '.join(dict.fromkeys(causes))}"
    return _Outcome("skipped", clause.status, message)


def _incomplete(
    game: GameResult, reasons: Sequence[Reason], out: Path, more: Sequence[str] = ()
) -> _Outcome:
    message = f"Incomplete: {'; '.join(each.text for each in reasons)}"
    replays = [line for each in reasons for line in phrases.ways_to_repeat(game, out, each.trace)]
    return _Outcome("error", reasons[0].kind, message, [message, *more, *replays])


def _describe(game: GameResult, finding: Finding, out: Path) -> Iterator[str]:
    yield phrases.headline(finding)
    yield from (f"  {number} {line}" for number, line in phrases.numbered_story(finding))
    if finding.step is not None:
        yield phrases.at_step(finding.step, finding.summary)
    for each in finding.differences:
        yield f"  {each.subject}: expected {each.expected}, actual {each.actual}"
    yield from map(str, finding.losses)
    yield from (f"Look at {phrases.quoted(game, each)}" for each in finding.places)
    for route in finding.routes:
        yield str(route)
        yield from (f"  {phrases.quoted(game, each)}" for each in route.path)
    yield from phrases.remarks(finding)
    if finding.fingerprint:
        yield f"fingerprint = {as_toml_value(finding)}"
    if finding.accepted:
        yield f"Accepted: {finding.accepted_because}"
    yield from phrases.ways_to_repeat(game, out, finding.trace, finding.foundry_test)
