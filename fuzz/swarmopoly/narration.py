"""Swarmopoly's words for its board, its rolls and its money."""

from collections.abc import Callable, Sequence

from referee.extending import Deployment, Intent, Narrator, landing
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import SQUARES, Conventions
from referee.spec.swarmopoly.state import Swarmopoly


class SwarmopolyNarrator(Narrator):
    landing_clause = clauses.MOVE

    def words(self, step: Intent) -> dict[str, str]:
        return {"dice": " and ".join(map(str, step.args.get("dice", ())))}

    def squares(self, conventions: Conventions) -> Sequence[str]:
        names = {
            0: "GO",
            conventions.jail_square: "jail",
            conventions.parking_square: "free parking",
            conventions.go_to_jail_square: "go to jail",
            **dict.fromkeys(conventions.tax_squares, "tax"),
            **dict.fromkeys(conventions.card_squares, "card"),
        }
        return [names.get(square, "lot") for square in range(SQUARES)]

    def commentary(
        self, deployment: Deployment, model: Swarmopoly, step: Intent
    ) -> Callable[[], str] | None:
        if step.action != "reveal":
            return None
        player = model.players[deployment.actors[step.actor]]
        start, funds = player.position, player.balance

        def after() -> str:
            if player.jailed:
                return f"{step.actor} is sent to jail"
            change = deployment.amount(model.currency, player.balance - funds)
            return landing(step.actor, player.position, change, lapped=0 < player.position < start)

        return after
