"""Everything that Swarmopoly remembers."""

from collections import defaultdict
from dataclasses import dataclass, field

from referee.extending import Model
from referee.spec.swarmopoly.parameters import DEFAULT_COOLDOWN, DEFAULT_SALARY_BPS, Conventions

# Accounts that are not users. Being negative, they clash with no address.
GAME, VAULT, POT, POOL = -1, -2, -3, -4


@dataclass(slots=True)
class Roll:
    commitment: int = 0
    entropy_block: int = 0
    deadline: int = 0
    reserve: int = 0
    season: int = 0

    @property
    def pending(self) -> bool:
        return self.commitment != 0


@dataclass(slots=True)
class Player:
    season: int = 0
    balance: int = 0
    next_roll: int = 0
    nonce: int = 0
    parking_day: int = 0  # The UTC day plus one, so that 0 is "never".
    position: int = 0
    jailed: bool = False
    bankrupt: bool = False
    can_buy: bool = False
    roll: Roll = field(default_factory=Roll)


@dataclass(slots=True)
class Season:
    buy_in: int = 0
    end: int = 0
    roll_bond: int = 0
    max_buy: int = 0
    finalized: bool = False
    scores: dict[int, int] = field(default_factory=dict)
    leaders: list[int] = field(default_factory=list)
    prizes: dict[int, int] = field(default_factory=dict)


@dataclass(slots=True)
class Sponsorship:
    sponsor: int = 0
    remaining: int = 0
    per_landing: int = 0


@dataclass(slots=True)
class Deed:
    holder: int = 0
    slot: int = 0
    tokens: int = 0
    weight: int = 0
    redeem_at: int = 0
    listing: int = 0
    settled_index: int = 0
    rent: int = 0  # Settled and unclaimed.
    season_rent: int = 0  # The part of `rent` that is from this season.


@dataclass(slots=True)
class Tile:
    token: int = 0
    pool: int = 0
    tier: int = 0
    listing: int = 0  # How often it has been listed.
    weight: int = 0
    deeds: list[int] = field(default_factory=list)  # Those that are not redeemed.
    rent_index: int = 0  # All rent ever earned by one unit of weight, times the rent scale.
    season_start_index: int = 0
    sponsorships: dict[int, Sponsorship] = field(default_factory=dict)  # By season.
    awards: dict[int, int] = field(default_factory=dict)

    @property
    def listed(self) -> bool:
        return self.tier != 0

    @property
    def unspent(self) -> int:
        return sum(sponsorship.remaining for sponsorship in self.sponsorships.values())

    @property
    def unclaimed(self) -> int:
        return sum(self.awards.values())


@dataclass(kw_only=True)
class Swarmopoly(Model):
    currency: int = 0
    conventions: Conventions = field(default_factory=Conventions)

    salary_bps: int = DEFAULT_SALARY_BPS
    cooldown: int = DEFAULT_COOLDOWN
    rents: tuple[int, ...] = ()
    rolls_paused: bool = False
    buys_paused: bool = False

    pot: int = 0
    reserved: int = 0  # Prizes awarded and not yet claimed.
    season_id: int = 0
    players: defaultdict[int, Player] = field(default_factory=lambda: defaultdict(Player))
    seasons: dict[int, Season] = field(default_factory=dict)
    tiles: dict[int, Tile] = field(default_factory=dict)
    deeds: dict[int, Deed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rents = self.rents or self.conventions.tier_rents

    # Unknown ids read as blanks, so that every guard can be evaluated on every call.
    def season(self, season_id: int) -> Season:
        return self.seasons.get(season_id) or Season()

    def tile(self, slot: int) -> Tile:
        return self.tiles.get(slot) or Tile()

    def deed(self, deed_id: int) -> Deed:
        return self.deeds.get(deed_id) or Deed()

    def deeds_on(self, slot: int) -> list[Deed]:
        return [self.deeds[each] for each in self.tile(slot).deeds]

    def sponsorship(self, season_id: int, slot: int) -> Sponsorship:
        return self.tile(slot).sponsorships.get(season_id) or Sponsorship()

    @property
    def current(self) -> Season:
        return self.season(self.season_id)

    @property
    def active(self) -> bool:
        return self.now < self.current.end

    @property
    def between_seasons(self) -> bool:
        return self.season_id == 0 or self.current.finalized

    def has_joined(self, who: int) -> bool:
        return self.season_id != 0 and self.players[who].season == self.season_id
