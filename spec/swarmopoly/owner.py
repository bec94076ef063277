"""The calls of the owner's office. None of them moves money."""

from typing import Annotated, NamedTuple

from referee.extending import BYTE, Call, Clause, Duration, Kind, Refusal
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC, Imd
from referee.spec.swarmopoly.parameters import TIERS
from referee.spec.swarmopoly.state import GAME, Season, Swarmopoly, Tile

MAX_TICK_SPACING = 32_767
MAX_POOL_FEE = 1_000_000
DYNAMIC_FEE = 0x800000
KEY_TYPE = "(address,address,uint24,int24,address)"

NOT_THE_OWNER = Refusal(clauses.OWNER_ONLY, "the caller is not the owner")
SEASON_OPEN = Refusal(clauses.START, "the last season is still running")
SEASON_TOO_SHORT = Refusal(clauses.TERMS, "the season is too short")
SEASON_TOO_LONG = Refusal(clauses.TERMS, "the season is too long")
ZERO_BOND = Refusal(clauses.TERMS, "the roll bond is zero")
ZERO_LIMIT = Refusal(clauses.TERMS, "the purchase limit is zero")
LIMIT_TOO_HIGH = Refusal(clauses.TERMS, "the purchase limit is too high")
IN_MID_SEASON = Refusal(clauses.PARAMETERS, "the season is still running")
NOT_FINALIZED = Refusal(clauses.FINALIZE_FIRST, "the season is over but not finalized")
SALARY_TOO_HIGH = Refusal(clauses.PARAMETER_CAPS, "the salary is above its cap")
COOLDOWN_TOO_SHORT = Refusal(clauses.PARAMETER_CAPS, "the cooldown is too short")
COOLDOWN_TOO_LONG = Refusal(clauses.PARAMETER_CAPS, "the cooldown is too long")
RENT_TOO_HIGH = tuple(
    Refusal(clauses.PARAMETER_CAPS, f"the rent of tier {tier} is above its cap")
    for tier in range(1, TIERS + 1)
)
NOT_A_PROPERTY = Refusal(clauses.LISTING_VALID, "the square is not a property")
TIER_TOO_LOW = Refusal(clauses.LISTING_VALID, "the tier is below 1")
TIER_TOO_HIGH = Refusal(clauses.LISTING_VALID, "the tier is above 8")
UNSORTED_KEY = Refusal(clauses.LISTING_VALID, "the key's currencies are out of order")
NO_CURRENCY = Refusal(clauses.LISTING_VALID, "the pool does not trade IMD")
NO_TOKEN = Refusal(clauses.LISTING_VALID, "the token is not deployed")
NO_HOOK = Refusal(clauses.LISTING_VALID, "the hook is not deployed")
SPACING_TOO_LOW = Refusal(clauses.LISTING_VALID, "the tick spacing is below 1")
SPACING_TOO_HIGH = Refusal(clauses.LISTING_VALID, "the tick spacing is too wide")
FEE_TOO_HIGH = Refusal(clauses.LISTING_VALID, "the pool's fee is too high")
HAS_DEEDS = Refusal(clauses.RELIST, "the tile has a live deed")
HAS_SPONSORSHIP = Refusal(clauses.RELIST, "the tile has an unspent sponsorship of this season")
HAS_OLD_SPONSORSHIP = Refusal(clauses.RELIST, "the tile has one of an earlier season")
HAS_AWARDS = Refusal(clauses.RELIST, "the tile has an unclaimed award")


class Pool(NamedTuple):
    """What the rules ask of a pool. `token` is the side that is not IMD."""

    id: int = 0
    token: int = 0
    fee: int = 0
    tick_spacing: int = 0
    in_order: bool = False
    trades_currency: bool = False
    token_deployed: bool = False
    hook_deployed_or_absent: bool = False


@SPEC.action(
    "startSeason(uint256 buyIn, uint256 duration, uint256 rollBond, uint256 maxBuy)",
    "starts a season of {duration}: buy-in {buy_in}, bond {roll_bond}, deeds up to {max_buy}",
    at=GAME,
    by_owner=True,
    creates="season",
)
def start_season(
    game: Swarmopoly, call: Call, buy_in: Imd, duration: Duration, roll_bond: Imd, max_buy: Imd
) -> None:
    """Open the next season. Rent earned before now will not score in it."""
    conventions = game.conventions
    call.require(not game.active, SEASON_OPEN)
    call.require(game.between_seasons, NOT_FINALIZED, when=not game.active)
    call.at_least(duration, conventions.min_season, SEASON_TOO_SHORT)
    call.at_most(duration, conventions.max_season, SEASON_TOO_LONG)
    call.at_least(roll_bond, 1, ZERO_BOND)
    call.at_least(max_buy, 1, ZERO_LIMIT)
    call.at_most(max_buy, conventions.max_buy_cap, LIMIT_TOO_HIGH)
    _admit_owner(game, call, clauses.START)

    game.season_id += 1
    game.seasons[game.season_id] = Season(buy_in, game.now + duration, roll_bond, max_buy)
    for tile in game.tiles.values():
        tile.season_start_index = tile.rent_index
    for deed in game.deeds.values():
        deed.season_rent = 0
    call.effect(clauses.START)


