"""Swarmopoly's words for its board, its rolls and its money."""

from collections.abc import Callable, Mapping, Sequence

from referee.fuzz.game.table import Table
from referee.fuzz.game.telling import Teller, landing
from referee.fuzz.game.trace import Intent
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import SQUARES, Conventions
from referee.spec.swarmopoly.state import Game


class SwarmopolyTeller(Teller):
    landing_clause = clauses.MOVE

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

    def commentary(self, table: Table, model: Game, step: Intent) -> Callable[[], str] | None:
        if step.action != "reveal":
            return None
        player = model.players[table.actors[step.actor]]
        start, funds = player.position, player.balance

        def after() -> str:
            if player.jailed:
                return f"{step.actor} is sent to jail"
            change = table.amount(model.currency, player.balance - funds)
            return landing(step.actor, player.position, change, lapped=0 < player.position < start)

        return after

    def claimant(self, table: Table, model: Game, fact: str, key: Mapping[str, int]) -> str:
        match fact:
            case "balance" | "prize" | "award":
                return table.name_of(key["player"])
            case "pending_rent" | "deed_tokens":
                return table.name_of(model.deed(key["deed"]).holder)
            case "sponsor_remaining":
                return table.name_of(model.sponsorship(key["season"], key["slot"]).sponsor)
        return "the pot" if fact == "pot" else ""
