"""A game of a fixed size in which every number is an input."""

from collections import defaultdict

from referee.extending import Inputs, ModelState, Table, any_ledger, any_record
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.parameters import SQUARES, TIERS, Conventions
from referee.spec.swarmopoly.state import (
    GAME,
    POOL,
    POT,
    VAULT,
    Deed,
    Player,
    Roll,
    Season,
    Sponsorship,
    Swarmopoly,
    Tile,
)

PLAYERS = (1, 2, 3)
CALLER, RIVAL, OUTSIDER = 2, 3, 4
CURRENCY = 100
TOKENS = (101, 102)
CONTRACTS = {GAME: "the game", VAULT: "the vault", POT: "the pot"}
ACCOUNTS = {**{who: f"player {who}" for who in PLAYERS}, **CONTRACTS, POOL: "the pool"}
_TOKEN_NAMES = {token: f"token {token}" for token in (CURRENCY, *TOKENS)}
SEASONS = 2
DEEDS = 4

BOUNDS = (
    "Three players, four deeds (three on one tile, one on another), two tiles with the same token "
    "or two, and up to two seasons; an action may add one more of each. An absent record counts as "
    "one of zeros. The tiles are on fixed squares. The caller is player 2, which stands for all "
    "three, as the owner and every holder and sponsor may be any of them. The leaderboard has the "
    "caller and one rival, or 0 to 10 leaders when a season is finalized. Amounts and times are "
    "unbounded, and parameters range over their caps."
)


def state_of(game: Swarmopoly) -> ModelState:
    return ModelState(SPEC, game, {"IMD": CURRENCY})


def slots(conventions: Conventions) -> tuple[int, int, int]:
    """The two tiles, and a vacant lot. The first is reached both with and without a salary."""
    first, vacant, *_, second = filter(conventions.is_property, [*range(2, SQUARES), 1])
    return first, second, vacant


def any_game(inputs: Inputs, conventions: Conventions, leaders: tuple[int, ...]) -> Swarmopoly:
    """Nothing is assumed of it but that a tile's weight is that of its deeds."""
    season_id = inputs.choice("seasons so far", range(SEASONS + 1))
    season_ids = range(1, season_id + 1)
    first, second, _ = slots(conventions)
    deeds = {
        number: any_record(inputs, Deed, f"deed {number}", slot=first if number < DEEDS else second)
        for number in range(1, DEEDS + 1)
    }
    return any_record(
        inputs,
        Swarmopoly,
        "game",
        currency=CURRENCY,
        users=PLAYERS,
        conventions=conventions,
        ledger=any_ledger(inputs, _TOKEN_NAMES, ACCOUNTS, can_fail=True),
        rents=Table(inputs.integer(f"rent of tier {tier + 1}", None) for tier in range(TIERS)),
        season_id=season_id,
        players=defaultdict(Player, {who: _any_player(inputs, who) for who in PLAYERS}),
        seasons={number: _any_season(inputs, number, leaders) for number in season_ids},
        tiles={slot: _any_tile(inputs, slot, deeds, season_ids) for slot in (first, second)},
        deeds=deeds,
    )


def _any_player(inputs: Inputs, who: int) -> Player:
    roll = any_record(inputs, Roll, f"player {who}.roll")
    return any_record(inputs, Player, f"player {who}", roll=roll)


def _any_season(inputs: Inputs, number: int, leaders: tuple[int, ...]) -> Season:
    name = f"season {number}"
    scores, prizes = _by_player(inputs, f"{name}.score"), _by_player(inputs, f"{name}.prize")
    return any_record(inputs, Season, name, scores=scores, leaders=list(leaders), prizes=prizes)


def _any_tile(inputs: Inputs, slot: int, deeds: dict[int, Deed], season_ids: range) -> Tile:
    name = f"tile {slot}"
    return any_record(
        inputs,
        Tile,
        name,
        weight=sum(deed.weight for deed in deeds.values() if deed.slot == slot),
        deeds=[number for number, deed in deeds.items() if deed.slot == slot],
        sponsorships={
            number: any_record(inputs, Sponsorship, f"{name}.season {number}")
            for number in season_ids
        },
        awards=_by_player(inputs, f"{name}.award"),
    )


def _by_player(inputs: Inputs, name: str) -> dict[int, int]:
    return {who: inputs.integer(f"{name} of player {who}", None) for who in PLAYERS}