@SPEC.action(
    "setParams(uint256 salaryBps, uint256 cooldown, uint256[8] rents)",
    "sets a salary of {salary_bps} bps, a cooldown of {cooldown} and rents of {rents}",
    at=GAME,
    by_owner=True,
)
def set_params(
    game: Swarmopoly,
    call: Call,
    salary_bps: int,
    cooldown: Duration,
    rents: Annotated[tuple[int, ...], Kind("IMD")],
) -> None:
    """Set the salary, the cooldown and the eight rents."""
    conventions = game.conventions
    call.require(not game.active, IN_MID_SEASON)
    if conventions.parameters_wait_for_finalizing:
        call.require(game.between_seasons, NOT_FINALIZED, when=not game.active)
    call.at_most(salary_bps, conventions.max_salary_bps, SALARY_TOO_HIGH)
    call.at_least(cooldown, conventions.min_cooldown, COOLDOWN_TOO_SHORT)
    call.at_most(cooldown, conventions.max_cooldown, COOLDOWN_TOO_LONG)
    for rent, too_high in zip(rents, RENT_TOO_HIGH, strict=True):
        call.at_most(rent, conventions.max_rent, too_high)
    _admit_owner(game, call, clauses.PARAMETERS)

    game.salary_bps, game.cooldown, game.rents = salary_bps, cooldown, tuple(rents)
    call.effect(clauses.PARAMETERS)


@SPEC.action(
    "setPaused(bool rolls, bool buys)",
    "sets the pauses: rolls {rolls}, buys {buys}",
    at=GAME,
    by_owner=True,
)
def set_paused(game: Swarmopoly, call: Call, rolls: bool, buys: bool) -> None:
    """Stop or allow new rolls, and purchases."""
    _admit_owner(game, call, clauses.PAUSE)

    game.rolls_paused, game.buys_paused = rolls, buys
    call.effect(clauses.PAUSE)


@SPEC.action(
    f"listTile(uint8 slot, {KEY_TYPE} key, uint8 tier)",
    "lists square {slot} at tier {tier} (pool: {pool})",
    at=GAME,
    steps={"slot": BYTE, "pool": Kind("pool"), "tier": BYTE},
    by_owner=True,
)
def list_tile(game: Swarmopoly, call: Call, slot: int, pool: Pool, tier: int) -> None:
    """Give a property a token and a tier. Rent already earned on it stays claimable."""
    tile = game.tile(slot)
    unspent_now = game.sponsorship(game.season_id, slot).remaining
    call.require(game.conventions.is_property(slot), NOT_A_PROPERTY)
    call.at_least(tier, 1, TIER_TOO_LOW)
    call.at_most(tier, TIERS, TIER_TOO_HIGH)
    call.require(pool.in_order, UNSORTED_KEY)
    call.require(pool.trades_currency, NO_CURRENCY)
    call.require(pool.token_deployed, NO_TOKEN)
    call.require(pool.hook_deployed_or_absent, NO_HOOK)
    call.at_least(pool.tick_spacing, 1, SPACING_TOO_LOW)
    call.at_most(pool.tick_spacing, MAX_TICK_SPACING, SPACING_TOO_HIGH)
    call.at_most(pool.fee, MAX_POOL_FEE, FEE_TOO_HIGH, when=pool.fee != DYNAMIC_FEE)
    call.require(tile.weight == 0, HAS_DEEDS)
    call.require(unspent_now == 0, HAS_SPONSORSHIP)
    call.require(tile.unspent == unspent_now, HAS_OLD_SPONSORSHIP)
    call.require(tile.unclaimed == 0, HAS_AWARDS)
    _admit_owner(game, call, clauses.RELIST)

    call.effect(clauses.RELIST)
    tile = game.tiles.setdefault(slot, Tile())
    tile.token, tile.pool, tile.tier = pool.token, pool.id, tier
    tile.listing += 1


def _admit_owner(game: Swarmopoly, call: Call, clause: Clause) -> None:
    call.require(call.sender == game.owner, NOT_THE_OWNER)
    call.admit(clause)
    call.effect(clauses.OWNER_TAKES_NOTHING, sum(each.balance for each in game.players.values()))
