"""What a run's results add up to."""

from collections.abc import Collection, Iterator, Sequence

from referee.reports.schema import (
    ClauseResult,
    Finding,
    Fork,
    GameResult,
    OwnerPaths,
    Proof,
    Reason,
    Verdict,
)
from referee.reports.wording import counted


def reasons_against_a_pass(
    clauses: Sequence[ClauseResult],
    findings: Sequence[Finding],
    proofs: Sequence[Proof] | None,
    owner: OwnerPaths | None,
    *,
    interrupted: bool,
    waived: Collection[str] = (),
    exit_waived: bool = False,
    fork: Fork | None = None,
) -> Iterator[Reason]:
    if interrupted:
        yield Reason(kind="interrupted", text="the run was interrupted", clauses=[], trace=None)
    for finding in findings:
        if finding.kind == "convention" and not finding.accepted:
            text = f"the contracts do not follow the convention {finding.clause}"
            if finding.parameters:
                text += f" ({', '.join(finding.parameters)})"
            yield Reason(
                kind="convention", text=text, clauses=[finding.clause], trace=finding.trace
            )
    needed = [clause for clause in clauses if clause.id not in waived]
    if unexercised := [clause.id for clause in needed if clause.status == "unexercised"]:
        text = f"{len(unexercised)} of {counted(len(clauses), 'clause')} not exercised"
        yield Reason(kind="unexercised", text=text, clauses=unexercised, trace=None)
    # A convention that cannot be seen is only listed: it was never the game's promise.
    if hidden := [c.id for c in clauses if c.status == "unchecked" and c.tier == "published"]:
        text = f"the binding lacks what it takes to check {', '.join(hidden)}"
        yield Reason(kind="unchecked", text=text, clauses=hidden, trace=None)
    # Triage can take a new fault for a consequence of an old one, so those are not accepted too.
    consequences = {clause for each in findings if each.accepted for clause in each.consequences}
    if affected := [
        each.id for each in needed if each.status == "affected" and each.id in consequences
    ]:
        text = f"an accepted finding also breaks {', '.join(affected)}, which it does not waive"
        yield Reason(kind="unexercised", text=text, clauses=affected, trace=None)
    if proofs is not None:
        yield from _unproved(proofs)
    if owner is not None:
        yield from _unfollowed(owner, findings, exit_waived)
    for gap in fork.gaps if fork else ():
        yield Reason(kind="unchecked", text=gap, clauses=[], trace=None)


def _unproved(proofs: Sequence[Proof]) -> Iterator[Reason]:
    if unknown := [proof for proof in proofs if proof.status == "unknown"]:
        text = f"{len(unknown)} of {counted(len(proofs), 'theorem')} neither proved nor refuted"
        clauses = sorted({clause for proof in unknown for clause in proof.clauses})
        yield Reason(kind="unproved", text=text, clauses=clauses, trace=None)
    elif not proofs:
        text = "proofs not run: no theorem was tried"
        yield Reason(kind="unproved", text=text, clauses=[], trace=None)


def _unfollowed(
    owner: OwnerPaths, findings: Sequence[Finding], exit_waived: bool
) -> Iterator[Reason]:
    exits = owner.games if exit_waived else owner.drills
    broken = owner.accounting.broken if owner.accounting else 0
    shortfalls = {
        f"{counted(len(owner.gaps), 'decision')} in the bytecode left open": owner.gaps,
        "the decisions in the bytecode were not accounted for": owner.accounting is None,
        # Its trace may not have been confirmed.
        f"{counted(broken, 'decision')} broken, with no finding": broken and not findings,
        "probing not run: no unknown entry point was tried": not owner.games,
        "not every probing game ended in a full exit": exits < owner.games,
    }
    for text, applies in shortfalls.items():
        if applies:
            yield Reason(kind="unfollowed", text=text, clauses=[], trace=None)


def game_verdict(findings: Sequence[Finding], reasons: Sequence[Reason]) -> Verdict:
    if any(finding.kind == "rule" and not finding.accepted for finding in findings):
        return "fail"
    return "incomplete" if reasons else "pass"


def overall_verdict(games: Sequence[GameResult], *, interrupted: bool) -> Verdict:
    verdicts = {game.verdict for game in games}
    if "fail" in verdicts:
        return "fail"
    return "pass" if verdicts == {"pass"} and not interrupted else "incomplete"
