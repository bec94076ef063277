import pytest

from referee.reports.assembly.results import assemble_report
from support.results import CONVENTION, PUBLISHED, SOLVENCY, campaign, fault, report_of


def clause(report, id):
    return next(each for each in report.games[0].clauses if each.id == id)


def reasons(report):
    return [reason.kind for reason in report.games[0].reasons]


def test_every_clause_exercised_and_no_fault_is_a_pass():
    report = report_of(campaign())
    assert (report.verdict, reasons(report)) == ("pass", [])
    assert {(each.status, each.exercised) for each in report.games[0].clauses} == {("exercised", 7)}


def test_no_game_is_no_pass():
    assert assemble_report([], ["fuzz"], 0, interrupted=False).verdict == "incomplete"


@pytest.mark.parametrize("id", [PUBLISHED, CONVENTION])
def test_one_unexercised_clause_rules_out_a_pass(id):
    report = report_of(campaign(unexercised=[id]))
    assert (report.verdict, reasons(report)) == ("incomplete", ["unexercised"])
    result = clause(report, id)
    assert (result.status, result.exercised) == ("unexercised", 0)
    assert result.missing == ["its effect, other than zero"]


def test_an_interruption_rules_out_a_pass():
    report = report_of(campaign(), interrupted=True)
    assert (report.verdict, reasons(report)) == ("incomplete", ["interrupted"])


def test_a_different_convention_is_never_a_broken_rule():
    report = report_of(campaign(fault(CONVENTION)))
    (finding,) = report.games[0].findings
    assert (report.verdict, reasons(report)) == ("incomplete", ["convention"])
    assert (finding.kind, finding.parameters) == ("convention", {"refuses_zero_amounts": True})
    assert clause(report, CONVENTION).status == "differs"


@pytest.mark.parametrize("confirmed", [True, None])
def test_a_broken_rule_outranks_whatever_is_incomplete(confirmed):
    faults = fault(CONVENTION), fault(PUBLISHED, confirmed=confirmed)
    report = report_of(campaign(*faults, unexercised=[SOLVENCY]), interrupted=True)
    assert report.verdict == "fail"
    assert clause(report, PUBLISHED).status == "broken"


def test_a_fault_that_py_evm_does_not_confirm_is_a_reason_and_no_finding():
    files = {}

    def attach(path, text):
        files[path] = text
        return path

    report = report_of(campaign(fault(PUBLISHED, confirmed=False)), attach=attach)
    (reason,) = report.games[0].reasons
    assert (report.verdict, report.games[0].findings) == ("incomplete", [])
    assert (reason.kind, reason.clauses) == ("unconfirmed", [PUBLISHED])
    assert "referee-trace" in files[reason.trace]
    assert clause(report, PUBLISHED).status == "unconfirmed"


def test_a_consequence_is_neither_broken_nor_upheld():
    report = report_of(campaign(fault(PUBLISHED, consequences={SOLVENCY})))
    assert clause(report, SOLVENCY).status == "affected"


def test_a_finding_counts_steps_from_one_and_keeps_every_digit():
    (finding,) = report_of(campaign(fault(PUBLISHED))).games[0].findings
    assert finding.step == len(finding.story) == 2
    assert finding.story[0].startswith("1 h 1 s and 1 block later, ")
    actual = finding.differences[0].actual
    assert (actual.text, actual.raw) == ("24 IMD less 1 wei", "23999999999999999999")
