"""The model in the state that a game's views show."""

from collections.abc import Iterator
from itertools import product

from referee.extending import DAY, Row, State, unknown
from referee.spec.stockboard.parameters import ITEMS, LEVEL_LIFE
from referee.spec.stockboard.play.holdings import decay_today, to_units
from referee.spec.stockboard.state import NEVER, Holding, Pawn, Player, Season, Stock, Stockboard


def resume(game: Stockboard, state: State) -> Stockboard:
    """Fill in a new model, whose clock is set."""
    cursor, board = state.row("feedCursor"), state.row("boardSnapshot")
    game.genesis, game.open_day = (game.now // DAY - cursor.day) * DAY, cursor.open_day
    for name in ("reserve", "rewards_owed", "platform_owed", "total_locked", "game_burns"):
        setattr(game, name, getattr(board, name))
    game.roll_ticket, game.shop_ticket = board.roll_ticket, board.shop_ticket
    for (number,), row in state.rows("seasonTop").items():
        game.seasons[number] = _season(row)
        game.finalized = number if row.finalized else game.finalized
    season = game.current
    season.minted, season.burned, season.players = board.coins_minted, board.coins_burned, {}
    for (pawn,), row in state.rows("agentSnapshot").items():
        game.pawns[pawn], game.pawn_ids[row.wallet] = _pawn(game, row), pawn
        if row.joined:
            season.players[pawn] = _player(game, row)
    if len(season.players) > game.conventions.ranking_page:
        # The order in which they joined decides the pages, and is not shown.
        season.ranked = unknown(0, 1)
    _stocks(game, state)
    return game


def hidden(state: State) -> Iterator[str]:
    if state.row("boardSnapshot").pawns:
        yield "each pawn's rolls and rent of the open day, which decide that day's rewards"
        yield "the order of this season's entrants, and the scores of one that is not yet ranked"
        yield "the last wei of each pawn's coins, shares and book value"


def _season(row: Row) -> Season:
    top = [each for each in zip(row.pawns, row.scores, strict=True) if each[0]]
    season = Season(pool=row.pool, ranked=row.ranked, top=top)
    season.prizes = list(row.prizes[: len(top)]) if row.finalized else []
    # Of an earlier season's entrants, only their number is shown.
    season.players = dict.fromkeys(range(-row.entrants, 0), Player(eligible=unknown(0, 1)))
    return season


def _pawn(game: Stockboard, row: Row) -> Pawn:
    has_played = unknown(0, 2**128) if row.nonce else 0
    return Pawn(
        wallet=row.wallet,
        agent_id=row.agent_id,
        nonce=row.nonce,
        target=row.target,
        # A pending roll keeps a pawn from joining.
        roll_season=game.season_id if row.joined else 0,
        items=[getattr(row, f"items_{number}") for number in range(len(ITEMS))],
        rebate_armed=bool(row.rebate_armed),
        shop_day=game.day,
        shop_buys=row.shop_buys_today,
        locked=row.locked,
        counts_from=row.counts_from,
        unlock_at=row.unlock_at,
        claimable=row.claimable,
        weight=unknown() if row.nonce else 0,
        rolls=has_played,
    )


def _player(game: Stockboard, row: Row) -> Player:
    return Player(
        cash=row.coins,
        credit=unknown(0, game.conventions.credit_scale - 1),
        position=row.position,
        landed=bool(row.landed),
        built=bool(row.built),
        saved_rolls=row.saved_rolls,
        next_refill=row.next_refill,
        delay=row.delay,
    )


def _stocks(game: Stockboard, state: State) -> None:
    season, due = game.current, state.row("todo", 0).indexes_due
    squares = state.rows_at("propertySnapshot", product(game.conventions.stocks, [0]))
    holders = [pawn for (pawn,), row in state.rows("agentSnapshot").items() if row.book]
    keys: list[tuple[int, int]] = []
    for (square, _), row in squares.items():
        season.stocks[square] = Stock(
            index=row[0],
            anchor=row.anchor,
            updated_on=NEVER if due >> square & 1 else game.day,
            level=row.level,
            renewed_at=row.next_drop - LEVEL_LIFE if row.level else 0,
            banner_until=row.banner_until,
        )
        # A builder may have sold all shares since.
        keys += product([square], season.players if row.level else holders if row.sold else ())
    for (square, pawn), row in state.rows_at("propertySnapshot", keys).items():
        if row.builder_spend:
            season.stocks[square].spend[pawn] = row.builder_spend
        if row.shares or row.book:
            pending = row.shares - row.earning_shares
            season.players[pawn].holdings[square] = Holding(
                earning=_units(game, row.earning_shares) if row.earning_shares else 0,
                pending=_units(game, pending - 1, slack=2) if pending else 0,
                bought_on=game.day,
                book=_units(game, row.book),
            )


def _units(game: Stockboard, amount: int, slack: int = 1) -> int:
    """Those that show today as this amount, or as less than `slack` more."""
    decay, scale = decay_today(game), game.conventions.unit_scale
    units: int = unknown(to_units(amount, decay, scale), to_units(amount + slack, decay, scale) - 1)
    return units
