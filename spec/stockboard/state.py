"""Everything that Stockboard remembers.

What time alone changes (decay, refills, level drops, the season) is worked out when it is read.
"""

from dataclasses import dataclass, field

from referee.extending import DAY, Model
from referee.spec.stockboard.parameters import ITEMS, ONE, SEASON_DAYS, Conventions

# Accounts that are not users. Being negative, they clash with no address.
VAULT, PAIR, FLAP = -1, -2, -3
DEAD = 0xDEAD
NEVER = -1


@dataclass(slots=True)
class Pawn:
    """What outlasts a season."""

    wallet: int = 0
    agent_id: int = 0
    nonce: int = 0
    target: int = 0  # The pending roll's block, or 0.
    roll_season: int = 0
    items: list[int] = field(default_factory=lambda: [0] * len(ITEMS))
    rebate_armed: bool = False
    shop_day: int = NEVER
    shop_buys: int = 0  # On `shop_day`.
    locked: int = 0
    counts_from: int = 0
    unlock_at: int = 0
    claimable: int = 0
    # Both are of the game's open day: only that day can have seen play.
    weight: int = 0
    rolls: int = 0


@dataclass(slots=True)
class Holding:
    """One pawn's shares of one stock, in units."""

    earning: int = 0
    pending: int = 0  # Bought on `bought_on`, and earning on any later day.
    bought_on: int = NEVER
    book: int = 0

    @property
    def units(self) -> int:
        return self.earning + self.pending


@dataclass(slots=True)
class Player:
    """A pawn in one season."""

    cash: int = 0  # Coins apart from `credit`. It is negative once rent has been spent.
    credit: int = 0  # The season's rent, times the credit scale.
    position: int = 0
    landed: bool = False
    built: bool = False
    saved_rolls: int = 0
    next_refill: int = 0
    delay: int = 0
    eligible: bool = False  # For prizes. Set when the season's last day is closed.
    holdings: dict[int, Holding] = field(default_factory=dict)  # By square.

    def holding(self, square: int) -> Holding:
        return self.holdings.get(square) or Holding()


@dataclass(slots=True)
class Stock:
    """A stock's square in one season."""

    index: int = ONE
    anchor: int = 0
    updated_on: int = NEVER
    level: int = 0  # As of `renewed_at`.
    renewed_at: int = 0
    banner_until: int = 0
    spend: dict[int, int] = field(default_factory=dict)  # By pawn. Void while the level is 0.


@dataclass(slots=True)
class Season:
    players: dict[int, Player] = field(default_factory=dict)  # By pawn, in order of joining.
    stocks: dict[int, Stock] = field(default_factory=dict)  # By square.
    minted: int = 0
    burned: int = 0
    pool: int = 0
    ranked: int = 0
    top: list[tuple[int, int]] = field(default_factory=list)  # (pawn, score), best first.
    prizes: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Price:
    """What the feed says for one id."""

    value: int = 0
    updated_at: int = 0
    fails: bool = False


@dataclass(kw_only=True)
class Stockboard(Model):
    token: int = 0
    quote: int = 0
    platform: int = 0
    conventions: Conventions = field(default_factory=Conventions)
    genesis: int = 0  # The midnight at which day 0 began.

    # The world outside the game.
    token_supply: int = 0
    prices: dict[int, Price] = field(default_factory=dict)
    agent_owners: dict[int, int] = field(default_factory=dict)

    pawns: dict[int, Pawn] = field(default_factory=dict)
    pawn_ids: dict[int, int] = field(default_factory=dict)  # By wallet.
    seasons: dict[int, Season] = field(default_factory=dict)
    finalized: int = 0  # Seasons are finalized in order, and this many are.

    open_day: int = 0
    reserve: int = 0
    rewards_owed: int = 0
    platform_owed: int = 0
    total_locked: int = 0
    game_burns: int = 0
    roll_ticket: int = 0
    shop_ticket: int = 0

    @property
    def day(self) -> int:
        return (self.now - self.genesis) // DAY

    @property
    def season_id(self) -> int:
        return season_of(self.day)

    @property
    def current(self) -> Season:
        return self.season(self.season_id)

    @property
    def pools(self) -> int:
        return sum(season.pool for season in self.seasons.values())

    def day_start(self, day: int) -> int:
        return self.genesis + day * DAY

    def season_end(self, season_id: int) -> int:
        """The first second that is no longer in it."""
        return self.day_start(season_id * SEASON_DAYS)

    # Unknown ids read as blanks, so that every guard can be evaluated on every call.
    def pawn_id(self, wallet: int) -> int:
        return self.pawn_ids.get(wallet, 0)

    def pawn(self, pawn_id: int) -> Pawn:
        return self.pawns.get(pawn_id) or Pawn()

    def season(self, season_id: int) -> Season:
        return self.seasons.get(season_id) or Season()

    def player(self, pawn_id: int) -> Player:
        return self.current.players.get(pawn_id) or Player()

    def stock(self, square: int) -> Stock:
        return self.current.stocks.get(square) or Stock()

    def has_joined(self, pawn_id: int) -> bool:
        return pawn_id in self.current.players

    # Effects write through these two, which keep the blank that they hand out.
    def stored_season(self, season_id: int) -> Season:
        return self.seasons.setdefault(season_id, Season())

    def stored_stock(self, square: int) -> Stock:
        return self.stored_season(self.season_id).stocks.setdefault(square, Stock())


def season_of(day: int) -> int:
    return day // SEASON_DAYS + 1
