"""Stockboard's views, and which of their fields are debts.

Each answer follows a block number and `seq`, which the binding checks and leaves out.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from referee.extending import LARGEST, Clause, Field, Key, Values, adopter, keys_of, padded
from referee.spec.stockboard import clauses as c
from referee.spec.stockboard.declaration import READER, SPEC
from referee.spec.stockboard.money import locks, payouts
from referee.spec.stockboard.money.revenue import uncollected
from referee.spec.stockboard.money.seasons import score, score_of
from referee.spec.stockboard.money.upkeep import days_waiting
from referee.spec.stockboard.parameters import AGENTS_PER_PAGE, ITEMS, SQUARES, TOP
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.play.heights import builders, level_of, next_drop
from referee.spec.stockboard.play.holdings import book_of, decay_today, earning_units, holders, live
from referee.spec.stockboard.play.items import shop_buys_today
from referee.spec.stockboard.play.rent import multiplier_of, rent_of
from referee.spec.stockboard.play.rolls import is_void
from referee.spec.stockboard.play.saved_rolls import bucket_of
from referee.spec.stockboard.play.shares import cost_of
from referee.spec.stockboard.state import DEAD, VAULT, Pawn, Stockboard, season_of

Arguments = Mapping[str, Any]
NO_ROLL, TOO_EARLY, RESOLVABLE, ONLY_VOIDABLE = range(4)

SPEC.ids("pawn", lambda state: range(1, state.row("boardSnapshot").pawns + 1))
SPEC.ids("first", lambda state: range(1, state.row("boardSnapshot").pawns + 1, AGENTS_PER_PAGE))
SPEC.ids("season", lambda state: range(1, state.row("feedCursor").season + 1))
SPEC.ids("square", lambda state: range(SQUARES))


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
    return keys_of((*range(len(game.pawns) + 2), LARGEST))


def _pages(game: Stockboard) -> list[Key]:
    return keys_of(range(1, len(game.pawns) + 1, AGENTS_PER_PAGE))


def _live_seasons(game: Stockboard, *_: object) -> list[Key]:
    """Those that the last call can have changed."""
    ranked = game.finalized
    return keys_of(sorted({ranked, ranked + 1, season_of(game.open_day - 1), game.season_id}))


def _total(attribute: str, clause: Clause, unit: str, label: str = "") -> Field:
    return Field(clause, unit, label=label, adopt=adopter(lambda game: game, attribute))


def _supply(attribute: str) -> Field:
    return Field(c.COIN_SUPPLY, "coins", attribute, adopt=adopter(lambda g: g.current, attribute))


def _own(attribute: str, clause: Clause, unit: str, label: str) -> Field:
    return Field(clause, unit, "", f"pawn {{pawn}}'s {label}", adopter(Stockboard.pawn, attribute))


def _adopt_coins(game: Stockboard, pawn: int, coins: int) -> None:
    player = game.player(pawn)
    player.cash += coins - coins_of(game, player)


# It comes first: the binding holds the others to its `seq`.
@SPEC.view(
    "feedCursor()",
    {
        "day": c.PLAYING,
        "season": c.SEASON_LENGTH,
        "open_day": Field(c.CATCH_UP, label="the oldest open day"),
    },
    at=READER,
    name="feedCursor",
    usual=True,
    extra=("seq",),
)
def feed_cursor(game: Stockboard) -> Values:
    return game.day, game.season_id, game.open_day


@SPEC.view(
    "boardSnapshot()",
    {
        "pawns": Field(c.REGISTER, label="the number of pawns"),
        "entrants": Field(c.PLAYING, label="the season's entrants"),
        "coins_minted": _supply("minted"),
        "coins_burned": _supply("burned"),
        "roll_ticket": _total("roll_ticket", c.TICKETS_STAY, "GAME"),
        "shop_ticket": _total("shop_ticket", c.TICKETS_STAY, "GAME"),
        "game_burns": _total("game_burns", c.SUPPLY_NUMBERS, "GAME", "the game's burns"),
        "dead_balance": Field(c.SUPPLY_NUMBERS, "GAME", "dead"),
        "circulating": Field(c.SUPPLY_NUMBERS, "GAME", label="the circulating supply"),
        "reserve": _total("reserve", c.CONSERVATION, "QUOTE"),
        "season_pools": Field(c.CONSERVATION, "QUOTE", "pools"),
        "rewards_owed": _total("rewards_owed", c.CONSERVATION, "QUOTE"),
        "platform_owed": _total(
            "platform_owed", c.CONSERVATION, "QUOTE", "what the platform is owed"
        ),
        "total_locked": Field(c.LOCK_SOLVENCY, "GAME"),
    },
    at=READER,
    name="boardSnapshot",
    usual=True,
)
def board_snapshot(game: Stockboard) -> Values:
    season, dead = game.current, game.ledger.balances.get((game.token, DEAD), 0)
    return (
        *(len(game.pawns), len(season.players), season.minted, season.burned),
        *(game.roll_ticket, game.shop_ticket, game.game_burns, dead, game.token_supply - dead),
        *(game.reserve, game.pools, game.rewards_owed, game.platform_owed, game.total_locked),
    )


@SPEC.view(
    "agentSnapshot(uint256 pawn)",
    {
        "wallet": Field(c.REGISTER, "address", "identity"),
        "agent_id": Field(c.REGISTER, "number", "identity", "pawn {pawn}'s Agent ID"),
        "joined": Field(c.SEASON_LENGTH, "flag", label="pawn {pawn}'s having joined"),
        "coins": Field(c.COIN_SUPPLY, "coins", adopt=_adopt_coins),
        "book": Field(c.DECAY, "coins", label="pawn {pawn}'s book value"),
        "score": Field(c.SCORE, "coins"),
        "position": Field(c.MOVE, label="pawn {pawn}'s square"),
        "landed": Field(c.LANDING_LASTS, "flag", label="pawn {pawn}'s having landed"),
        "built": Field(c.LANDING_LASTS, "flag", label="pawn {pawn}'s having built"),
        "saved_rolls": Field(c.SAVED_ROLLS, fact="rolls"),
        "next_refill": Field(c.SAVED_ROLLS, "time", "rolls"),
        "delay": Field(c.BUCKET, fact="rolls"),
        "nonce": c.COMMIT,
        "target": Field(c.COMMIT, label="pawn {pawn}'s target block"),
        "rebate_armed": Field(c.FEE_REBATE, "flag", "rebate", "pawn {pawn}'s armed rebate"),
        "shop_buys_today": Field(c.SHOP_LIMIT, fact="shop_buys"),
        **{
            f"items_{number}": Field(c.RESET, "number", "items", f"pawn {{pawn}}'s count of {item}")
            for number, item in enumerate(ITEMS)
        },
        "locked": Field(c.LOCK, "GAME", label="pawn {pawn}'s lock"),
        "counts_from": _own("counts_from", c.LOCK_WAIT, "time", "first second of counting"),
        "unlock_at": _own("unlock_at", c.UNLOCK_WAIT, "time", "first second of unlocking"),
        "claimable": _own("claimable", c.CLAIM, "QUOTE", "rewards"),
    },
    at=READER,
    name="agentSnapshot",
    title="pawn {pawn}'s ",
    near=_near_agents,
    in_use=lambda game: keys_of(game.pawns),
    every=_every_pawn,
    widened_by=frozenset({c.LANDLORD_REWARDS, c.ACTIVE_REWARDS, c.ELIGIBILITY, c.PRIZE_POOL}),
    usual=True,
)
def agent_snapshot(game: Stockboard, pawn: int) -> Values:
    own, player = game.pawn(pawn), game.player(pawn)
    coins, book = coins_of(game, player), book_of(game, player, decay_today(game))
    return (
        *(own.wallet, own.agent_id, game.has_joined(pawn), coins, book, score(coins, book)),
        *(player.position, player.landed, player.built, *bucket_of(game, player)),
        *(own.nonce, own.target, own.rebate_armed, shop_buys_today(game, own), *own.items),
        *(own.locked, own.counts_from, own.unlock_at, own.claimable),
    )


_HOLDER = "on square {square}, pawn {pawn}'s "


@SPEC.view(
    "propertySnapshot(uint8 square, uint256 pawn)",
    {
        "index": c.INDEX,
        "anchor": c.INDEX_ANCHOR,
        "sold": Field(c.DECAY, "shares", label="square {square}'s shares sold"),
        "earning": Field(c.NEXT_DAY, "shares", label="square {square}'s earning shares"),
        "level": c.LEVEL_DROP,
        "next_drop": Field(c.LEVEL_DROP, "time"),
        "banner_until": Field(c.BANNER, "time", "banner", "square {square}'s banner's end"),
        "multiplier": c.LEVEL_RENT,
        "price": Field(c.SHARE_PRICE, "coins", label="square {square}'s share price"),
        "rent": Field(c.RENT_FORMULA, "coins"),
        "shares": Field(c.DECAY, "shares", label=_HOLDER + "shares"),
        "earning_shares": Field(c.NEXT_DAY, "shares", "earning", _HOLDER + "earning shares"),
        "book": Field(c.DECAY, "coins", label=_HOLDER + "book value"),
        "builder_spend": Field(c.BUILD, "coins", "spend", _HOLDER + "spend on building"),
    },
    at=READER,
    name="propertySnapshot",
    title="square {square}'s ",
    near=_near_property,
    in_use=_properties_in_use,
    every=_every_property,
)
def property_snapshot(game: Stockboard, square: int, pawn: int) -> Values:
    if not game.conventions.is_stock(square):
        return SPEC.views["propertySnapshot"].blank
    stock, now, day = game.stock(square), game.now, game.day
    holdings, own = holders(game, square).values(), game.player(pawn).holding(square)
    return (
        stock.index,
        stock.anchor,
        live(game, sum(holding.units for holding in holdings)),
        live(game, sum(earning_units(holding, day) for holding in holdings)),
        level_of(stock, now),
        next_drop(stock, now),
        stock.banner_until if now < stock.banner_until else 0,
        multiplier_of(game, square),
        cost_of(game, square, 1, limit_order=False),
        rent_of(game, square),
        live(game, own.units),
        live(game, earning_units(own, day)),
        live(game, own.book),
        builders(stock, now).get(pawn, 0),
    )


def _page(word: str, unit: str) -> Field:
    label = f"the {word} in row # of the page from {{first}}"
    return Field(c.VIEWS, unit, "page", label, size=AGENTS_PER_PAGE)


@SPEC.view(
    "agentsPage(uint256 first)",
    {
        "wallets": _page("wallet", "address"),
        "coins": _page("coins", "coins"),
        "scores": _page("score", "coins"),
    },
    at=READER,
    name="agentsPage",
    in_use=_pages,
    every=lambda game, _: [*_pages(game), *keys_of((0, len(game.pawns), LARGEST))],
)
def agents_page(game: Stockboard, first: int) -> Values:
    pawn_ids, decay = range(first, first + AGENTS_PER_PAGE), decay_today(game)
    players = [game.player(pawn_id) for pawn_id in pawn_ids]
    return (
        *(game.pawn(pawn_id).wallet for pawn_id in pawn_ids),
        *(coins_of(game, player) for player in players),
        *(score_of(game, player, decay) for player in players),
    )


@SPEC.view(
    "seasonTop(uint256 season)",
    {
        "pool": Field(
            c.PRIZE_POOL, "QUOTE", "pools", adopt=adopter(Stockboard.stored_season, "pool")
        ),
        "entrants": Field(c.PLAYING, fact="ranked"),
        "ranked": Field(c.FINALIZE, label="season {season}'s entrants ranked"),
        "finalized": Field(c.FINALIZE, "flag", "ranked", "season {season}'s being finalized"),
        "pawns": Field(
            c.TOP_50, "number", "ranking", "the pawn in rank # of season {season}", size=TOP
        ),
        "scores": Field(
            c.SCORE, "coins", "final_score", "the score in rank # of season {season}", size=TOP
        ),
        "prizes": Field(
            c.PRIZE_SHARES, "QUOTE", "prize", "the prize of rank # of season {season}", size=TOP
        ),
    },
    at=READER,
    name="seasonTop",
    title="season {season}'s ",
    near=_live_seasons,
    in_use=_live_seasons,
    every=lambda game, _: keys_of((*range(game.season_id + 2), LARGEST)),
)
def season_top(game: Stockboard, season: int) -> Values:
    own = game.season(season)
    return (
        *(own.pool, len(own.players), own.ranked, 0 < season <= game.finalized),
        *padded([pawn_id for pawn_id, _ in own.top], TOP),
        *padded([points for _, points in own.top], TOP),
        *padded(own.prizes, TOP),
    )


@SPEC.view(
    "todo(uint256 pawn)",
    {
        "days_to_close": c.VIEWS,
        "uncollected_tax": Field(c.CONSERVATION, "QUOTE", "uncollected"),
        "season_to_finalize": Field(c.VIEWS, fact="ranked"),
        "indexes_due": Field(c.VIEWS, "hash"),
        "roll": Field(c.VIEWS, "number", "roll_state", "the state of pawn {pawn}'s roll"),
        "can_withdraw_lock": Field(
            c.VIEWS, "flag", "unlock_at", "whether pawn {pawn} can withdraw its lock"
        ),
    },
    at=READER,
    title="the ",
    near=lambda *call: [(_pawn(*call),)],
    in_use=lambda game: keys_of(
        (0, *(key for key, pawn in game.pawns.items() if pawn.target or pawn.unlock_at))
    ),
    every=_every_pawn,
)
def todo(game: Stockboard, pawn: int) -> Values:
    own, day, oldest = game.pawn(pawn), game.day, game.finalized + 1
    updated = {square for square, stock in game.current.stocks.items() if stock.updated_on == day}
    return (
        days_waiting(game),
        uncollected(game),
        oldest if oldest < game.season_id else 0,
        sum(1 << square for square in game.conventions.stocks if square not in updated),
        _roll_status(game, own),
        0 < own.unlock_at <= game.now,
    )


def _roll_status(game: Stockboard, pawn: Pawn) -> int:
    if pawn.target == 0:
        return NO_ROLL
    if game.block <= pawn.target:
        return TOO_EARLY
    return ONLY_VOIDABLE if is_void(game, pawn) else RESOLVABLE


SPEC.owes("boardSnapshot", "reserve", at=VAULT)
SPEC.owes("boardSnapshot", "season_pools", at=VAULT)
SPEC.owes(
    "boardSnapshot",
    "platform_owed",
    at=VAULT,
    to=lambda state, _: state.address("platform"),
    by=payouts.pay_platform,
)
# Rounding leaves some of the rewards owed to nobody.
SPEC.owes(
    "agentSnapshot",
    "claimable",
    at=VAULT,
    to="wallet",
    by=payouts.claim,
    total=("boardSnapshot", "rewards_owed"),
    exactly=False,
)
SPEC.owes(
    "agentSnapshot",
    "locked",
    at=VAULT,
    to="wallet",
    by=locks.withdraw_lock,
    due=lambda state, row, pawn: row.unlock_at or LARGEST,
    clause=c.LOCK_SOLVENCY,
    total=("boardSnapshot", "total_locked"),
    total_clause=c.LOCK_SOLVENCY,
)
