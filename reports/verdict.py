"""What a run's results add up to."""

from collections.abc import Iterator, Sequence

from referee.reports.schema import ClauseResult, Finding, GameResult, Reason, Verdict
from referee.reports.wording import counted


def reasons_against_a_pass(
    clauses: Sequence[ClauseResult], findings: Sequence[Finding], *, interrupted: bool
) -> Iterator[Reason]:
    if interrupted:
        yield Reason(kind="interrupted", text="the run was interrupted", clauses=[], trace=None)
    for finding in findings:
        if finding.kind == "convention":
            text = f"the contracts do not follow the convention {finding.clause}"
            if finding.parameters:
                text += f" ({', '.join(finding.parameters)})"
            yield Reason(
                kind="convention", text=text, clauses=[finding.clause], trace=finding.trace
            )
    if unexercised := [clause.id for clause in clauses if clause.status == "unexercised"]:
        text = f"{len(unexercised)} of {counted(len(clauses), 'clause')} not exercised"
        yield Reason(kind="unexercised", text=text, clauses=unexercised, trace=None)


def game_verdict(findings: Sequence[Finding], reasons: Sequence[Reason]) -> Verdict:
    if any(finding.kind == "rule" for finding in findings):
        return "fail"
    return "incomplete" if reasons else "pass"


def overall_verdict(games: Sequence[GameResult], *, interrupted: bool) -> Verdict:
    verdicts = {game.verdict for game in games}
    if "fail" in verdicts:
        return "fail"
    return "pass" if verdicts == {"pass"} and not interrupted else "incomplete"
