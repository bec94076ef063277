"""Buying shares on the curve, and selling them at book value."""

from referee.extending import BYTE, FLAG, NUMBER, Call, Kind, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import divide_up, percent
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import require_free
from referee.spec.stockboard.money.upkeep import admit_player
from referee.spec.stockboard.parameters import (
    EXCHANGE_PASS,
    LIMIT_ORDER,
    MAX_SHARES,
    ONE,
    OTC_DESK,
    SALE_PERCENT,
)
from referee.spec.stockboard.play.coins import burn, coins_of, mint
from referee.spec.stockboard.play.holdings import (
    decay_today,
    live,
    mature,
    shares_of,
    shares_sold,
    units,
)
from referee.spec.stockboard.state import Holding, Player, Stockboard

NOT_A_STOCK = Refusal(clauses.BUY, "the square is not a stock")
NOT_THERE = Refusal(clauses.BUY, "the caller has not landed on that square")
NO_OTC_DESK = Refusal(clauses.OTC_DESK, "the caller has no OTC Desk")
NO_LIMIT_ORDER = Refusal(clauses.LIMIT_ORDER, "the caller has no Limit Order")
NO_SHARES = Refusal(clauses.EMPTY_CALLS, "the number of shares is zero")
OVER_THE_CAP = Refusal(clauses.SHARE_CAP, "the holding would be above 30 shares")
TOO_DEAR = Refusal(clauses.PRICE_LIMITS, "the cost is above the caller's limit")
CANNOT_PAY = Refusal(clauses.NO_DEBT, "the cost is above the caller's coins")
NOT_HELD = Refusal(clauses.SELL, "the caller holds fewer shares")
FRACTION = Refusal(clauses.SALE_TERMS, "the sale is neither of whole shares nor of all")
NO_PASS = Refusal(clauses.EXCHANGE_PASS, "the caller has no Exchange Pass")
TOO_CHEAP = Refusal(clauses.PRICE_LIMITS, "the proceeds are below the caller's limit")

_PURCHASE = {
    "square": BYTE,
    "count": NUMBER,
    "max_cost": Kind("coins").optional("for at most {max_cost}"),
    "limit_order": FLAG.optional("with a Limit Order"),
    "otc_desk": FLAG.optional("with an OTC Desk"),
}
_SALE = {
    "square": BYTE,
    "shares": Kind("shares"),
    "min_proceeds": Kind("coins").optional("for at least {min_proceeds}"),
    "exchange_pass": FLAG.optional("with an Exchange Pass"),
}


def share_price(base: int, index: int, sold: int, curve_shares: int) -> int:
    return divide_up(base * index * (curve_shares * ONE + sold), curve_shares * ONE * ONE)


def order_cost(base: int, index: int, sold: int, curve_shares: int, count: int) -> int:
    return sum(share_price(base, index, sold + each * ONE, curve_shares) for each in range(count))


def discounted(cost: int, rate: int) -> int:
    return cost - percent(cost, rate)


def cost_of(game: Stockboard, square: int, count: int, limit_order: bool) -> int:
    conventions, index = game.conventions, game.stock(square).index
    sold = shares_sold(game, square)
    cost = order_cost(conventions.base(square), index, sold, conventions.curve_shares, count)
    return discounted(cost, conventions.limit_order_percent) if limit_order else cost


def room_for(held: int) -> int:
    """How many whole shares fit under the cap."""
    return (MAX_SHARES * ONE - held) // ONE


def stands_on(player: Player, square: int) -> bool:
    return player.landed & (player.position == square)


