"""Whether a stored report's verdict follows from its results. Someone may have edited it."""

from collections.abc import Iterator

from referee.reports.schema import GameResult, Report
from referee.reports.verdict import game_verdict, overall_verdict, reasons_against_a_pass


def contradictions(report: Report) -> Iterator[str]:
    for game in report.games:
        yield from _between_results(game)
        if game.verdict != game_verdict(game.findings, game.reasons):
            yield f"the verdict on {game.name} does not follow from its results"
        if game.verdict == "pass":
            yield from (f"{game.name} passes, though {each}" for each in _doubts(report, game))
    if report.verdict != overall_verdict(report.games, interrupted=report.interrupted):
        yield "the verdict does not follow from those of its games"


def _between_results(game: GameResult) -> Iterator[str]:
    clauses = {clause.id: clause for clause in game.clauses}
    for finding in game.findings:
        if not (clause := clauses.get(finding.clause)):
            yield f"a finding names the unknown clause {finding.clause!r}"
        elif (finding.kind, clause.status) not in (("rule", "broken"), ("convention", "differs")):
            yield f"{clause.id} has a finding of kind {finding.kind}, and is {clause.status}"
    found = {each.clause for each in game.findings}
    affected = {clause for each in game.findings for clause in each.consequences}
    for clause in game.clauses:
        causes = {"broken": found, "differs": found, "affected": affected}.get(clause.status)
        if causes is not None and clause.id not in causes:
            yield f"the status of {clause.id} is {clause.status}, and no finding says why"
    for proof in game.proofs:
        if proof.status == "refuted" and found.isdisjoint(proof.clauses):
            yield f"the theorem {proof.name} is refuted, and no finding says so"


def _doubts(report: Report, game: GameResult) -> Iterator[str]:
    owner, accepted = game.owner, [each for each in game.findings if each.accepted]
    results = {
        "fuzz": game.fuzz and game.clauses,
        "prove": game.proofs,
        "owner": owner,
        "fork": game.fork,
    }
    if not (report.scope and all(results[stage] for stage in report.scope)):
        yield "a stage has no results"
    if game.excepted and not accepted:
        yield "it leaves out clauses, and accepts no finding"
    for clause in game.clauses:
        untested = clause.status == "untested" and "fuzz" in report.scope
        if untested or clause.status == "unconfirmed":
            yield f"{clause.id} is {clause.status}"
    accounting = owner and owner.accounting
    decisions = {each.status for each in accounting.decisions} if accounting else set()
    if (owner and owner.gaps) or "open" in decisions or (accounting and accounting.open):
        yield "a decision in the bytecode is open"
    if "broken" in decisions and not accepted:
        yield "a decision in the bytecode is broken"
    reasons = reasons_against_a_pass(
        game.clauses,
        game.findings,
        game.proofs if "prove" in report.scope else None,
        owner if accounting else None,
        interrupted=False,
        waived=game.excepted,
        exit_waived=bool(game.excepted),
        fork=game.fork,
    )
    yield from (each.text for each in reasons)
