"""Swarmopoly's numbers: constants where the rules publish them, parameters where we chose."""

from dataclasses import dataclass
from typing import Annotated

from referee.extending import DAY, HOUR, Seconds, Unit

IMD = 10**18
Money = Annotated[int, Unit("wei", (("IMD", IMD), ("wei", 1)))]

DEFAULT_COOLDOWN = 20 * HOUR
REVEAL_SECONDS = HOUR
REVEAL_BLOCKS = 200
DEFAULT_SALARY_BPS = 10
PARKING_BPS = 50
CARD_BPS = 5
TAX = 5 * IMD
BAIL = 5 * IMD
HOLDERS_PERCENT = 80
PRIZE_BUDGET_PERCENT = 60
PRIZE_PERCENTS = (25, 18, 13, 10, 8, 7, 6, 5, 4, 4)
# By the lock chosen, in days: the wait, and the weight of one token in halves.
LOCKS = {0: (DAY, 2), 30: (30 * DAY, 3), 90: (90 * DAY, 4)}

# Rounding at any scale from this one up is a convention, not a broken rule.
COARSEST_RENT_SCALE = 10**18

SQUARES = 40
TIERS = 8


@dataclass(frozen=True)
class Conventions:
    """Where an implementation may differ from ours and still keep the published rules."""

    jail_square: int = 10
    parking_square: int = 20
    go_to_jail_square: int = 30
    tax_squares: tuple[int, ...] = (4, 38)
    card_squares: tuple[int, ...] = (2, 7, 17, 22, 33, 36)
    tier_rents: tuple[Money, ...] = tuple(rent * IMD for rent in (1, 2, 3, 5, 8, 12, 20, 30))
    rent_scale: int = 10**27
    commit_margin: Seconds = HOUR

    max_salary_bps: int = 50
    min_cooldown: Seconds = HOUR
    max_cooldown: Seconds = 48 * HOUR
    max_rent: Money = 1_000 * IMD
    min_season: Seconds = DAY
    max_season: Seconds = 365 * DAY
    max_buy_cap: Money = 2**127 - 1

    refuses_zero_amounts: bool = True
    refuses_empty_claims: bool = True
    refuses_zero_minimum: bool = True
    anyone_funds_pot: bool = True
    parameters_wait_for_finalizing: bool = True
    free_rounding: bool = False
    prizes_round_once: bool = False
    deposit_needs_joining: bool = False
    pending_roll_blocks_joining: bool = True
    roll_needs_bond: bool = True
    anyone_expires_rolls: bool = True
    pause_blocks_reveal: bool = False
    pause_blocks_bail: bool = False
    pause_blocks_skip: bool = True
    go_card_pays_salary: bool = True
    empty_parking_uses_day: bool = True
    tax_bankrupts: bool = False
    holders_pay_rent: bool = True
    refuses_empty_rent_claim: bool = False
    scoring_needs_joining: bool = True
    bankrupt_lander_gets_award: bool = True
    sponsor_may_top_up: bool = True
    lower_address_wins_tie: bool = True

    def __post_init__(self) -> None:
        corners = (self.jail_square, self.parking_square, self.go_to_jail_square)
        special = corners + self.tax_squares + self.card_squares
        if len(set(special)) < len(special) or not all(0 < each < SQUARES for each in special):
            raise ValueError("the special squares must all differ, and lie between 1 and 39")
        if not self.tax_squares or not self.card_squares:
            raise ValueError("the board needs a tax square and a card square")
        if len(self.tier_rents) != TIERS or min(self.tier_rents) < 0:
            raise ValueError(f"tier_rents needs {TIERS} amounts, none below 0")
        for name in ("rent_scale", "min_cooldown", "min_season", "max_buy_cap"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1")
        for name in ("commit_margin", "max_salary_bps", "max_rent"):
            if getattr(self, name) < 0:
                raise ValueError(f"{name} cannot be below 0")
        for name in ("cooldown", "season"):
            if getattr(self, f"min_{name}") > getattr(self, f"max_{name}"):
                raise ValueError(f"min_{name} is above max_{name}")

    def is_property(self, square: int) -> bool:
        corners = (0, self.jail_square, self.parking_square, self.go_to_jail_square)
        return square < SQUARES and square not in corners + self.tax_squares + self.card_squares
