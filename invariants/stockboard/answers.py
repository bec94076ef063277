"""The words of each reader view by name, leaving out the block number that leads them all."""

from typing import NamedTuple

from referee.invariants.monitor import Values
from referee.spec.stockboard.parameters import AGENTS_PER_PAGE, ITEMS, TOP


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}[{index}]" for index in range(count)]


WORDS = {
    "feedCursor": ["day", "season", "openDay", "seq"],
    "boardSnapshot": [
        *("pawns", "entrants", "coinsMinted", "coinsBurned", "rollTicket", "shopTicket"),
        *("gameBurns", "deadBalance", "circulating", "reserve", "seasonPools", "rewardsOwed"),
        *("platformOwed", "totalLocked"),
    ],
    "agentSnapshot": [
        *("wallet", "agentId", "joined", "coins", "book", "score", "position", "landed", "built"),
        *("savedRolls", "nextRefill", "delay", "nonce", "target", "rebateArmed", "shopBuysToday"),
        *_numbered("items", len(ITEMS)),
        *("locked", "countsFrom", "unlockAt", "claimable"),
    ],
    "propertySnapshot": [
        *("index", "anchor", "sold", "earning", "level", "dropsAt", "bannerUntil", "mult"),
        *("price", "rent", "shares", "earningShares", "book", "builderSpend"),
    ],
    "agentsPage": [
        word for name in ("wallets", "coins", "scores") for word in _numbered(name, AGENTS_PER_PAGE)
    ],
    "seasonTop": [
        *("pool", "entrants", "ranked", "finalized"),
        *(word for name in ("pawns", "scores", "prizes") for word in _numbered(name, TOP)),
    ],
    "todo": [
        *("daysToClose", "uncollectedTax", "seasonToFinalize", "indexesDue", "roll"),
        "canWithdrawLock",
    ],
}


class Cursor(NamedTuple):
    day: int
    season: int
    open_day: int
    seq: int


class Board(NamedTuple):
    pawns: int
    entrants: int
    coins_minted: int
    coins_burned: int
    roll_ticket: int
    shop_ticket: int
    game_burns: int
    dead_balance: int
    circulating: int
    reserve: int
    season_pools: int
    rewards_owed: int
    platform_owed: int
    total_locked: int

    @property
    def quote_booked(self) -> int:
        """All the quote stock that has been given a purpose."""
        return self.reserve + self.season_pools + self.rewards_owed + self.platform_owed


class Agent(NamedTuple):
    """The words of `agentSnapshot` that bear on money."""

    wallet: int
    coins: int
    book: int
    score: int
    locked: int
    counts_from: int
    unlock_at: int
    claimable: int

    @classmethod
    def of(cls, answer: Values) -> "Agent":
        return cls(answer[0], *answer[3:6], *answer[-4:])
