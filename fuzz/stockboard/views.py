"""Stockboard's views: what each word is, and for which keys each view is read."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from referee.fuzz.game.views import Field, View, adopter, keys_of
from referee.invariants.monitor import Key
from referee.spec.clauses import Clause
from referee.spec.stockboard import clauses as c
from referee.spec.stockboard import views as answers
from referee.spec.stockboard.parameters import AGENTS_PER_PAGE, ITEMS, SQUARES, TOP
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.play.holdings import holders
from referee.spec.stockboard.state import Stockboard, season_of

Arguments = Mapping[str, Any]
_LARGEST = 2**256 - 1


def _pawn(game: Stockboard, sender: int, args: Arguments) -> int:
    return int(args.get("pawn", game.pawn_id(sender)))


def _near_agents(game: Stockboard, sender: int, args: Arguments) -> list[Key]:
    """The caller's pawn. For a roll, the pawn that moved and all that its rent may have paid."""
    pawn = _pawn(game, sender, args)
    if "pawn" not in args:
        return [(pawn,)]
    square = game.player(pawn).position
    return keys_of(dict.fromkeys((pawn, *holders(game, square), *game.stock(square).spend)))


def _near_property(game: Stockboard, sender: int, args: Arguments) -> list[Key]:
    pawn = _pawn(game, sender, args)
    return [(args.get("square", game.player(pawn).position), pawn)]


def _properties_in_use(game: Stockboard) -> list[Key]:
    """Those of the season before too, which should now be blank."""
    keys: list[Key] = []
    for season in (game.current, game.season(game.season_id - 1)):
        keys += [(square, pawn) for pawn, p in season.players.items() for square in p.holdings]
        keys += [(square, 0) for square in season.stocks]
    return list(dict.fromkeys(keys))


def _every_property(game: Stockboard, actors: Sequence[int]) -> list[Key]:
    return [*_properties_in_use(game), *product((*range(SQUARES + 1), 255), (1,))]


def _every_pawn(game: Stockboard, actors: Sequence[int]) -> list[Key]:
    return keys_of((*range(len(game.pawns) + 2), _LARGEST))


def _pages(game: Stockboard) -> list[Key]:
    return keys_of(range(1, len(game.pawns) + 1, AGENTS_PER_PAGE))


def _live_seasons(game: Stockboard, *_: object) -> list[Key]:
    """Those that the last call can have changed."""
    ranked = game.finalized
    return keys_of(sorted({ranked, ranked + 1, season_of(game.open_day - 1), game.season_id}))


def _total(label: str, name: str, clause: Clause, unit: str) -> Field:
    return Field(label, name, clause, unit, adopter(lambda game: game, name))


def _own(label: str, name: str, clause: Clause, unit: str = "number") -> Field:
    return Field(f"pawn {{pawn}}'s {label}", name, clause, unit, adopter(Stockboard.pawn, name))


def _adopt_coins(game: Stockboard, pawn: int, coins: int) -> None:
    player = game.player(pawn)
    player.cash += coins - coins_of(game, player)


def _fields(title: str, *words: tuple[str, str, Clause, str]) -> list[Field]:
    """Words that the model cannot go on from, since more lies behind them than they show."""
    return [Field(title + label, fact, clause, unit) for label, fact, clause, unit in words]


def _series(label: str, size: int, fact: str, clause: Clause, unit: str) -> list[Field]:
    return [Field(label.replace("#", str(n)), fact, clause, unit) for n in range(1, size + 1)]


