"""Stockboard's numbers: constants where the rules publish them, parameters where we chose."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from referee.extending import BPS, DAY, HOUR, Seconds, Unit

# One coin, one share, one token, and an index of 1.
ONE = 10**18
Coins = Annotated[int, Unit("wei", (("coins", ONE), ("coin", ONE), ("wei", 1)))]
Tokens = Annotated[int, Unit("wei", (("tokens", ONE), ("token", ONE), ("wei", 1)))]

SQUARES = 40
GROUP_SIZE = 4
# Cheapest first, as they lie on the board.
TICKERS = (
    *("GMEB", "AMCB", "DJTB", "HOODB"),
    *("SPYB", "QQQB", "EWYB", "SQQQB"),
    *("FXIon", "BILIon", "wTCENTx", "BABAB"),
    *("FLNCB", "wXIAOx", "SPCXB", "TSLAB"),
    *("NFLXB", "GOOGLB", "MSFTB", "AAPLB"),
    *("AGPUB", "SOXLB", "SKHYB", "NVDAB"),
    *("CYPHB", "BMNRB", "MSTRB", "BNCB"),
)

STARTING_COINS = 1_500 * ONE
SALARY = 200 * ONE
COIN_CARDS = 12
WORST_CARD, BEST_CARD = -150 * ONE, 200 * ONE
TAX_PERCENT = 10
MAX_TAX = 300 * ONE
HALT_DELAY = 2 * HOUR
EARNINGS = 150 * ONE
DIVIDEND_BPS = 300
GROUP_DIVIDEND_BPS = 100
MAX_DIVIDEND_GROUPS = 3

REFILL = 2 * HOUR
MAX_SAVED_ROLLS = 3
TARGET_BLOCKS = 2

MAX_SHARES = 30
DECAY_KEEPS_PERCENT = 92
SALE_PERCENT = 70
INDEX_STEP_PERCENT = 10

STREET_LEVEL, STREET_BPS = 1, 12_000
SKYLINE_LEVEL, SKYLINE_BPS = 3, 14_000
MULTIPLIER_SCALE = BPS**3
MAX_MULTIPLIER = 4 * MULTIPLIER_SCALE
BUILDERS_PERCENT = 30
LEVEL_LIFE = 7 * DAY

ITEMS = (
    "Fee Rebate",
    "Gas Rebate",
    "Fast Block",
    "Limit Order",
    "OTC Desk",
    "Exchange Pass",
    "Unjail",
)
FEE_REBATE, GAS_REBATE, FAST_BLOCK, LIMIT_ORDER, OTC_DESK, EXCHANGE_PASS, UNJAIL = range(len(ITEMS))
CARD_ITEMS = (FEE_REBATE, GAS_REBATE, FAST_BLOCK, LIMIT_ORDER)
LUCKY_ITEMS = (OTC_DESK, EXCHANGE_PASS, UNJAIL)
CARDS = COIN_CARDS + len(CARD_ITEMS)
# A quarter of the draws give an item.
LUCKS = 4 * len(LUCKY_ITEMS)
MAX_ITEMS = 10
MAX_SHOP_BUYS = 3

SEASON_DAYS = 14
JOIN_TICKETS = 10
SCORE_BOOK_PERCENT = 70
TOP = 50

TRADE_TAX_PERCENT = 2
FLAP_PERCENT = 10
PLATFORM_PERCENT = 10
RELEASE_PERCENT = 20
LANDLORDS_PERCENT, ACTIVE_PERCENT, SEASON_PERCENT = 55, 28, 17

TICKETS_PER_REWARD = 4
MIN_TICKET_WORTH, MAX_TICKET_WORTH = 2 * 10**12, 10**14

LOCK_WAIT = 3 * DAY
UNLOCK_WAIT = 7 * DAY

# The feed's ids for the two tokens. A stock's id is its square.
QUOTE_FEED, TOKEN_FEED = 100, 101
AGENTS_PER_PAGE = 10

_BASES = tuple((10 + 2 * stock) * ONE for stock in range(len(TICKERS)))
_AT_LEAST_ONE = (
    "curve_shares",
    "unit_scale",
    "credit_scale",
    "build_price_factor",
    "renewal_price_factor",
    "banner_seconds",
    "hash_window",
    "shop_ticket_worth",
    "price_limit",
    "days_per_upkeep",
    "ranking_page",
    "lock_threshold",
)


@dataclass(frozen=True)
class Conventions:
    """Where an implementation may differ from ours and still keep the published rules."""

    chance_squares: tuple[int, ...] = (3, 18, 34)
    tax_squares: tuple[int, ...] = (6, 26)
    halt_square: int = 10
    earnings_squares: tuple[int, ...] = (12, 30)
    dividend_squares: tuple[int, ...] = (15, 37)
    exchange_square: int = 20
    card_coins: tuple[Coins, ...] = tuple(
        coins * ONE for coins in (-150, -100, -75, -50, -25, 25, 50, 75, 100, 125, 150, 200)
    )

    starting_rolls: int = 1
    hash_window: int = 256

    base_coins: tuple[Coins, ...] = _BASES
    rent_base_coins: tuple[Coins, ...] = _BASES
    curve_shares: int = 100
    unit_scale: int = 10**27
    credit_scale: int = 10**45

    level_bps: tuple[int, ...] = (10_000, 12_500, 15_000, 20_000, 25_000)
    build_price_factor: int = 5
    renewal_price_factor: int = 1
    banner_bps: int = 12_000
    banner_seconds: Seconds = DAY

    fee_rebate_percent: int = 50
    limit_order_percent: int = 10
    shop_ticket_worth: int = 10**13

    max_price_age: Seconds = DAY
    price_limit: int = 2**128
    days_per_upkeep: int = 32
    ranking_page: int = 10
    prize_weights: tuple[int, ...] = tuple(range(TOP, 0, -1))
    lower_id_wins_tie: bool = True
    lock_threshold: Tokens = 10_000 * ONE

    def __post_init__(self) -> None:
        lengths = {
            "chance_squares": 3,
            "tax_squares": 2,
            "earnings_squares": 2,
            "dividend_squares": 2,
            "card_coins": COIN_CARDS,
            "base_coins": len(TICKERS),
            "rent_base_coins": len(TICKERS),
            "prize_weights": TOP,
        }
        for name, length in lengths.items():
            if len(getattr(self, name)) != length:
                raise ValueError(f"{name} needs {length} values")
        if len(self.stocks) != len(TICKERS):
            raise ValueError("the special squares must all differ, and lie between 1 and 39")
        for name in _AT_LEAST_ONE:
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1")
        if len(self.level_bps) <= SKYLINE_LEVEL:
            raise ValueError(f"level_bps must reach level {SKYLINE_LEVEL}")
        for name in ("base_coins", "rent_base_coins", "level_bps", "prize_weights"):
            if min(getattr(self, name)) < 1:
                raise ValueError(f"each of {name} must be at least 1")
        if max(self.base_coins) != self.base_coins[-1]:
            raise ValueError(f"base_coins must make {TICKERS[-1]}, the last stock, the dearest")
        if not all(WORST_CARD <= coins <= BEST_CARD for coins in self.card_coins):
            raise ValueError("card_coins must lie between -150 and 200 coins")
        for name, most in (
            ("starting_rolls", MAX_SAVED_ROLLS),
            ("fee_rebate_percent", 100),
            ("limit_order_percent", 100),
        ):
            if not 0 <= getattr(self, name) <= most:
                raise ValueError(f"{name} must lie between 0 and {most}")
        for name, least in (("banner_bps", BPS), ("max_price_age", 0)):
            if getattr(self, name) < least:
                raise ValueError(f"{name} cannot be below {least}")

    @cached_property
    def stocks(self) -> tuple[int, ...]:
        """The squares that are stocks, in board order."""
        special = {
            *self.chance_squares,
            *self.tax_squares,
            *self.earnings_squares,
            *self.dividend_squares,
            self.halt_square,
            self.exchange_square,
        }
        return tuple(square for square in range(1, SQUARES) if square not in special)

    @cached_property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        starts = range(0, len(self.stocks), GROUP_SIZE)
        return tuple(self.stocks[start : start + GROUP_SIZE] for start in starts)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {square: number for number, square in enumerate(self.stocks)}

    @property
    def top_level(self) -> int:
        return len(self.level_bps) - 1

    def is_stock(self, square: int) -> bool:
        return square in self._numbers

    def base(self, square: int) -> int:
        """0 if the square is no stock, so that every guard can be evaluated on every call."""
        return self.base_coins[self._numbers[square]] if self.is_stock(square) else 0

    def rent_base(self, square: int) -> int:
        return self.rent_base_coins[self._numbers[square]]

    def group_of(self, square: int) -> tuple[int, ...]:
        return self.groups[self._numbers[square] // GROUP_SIZE]
