"""Swarmopoly's views, and which of their fields are debts."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

from referee.extending import Clause, Field, Key, Keys, State, Values, keys_of, padded
from referee.spec.swarmopoly import clauses as c
from referee.spec.swarmopoly import deeds, funds, rent, seasons, sponsors
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import SQUARES, TIERS
from referee.spec.swarmopoly.scores import RANKS
from referee.spec.swarmopoly.state import (
    GAME,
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

Arguments = Mapping[str, Any]

SPEC.ids("season", lambda state: range(1, state.row("current_season").season_id + 1))
SPEC.ids("deed", lambda state: range(1, state.row("next_deed").next_deed))
SPEC.ids("slot", lambda state: range(SQUARES))
SPEC.ids("index", lambda state: range(TIERS))


def _player(game: Swarmopoly, sender: int, args: Arguments) -> int:
    return int(args.get("player", sender))


def _season(game: Swarmopoly, sender: int, args: Arguments) -> int:
    return int(args.get("season", game.season_id))


def _slot(game: Swarmopoly, sender: int, args: Arguments) -> int:
    if "deed" in args:
        return game.deed(args["deed"]).slot
    return int(args.get("slot", game.players[sender].position))


def _near(*parts: Callable[[Swarmopoly, int, Arguments], int]) -> Keys:
    return lambda *call: (tuple([part(*call) for part in parts]),)


def _near_deeds(game: Swarmopoly, sender: int, args: Arguments) -> list[Key]:
    slot, named = _slot(game, sender, args), args.get("deed")
    return keys_of(n for n, d in game.deeds.items() if (d.slot == slot and d.weight) or n == named)


def _all_seasons(game: Swarmopoly) -> range:
    return range(game.season_id + 2)


def _sponsored(game: Swarmopoly) -> list[int]:
    return [0, *(slot for slot, tile in game.tiles.items() if tile.awards or tile.sponsorships)]


def _still_owing(state: State) -> list[int]:
    return [slot for (slot,), row in state.rows("sponsor_liability").items() if row.owed]


def _by_user(
    near: Keys, outer_keys: Callable[..., Iterable[int]], amounts: Callable[..., dict[int, int]]
) -> dict[str, Any]:
    """The keys of an amount for each user, within a season or a tile."""
    return {
        "near": near,
        "in_use": lambda game: [(n, who) for n in outer_keys(game) for who in amounts(game, n)],
        "every": lambda game, actors: product(outer_keys(game), actors),
    }


def _adopt_into(amounts: Callable[..., dict[int, int]]) -> Callable[..., None]:
    return lambda game, outer, who, value: amounts(game, outer).update({who: value})


_PLAYERS: dict[str, Any] = {
    "at": GAME,
    "near": _near(_player),
    "in_use": lambda game: keys_of(game.players),
    "every": lambda game, actors: keys_of(actors),
}
_SEASONS: dict[str, Any] = {
    "at": GAME,
    "near": _near(_season),
    "in_use": lambda game: keys_of(game.seasons),
    "every": lambda game, actors: keys_of(_all_seasons(game)),
}
_SLOTS: dict[str, Any] = {
    "at": VAULT,
    "near": _near(_slot),
    "in_use": lambda game: keys_of(game.tiles),
    "every": lambda game, actors: keys_of((*range(SQUARES + 1), 255)),
}
_DEEDS: dict[str, Any] = {
    "at": VAULT,
    "near": _near_deeds,
    "in_use": lambda game: keys_of(game.deeds),
    "every": lambda game, actors: keys_of(range(len(game.deeds) + 2)),
}


@SPEC.record(
    "player(address who)",
    {
        "season": Field(c.JOIN, fact="joined"),
        "balance": Field(c.CONSERVATION, "IMD"),
        "next_roll": Field(c.COOLDOWN, "time"),
        "nonce": c.COMMIT,
        "parking_day": c.PARKING,
        "position": c.MOVE,
        "jailed": Field(c.JAILED, "flag"),
        "bankrupt": Field(c.BANKRUPTCY, "flag"),
        "can_buy": Field(c.RIGHT_TO_BUY, "flag"),
    },
    title="{player}: ",
    usual=True,
    **_PLAYERS,
)
def player(game: Swarmopoly, player: int) -> Player:
    return game.players[player]


@SPEC.record(
    "rolls(address who)",
    {
        "commitment": Field(c.COMMIT, "hash", "roll"),
        "entropy_block": Field(c.COMMIT, fact="roll"),
        "deadline": Field(c.REVEAL_WINDOW, "time"),
        "reserve": Field(c.RESERVE, "IMD"),
        "season": Field(c.COMMIT, fact="roll"),
    },
    title="{player}'s roll: ",
    **_PLAYERS,
)
def roll(game: Swarmopoly, player: int) -> Roll:
    return game.players[player].roll


@SPEC.record("currentSeason()", {"season_id": Field(c.START, fact="season")}, at=GAME)
def current_season(game: Swarmopoly) -> Swarmopoly:
    return game


@SPEC.record(
    "seasons(uint256 season)",
    {
        "buy_in": Field(c.START, "IMD", "terms"),
        "end": Field(c.START, "time", "terms"),
        "roll_bond": Field(c.START, "IMD", "terms"),
        "max_buy": Field(c.START, "IMD", "terms"),
        "finalized": Field(c.FINALIZE, "flag"),
    },
    title="season {season}: ",
    **_SEASONS,
)
def season(game: Swarmopoly, season: int) -> Season:
    return game.season(season)


def _season_amounts(
    name: str, signature: str, field: Field, amounts: Callable[..., dict[int, int]]
) -> None:
    """Declare a view of an amount that a season keeps for each player."""
    fields = {name: field._replace(adopt=_adopt_into(amounts))}
    keys = _by_user(_near(_season, _player), _all_seasons, amounts)

    @SPEC.view(signature, fields, at=GAME, name=name, **keys)
    def amount(game: Swarmopoly, season: int, player: int) -> int:
        return amounts(game, season).get(player, 0)


_season_amounts(
    "score",
    "scores(uint256 season, address who)",
    Field(c.SCORE, "IMD", label="{player}'s score in season {season}"),
    lambda game, season: game.season(season).scores,
)
_season_amounts(
    "prize",
    "prizes(uint256 season, address who)",
    Field(c.PRIZE_SHARES, "IMD", label="{player}'s prize of season {season}"),
    lambda game, season: game.season(season).prizes,
)


def _adopt_leader(game: Swarmopoly, season_id: int, rank: int, leader: int) -> None:
    season = game.season(season_id)
    if leader:
        season.scores.setdefault(leader, 0)
        season.leaders[rank : rank + 1] = [leader]
    else:
        del season.leaders[rank:]


@SPEC.view(
    "leaders(uint256 season)",
    {
        "leaders": Field(
            c.TOP_TEN, "address", "", "rank # of season {season}", _adopt_leader, size=RANKS
        )
    },
    **_SEASONS,
)
def leaders(game: Swarmopoly, season: int) -> Values:
    return padded(game.season(season).leaders, RANKS)


@SPEC.view(
    "totalPlayBalance()",
    {"total_balance": Field(c.CONSERVATION, "IMD", label="the total play balance")},
    at=GAME,
)
def total_balance(game: Swarmopoly) -> int:
    return sum([each.balance for each in game.players.values()])


@SPEC.record("available()", {"pot": Field(c.CONSERVATION, "IMD")}, at=POT, title="the available ")
def pot(game: Swarmopoly) -> Swarmopoly:
    return game


@SPEC.record("reserved()", {"reserved": Field(c.PRIZE_SHARES, "IMD")}, at=POT, title="the prizes ")
def reserved(game: Swarmopoly) -> Swarmopoly:
    return game


@SPEC.record(
    ["salaryBps()", "cooldown()"],
    {
        "salary_bps": Field(c.SALARY, fact="parameters"),
        "cooldown": Field(c.COOLDOWN, "duration", "parameters"),
    },
    at=GAME,
)
def parameters(game: Swarmopoly) -> Swarmopoly:
    return game


def _adopt_tier_rent(game: Swarmopoly, index: int, rent: int) -> None:
    game.rents = (*game.rents[:index], rent, *game.rents[index + 1 :])


@SPEC.view(
    "tierRent(uint256 index)",
    {
        "rent": Field(
            c.RENT_CHARGE, "IMD", "parameters", "tier rent {index} (from 0)", _adopt_tier_rent
        )
    },
    at=GAME,
    near=lambda *_: keys_of(range(TIERS)),
)
def tier_rent(game: Swarmopoly, index: int) -> int:
    return game.rents[index]


@SPEC.record(
    ["rollsPaused()", "buysPaused()"],
    dict.fromkeys(("rolls_paused", "buys_paused"), Field(c.PAUSE, "flag", "paused")),
    at=GAME,
    title="",
)
def paused(game: Swarmopoly) -> Swarmopoly:
    return game


@SPEC.record(
    "tileInfo(uint8 slot)",
    {
        "token": Field(c.RELIST, "address", "listing"),
        "tier": Field(c.RELIST, fact="listing"),
        "weight": Field(c.RENT_BY_WEIGHT, fact="tile_weight"),
    },
    title="square {slot}: ",
    **_SLOTS,
)
def tile(game: Swarmopoly, slot: int) -> Tile:
    return game.tile(slot)


@SPEC.record(
    "deeds(uint256 id)",
    {
        "holder": Field(c.NO_TRANSFER, "address", "deed"),
        "slot": Field(c.PURCHASE, fact="deed"),
        "tokens": Field(c.REDEEM, "tile token", "deed_tokens"),
        "weight": c.BOOST_LASTS,
        "redeem_at": Field(c.LOCK, "time"),
    },
    title="deed {deed}: ",
    **_DEEDS,
)
def deed(game: Swarmopoly, deed: int) -> Deed:
    return game.deed(deed)


def _adopt_rent(game: Swarmopoly, deed_id: int, value: int) -> None:
    deed = game.deed(deed_id)
    change = value - rent.pending_rent(game, deed)
    deed.rent += change
    deed.season_rent += change


def _boost_past_its_lock(game: Swarmopoly, deed_id: int) -> list[Clause]:
    deed = game.deed(deed_id)
    return [c.BOOST_LASTS] * (deed.weight > 2 * deed.tokens and game.now >= deed.redeem_at)


@SPEC.view(
    "pendingRent(uint256 id)",
    {
        "pending_rent": Field(
            c.RENT_CLAIM,
            "IMD",
            "",
            "deed {deed}'s unclaimed rent",
            _adopt_rent,
            _boost_past_its_lock,
        )
    },
    **_DEEDS,
)
def pending_rent(game: Swarmopoly, deed: int) -> int:
    return rent.pending_rent(game, game.deed(deed))


@SPEC.view("nextDeed()", {"next_deed": Field(c.PURCHASE, label="the next deed's id")}, at=VAULT)
def next_deed(game: Swarmopoly) -> int:
    return len(game.deeds) + 1


def _awards(game: Swarmopoly, slot: int) -> dict[int, int]:
    return game.tile(slot).awards


@SPEC.view(
    "sponsorClaims(uint8 slot, address who)",
    {
        "award": Field(
            c.AWARD, "tile token", "", "{player}'s award on square {slot}", _adopt_into(_awards)
        )
    },
    at=VAULT,
    on_chain=lambda state: product(_still_owing(state), state.users),
    **_by_user(_near(_slot, _player), _sponsored, _awards),
)
def award(game: Swarmopoly, slot: int, player: int) -> int:
    return _awards(game, slot).get(player, 0)


@SPEC.record(
    "sponsors(uint256 season, uint8 slot)",
    {
        "sponsor": Field(c.SPONSOR, "address"),
        "remaining": Field(c.AWARD, "tile token", "sponsor_remaining"),
        "per_landing": Field(c.SPONSOR, "tile token", "sponsor"),
    },
    at=VAULT,
    title="sponsorship of square {slot} in season {season}: ",
    near=_near(_season, _slot),
    in_use=lambda game: [(s, slot) for slot, t in game.tiles.items() for s in t.sponsorships],
    every=lambda game, actors: product(_all_seasons(game), _sponsored(game)),
    on_chain=lambda state: product(SPEC.ids_of("season", state), _still_owing(state)),
)
def sponsorship(game: Swarmopoly, season: int, slot: int) -> Sponsorship:
    return game.sponsorship(season, slot)


@SPEC.view(
    "sponsorLiability(uint8 slot)",
    {
        "owed": Field(
            c.AWARD, "tile token", "sponsor_liability", "square {slot}: owed from sponsors"
        )
    },
    **_SLOTS,
)
def sponsor_liability(game: Swarmopoly, slot: int) -> int:
    return game.tile(slot).unspent + game.tile(slot).unclaimed


@SPEC.view(
    [(each, "owner()") for each in CUSTODIANS.values()],
    {each: Field(c.VIEWS, "address", "wiring", f"the {each}'s owner") for each in CUSTODIANS},
)
def owners(game: Swarmopoly) -> Values:
    return (game.owner,) * len(CUSTODIANS)


@SPEC.view(
    [(each, "currency()") for each in CUSTODIANS.values()],
    {each: Field(c.VIEWS, "address", "wiring", f"the {each}'s currency") for each in CUSTODIANS},
)
def currencies(game: Swarmopoly) -> Values:
    return (game.currency,) * len(CUSTODIANS)


# A binding works these three out from the answers.
@SPEC.view(
    ["vault()", "pot()"],
    {
        "names_vault": Field(c.VIEWS, "flag", "links", "the game names its vault"),
        "names_pot": Field(c.VIEWS, "flag", "links", "the game names its pot"),
        "refuses_ninth_tier": Field(c.VIEWS, "flag", "links", "tier 9 is refused"),
    },
    at=GAME,
)
def links(game: Swarmopoly) -> Values:
    return 1, 1, 1


SPEC.owes(
    "player",
    "balance",
    by=funds.withdraw,
    locked=lambda state, row, who: state.row("roll", who).reserve,
    total=("total_balance", "total_balance"),
)
SPEC.owes("pot", "pot")
SPEC.owes("prize", "prize", at=POT, by=seasons.claim_prize, total=("reserved", "reserved"))
SPEC.owes(
    "pending_rent",
    "pending_rent",
    to=lambda state, row, deed: state.row("deed", deed).holder,
    by=rent.claim_rent,
)
SPEC.owes(
    "deed",
    "tokens",
    token=lambda state, row, deed: state.row("tile", row.slot).token,
    to="holder",
    by=deeds.redeem,
    due="redeem_at",
)
SPEC.owes(
    "award",
    "award",
    token=lambda state, row, slot, who: state.row("tile", slot).token,
    by=sponsors.claim_sponsor,
)
SPEC.owes(
    "sponsorship",
    "remaining",
    token=lambda state, row, season, slot: state.row("tile", slot).token,
    to="sponsor",
    by=sponsors.withdraw_sponsor,
    due=lambda state, row, season, slot: state.row("season", season).end,
)
