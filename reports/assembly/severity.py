"""How bad a finding is: by the harm that it does, and a level less if few can cause it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import get_args

from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import Game
from referee.fuzz.triage.exposure import Exposure
from referee.reports.phrases import KEY_TOPICS
from referee.reports.schema import Finding, Severity
from referee.spec.results.findings import Difference
from referee.spec.results.routes import ANYONE

_LEVELS: Sequence[Severity] = get_args(Severity)
_CRITICAL, _HIGH, _MEDIUM, _LOW, _INFO = range(5)


def rated(game: Game, finding: Finding, fault: Fault | None, exposure: Exposure) -> Finding:
    if finding.kind == "convention":
        level, why = _INFO, "it breaks no published rule"
    elif finding.stage == "prove":
        level, why = _HIGH, "the rules do not keep their own promise under these parameters"
    elif finding.stage == "fork" and fault is None:
        level, why = _HIGH, "what is deployed is not what was meant"
    else:
        level, harm = _harm(game, finding, fault, exposure)
        callers = [each.caller for each in finding.routes] if fault is None else [exposure.by]
        if ANYONE in callers or not callers:
            why = f"{harm}, and anyone can cause it"
        else:
            level, why = min(level + 1, _LOW), f"{harm}, and it takes {callers[0]}"
    return finding.model_copy(update={"severity": _LEVELS[level], "severity_because": why})


def _harm(game: Game, finding: Finding, fault: Fault | None, exposure: Exposure) -> tuple[int, str]:
    if fault is None or finding.clause == game.spec.safety.owner.id:
        return _CRITICAL, "users' money can be taken"
    if exposure.locks_money or finding.clause == game.spec.safety.exit.id:
        return _CRITICAL, "users' money can be locked"
    involved = {finding.clause, *finding.consequences}
    is_key = any(game.rules.clauses[each].topic in KEY_TOPICS for each in involved)
    differences, symptom = fault.divergence.differences, fault.divergence.symptom
    money = [each for each in differences if each.party and not each.custody]
    if not money and game.spec.safety.solvency.id in involved:
        money = list(differences)
    if share := max(_shares(money), default=0):
        if share < Fraction(1, 100):
            return _MEDIUM, "an amount of money is wrong by less than 1%"
        level = _CRITICAL if share >= Fraction(1, 2) and is_key else _HIGH
        return level, f"an amount of money is wrong by {float(share):.0%}"
    harms = {"accepted": "a forbidden call goes through", "refused": "a lawful call is refused"}
    harm = harms.get(symptom, "the game's state is wrong, though no money is yet")
    return _HIGH if is_key else _MEDIUM, harm


def _shares(differences: Iterable[Difference]) -> Iterable[Fraction]:
    """Each gap, as a share of the larger amount."""
    for each in differences:
        expected, actual = each.expected.raw or 0, each.actual.raw or 0
        yield min(Fraction(abs(actual - expected), max(abs(expected), abs(actual), 1)), Fraction(1))
