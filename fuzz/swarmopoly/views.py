"""Swarmopoly's views: what the model expects of each, and for which keys it is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from operator import attrgetter
from typing import Any

from referee.fuzz.game.views import Field, View, adopter, keys_of
from referee.invariants.monitor import Key, Values
from referee.spec.clauses import Clause
from referee.spec.swarmopoly import clauses as c
from referee.spec.swarmopoly.parameters import SQUARES, TIERS
from referee.spec.swarmopoly.rent import pending_rent
from referee.spec.swarmopoly.scores import RANKS
from referee.spec.swarmopoly.state import Swarmopoly

Arguments = Mapping[str, Any]
_ALL_SLOTS = (*range(SQUARES + 1), 255)


def _player(game: Swarmopoly, sender: int, args: Arguments) -> int:
    return int(args.get("player", sender))


def _season(game: Swarmopoly, sender: int, args: Arguments) -> int:
    return int(args.get("season", game.season_id))


def _slot(game: Swarmopoly, sender: int, args: Arguments) -> int:
    if "deed" in args:
        return game.deed(args["deed"]).slot
    return int(args.get("slot", game.players[sender].position))


def _near(*parts: Callable[[Swarmopoly, int, Arguments], int]) -> Callable[..., Iterable[Key]]:
    return lambda *call: (tuple([part(*call) for part in parts]),)


def _near_deeds(game: Swarmopoly, sender: int, args: Arguments) -> list[Key]:
    slot, named = _slot(game, sender, args), args.get("deed")
    return [
        (id_,) for id_, d in game.deeds.items() if (d.slot == slot and d.weight) or id_ == named
    ]


def _all_seasons(game: Swarmopoly) -> range:
    return range(game.season_id + 2)


def _record(
    name: str,
    key_names: tuple[str, ...],
    title: str,
    find: Callable[..., Any],
    attributes: Sequence[tuple[str, str, Clause, str]],
    **keys: Any,
) -> View:
    """A view of one of the model's records, as (attribute, fact, clause, unit) for each word."""

    fields = [
        Field(
            title + attribute.replace("_", " "), fact, clause, unit, adopter(find, attribute, unit)
        )
        for attribute, fact, clause, unit in attributes
    ]
    get: Callable[[Any], Any] = attrgetter(*(attribute for attribute, *_ in attributes))

    def expect(game: Swarmopoly, *key: int) -> Values:
        values: Values = get(find(game, *key))
        return values

    def expect_one(game: Swarmopoly, *key: int) -> Values:
        return (get(find(game, *key)),)

    return View(name, key_names, fields, expect if len(fields) > 1 else expect_one, **keys)


def _entries(
    name: str,
    key_names: tuple[str, str],
    field: Field,
    table_of: Callable[[Swarmopoly, int], dict[int, int]],
    near: Callable[..., Iterable[Key]],
    outer_keys: Callable[[Swarmopoly], Iterable[int]],
) -> View:
    """A view of an amount for each user, within a season or a tile."""

    def adopt(game: Swarmopoly, outer: int, user: int, value: int) -> None:
        table_of(game, outer)[user] = value

    return View(
        name,
        key_names,
        [field._replace(adopt=adopt)],
        lambda game, outer, user: (table_of(game, outer).get(user, 0),),
        near,
        lambda game: [(outer, u) for outer in outer_keys(game) for u in table_of(game, outer)],
        lambda game, actors: product(outer_keys(game), actors),
    )


def _adopt_rent(game: Swarmopoly, deed_id: int, value: int) -> None:
    deed = game.deed(deed_id)
    change = value - pending_rent(game, deed)
    deed.rent += change
    deed.season_rent += change


def _boost_past_its_lock(game: Swarmopoly, deed_id: int) -> list[Clause]:
    deed = game.deed(deed_id)
    return [c.BOOST_LASTS] * (deed.weight > 2 * deed.tokens and game.now >= deed.redeem_at)


def _adopt_leader(rank: int) -> Callable[[Swarmopoly, int, int], None]:
    def adopt(game: Swarmopoly, season_id: int, leader: int) -> None:
        season = game.season(season_id)
        if leader:
            season.scores.setdefault(leader, 0)
            season.leaders[rank : rank + 1] = [leader]
        else:
            del season.leaders[rank:]

    return adopt


