"""What every form says of the decisions in the bytecode."""

import html
import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

from referee import pytest_items
from referee.reports.folder import OutputFolder
from referee.reports.render.html import render_html
from referee.reports.render.junit import render_junit
from referee.reports.render.markdown import render_markdown
from referee.reports.render.sarif import render_sarif
from referee.reports.render.screen import Screen
from referee.reports.render.terminal import show_report
from referee.reports.schema import dump_report
from referee.reports.wording import visible
from referee.spec.results.privileges import Privileges
from support.ci_forms import HOSTILE, OUT, hostile_report, old_report
from support.command import SCHEMA
from support.results import (
    PUBLISHED,
    SUPPLY,
    SWEEP,
    campaign,
    decision,
    fault,
    owner_stage,
    ran,
    report_of,
)

RELEASED = "report-v1-owner.json"


def terminal(report, out):
    screen = Screen()
    with screen.capture() as captured:
        show_report(screen, report, OutputFolder(out))
    return captured.get()


def page(report, out):
    return html.unescape(render_html(report, out))


FORMS = [terminal, render_markdown, page, render_sarif, render_junit]


def accounted(*decisions, **parts):
    return report_of(campaign(), owner_stage(*decisions, **parts))


def mixed():
    stage = owner_stage(
        decision("open", 30, "Nobody called on another chain."),
        decision("open", None, "No caller matched.", offset=0x1A2),
        decision("broken", 20, "The rent differs there."),
        *(decision("cleared", 10, "It needs too large an amount.", offset=n) for n in range(3)),
    )
    return report_of(campaign(fault(PUBLISHED)), stage)


@pytest.mark.parametrize(
    ("status", "verdict"), [("cleared", "pass"), ("open", "incomplete"), ("broken", "incomplete")]
)
def test_only_cleared_decisions_leave_a_pass(status, verdict):
    assert accounted(decision(status)).verdict == verdict


def test_no_accounting_is_no_pass():
    assert report_of(campaign(), replace(owner_stage(), accounting=None)).verdict == "incomplete"


def test_slither_has_no_part_in_the_verdict():
    report = accounted(privileges=Privileges(not_run="there is no source for Game"))
    owner = report.games[0].owner
    assert (report.verdict, owner.roles) == ("pass", [])
    assert [(e.signature, e.callers, e.known, len(e.routes)) for e in owner.entry_points] == [
        ("constructor", "the deployer", True, 0),
        ("pot()", "unknown", False, 0),
        ("receive", "unknown", False, 0),
        ("sweep()", "unknown", False, 0),
        ("withdraw()", "unknown", True, 1),
    ]
    for render in (terminal, render_markdown, page):
        assert "there is no source for Game" in render(report, OUT)


@pytest.mark.parametrize("render", FORMS)
def test_a_fact_that_no_sound_code_has_is_a_finding_even_without_source(render):
    report = accounted(routes={SWEEP: (ran("write any slot", line=None),)})
    (finding,) = report.games[0].findings
    assert (report.verdict, finding.clause, finding.trace) == ("fail", "SW-OWNER-1", None)
    assert "Game.sweep()" in render(report, OUT)


@pytest.mark.parametrize("render", FORMS)
def test_every_form_has_the_counts_and_the_open_ones(render):
    text = render(mixed(), OUT)
    assert "1,500 compared, 3 cleared, 1 broken, 2 open" in text
    for phrase in (
        "Game.sol:30",
        "on another chain.",
        "Game at offset 0x1a2",
        "No caller matched.",
    ):
        assert phrase in text


def test_the_verdicts_test_in_pytest_lists_the_open_ones():
    with pytest.raises(pytest.fail.Exception, match=r"Open at Game\.sol:30: Nobody called"):
        pytest_items._judge_game(mixed().games[0])


@pytest.mark.parametrize("render", [render_markdown, page])
def test_the_long_forms_give_each_line_and_reason_once(render):
    text = render(mixed(), OUT)
    assert text.count("It needs too large an amount.") == 1
    assert "10 (x3)" in text or "(3 decisions)" in text
    assert "The rent differs there." in text
    assert SUPPLY.partition(" 2^")[0] in text


def test_json_lists_them_by_line_and_the_open_ones_as_gaps():
    owner = json.loads(dump_report(mixed()))["games"][0]["owner"]
    listed = owner["accounting"]["decisions"]
    assert [each["place"] and each["place"]["line"] for each in listed] == [10] * 3 + [20, 30, None]
    assert listed[0]["entry_points"] == ["Game.withdraw()"]
    assert owner["accounting"]["assumptions"] == [SUPPLY]
    assert [each["reason"] for each in owner["gaps"]] == [
        "Nobody called on another chain.",
        "Game at offset 0x1a2: No caller matched.",
    ]


def test_sarif_puts_an_open_decision_on_its_line():
    (run,) = json.loads(render_sarif(accounted(decision("open", 30)), OUT))["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("open-decision", "warning")
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 30}


def test_the_terminal_stays_short():
    bare = terminal(accounted(), OUT).count("\n")
    cleared, left = ([decision(s, line) for line in range(1, 2_001)] for s in ("cleared", "open"))
    assert terminal(accounted(*cleared), OUT).count("\n") == bare
    text = terminal(accounted(*left), OUT)
    assert text.count("Open at ") == 10
    assert "and 1,990 more" in text


def test_the_terminal_spells_out_foreign_text():
    text = terminal(hostile_report(), OUT)
    assert text.replace("\n", "").isprintable()
    assert f"Open at {visible(HOSTILE)}:7: {visible(HOSTILE)}" in text


@pytest.mark.parametrize("source", [True, False])
def test_markdown_holds_two_thousand_and_loses_none(source):
    numbers = range(1, 2_001)
    report = accounted(*(decision("cleared", source and n, offset=n) for n in numbers))
    listing = render_markdown(report, OUT).partition("<details>")[2]
    words = set(listing.replace(",", " ").replace(":", " ").split())
    assert words >= {str(n) if source else hex(n) for n in numbers}
    assert len(listing) < 20_000


def test_a_report_from_before_the_accounting_is_valid_and_read_whole():
    stored = json.loads((Path(__file__).parents[1] / "fixtures" / RELEASED).read_text())
    jsonschema.validate(stored, SCHEMA)
    assert json.loads(json.dumps(old_report(RELEASED).model_dump(exclude_unset=True))) == stored


@pytest.mark.parametrize("render", FORMS)
def test_a_report_from_before_the_accounting_keeps_its_findings_and_gaps(render):
    report = old_report(RELEASED)
    text = render(report, OUT)
    for phrase in ("SeasonPot.sol:68", "inline assembly", "not accounted for"):
        assert phrase in text
    assert all(finding.fingerprint in text for finding in report.games[0].findings)


def test_a_report_from_before_the_accounting_keeps_its_routes_and_detectors():
    report = old_report(RELEASED)
    owner, text = report.games[0].owner, page(report, OUT)
    routes = [route for entry in owner.entry_points for route in entry.routes]
    assert f"of the {len(routes)} routes" in text
    assert all(route.amount in text and (route.allowed_as or "") in text for route in routes)
    assert all(note.description in text for note in owner.detectors)
