"""The records that Stockboard's events add up to, and what time alone does to them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from referee.spec.stockboard.parameters import ITEMS, LEVEL_LIFE, MAX_SAVED_ROLLS, ONE, REFILL


@dataclass(slots=True)
class Holding:
    """In units, as written on `day`."""

    earning: int
    pending: int
    book: int
    day: int

    def earning_on(self, day: int) -> int:
        return self.earning + self.pending if day > self.day else self.earning


@dataclass(slots=True)
class Seat:
    """One pawn in one season. `purse` leaves out rent received, so it can be negative."""

    purse: int = 0
    credit: int = 0
    position: int = 0
    landed: bool = False
    built: bool = False
    saved_rolls: int = 0
    next_refill: int = 0
    delay: int = 0
    holdings: dict[int, Holding] = field(default_factory=dict)
    # Eligible as the season's last day ended.
    contends: bool = False

    def rolls_at(self, now: int) -> tuple[int, int]:
        """The saved rolls, and the time of the next refill."""
        if self.saved_rolls >= MAX_SAVED_ROLLS or now < self.next_refill:
            return self.saved_rolls, self.next_refill
        added = (now - self.next_refill) // REFILL + 1
        if self.saved_rolls + added >= MAX_SAVED_ROLLS:
            return MAX_SAVED_ROLLS, 0
        return self.saved_rolls + added, self.next_refill + added * REFILL


@dataclass(slots=True)
class Square:
    """One stock in one season."""

    index: int = ONE
    anchor: int = 0
    indexed_on: int | None = None
    level: int = 0
    renewed_at: int = 0
    banner_until: int = 0
    holdings: dict[int, Holding] = field(default_factory=dict)
    spend: Counter[int] = field(default_factory=Counter)

    def level_at(self, now: int) -> int:
        return max(self.level - (now - self.renewed_at) // LEVEL_LIFE, 0)

    def drops_at(self, now: int) -> int:
        level = self.level_at(now)
        return self.renewed_at + (self.level - level + 1) * LEVEL_LIFE if level else 0


@dataclass(slots=True)
class Season:
    # By pawn, in order of joining.
    seats: dict[int, Seat] = field(default_factory=dict)
    squares: defaultdict[int, Square] = field(default_factory=lambda: defaultdict(Square))
    minted: int = 0
    burned: int = 0
    # Credit that rounding gave to nobody.
    lost_credit: int = 0
    pool: int = 0
    ranked: int = 0
    finalized: bool = False
    # (pawn, score, prize), best first.
    awards: list[tuple[int, int, int]] = field(default_factory=list)


@dataclass(slots=True)
class Pawn:
    """What outlasts a season."""

    wallet: int = 0
    agent_id: int = 0
    nonce: int = 0
    target: int = 0
    committed_in: int = 0
    rebate_armed: bool = False
    shopped_on: int | None = None
    shop_buys: int = 0
    items: list[int] = field(default_factory=lambda: [0] * len(ITEMS))
    locked: int = 0
    counts_from: int = 0
    unlock_at: int = 0
    claimable: int = 0

    def may_withdraw(self, now: int) -> bool:
        return 0 < self.unlock_at <= now