@SPEC.action(
    "buyShares(uint8 square, uint256 count, uint256 max_cost, bool limit_order, bool otc_desk)",
    "buys {count} of square {square}'s shares",
    at=GAME,
    steps=_PURCHASE,
)
def buy_shares(
    game: Stockboard,
    call: Call,
    square: int,
    count: int,
    max_cost: int,
    limit_order: bool,
    otc_desk: bool,
) -> None:
    """Buy whole shares of the square underfoot, or of any with an OTC Desk."""
    pawn_id, playing = require_free(game, call)
    pawn, player = game.pawn(pawn_id), game.player(pawn_id)
    held = shares_of(game, player, square)
    # An order above the cap is refused whatever it costs, so the sum need not be longer.
    cost = cost_of(game, square, min(count, MAX_SHARES), limit_order)
    call.require(game.conventions.is_stock(square), NOT_A_STOCK)
    call.require(stands_on(player, square) | otc_desk, NOT_THERE, when=playing)
    call.require(pawn.items[OTC_DESK] > 0, NO_OTC_DESK, when=otc_desk)
    call.require(pawn.items[LIMIT_ORDER] > 0, NO_LIMIT_ORDER, when=limit_order)
    call.at_least(count, 1, NO_SHARES)
    call.at_most(count, room_for(held), OVER_THE_CAP)
    call.at_most(cost, max_cost, TOO_DEAR)
    call.at_most(cost, coins_of(game, player), CANNOT_PAY, when=playing)
    admit_player(game, call, clauses.BUY)

    call.effect(clauses.SHARE_PRICE, cost)
    call.effect(clauses.BUY, count)
    call.effect(clauses.CURVE_TERMS, cost, when=count > 1)
    call.effect(clauses.LIMIT_ORDER, cost, when=limit_order)
    call.effect(clauses.OTC_DESK, cost, when=otc_desk)
    call.rounds(clauses.SHARE_ROUNDING, cost, dust=count)

    holding = player.holdings.setdefault(square, Holding())
    mature(holding, game.day)
    holding.pending += units(game, count * ONE)
    holding.book += units(game, cost)
    burn(game, player, cost)
    pawn.items[LIMIT_ORDER] -= limit_order
    pawn.items[OTC_DESK] -= otc_desk


def units_sold(holding: Holding, shares: int, decay: int, scale: int) -> tuple[int, int]:
    """The share units and the book units that a sale removes."""
    if shares >= holding.units * decay // scale:
        return holding.units, holding.book
    removed = shares * scale // decay
    return removed, holding.book * removed // holding.units


def sale_proceeds(book: int, in_full: bool) -> int:
    return book if in_full else percent(book, SALE_PERCENT)


def proceeds_of(
    game: Stockboard, player: Player, square: int, shares: int, exchange_pass: bool
) -> int:
    scale = game.conventions.unit_scale
    _, book = units_sold(player.holding(square), shares, decay_today(game), scale)
    in_full = exchange_pass | stands_on(player, game.conventions.exchange_square)
    return sale_proceeds(live(game, book), in_full)


@SPEC.action(
    "sellShares(uint8 square, uint256 shares, uint256 min_proceeds, bool exchange_pass)",
    "sells {shares} of square {square}",
    at=GAME,
    steps=_SALE,
)
def sell_shares(
    game: Stockboard, call: Call, square: int, shares: int, min_proceeds: int, exchange_pass: bool
) -> None:
    """Sell shares back to the bank, from anywhere."""
    pawn_id, playing = require_free(game, call)
    pawn, player = game.pawn(pawn_id), game.player(pawn_id)
    held = shares_of(game, player, square)
    proceeds = proceeds_of(game, player, square, shares, exchange_pass)
    call.require(shares > 0, NO_SHARES)
    call.at_most(shares, held, NOT_HELD, when=playing)
    call.require(shares % ONE == 0, FRACTION, when=shares < held)
    call.require(pawn.items[EXCHANGE_PASS] > 0, NO_PASS, when=exchange_pass)
    call.at_least(proceeds, min_proceeds, TOO_CHEAP)
    admit_player(game, call, clauses.SELL)

    holding, day = player.holdings[square], game.day
    on_exchange = stands_on(player, game.conventions.exchange_square)
    call.effect(clauses.SELL, proceeds, when=not (on_exchange | exchange_pass))
    call.effect(clauses.EXCHANGE, proceeds, when=on_exchange)
    call.effect(clauses.EXCHANGE_PASS, proceeds, when=exchange_pass)
    call.rounds(clauses.SHARE_ROUNDING, proceeds, dust=1)

    removed, book = units_sold(holding, shares, decay_today(game), game.conventions.unit_scale)
    mature(holding, day)
    from_pending = min(removed, holding.pending)
    holding.pending -= from_pending
    holding.earning -= removed - from_pending
    holding.book -= book
    mint(game, player, proceeds)
    pawn.items[EXCHANGE_PASS] -= exchange_pass
