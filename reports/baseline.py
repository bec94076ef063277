"""Marks findings as new, unchanged, worse or fixed since an earlier report."""

from collections.abc import Sequence
from fractions import Fraction

from referee.reports.acceptance import ChangeSince, fingerprints_of, is_same_finding
from referee.reports.phrases import headline
from referee.reports.schema import ClauseResult, Finding, GameResult, Gone


def marked(finding: Finding, earlier: GameResult | None, change_since: ChangeSince) -> Finding:
    before = (
        [each for each in earlier.findings if is_same_finding(each, finding)] if earlier else []
    )
    if not (earlier and before):
        return finding.model_copy(update={"baseline": "new"})
    change, known = change_since(earlier), {name for e in before for name in fingerprints_of(e)}
    why = ""
    if change and change.is_worse:
        why = change.text
    elif change and finding.routes and not known.issuperset(fingerprints_of(finding)):
        why = "it does more kinds of harm, or more callers can use it"
    # All that is left to go by where the two builds cannot be played side by side.
    elif change and not change.was_played and _error(finding) > max(map(_error, before)):
        why = "its trace is further from the rules"
    mark = "worse" if why else "unchanged"
    return finding.model_copy(update={"baseline": mark, "worse_because": why})


def gone(
    earlier: GameResult,
    findings: Sequence[Finding],
    clauses: Sequence[ClauseResult],
    stages: Sequence[str],
    *,
    same_code: bool,
) -> list[Gone]:
    """`stages` are those that ran to their end."""
    upheld = {each.id for each in clauses if each.status == "exercised"}
    proved = {each.id for each in clauses if each.proved}

    def is_fixed(finding: Finding) -> bool:
        if finding.stage == "prove":
            return finding.clause in proved
        return finding.stage in stages and finding.clause in upheld and not same_code

    return [
        Gone(clause=e.clause, fingerprint=e.fingerprint, headline=headline(e), fixed=is_fixed(e))
        for e in earlier.findings
        if not any(is_same_finding(e, each) for each in findings)
    ]


def _error(finding: Finding) -> Fraction:
    pairs = [(int(e.expected.raw or 0), int(e.actual.raw or 0)) for e in finding.differences]
    return max((Fraction(abs(a - b), max(abs(a), abs(b), 1)) for a, b in pairs), default=Fraction())
