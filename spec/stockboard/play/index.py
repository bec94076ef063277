"""The index M, which follows a stock's price."""

from referee.spec.call import Call
from referee.spec.clauses import Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import clamp, percent
from referee.spec.stockboard.money.feed import price_of, require_good
from referee.spec.stockboard.money.upkeep import admit_after_upkeep, plan_upkeep
from referee.spec.stockboard.parameters import INDEX_STEP_PERCENT, ONE
from referee.spec.stockboard.state import Stockboard

NOT_A_STOCK = Refusal(clauses.INDEX, "the square is not a stock")
ALREADY_UPDATED = Refusal(clauses.INDEX, "the index has been updated today")


def next_index(index: int, price: int, anchor: int) -> int:
    step = percent(index, INDEX_STEP_PERCENT)
    return clamp(price * ONE // anchor, index - step, index + step)


def update_index(game: Stockboard, call: Call, square: int) -> None:
    """Take one step towards the price. M = 1 stands for the season's first price."""
    price, is_stock = price_of(game, square), game.conventions.is_stock(square)
    call.require(is_stock, NOT_A_STOCK)
    call.require(game.stock(square).updated_on != game.day, ALREADY_UPDATED)
    require_good(game, call, price, when=is_stock)
    admit_after_upkeep(game, call, clauses.INDEX, plan_upkeep(game))

    stock = game.stored_stock(square)
    idle_days, stock.updated_on = game.day - stock.updated_on, game.day
    if stock.anchor == 0:
        stock.anchor = price.value
        call.effect(clauses.INDEX_ANCHOR, case="the first price")
        return

    before, wanted = stock.index, price.value * ONE // stock.anchor
    stock.index = next_index(before, price.value, stock.anchor)
    held = stock.index != wanted
    call.effect(clauses.INDEX, stock.index - before, "follows", when=stock.index == wanted)
    call.effect(clauses.INDEX, case="held going up", when=stock.index < wanted)
    call.effect(clauses.INDEX, case="held going down", when=stock.index > wanted)
    call.effect(clauses.INDEX_ANCHOR, case="one step after idle days", when=held & (idle_days > 1))
    call.effect(clauses.INDEX_ANCHOR, case="a second step", when=held & (before != ONE))
