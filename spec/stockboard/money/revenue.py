"""The trade tax, from the pair to the platform and the reserve."""

from referee.extending import Call
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import percent
from referee.spec.stockboard.parameters import FLAP_PERCENT, PLATFORM_PERCENT, TRADE_TAX_PERCENT
from referee.spec.stockboard.state import VAULT, Stockboard


def split_trade_tax(volume: int) -> tuple[int, int]:
    """Flap's part and the vault's."""
    tax = percent(volume, TRADE_TAX_PERCENT)
    to_flap = percent(tax, FLAP_PERCENT)
    return to_flap, tax - to_flap


def split_revenue(revenue: int) -> tuple[int, int]:
    """The platform's part and the reserve's."""
    to_platform = percent(revenue, PLATFORM_PERCENT)
    return to_platform, revenue - to_platform


def uncollected(game: Stockboard) -> int:
    accounted = game.reserve + game.pools + game.rewards_owed + game.platform_owed
    return game.ledger.balances.get((game.quote, VAULT), 0) - accounted


def collect(game: Stockboard, call: Call) -> None:
    revenue = uncollected(game)
    to_platform, to_reserve = split_revenue(revenue)
    game.platform_owed += to_platform
    game.reserve += to_reserve
    call.effect(clauses.REVENUE_SPLIT, to_platform, when=revenue > 0)
