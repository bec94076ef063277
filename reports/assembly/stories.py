"""A fault in the game's words: one sentence, and who lost how much."""

from collections.abc import Sequence

from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import Game
from referee.fuzz.game.setups import CROWD, START_TIME, read
from referee.fuzz.triage.explanation import Explanation
from referee.reports import schema
from referee.reports.wording import story_line
from referee.spec.limits import date_of
from referee.spec.results.findings import Difference

_LONGEST_STORY = 200


def story(game: Game, fault: Fault, told: Explanation) -> list[str]:
    outcomes = [*told.outcomes, *[""] * len(fault.trace.steps)]
    steps = list(zip(fault.trace.steps, outcomes, strict=False))[-_LONGEST_STORY:]
    return [
        story_line(game, step) + (f": {outcome.removeprefix(step.actor + ' ')}" if outcome else "")
        for step, outcome in steps
    ]


def numbers(game: Game, fault: Fault) -> dict[str, str]:
    return {
        part: value for part, value in fault.trace.setup.items() if part in game.setting.numbers
    }


def headline(game: Game, fault: Fault, told: Explanation) -> str:
    needs = [_said(*each) for each in numbers(game, fault).items()]
    return (f"with {' and '.join(needs)}: " if needs else "") + _deed(game, fault, told)


def _said(part: str, value: str) -> str:
    if part == START_TIME:
        return f"a start on {date_of(read(value))}"
    return f"a crowd of {read(value):,}" if part == CROWD else f"the {part} at {value}"


def _deed(game: Game, fault: Fault, told: Explanation) -> str:
    divergence, steps = fault.divergence, fault.trace.steps
    if not steps:
        deed = "as deployed"
    elif len(told.outcomes) == len(steps) and told.outcomes[-1]:
        deed = told.outcomes[-1]
    else:
        deed = f"{steps[-1].actor} {game.narrate(steps[-1])}"
    if divergence.symptom in ("accepted", "refused") or not divergence.differences:
        return f"{deed}; {divergence.summary}"
    losers = [each for each in _of_money(divergence.differences) if _gap(each) < 0]
    first = (losers or divergence.differences)[0]
    expected, actual = first.expected.text, first.actual.text
    if expected == actual:
        actual = f"{first.gap or f'{abs(_gap(first)):,}'} {'more' if _gap(first) > 0 else 'less'}"
    if first.transfer and min(first.expected.raw or 0, first.actual.raw or 0) >= 0:
        return f"{deed}; {first.party} should get {expected} and got {actual}"
    if first.party and not first.transfer and first.party not in first.subject:
        return f"{deed}; {first.party} should have {expected} and has {actual} ({first.subject})"
    gap = f", {first.gap}" if first.gap and not first.party else ""
    return f"{deed}; {first.subject} should be {expected} and is {actual}{gap}"


def losses(differences: Sequence[Difference]) -> list[schema.Loss]:
    return [
        schema.Loss(
            who=each.party,
            what="tokens sent and received" if each.transfer else each.subject,
            lost=_gap(each) < 0,
            amount=schema.Value(text=each.gap, raw=str(abs(_gap(each)))),
        )
        for each in sorted(_of_money(differences), key=lambda each: _gap(each) > 0)
    ]


def _of_money(differences: Sequence[Difference]) -> list[Difference]:
    """The game's contracts hold money for others, so they are named only if nobody else is."""
    money = [each for each in differences if each.party]
    return [each for each in money if not each.custody] or money


def _gap(difference: Difference) -> int:
    return (difference.actual.raw or 0) - (difference.expected.raw or 0)
