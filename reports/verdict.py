"""What a run's results add up to."""

from collections.abc import Iterator, Sequence

from referee.reports.schema import (
    ClauseResult,
    Finding,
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
    # A convention that cannot be seen is only listed: it was never the game's promise.
    if hidden := [c.id for c in clauses if c.status == "unchecked" and c.tier == "published"]:
        text = f"the binding lacks what it takes to check {', '.join(hidden)}"
        yield Reason(kind="unchecked", text=text, clauses=hidden, trace=None)
    if proofs is not None:
        yield from _unproved(proofs)
    if owner is not None:
        yield from _unfollowed(owner)


def _unproved(proofs: Sequence[Proof]) -> Iterator[Reason]:
    if unknown := [proof for proof in proofs if proof.status == "unknown"]:
        text = f"{len(unknown)} of {counted(len(proofs), 'theorem')} neither proved nor refuted"
        clauses = sorted({clause for proof in unknown for clause in proof.clauses})
        yield Reason(kind="unproved", text=text, clauses=clauses, trace=None)
    elif not proofs:
        yield Reason(kind="unproved", text="no theorem was tried", clauses=[], trace=None)


def _unfollowed(owner: OwnerPaths) -> Iterator[Reason]:
    shortfalls = {
        f"{counted(len(owner.gaps), 'place')} in the code could not be followed": owner.gaps,
        "no entry point was read": not owner.entry_points,
        "not every probing game ended in a full exit drill": owner.drills < max(owner.games, 1),
    }
    for text, applies in shortfalls.items():
        if applies:
            yield Reason(kind="unfollowed", text=text, clauses=[], trace=None)


def game_verdict(findings: Sequence[Finding], reasons: Sequence[Reason]) -> Verdict:
    if any(finding.kind == "rule" for finding in findings):
        return "fail"
    return "incomplete" if reasons else "pass"


def overall_verdict(games: Sequence[GameResult], *, interrupted: bool) -> Verdict:
    verdicts = {game.verdict for game in games}
    if "fail" in verdicts:
        return "fail"
    return "pass" if verdicts == {"pass"} and not interrupted else "incomplete"
