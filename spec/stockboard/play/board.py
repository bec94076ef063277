"""Moving, and what each square does."""

from referee.extending import BPS, Call
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import percent
from referee.spec.stockboard.parameters import (
    CARD_ITEMS,
    COIN_CARDS,
    DIVIDEND_BPS,
    EARNINGS,
    GAS_REBATE,
    GROUP_DIVIDEND_BPS,
    LUCKY_ITEMS,
    MAX_DIVIDEND_GROUPS,
    MAX_TAX,
    SALARY,
    SQUARES,
    TAX_PERCENT,
    UNJAIL,
)
from referee.spec.stockboard.play.coins import burn, coins_of, mint
from referee.spec.stockboard.play.holdings import book_of, decay_today, shares_of
from referee.spec.stockboard.play.items import draw_item
from referee.spec.stockboard.play.rent import charge_rent
from referee.spec.stockboard.play.saved_rolls import bucket_of, halted, store
from referee.spec.stockboard.state import Pawn, Player, Stockboard


def tax_on(coins: int) -> int:
    return min(percent(coins, TAX_PERCENT), MAX_TAX)


def dividend_on(book: int, groups: int) -> int:
    return book * (DIVIDEND_BPS + GROUP_DIVIDEND_BPS * min(groups, MAX_DIVIDEND_GROUPS)) // BPS


def complete_groups(game: Stockboard, player: Player) -> int:
    return sum(
        all(shares_of(game, player, square) > 0 for square in group)
        for group in game.conventions.groups
    )


def move(game: Stockboard, call: Call, pawn_id: int, steps: int, card: int, luck: int) -> None:
    pawn, player, conventions = game.pawns[pawn_id], game.player(pawn_id), game.conventions
    wraps = player.position + steps >= SQUARES
    player.position = square = (player.position + steps) % SQUARES
    player.landed = True
    call.effect(clauses.MOVE)
    if wraps:
        mint(game, player, SALARY)
        call.effect(clauses.SALARY)

    if square in conventions.chance_squares:
        draw_card(game, call, pawn, player, card)
    elif square in conventions.tax_squares:
        pay_tax(game, call, pawn, player)
    elif square == conventions.halt_square:
        halt(game, call, pawn, player)
    elif square in conventions.earnings_squares:
        pay_earnings(game, call, pawn, player, luck)
    elif square in conventions.dividend_squares:
        pay_dividend(game, call, player)
    elif conventions.is_stock(square):
        charge_rent(game, call, pawn_id, square)


def draw_card(game: Stockboard, call: Call, pawn: Pawn, player: Player, card: int) -> None:
    call.effect(clauses.DECK)
    if card >= COIN_CARDS:
        call.effect(clauses.CHANCE)
        draw_item(call, pawn, CARD_ITEMS[card - COIN_CARDS])
    elif (coins := game.conventions.card_coins[card]) >= 0:
        call.effect(clauses.CHANCE, coins)
        mint(game, player, coins)
    else:
        loss = min(-coins, coins_of(game, player))
        call.effect(clauses.CHANCE, loss)
        burn(game, player, loss)


def pay_tax(game: Stockboard, call: Call, pawn: Pawn, player: Player) -> None:
    tax, has_rebate = tax_on(coins_of(game, player)), pawn.items[GAS_REBATE] > 0
    if has_rebate & (tax > 0):
        pawn.items[GAS_REBATE] -= 1
        call.effect(clauses.GAS_REBATE)
        return
    burn(game, player, tax)
    call.effect(clauses.TAX, tax)


def halt(game: Stockboard, call: Call, pawn: Pawn, player: Player) -> None:
    if pawn.items[UNJAIL] > 0:
        pawn.items[UNJAIL] -= 1
        call.effect(clauses.UNJAIL)
        return
    store(player, halted(bucket_of(game, player)))
    call.effect(clauses.HALT)


def pay_earnings(game: Stockboard, call: Call, pawn: Pawn, player: Player, luck: int) -> None:
    mint(game, player, EARNINGS)
    call.effect(clauses.EARNINGS)
    if luck < len(LUCKY_ITEMS):
        draw_item(call, pawn, LUCKY_ITEMS[luck])


def pay_dividend(game: Stockboard, call: Call, player: Player) -> None:
    groups = complete_groups(game, player)
    dividend = dividend_on(book_of(game, player, decay_today(game)), groups)
    mint(game, player, dividend)
    call.effect(clauses.DIVIDEND, dividend)
