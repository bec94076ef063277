"""Burn tickets: what they cost, and burning them."""

from typing import NamedTuple

from referee.extending import Call
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import clamp, divide_up
from referee.spec.stockboard.money.feed import is_good, price_of
from referee.spec.stockboard.money.release import Closing
from referee.spec.stockboard.parameters import (
    MAX_TICKET_WORTH,
    MIN_TICKET_WORTH,
    ONE,
    QUOTE_FEED,
    TICKETS_PER_REWARD,
    TOKEN_FEED,
    Conventions,
)
from referee.spec.stockboard.state import DEAD, Stockboard


class Tickets(NamedTuple):
    """Prices in the game token. `worth` is a roll ticket's in BNB, or 0 if they are old prices."""

    roll: int
    shop: int
    worth: int = 0


def ticket_worth(per_roll: int, quote_rate: int) -> int:
    worth = per_roll * quote_rate // ONE // TICKETS_PER_REWARD
    return clamp(worth, MIN_TICKET_WORTH, MAX_TICKET_WORTH)


def in_tokens(worth: int, token_rate: int) -> int:
    return divide_up(worth * ONE, token_rate)


def ticket_prices(conventions: Conventions, worth: int, token_rate: int) -> Tickets:
    roll = in_tokens(worth, token_rate)
    return Tickets(roll, max(roll, in_tokens(conventions.shop_ticket_worth, token_rate)), worth)


def launch(game: Stockboard) -> None:
    """Set the prices of the first day."""
    token_rate = price_of(game, TOKEN_FEED).value
    game.roll_ticket, game.shop_ticket, _ = ticket_prices(
        game.conventions, MIN_TICKET_WORTH, token_rate
    )


def plan_tickets(game: Stockboard, yesterday: Closing) -> Tickets:
    quote, token = price_of(game, QUOTE_FEED), price_of(game, TOKEN_FEED)
    if (yesterday.rolls > 0) & is_good(game, quote) & is_good(game, token):
        worth = ticket_worth(yesterday.per_roll, quote.value)
        return ticket_prices(game.conventions, worth, token.value)
    return Tickets(game.roll_ticket, game.shop_ticket)


def set_tickets(game: Stockboard, call: Call, tickets: Tickets) -> None:
    game.roll_ticket, game.shop_ticket, worth = tickets
    if worth == 0:
        call.effect(clauses.TICKETS_STAY)
        return

    call.effect(clauses.TICKET_PRICE, worth)
    call.effect(clauses.SHOP_TICKET_FLOOR, when=tickets.shop == tickets.roll)
    call.effect(clauses.SHOP_TICKET_PRICE, when=tickets.shop > tickets.roll)
    call.rounds(clauses.TICKET_ROUNDING, tickets.roll, dust=1)


def burn_tickets(game: Stockboard, call: Call, amount: int) -> None:
    game.game_burns += amount
    game.ledger.move(game.token, call.sender, DEAD, amount)
