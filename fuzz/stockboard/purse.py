"""Leaving a pawn with an exact number of coins.

Coins cannot be paid in or out. But a purchase's cost follows the index, and the index a price that
we set, so a large purchase and a small one can be made to cost any sum together.
"""

from bisect import bisect_left
from typing import NamedTuple

from referee.fuzz.stockboard.moves import Moves
from referee.spec.stockboard.parameters import MAX_SHARES, ONE, OTC_DESK
from referee.spec.stockboard.play.holdings import shares_sold
from referee.spec.stockboard.play.index import next_index
from referee.spec.stockboard.play.shares import order_cost
from referee.spec.stockboard.state import Stockboard

_TRIES = 200


class _Order(NamedTuple):
    square: int
    shares: int
    at_index: int


def anchor_dials(m: Moves) -> tuple[int, int]:
    """Anchor two stocks at a price of 1, so that from tomorrow their index is their price."""
    free = [square for square in m.game.conventions.stocks if not m.game.stock(square).anchor]
    small, *_, large = free if len(free) > 1 else m.game.conventions.stocks
    for square in (small, large):
        m.update_index(square, ONE)
    return small, large


def spend_down(m: Moves, who: str, coins: int, dials: tuple[int, int]) -> bool:
    """The dials' indexes must not yet have been updated today."""
    for order in _orders(m.game, m.coins(who) - coins, *dials):
        m.update_index(order.square, order.at_index)
        m.stock_up(who, OTC_DESK)
        m.attempt("buy_shares", who, square=order.square, count=order.shares, otc_desk=True)
    return m.coins(who) == coins


def _orders(game: Stockboard, total: int, small: int, large: int) -> list[_Order]:
    def cost(square: int, count: int, index: int) -> int:
        base, curve = game.conventions.base(square), game.conventions.curve_shares
        return order_cost(base, index, shares_sold(game, square), curve, count)

    def index_for(square: int, count: int, amount: int) -> int:
        """The lowest index within today's reach at which the order costs `amount` or more."""
        now = game.stock(square).index
        reach = range(next_index(now, 0, ONE), next_index(now, 2 * now, ONE))
        return reach.start + bisect_left(reach, amount, key=lambda at: cost(square, count, at))

    bulk = total - cost(small, 1, game.stock(small).index)
    count = min(
        range(1, MAX_SHARES + 1), key=lambda n: abs(cost(large, n, game.stock(large).index) - bulk)
    )
    first = index_for(large, count, bulk)
    for index in range(first, first + _TRIES):
        rest = total - cost(large, count, index)
        if cost(small, 1, fine := index_for(small, 1, rest)) == rest:
            return [_Order(large, count, index), _Order(small, 1, fine)]
    return []
