"""The index M, which follows a stock's price."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import clamp, percent
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.money.feed import price_of, require_good
from referee.spec.stockboard.money.upkeep import admit_after_upkeep
from referee.spec.stockboard.parameters import INDEX_STEP_PERCENT, ONE
from referee.spec.stockboard.state import Stockboard

NOT_A_STOCK = Refusal(clauses.INDEX, "the square is not a stock")
ALREADY_UPDATED = Refusal(clauses.INDEX, "the index has been updated today")


def next_index(index: int, price: int, anchor: int) -> int:
    step = percent(index, INDEX_STEP_PERCENT)
    return clamp(price * ONE // anchor, index - step, index + step)


@SPEC.action("updateIndex(uint8 square)", "updates the index of square {square}", at=GAME)
def update_index(game: Stockboard, call: Call, square: int) -> None:
    """Take one step towards the price. M = 1 stands for the season's first price."""
    price, is_stock = price_of(game, square), game.conventions.is_stock(square)
    call.require(is_stock, NOT_A_STOCK)
    call.require(game.stock(square).updated_on != game.day, ALREADY_UPDATED)
    require_good(game, call, price, when=is_stock)
    admit_after_upkeep(game, call, clauses.INDEX)

    stock = game.stored_stock(square)
    if stock.anchor == 0:
        call.effect(clauses.INDEX_ANCHOR)
        stock.anchor = price.value
    else:
        index = next_index(stock.index, price.value, stock.anchor)
        call.effect(clauses.INDEX, index - stock.index)
        stock.index = index
    stock.updated_on = game.day
