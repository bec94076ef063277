"""What each reader view answers, after its block number and `seq`."""

from referee.spec.stockboard.money.revenue import uncollected
from referee.spec.stockboard.money.seasons import score, score_of
from referee.spec.stockboard.money.upkeep import days_waiting
from referee.spec.stockboard.parameters import AGENTS_PER_PAGE, TOP
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.play.heights import builders, level_of, next_drop
from referee.spec.stockboard.play.holdings import book_of, decay_today, earning_units, holders, live
from referee.spec.stockboard.play.items import shop_buys_today
from referee.spec.stockboard.play.rent import multiplier_of, rent_of
from referee.spec.stockboard.play.rolls import is_void
from referee.spec.stockboard.play.saved_rolls import bucket_of
from referee.spec.stockboard.play.shares import cost_of
from referee.spec.stockboard.state import DEAD, Pawn, Stockboard

Words = tuple[int, ...]

NO_ROLL, TOO_EARLY, RESOLVABLE, ONLY_VOIDABLE = range(4)
_PROPERTY_WORDS = 14


def feed_cursor(game: Stockboard) -> Words:
    return game.day, game.season_id, game.open_day


def board_snapshot(game: Stockboard) -> Words:
    season, dead = game.current, game.ledger.balances.get((game.token, DEAD), 0)
    return (
        *(len(game.pawns), len(season.players), season.minted, season.burned),
        *(game.roll_ticket, game.shop_ticket, game.game_burns, dead, game.token_supply - dead),
        *(game.reserve, game.pools, game.rewards_owed, game.platform_owed, game.total_locked),
    )


def agent_snapshot(game: Stockboard, pawn_id: int) -> Words:
    pawn, player = game.pawn(pawn_id), game.player(pawn_id)
    coins, book = coins_of(game, player), book_of(game, player, decay_today(game))
    return (
        *(pawn.wallet, pawn.agent_id, game.has_joined(pawn_id), coins, book, score(coins, book)),
        *(player.position, player.landed, player.built, *bucket_of(game, player)),
        *(pawn.nonce, pawn.target, pawn.rebate_armed, shop_buys_today(game, pawn), *pawn.items),
        *(pawn.locked, pawn.counts_from, pawn.unlock_at, pawn.claimable),
    )


def property_snapshot(game: Stockboard, square: int, pawn_id: int) -> Words:
    if not game.conventions.is_stock(square):
        return (0,) * _PROPERTY_WORDS
    stock, now, day = game.stock(square), game.now, game.day
    holdings, own = holders(game, square).values(), game.player(pawn_id).holding(square)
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
        builders(stock, now).get(pawn_id, 0),
    )


def agents_page(game: Stockboard, first: int) -> Words:
    pawn_ids, decay = range(first, first + AGENTS_PER_PAGE), decay_today(game)
    players = [game.player(pawn_id) for pawn_id in pawn_ids]
    return (
        *(game.pawn(pawn_id).wallet for pawn_id in pawn_ids),
        *(coins_of(game, player) for player in players),
        *(score_of(game, player, decay) for player in players),
    )


def season_top(game: Stockboard, season_id: int) -> Words:
    season = game.season(season_id)
    return (
        *(season.pool, len(season.players), season.ranked, 0 < season_id <= game.finalized),
        *_padded([pawn_id for pawn_id, _ in season.top]),
        *_padded([points for _, points in season.top]),
        *_padded(season.prizes),
    )


def todo(game: Stockboard, pawn_id: int) -> Words:
    pawn, day, oldest = game.pawn(pawn_id), game.day, game.finalized + 1
    updated = {square for square, stock in game.current.stocks.items() if stock.updated_on == day}
    return (
        days_waiting(game),
        uncollected(game),
        oldest if oldest < game.season_id else 0,
        sum(1 << square for square in game.conventions.stocks if square not in updated),
        _roll_status(game, pawn),
        0 < pawn.unlock_at <= game.now,
    )


def _roll_status(game: Stockboard, pawn: Pawn) -> int:
    if pawn.target == 0:
        return NO_ROLL
    if game.block <= pawn.target:
        return TOO_EARLY
    return ONLY_VOIDABLE if is_void(game, pawn) else RESOLVABLE


def _padded(values: list[int]) -> list[int]:
    return values + [0] * (TOP - len(values))
