"""Findings that the user knows of, and the clauses that they take out of the verdict."""

import json
from collections.abc import Sequence

from referee.reports.schema import Acceptance, Finding, GameResult


def fingerprints_of(finding: Finding) -> list[str]:
    return [finding.fingerprint, *finding.other_fingerprints]


def judge(finding: Finding, acceptances: Sequence[Acceptance]) -> Finding:
    """A finding that shows in any way that nobody has accepted is new."""
    matches = _matching(finding, acceptances)
    covered = {fingerprint for each in matches for fingerprint in each.fingerprints}
    if not covered.issuperset(fingerprints_of(finding)):
        return finding
    reason = "; ".join(dict.fromkeys(each.reason for each in matches))
    return finding.model_copy(update={"accepted": True, "accepted_because": reason})


def waivers(findings: Sequence[Finding], acceptances: Sequence[Acceptance]) -> set[str]:
    """A waiver lapses with its finding."""
    return {
        clause
        for finding in findings
        if finding.accepted
        for acceptance in _matching(finding, acceptances)
        for clause in acceptance.waives
    }


def unmatched(games: Sequence[GameResult], acceptances: Sequence[Acceptance]) -> list[Acceptance]:
    seen = {each for game in games for f in game.findings for each in fingerprints_of(f)}
    return [each for each in acceptances if seen.isdisjoint(each.fingerprints)]


def as_toml_value(finding: Finding) -> str:
    """What goes after `fingerprint =` to accept it."""
    fingerprints = fingerprints_of(finding)
    return json.dumps(fingerprints if finding.other_fingerprints else finding.fingerprint)


def _matching(finding: Finding, acceptances: Sequence[Acceptance]) -> list[Acceptance]:
    own = set(fingerprints_of(finding))
    return [each for each in acceptances if not own.isdisjoint(each.fingerprints)]
