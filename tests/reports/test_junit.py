"""junit.xml, as junitparser reads it."""

from xml.etree.ElementTree import ParseError

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from junitparser.cli import verify

from referee.reports.render.junit import render_junit
from referee.reports.wording import visible
from support.ci_forms import BECAUSE, HOSTILE, OUT, OUTCOMES, hostile_report, outcome, with_game
from support.results import CONVENTION, PUBLISHED, SOLVENCY


def read(report):
    return JUnitXml.fromstring(render_junit(report, OUT).encode())


def results(xml):
    """What is not green, by the start of the case's name."""
    cases = [case for suite in xml for case in suite if case.result]
    return {case.name.partition(":")[0]: case.result[0] for case in cases}


def totals(xml):
    suites = [(each.tests, each.failures, each.errors, each.skipped) for each in xml]
    return xml.tests, xml.failures, xml.errors, suites


@pytest.mark.parametrize("name", OUTCOMES)
def test_it_is_red_unless_the_verdict_is_a_pass(name, tmp_path):
    report, file = outcome(name), tmp_path / "junit.xml"
    file.write_bytes(render_junit(report, OUT).encode())
    assert b"evm-referee" in file.read_bytes()[:300]
    assert verify([str(file)]) == (report.verdict != "pass")
    xml = JUnitXml.fromfile(str(file))
    assert bool(xml.failures) == (report.verdict == "fail")
    assert bool(xml.failures + xml.errors) == (report.verdict != "pass")
    declared = totals(xml)
    xml.update_statistics()
    assert totals(xml) == declared


@pytest.mark.parametrize(
    ("name", "case", "kind", "phrase"),
    [
        ("broken", PUBLISHED, Failure, f"Broken rule {PUBLISHED}"),
        ("broken", SOLVENCY, Skipped, f"another fault: {PUBLISHED}"),
        ("refuted", PUBLISHED, Failure, "the model refutes"),
        ("convention", CONVENTION, Error, f"Different convention {CONVENTION}"),
        ("accepted", PUBLISHED, Skipped, BECAUSE),
        ("waived", SOLVENCY, Skipped, BECAUSE),
        ("not waived", SOLVENCY, Error, "does not waive"),
        ("proofs only", PUBLISHED, Skipped, "the fuzz stage did not run"),
        ("unexercised", PUBLISHED, Error, "not exercised"),
        ("unconfirmed", PUBLISHED, Error, "not confirmed"),
        ("unproved", PUBLISHED, Error, "neither proved nor refuted"),
        ("no theorems", "unproved", Error, "no theorem was tried"),
        ("unfollowed", "unfollowed", Error, "2 decisions in the bytecode left open"),
        ("unfollowed", "open", Error, "It can only revert."),
        ("interrupted", "interrupted", Error, "interrupted"),
        ("between games", "verdict", Error, "interrupted"),
    ],
)
def test_each_outcome_has_a_case_that_says_why(name, case, kind, phrase):
    result = results(read(outcome(name)))[case]
    assert type(result) is kind
    assert phrase in result.message


def test_a_convention_is_no_broken_rule():
    assert "Broken" not in render_junit(outcome("convention"), OUT)


def test_a_finding_on_an_unlisted_clause_still_fails():
    assert read(with_game(outcome("broken"), clauses=[])).failures == 1


def test_foreign_text_stays_text():
    assert render_junit(hostile_report(), OUT).replace("\n", "").isprintable()
    xml = read(hostile_report())
    assert totals(xml) == totals(read(hostile_report("harmless")))
    assert visible(HOSTILE) in results(xml)[PUBLISHED].text


@pytest.mark.parametrize("damage", ["\x1b", "\ufffe", "<", "]]>"])
def test_the_reader_rejects_what_is_not_escaped(damage):
    text = render_junit(outcome("broken"), OUT).replace("Replay:", damage)
    with pytest.raises((ParseError, SyntaxError)):
        JUnitXml.fromstring(text.encode())


def test_a_real_run(run):
    file, (game,) = str(run.out / "junit.xml"), run.report.games
    assert verify([file]) == (run.report.verdict != "pass")
    xml = JUnitXml.fromfile(file)
    (suite,) = xml
    assert suite.name == game.name
    assert [case.name.partition(":")[0] for case in suite] == [each.id for each in game.clauses]
    for finding in game.findings:
        assert f"referee replay out/{finding.trace}" in results(xml)[finding.clause].text
