"""A mutation run's results on the terminal."""

from pathlib import Path

from referee.reports.mutation import phrases
from referee.reports.mutation.results import Mutation
from referee.reports.render.screen import Screen

_SURVIVORS_SHOWN = 20
_STYLES = {"+": "green", "-": "red"}


def show_mutation(screen: Screen, mutation: Mutation, summary: Path) -> None:
    screen.say((mutation.game, "bold"))
    if mutation.known:
        screen.grid([phrases.KNOWN_COLUMNS, *phrases.known_rows(mutation)], "<<<<>")
        screen.say()
    if rows := phrases.clause_rows(mutation):
        screen.grid([phrases.CLAUSE_COLUMNS, *rows], "<>>")
        screen.say()
    left = phrases.survivors(mutation.scored)
    for each in left[:_SURVIVORS_SHOWN]:
        screen.say((f"Survivor {each.id}", "bold"), f": {phrases.place(each)}", indent=2)
        for line in each.diff.expandtabs(4).split("\n")[2:]:
            screen.unbroken((line, _STYLES.get(line[:1], "dim")), indent=4)
        screen.say()
    if len(left) > _SURVIVORS_SHOWN:
        screen.say(f"... and {len(left) - _SURVIVORS_SHOWN:,} more survivors.", indent=2)
    for line in phrases.problems(mutation):
        screen.say((line, "yellow"), indent=2)
    for line in phrases.figures(mutation):
        screen.say(line, indent=2)
    screen.unbroken(f"All results so far: {summary}", indent=2)
    screen.say()