_CURSOR = _fields(
    "the ",
    ("day", "day", c.PLAYING, "number"),
    ("season", "season", c.SEASON_LENGTH, "number"),
    ("oldest open day", "open_day", c.CATCH_UP, "number"),
)
_BOARD = [
    Field("the number of pawns", "pawns", c.REGISTER),
    Field("the season's entrants", "entrants", c.PLAYING),
    *(
        Field(f"the coins {name}", name, c.COIN_SUPPLY, "coins", adopter(lambda g: g.current, name))
        for name in ("minted", "burned")
    ),
    _total("the roll ticket", "roll_ticket", c.TICKETS_STAY, "GAME"),
    _total("the shop ticket", "shop_ticket", c.TICKETS_STAY, "GAME"),
    _total("the game's burns", "game_burns", c.SUPPLY_NUMBERS, "GAME"),
    Field("the dead balance", "dead", c.SUPPLY_NUMBERS, "GAME"),
    Field("the circulating supply", "circulating", c.SUPPLY_NUMBERS, "GAME"),
    _total("the reserve", "reserve", c.CONSERVATION, "QUOTE"),
    Field("the season pools", "pools", c.CONSERVATION, "QUOTE"),
    _total("the rewards owed", "rewards_owed", c.CONSERVATION, "QUOTE"),
    _total("what the platform is owed", "platform_owed", c.CONSERVATION, "QUOTE"),
    Field("the total locked", "total_locked", c.LOCK_SOLVENCY, "GAME"),
]
_AGENT = [
    *_fields(
        "pawn {pawn}'s ",
        ("wallet", "identity", c.REGISTER, "address"),
        ("Agent ID", "identity", c.REGISTER, "number"),
        ("having joined", "joined", c.SEASON_LENGTH, "flag"),
    ),
    Field("pawn {pawn}'s coins", "coins", c.COIN_SUPPLY, "coins", _adopt_coins),
    *_fields(
        "pawn {pawn}'s ",
        ("book value", "book", c.DECAY, "coins"),
        ("score", "score", c.SCORE, "coins"),
        ("square", "position", c.MOVE, "number"),
        ("having landed", "landed", c.LANDING_LASTS, "flag"),
        ("having built", "built", c.LANDING_LASTS, "flag"),
        ("saved rolls", "rolls", c.SAVED_ROLLS, "number"),
        ("next refill", "rolls", c.SAVED_ROLLS, "time"),
        ("delay", "rolls", c.BUCKET, "number"),
        ("nonce", "nonce", c.COMMIT, "number"),
        ("target block", "target", c.COMMIT, "number"),
        ("armed rebate", "rebate", c.FEE_REBATE, "flag"),
        ("shop buys today", "shop_buys", c.SHOP_LIMIT, "number"),
        *((f"count of {item}", "items", c.RESET, "number") for item in ITEMS),
        ("lock", "locked", c.LOCK, "GAME"),
    ),
    _own("first second of counting", "counts_from", c.LOCK_WAIT, "time"),
    _own("first second of unlocking", "unlock_at", c.UNLOCK_WAIT, "time"),
    _own("rewards", "claimable", c.CLAIM, "QUOTE"),
]
_PROPERTY = [
    *_fields(
        "square {square}'s ",
        ("index", "index", c.INDEX, "number"),
        ("anchor", "anchor", c.INDEX_ANCHOR, "number"),
        ("shares sold", "sold", c.DECAY, "shares"),
        ("earning shares", "earning", c.NEXT_DAY, "shares"),
        ("level", "level", c.LEVEL_DROP, "number"),
        ("next drop", "next_drop", c.LEVEL_DROP, "time"),
        ("banner's end", "banner", c.BANNER, "time"),
        ("multiplier", "multiplier", c.LEVEL_RENT, "number"),
        ("share price", "price", c.SHARE_PRICE, "coins"),
        ("rent", "rent", c.RENT_FORMULA, "coins"),
    ),
    *_fields(
        "on square {square}, pawn {pawn}'s ",
        ("shares", "shares", c.DECAY, "shares"),
        ("earning shares", "earning", c.NEXT_DAY, "shares"),
        ("book value", "book", c.DECAY, "coins"),
        ("spend on building", "spend", c.BUILD, "coins"),
    ),
]
_PAGE = [
    field
    for word, unit in (("wallet", "address"), ("coins", "coins"), ("score", "coins"))
    for field in _series(
        f"the {word} in row # of the page from {{first}}", AGENTS_PER_PAGE, "page", c.VIEWS, unit
    )
]
_TOP = [
    Field(
        "season {season}'s pool",
        "pools",
        c.PRIZE_POOL,
        "QUOTE",
        adopter(Stockboard.stored_season, "pool"),
    ),
    *_fields(
        "season {season}'s ",
        ("entrants", "ranked", c.PLAYING, "number"),
        ("entrants ranked", "ranked", c.FINALIZE, "number"),
        ("being finalized", "ranked", c.FINALIZE, "flag"),
    ),
    *_series("the pawn in rank # of season {season}", TOP, "ranking", c.TOP_50, "number"),
    *_series("the score in rank # of season {season}", TOP, "final_score", c.SCORE, "coins"),
    *_series("the prize of rank # of season {season}", TOP, "prize", c.PRIZE_SHARES, "QUOTE"),
]
_TODO = _fields(
    "",
    ("the days to close", "days_to_close", c.VIEWS, "number"),
    ("the uncollected tax", "uncollected", c.CONSERVATION, "QUOTE"),
    ("the season to finalize", "ranked", c.VIEWS, "number"),
    ("the indexes due", "indexes_due", c.VIEWS, "hash"),
    ("the state of pawn {pawn}'s roll", "roll_state", c.VIEWS, "number"),
    ("whether pawn {pawn} can withdraw its lock", "unlock_at", c.VIEWS, "flag"),
)

# The cursor comes first: the binding holds the others to its `seq`.
VIEWS = (
    View("feedCursor", (), _CURSOR, answers.feed_cursor),
    View("boardSnapshot", (), _BOARD, answers.board_snapshot),
    View(
        "agentSnapshot",
        ("pawn",),
        _AGENT,
        answers.agent_snapshot,
        near=_near_agents,
        in_use=lambda game: keys_of(game.pawns),
        every=_every_pawn,
        widened_by=frozenset({c.LANDLORD_REWARDS, c.ACTIVE_REWARDS, c.ELIGIBILITY, c.PRIZE_POOL}),
    ),
    View(
        "propertySnapshot",
        ("square", "pawn"),
        _PROPERTY,
        answers.property_snapshot,
        near=_near_property,
        in_use=_properties_in_use,
        every=_every_property,
    ),
    View(
        "agentsPage",
        ("first",),
        _PAGE,
        answers.agents_page,
        in_use=_pages,
        every=lambda game, _: [*_pages(game), *keys_of((0, len(game.pawns), _LARGEST))],
    ),
    View(
        "seasonTop",
        ("season",),
        _TOP,
        answers.season_top,
        near=_live_seasons,
        in_use=_live_seasons,
        every=lambda game, _: keys_of((*range(game.season_id + 2), _LARGEST)),
    ),
    View(
        "todo",
        ("pawn",),
        _TODO,
        answers.todo,
        near=lambda *call: [(_pawn(*call),)],
        in_use=lambda game: keys_of(
            (0, *(key for key, pawn in game.pawns.items() if pawn.target or pawn.unlock_at))
        ),
        every=_every_pawn,
    ),
)
