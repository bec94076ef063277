"""Stockboard's words for its board, its rolls and its money."""

from collections.abc import Callable, Mapping, Sequence

from referee.extending import Deployment, Intent, Narrator, landing
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import ITEMS, QUOTE_FEED, SQUARES, TOKEN_FEED, Conventions
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.state import Stockboard

_POOLS = {"reserve": "the reserve", "platform_owed": "the platform"}


class StockboardNarrator(Narrator):
    landing_clause = clauses.LAYOUT

    def words(self, step: Intent) -> dict[str, str]:
        args = step.args
        owner = f"pawn {args['pawn']}" if "pawn" in args else args.get("player")
        item, feed = args.get("item", 0), args.get("feed", 0)
        return {
            "whose": f"{owner}'s" if owner else "their own",
            "side": "buys" if args.get("buying") else "sells",
            "state": "blocked" if args.get("blocked") else "unblocked",
            "item": dict(enumerate(ITEMS)).get(item, f"number {item}"),
            "feed": {QUOTE_FEED: "QUOTE", TOKEN_FEED: "GAME"}.get(feed, f"square {feed}"),
        }

    def squares(self, conventions: Conventions) -> Sequence[str]:
        names = {
            0: "GO",
            conventions.halt_square: "halt",
            conventions.exchange_square: "exchange",
            **dict.fromkeys(conventions.chance_squares, "chance"),
            **dict.fromkeys(conventions.tax_squares, "tax"),
            **dict.fromkeys(conventions.earnings_squares, "earnings"),
            **dict.fromkeys(conventions.dividend_squares, "dividend"),
        }
        return [names.get(square, "stock") for square in range(SQUARES)]

    def commentary(
        self, deployment: Deployment, model: Stockboard, step: Intent
    ) -> Callable[[], str] | None:
        if step.action != "resolve":
            return None
        pawn = deployment.predict(model, step)["pawn"]
        start, funds = model.player(pawn).position, coins_of(model, model.player(pawn))

        def after() -> str:
            player, who = model.player(pawn), deployment.name_of(model.pawn(pawn).wallet)
            if player.position == start or not player.landed:
                return f"{who}'s roll is void"
            change = deployment.quantity(model, "coins", {}, coins_of(model, player) - funds)
            return landing(who, player.position, change, lapped=0 < player.position < start)

        return after

    def claimant(
        self, deployment: Deployment, model: Stockboard, fact: str, key: Mapping[str, int]
    ) -> str:
        if fact in ("coins", "claimable", "locked", "shares"):
            return deployment.name_of(model.pawn(key["pawn"]).wallet)
        if fact == "pools" and "season" in key:
            return "the prize pool"
        return _POOLS.get(fact, "")
