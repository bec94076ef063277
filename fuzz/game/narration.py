"""What a game lends the report, so that a finding can be told in its own words."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.trace import Intent
from referee.spec.clauses import Clause
from referee.spec.results.findings import Quantity


class Narrator:
    """These defaults tell nothing beyond the steps themselves."""

    # Its effect has the case "square N" for each landing.
    landing_clause: Clause | None = None

    def squares(self, conventions: Any) -> Sequence[str]:
        return ()

    def commentary(
        self, deployment: Deployment, model: Any, step: Intent
    ) -> Callable[[], str] | None:
        """Called before a step. Its result is called after, and says what the rules made of it."""
        return None

    def claimant(
        self, deployment: Deployment, model: Any, fact: str, key: Mapping[str, int]
    ) -> str:
        """Whose money a fact is. Empty if it is none, or only a total of other facts."""
        return ""


def landing(who: str, square: int, change: Quantity, *, lapped: bool) -> str:
    """`change` is in the roller's funds."""
    moved = f"{who} {'passes GO and ' * lapped}lands on {square}"
    if not change.raw:
        return moved
    money = f"{'gains' if change.raw > 0 else 'pays'} {change.text.removeprefix('-')}"
    return f"{moved}, and on balance {money}" if lapped else f"{moved} and {money}"
