"""Which of the feed's prices the game believes."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.state import Price, Stockboard

FEED_FAILS = Refusal(clauses.GOOD_PRICE, "the feed fails")
ZERO_PRICE = Refusal(clauses.GOOD_PRICE, "the price is zero")
HUGE_PRICE = Refusal(clauses.GOOD_PRICE, "the price is too large")
STALE_PRICE = Refusal(clauses.GOOD_PRICE, "the price is too old")
FUTURE_PRICE = Refusal(clauses.GOOD_PRICE, "the price is dated in the future")


def price_of(game: Stockboard, feed: int) -> Price:
    return game.prices.get(feed) or Price()


def is_good(game: Stockboard, price: Price) -> bool:
    age = game.now - price.updated_at
    in_range = (price.value > 0) & (price.value < game.conventions.price_limit)
    return (not price.fails) & in_range & (age >= 0) & (age <= game.conventions.max_price_age)


def require_good(game: Stockboard, call: Call, price: Price, *, when: bool) -> None:
    """`is_good`, as one guard for each way in which a price can be bad."""
    age = game.now - price.updated_at
    call.require(not price.fails, FEED_FAILS, when=when)
    call.at_least(price.value, 1, ZERO_PRICE, when=when)
    call.at_most(price.value, game.conventions.price_limit - 1, HUGE_PRICE, when=when)
    call.at_most(age, game.conventions.max_price_age, STALE_PRICE, when=when)
    call.at_least(age, 0, FUTURE_PRICE, when=when)