def _adopt_tier_rent(game: Swarmopoly, index: int, rent: int) -> None:
    game.rents = (*game.rents[:index], rent, *game.rents[index + 1 :])


def _game(game: Swarmopoly) -> Swarmopoly:
    return game


_PLAYERS: dict[str, Any] = {
    "near": _near(_player),
    "in_use": lambda game: keys_of(game.players),
    "every": lambda game, actors: keys_of(actors),
}
_SEASONS: dict[str, Any] = {
    "near": _near(_season),
    "in_use": lambda game: keys_of(game.seasons),
    "every": lambda game, actors: keys_of(_all_seasons(game)),
}
_SLOTS: dict[str, Any] = {
    "near": _near(_slot),
    "in_use": lambda game: keys_of(game.tiles),
    "every": lambda game, actors: keys_of(_ALL_SLOTS),
}
_DEEDS: dict[str, Any] = {
    "near": _near_deeds,
    "in_use": lambda game: keys_of(game.deeds),
    "every": lambda game, actors: keys_of(range(len(game.deeds) + 2)),
}
_TIERS: dict[str, Any] = dict.fromkeys(
    ("near", "in_use", "every"), lambda *_: keys_of(range(TIERS))
)
_CONTRACTS = ("game", "vault", "pot")

VIEWS = (
    _record(
        "player",
        ("player",),
        "{player}: ",
        lambda game, who: game.players[who],
        [
            ("season", "joined", c.JOIN, "number"),
            ("balance", "balance", c.CONSERVATION, "IMD"),
            ("next_roll", "next_roll", c.COOLDOWN, "time"),
            ("nonce", "nonce", c.COMMIT, "number"),
            ("parking_day", "parking_day", c.PARKING, "number"),
            ("position", "position", c.MOVE, "number"),
            ("jailed", "jailed", c.JAILED, "flag"),
            ("bankrupt", "bankrupt", c.BANKRUPTCY, "flag"),
            ("can_buy", "can_buy", c.RIGHT_TO_BUY, "flag"),
        ],
        **_PLAYERS,
    ),
    _record(
        "roll",
        ("player",),
        "{player}'s roll: ",
        lambda game, who: game.players[who].roll,
        [
            ("commitment", "roll", c.COMMIT, "hash"),
            ("entropy_block", "roll", c.COMMIT, "number"),
            ("deadline", "deadline", c.REVEAL_WINDOW, "time"),
            ("reserve", "reserve", c.RESERVE, "IMD"),
            ("season", "roll", c.COMMIT, "number"),
        ],
        **_PLAYERS,
    ),
    _record("current_season", (), "the ", _game, [("season_id", "season", c.START, "number")]),
    _record(
        "season",
        ("season",),
        "season {season}: ",
        Swarmopoly.season,
        [
            ("buy_in", "terms", c.START, "IMD"),
            ("end", "terms", c.START, "time"),
            ("roll_bond", "terms", c.START, "IMD"),
            ("max_buy", "terms", c.START, "IMD"),
            ("finalized", "finalized", c.FINALIZE, "flag"),
        ],
        **_SEASONS,
    ),
    _entries(
        "score",
        ("season", "player"),
        Field("{player}'s score in season {season}", "score", c.SCORE, "IMD"),
        lambda game, season: game.season(season).scores,
        _near(_season, _player),
        _all_seasons,
    ),
    _entries(
        "prize",
        ("season", "player"),
        Field("{player}'s prize of season {season}", "prize", c.PRIZE_SHARES, "IMD"),
        lambda game, season: game.season(season).prizes,
        _near(_season, _player),
        _all_seasons,
    ),
    View(
        "leaders",
        ("season",),
        [
            Field(f"rank {r + 1} of season {{season}}", "leaders", c.TOP_TEN, "address", adopt)
            for r, adopt in enumerate(map(_adopt_leader, range(RANKS)))
        ],
        lambda game, season: (*game.season(season).leaders, *[0] * RANKS)[:RANKS],
        **_SEASONS,
    ),
    View(
        "total_balance",
        (),
        [Field("the total play balance", "total_balance", c.CONSERVATION, "IMD")],
        lambda game: (sum([player.balance for player in game.players.values()]),),
    ),
    _record("pot", (), "the available ", _game, [("pot", "pot", c.CONSERVATION, "IMD")]),
    _record(
        "reserved", (), "the prizes ", _game, [("reserved", "reserved", c.PRIZE_SHARES, "IMD")]
    ),
    _record(
        "parameters",
        (),
        "the ",
        _game,
        [
            ("salary_bps", "parameters", c.SALARY, "number"),
            ("cooldown", "parameters", c.COOLDOWN, "duration"),
        ],
    ),
    View(
        "tier_rent",
        ("index",),
        [Field("tier rent {index} (from 0)", "parameters", c.RENT_CHARGE, "IMD", _adopt_tier_rent)],
        lambda game, index: (game.rents[index],),
        **_TIERS,
    ),
    _record(
        "paused",
        (),
        "",
        _game,
        [("rolls_paused", "paused", c.PAUSE, "flag"), ("buys_paused", "paused", c.PAUSE, "flag")],
    ),
    _record(
        "tile",
        ("slot",),
        "square {slot}: ",
        Swarmopoly.tile,
        [
            ("token", "listing", c.RELIST, "address"),
            ("tier", "listing", c.RELIST, "number"),
            ("weight", "tile_weight", c.RENT_BY_WEIGHT, "number"),
        ],
        **_SLOTS,
    ),
    _record(
        "deed",
        ("deed",),
        "deed {deed}: ",
        Swarmopoly.deed,
        [
            ("holder", "deed", c.NO_TRANSFER, "address"),
            ("slot", "deed", c.PURCHASE, "number"),
            ("tokens", "deed_tokens", c.REDEEM, "tile token"),
            ("weight", "weight", c.BOOST_LASTS, "number"),
            ("redeem_at", "redeem_at", c.LOCK, "time"),
        ],
        **_DEEDS,
    ),
    View(
        "pending_rent",
        ("deed",),
        [
            Field(
                "deed {deed}'s unclaimed rent",
                "pending_rent",
                c.RENT_CLAIM,
                "IMD",
                _adopt_rent,
                _boost_past_its_lock,
            )
        ],
        lambda game, deed: (pending_rent(game, game.deed(deed)),),
        **_DEEDS,
    ),
    View(
        "next_deed",
        (),
        [Field("the next deed's id", "next_deed", c.PURCHASE)],
        lambda game: (len(game.deeds) + 1,),
    ),
    _entries(
        "award",
        ("slot", "player"),
        Field("{player}'s award on square {slot}", "award", c.AWARD, "tile token"),
        lambda game, slot: game.tile(slot).awards,
        _near(_slot, _player),
        lambda game: [
            0,
            *(slot for slot, tile in game.tiles.items() if tile.awards or tile.sponsorships),
        ],
    ),
    _record(
        "sponsorship",
        ("season", "slot"),
        "sponsorship of square {slot} in season {season}: ",
        Swarmopoly.sponsorship,
        [
            ("sponsor", "sponsor", c.SPONSOR, "address"),
            ("remaining", "sponsor_remaining", c.AWARD, "tile token"),
            ("per_landing", "sponsor", c.SPONSOR, "tile token"),
        ],
        near=_near(_season, _slot),
        in_use=lambda game: [(s, slot) for slot, t in game.tiles.items() for s in t.sponsorships],
        every=lambda game, actors: product(
            _all_seasons(game), [0, *(slot for slot, t in game.tiles.items() if t.sponsorships)]
        ),
    ),
    View(
        "sponsor_liability",
        ("slot",),
        [Field("square {slot}: owed from sponsors", "sponsor_liability", c.AWARD, "tile token")],
        lambda game, slot: (game.tile(slot).unspent + game.tile(slot).unclaimed,),
        **_SLOTS,
    ),
    View(
        "owners",
        (),
        [Field(f"the {each}'s owner", "wiring", c.VIEWS, "address") for each in _CONTRACTS],
        lambda game: (game.owner,) * len(_CONTRACTS),
    ),
    View(
        "currencies",
        (),
        [Field(f"the {each}'s currency", "wiring", c.VIEWS, "address") for each in _CONTRACTS],
        lambda game: (game.currency,) * len(_CONTRACTS),
    ),
    View(
        "links",
        (),
        [
            Field(label, "links", c.VIEWS, "flag")
            for label in ("the game names its vault", "the game names its pot", "tier 9 is refused")
        ],
        lambda game: (1, 1, 1),
    ),
)
