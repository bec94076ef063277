"""How high a square stands now, since its levels fall with time alone."""

from referee.spec.stockboard.parameters import LEVEL_LIFE
from referee.spec.stockboard.state import Stock


def drops(stock: Stock, now: int) -> int:
    return (now - stock.renewed_at) // LEVEL_LIFE


def level_of(stock: Stock, now: int) -> int:
    left = stock.level - drops(stock, now)
    return left * (left > 0)


def next_drop(stock: Stock, now: int) -> int:
    if level_of(stock, now) == 0:
        return 0
    return stock.renewed_at + (drops(stock, now) + 1) * LEVEL_LIFE


def builders(stock: Stock, now: int) -> dict[int, int]:
    """What each pawn has spent on the levels that stand."""
    return stock.spend if level_of(stock, now) > 0 else {}
