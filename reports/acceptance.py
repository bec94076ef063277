"""Findings that the user knows of, and the clauses that they take out of the verdict."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from referee.reports.schema import Acceptance, Finding, GameResult

if TYPE_CHECKING:
    from referee.fuzz.triage.regression import Change

# How one finding differs from what an earlier report's build did, if it does.
ChangeSince = Callable[[GameResult], "Change | None"]


def fingerprints_of(finding: Finding) -> list[str]:
    return [finding.fingerprint, *finding.other_fingerprints]


def is_same_finding(earlier: Finding, finding: Finding) -> bool:
    if not earlier.fingerprint:
        return earlier.clause == finding.clause
    return not set(fingerprints_of(earlier)).isdisjoint(fingerprints_of(finding))


def judge(
    finding: Finding,
    acceptances: Sequence[Acceptance],
    reports: Mapping[str, GameResult],
    change_since: ChangeSince,
) -> Finding:
    """A finding that shows in any way that nobody has accepted is new.

    `reports` has this game's result in each report that an acceptance names.
    """
    holding, lapses = [], []
    for each in _matching(finding, acceptances):
        earlier = reports.get(each.report or "")
        if each.report is None:
            lapses.append("it names no `report` that shows the accepted behaviour")
        elif not (earlier and any(is_same_finding(e, finding) for e in earlier.findings)):
            lapses.append(f"{each.report} has no such finding")
        elif change := change_since(earlier):
            lapses.append(f"since {each.report}, {change.text}")
        else:
            holding.append(each)
    covered = {fingerprint for each in holding for fingerprint in each.fingerprints}
    if covered.issuperset(fingerprints_of(finding)):
        reason = "; ".join(dict.fromkeys(each.reason for each in holding))
        return finding.model_copy(update={"accepted": True, "accepted_because": reason})
    lapses += ["it lacks some of the finding's fingerprints"] * bool(holding)
    return finding.model_copy(update={"lapsed_because": lapses[0]}) if lapses else finding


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
