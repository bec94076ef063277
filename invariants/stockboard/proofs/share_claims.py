"""The curve, decay, the cap of 30, and what buying and selling can gain."""

from collections.abc import Iterator
from typing import Any

from referee.extending import DAY, Inputs, Obligation, Step, between, implies
from referee.invariants.stockboard.proofs.any_state import PLAYER, THIS_SEASON, any_game, squares
from referee.invariants.stockboard.proofs.formulas import is_rounded_down
from referee.invariants.stockboard.proofs.state_invariants import invariants
from referee.invariants.stockboard.proofs.summaries import any_cost
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.parameters import ONE, SEASON_DAYS, Conventions
from referee.spec.stockboard.play import holdings, shares
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.state import Stockboard

CAP = "no_purchase_passes_30_shares"
NO_FREE_COINS = "buying_and_selling_mint_no_coins"


def curve(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    base, index, size = inputs.integer("base"), inputs.integer("index"), conventions.curve_shares
    sold, more = inputs.integer("sold"), inputs.integer("more sold")
    price = shares.share_price(base, index, sold, size)
    later = shares.share_price(base, index, sold + more, size)
    inputs.hint_product(base * index, more)
    scale = size * ONE * ONE
    excess = price * scale - base * index * (size * ONE + sold)
    yield Obligation("the price is the formula's, rounded up", between(0, excess, scale - 1))
    yield Obligation("it does not fall with supply", later >= price)


def one_more_share(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    base, index, size = inputs.integer("base"), inputs.integer("index"), conventions.curve_shares
    sold, count = inputs.integer("sold"), inputs.choice("count", range(30))
    fewer, more = (shares.order_cost(base, index, sold, size, each) for each in (count, count + 1))
    price = shares.share_price(base, index, sold + count * ONE, size)
    yield Obligation("each share is priced after the one before", more - fewer == price)


def one_day_of_decay(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    day = inputs.choice("day of the season", range(SEASON_DAYS - 1))
    game, units = _game_on(day, conventions, inputs), inputs.integer("units")
    factor, today = holdings.decay_today(game), holdings.live(game, units)
    game.now += DAY
    next_factor, tomorrow = holdings.decay_today(game), holdings.live(game, units)
    # The factor is rounded to 18 digits, and has fallen to no less than a third.
    slack = 100 + 100 * ((today + 1) * 3 // ONE + 2)
    yield Obligation("the factor starts at 1", day > 0 or factor == ONE)
    yield Obligation("the factor loses 8%", is_rounded_down(next_factor, factor, 92))
    yield Obligation("a holding never grows or turns negative", between(0, tomorrow, today))
    yield Obligation("a holding loses 8%", between(-slack, 100 * tomorrow - 92 * today, 100))


def purchase(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = _any_sound_game(conventions, inputs)
    square = inputs.choice("square", squares(conventions))
    player, wealth = game.player(PLAYER), _wealth(game)
    held = holdings.shares_of(game, player, square)
    count = _trade(inputs, game, "buy_shares", square)["count"]
    now_held = holdings.shares_of(game, player, square)
    yield Obligation("the order fits under 30 shares", held + count * ONE <= 30 * ONE, CAP)
    yield Obligation(
        "it adds that many, or 1 wei more", between(0, now_held - held - count * ONE, 1), CAP
    )
    rounding = _wealth(game) - wealth < holdings.decay_today(game)
    yield Obligation("a purchase gains under one unit of book", rounding, NO_FREE_COINS)


def sale(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game, (square, _) = _any_sound_game(conventions, inputs), squares(conventions)
    wealth = _wealth(game)
    _trade(inputs, game, "sell_shares", square)
    yield Obligation("a sale gains nothing", _wealth(game) <= wealth, NO_FREE_COINS)


def first_purchase(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game, (_, square) = _any_sound_game(conventions, inputs), squares(conventions)
    player = game.player(PLAYER)
    coins = coins_of(game, player)
    _trade(inputs, game, "buy_shares", square)
    book = holdings.live(game, player.holdings[square].book)
    gains_nothing = coins_of(game, player) + book <= coins
    yield Obligation("a first purchase is worth no more than it cost", gains_nothing, NO_FREE_COINS)


def sale_rate(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    book, in_full = inputs.integer("book"), inputs.flag("in full")
    proceeds = shares.sale_proceeds(book, in_full)
    yield Obligation("the Exchange pays all of the book", implies(in_full, proceeds == book))
    yield Obligation("elsewhere a sale pays 70%", in_full | is_rounded_down(proceeds, book, 70))


def _game_on(day: int, conventions: Conventions, inputs: Inputs) -> Stockboard:
    game = any_game(inputs, conventions)
    game.open_day = (THIS_SEASON - 1) * SEASON_DAYS + day
    inputs.assume(game.day == game.open_day)
    return game


def _any_sound_game(conventions: Conventions, inputs: Inputs) -> Stockboard:
    game = _game_on(inputs.choice("day of the season", range(SEASON_DAYS)), conventions, inputs)
    inputs.assume_all(invariants(game))
    return game


def _wealth(game: Stockboard) -> int:
    """Coins and unrounded book value, at the scale of units."""
    player = game.player(PLAYER)
    book = sum(holding.book for holding in player.holdings.values())
    return coins_of(game, player) * game.conventions.unit_scale + book * holdings.decay_today(game)


def _trade(inputs: Inputs, game: Stockboard, action: str, square: int) -> dict[str, Any]:
    """Gives its arguments."""
    with any_cost(inputs, game.conventions):
        step = Step(game, game).call(inputs, SPEC.actions[action], PLAYER, {"square": [square]})
    return step.arguments
