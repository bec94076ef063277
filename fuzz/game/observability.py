"""How well each clause can be seen, through a binding that lacks some views or actions."""

from collections.abc import Sequence
from typing import Any

from referee.fuzz.game.definition import Game
from referee.fuzz.game.evidence import Goal, goals_of
from referee.spec.clauses import CUSTODY, Clause, Observed


def obscured_clauses(game: Game, conventions: Any) -> dict[str, Observed]:
    goals = goals_of(game, conventions)
    seen = {id: _how_observed(game, clause, goals[id]) for id, clause in game.rules.clauses.items()}
    return {id: observed for id, observed in seen.items() if observed != "fully"}


def _how_observed(game: Game, clause: Clause, goals: Sequence[Goal]) -> Observed:
    """It is seen through money if a fact of its is hidden, but not the amounts that it moves."""
    hidden = game.binding.missing_facts
    if any(goal.action in game.binding.missing_actions for goal in goals):
        return "not at all"
    if hidden & game.monitor.judged(game.spec).get(clause, frozenset()):
        return "not at all"

    own = {
        field.fact
        for view in game.spec.views.values()
        for field in view.fields
        if field.clause is clause
    }
    if hidden & clause.changes:
        # Money that moves between the game's own contracts does not show if they are one.
        return "through money" if clause.changes - hidden - {CUSTODY} else "not at all"
    if hidden and clause in (
        game.spec.safety.solvency,
        game.spec.safety.conservation,
        game.spec.safety.exit,
    ):
        # The model stands in for what is hidden, and real tokens are held against it.
        return "through money"
    return "not at all" if hidden & own and not clause.changes else "fully"
