"""Shares and book value, which are stored as units so that decay need touch nothing."""

from itertools import accumulate

from referee.spec.stockboard.arithmetic import divide_up, percent
from referee.spec.stockboard.parameters import DECAY_KEEPS_PERCENT, ONE, SEASON_DAYS
from referee.spec.stockboard.state import Holding, Player, Stockboard


def decayed(decay: int) -> int:
    return percent(decay, DECAY_KEEPS_PERCENT)


# What is left of 1 on each day of a season.
DECAY = tuple(accumulate(range(SEASON_DAYS - 1), lambda decay, _: decayed(decay), initial=ONE))


def to_units(amount: int, decay: int, scale: int) -> int:
    return divide_up(amount * scale, decay)


def from_units(units: int, decay: int, scale: int) -> int:
    return units * decay // scale


def decay_today(game: Stockboard) -> int:
    return DECAY[game.day % SEASON_DAYS]


def units(game: Stockboard, amount: int) -> int:
    return to_units(amount, decay_today(game), game.conventions.unit_scale)


def live(game: Stockboard, units: int) -> int:
    return from_units(units, decay_today(game), game.conventions.unit_scale)


def earning_units(holding: Holding, day: int) -> int:
    return holding.earning + holding.pending * (holding.bought_on < day)


def mature(holding: Holding, day: int) -> None:
    """Leave as pending only what was bought on `day`."""
    earning = earning_units(holding, day)
    holding.earning, holding.pending = earning, holding.units - earning
    holding.bought_on = day


def holders(game: Stockboard, square: int) -> dict[int, Holding]:
    players = game.current.players.items()
    return {key: player.holdings[square] for key, player in players if square in player.holdings}


def shares_sold(game: Stockboard, square: int) -> int:
    return live(game, sum(holding.units for holding in holders(game, square).values()))


def shares_of(game: Stockboard, player: Player, square: int) -> int:
    return live(game, player.holding(square).units)


def book_of(game: Stockboard, player: Player, decay: int) -> int:
    scale = game.conventions.unit_scale
    return sum(from_units(holding.book, decay, scale) for holding in player.holdings.values())
