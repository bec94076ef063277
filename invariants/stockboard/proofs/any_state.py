"""A game of a fixed size in which every number is an input."""

from referee.extending import DAY, Inputs, ModelState, any_ledger, any_record
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.parameters import (
    ITEMS,
    QUOTE_FEED,
    SEASON_DAYS,
    TOKEN_FEED,
    Conventions,
)
from referee.spec.stockboard.state import (
    DEAD,
    FLAP,
    PAIR,
    VAULT,
    Holding,
    Pawn,
    Player,
    Price,
    Season,
    Stock,
    Stockboard,
)

# A pawn's id is also its wallet and its Row ID.
PLAYER, RIVAL, IDLER, STRANGER, PLATFORM = 1, 2, 3, 4, 5
PAWNS = (PLAYER, RIVAL, IDLER)
TOKEN, QUOTE = 200, 201
_TOKEN_NAMES = {TOKEN: "game tokens", QUOTE: "quote stock"}
AGENT_ID = 7
LAST_SEASON, THIS_SEASON = 1, 2
ACCOUNTS = {
    **{wallet: f"wallet {wallet}" for wallet in (*PAWNS, STRANGER)},
    PLATFORM: "the platform",
    VAULT: "the vault",
    PAIR: "the pair",
    FLAP: "Flap",
    DEAD: "the dead address",
}

BOUNDS = (
    "Three pawns and a wallet with none. It is any second of season 2, which stands for every "
    "season. It has two entrants or no record yet; season 1 has two entrants and is not "
    "finalized. The caller is one entrant, which stands for both, or the pawn that has not "
    "joined, or the wallet with none. The first stock has two holders and two builders, and the "
    "last has no record; they stand for all 28. A roll ends on any square. An absent record "
    "counts as a blank one, and an action may add one. No wallet is blocked, as that only adds "
    "refusals. Amounts and times are unbounded."
)


def state_of(game: Stockboard) -> ModelState:
    return ModelState(SPEC, game, {"GAME": TOKEN, "QUOTE": QUOTE, "platform": PLATFORM})


def squares(conventions: Conventions) -> tuple[int, int]:
    """The stock that is held, and the one that has no record."""
    return conventions.stocks[0], conventions.stocks[-1]


def any_game(
    inputs: Inputs,
    conventions: Conventions,
    *,
    days_waiting: int = 0,
    under_way: bool = True,
    ranked: int = 0,
) -> Stockboard:
    """Nothing is assumed of its numbers but that it is season 2."""
    genesis = inputs.integer("genesis", None)
    elapsed = inputs.integer("seconds since genesis", SEASON_DAYS * DAY, 2 * SEASON_DAYS * DAY - 1)
    seasons = {LAST_SEASON: _any_season(inputs, conventions, LAST_SEASON, (PLAYER, IDLER), ranked)}
    if under_way:
        seasons[THIS_SEASON] = _any_season(inputs, conventions, THIS_SEASON, (PLAYER, RIVAL), 0)
    return any_record(
        inputs,
        Stockboard,
        "game",
        token=TOKEN,
        quote=QUOTE,
        platform=PLATFORM,
        owner=0,
        conventions=conventions,
        genesis=genesis,
        now=genesis + elapsed,
        open_day=elapsed // DAY - days_waiting,
        ledger=any_ledger(inputs, _TOKEN_NAMES, ACCOUNTS, can_fail=False),
        prices={each: any_price(inputs, each) for each in squares(conventions)},
        agent_owners={each: inputs.integer(f"owner of id {each}") for each in (*PAWNS, AGENT_ID)},
        pawns={pawn_id: _any_pawn(inputs, pawn_id) for pawn_id in PAWNS},
        pawn_ids={pawn_id: pawn_id for pawn_id in PAWNS},
        seasons=seasons,
        finalized=0,
    )


def any_price(inputs: Inputs, feed: int) -> Price:
    return any_record(inputs, Price, f"feed {feed}")


def any_rates(inputs: Inputs) -> dict[int, Price]:
    return {feed: any_price(inputs, feed) for feed in (QUOTE_FEED, TOKEN_FEED)}


def _any_pawn(inputs: Inputs, pawn_id: int) -> Pawn:
    name = f"pawn {pawn_id}"
    items = [inputs.integer(f"{name}.{item}", None) for item in ITEMS]
    return any_record(inputs, Pawn, name, wallet=pawn_id, agent_id=pawn_id, items=items)


def _any_season(
    inputs: Inputs, conventions: Conventions, number: int, entrants: tuple[int, ...], ranked: int
) -> Season:
    name, (square, _) = f"season {number}", squares(conventions)
    players = {each: _any_player(inputs, f"{name}.pawn {each}", square) for each in entrants}
    spend = {each: inputs.integer(f"{name}.spend of pawn {each}", None) for each in entrants}
    return any_record(
        inputs,
        Season,
        name,
        players=players,
        stocks={square: any_record(inputs, Stock, f"{name}.stock", spend=spend)},
        ranked=ranked,
        top=[(each, inputs.integer(f"score of pawn {each}", None)) for each in entrants[:ranked]],
        prizes=[],
    )


def _any_player(inputs: Inputs, name: str, square: int) -> Player:
    holding = any_record(inputs, Holding, f"{name}.holding")
    return any_record(inputs, Player, name, holdings={square: holding})
