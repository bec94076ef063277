"""For each action, arguments on and around the limits that its guards have just now."""

from collections.abc import Iterable, Iterator

from referee.extending import Arguments
from referee.fuzz.stockboard.world import FIRST_AGENT_ID
from referee.spec.stockboard.parameters import ITEMS, ONE, SQUARES
from referee.spec.stockboard.play.holdings import shares_of
from referee.spec.stockboard.play.shares import cost_of, proceeds_of, room_for
from referee.spec.stockboard.state import Player, Stockboard


def variants(
    game: Stockboard, action: str, wallet: int, fitted: Iterable[Arguments]
) -> Iterator[Arguments]:
    player = game.player(game.pawn_id(wallet))
    squares = [player.position, *list(player.holdings)[-2:], game.conventions.stocks[0]]
    match action:
        case "register":
            yield {}
            owned = [key for key, owner in game.agent_owners.items() if owner == wallet]
            yield from ({"agent_id": each} for each in (*owned, 7, FIRST_AGENT_ID))
        case "commit":
            yield {}
        case "resolve":
            yield from ({}, {"pawn": 0}, {"pawn": len(game.pawns) + 1})
        case "buy_shares":
            yield from _purchases(game, player)
        case "sell_shares":
            for square in dict.fromkeys(squares):
                yield from _sales(game, player, square)
        case "build" | "renew" | "place_banner" | "update_index":
            yield from ({"square": each} for each in dict.fromkeys((*squares, 0, SQUARES, 255)))
        case "shop" | "use_item":
            yield from ({"item": each} for each in (*reversed(range(len(ITEMS) + 1)), 255))
        case "lock":
            funds = game.ledger.balances[game.token, wallet]
            yield from ({"amount": each} for each in (0, 1, funds + 1))
        case _:
            yield from fitted


def _purchases(game: Stockboard, player: Player) -> Iterator[Arguments]:
    here = {"square": player.position, "count": 1}
    elsewhere = next(each for each in game.conventions.stocks if each != player.position)
    cost = cost_of(game, player.position, 1, limit_order=False)
    room = room_for(shares_of(game, player, player.position))
    yield from (here | {"max_cost": limit} for limit in (cost, max(cost - 1, 0)))
    yield from (here | {"count": count} for count in (0, room + 1, room, 2**255))
    yield here | {"limit_order": True}
    for square in (elsewhere, 0, SQUARES):
        yield here | {"square": square}
        yield here | {"square": square, "otc_desk": True}


def _sales(game: Stockboard, player: Player, square: int) -> Iterator[Arguments]:
    held = shares_of(game, player, square)
    part = {"square": square, "shares": min(held, ONE) or ONE}
    proceeds = proceeds_of(game, player, square, part["shares"], exchange_pass=False)
    yield from (part | {"min_proceeds": limit} for limit in (proceeds, proceeds + 1))
    yield from (part | {"shares": shares} for shares in (0, ONE // 2, held + 1, held, 2**255))
    yield part | {"exchange_pass": True}
