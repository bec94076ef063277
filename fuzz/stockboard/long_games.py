"""A tour of all actions, and the ways in which a game of Stockboard grows."""

from referee.extending import DAY, Dimension, LongGames
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.world import PLAYERS
from referee.spec.stockboard.parameters import FAST_BLOCK, FEE_REBATE, ONE, REFILL, SEASON_DAYS
from referee.spec.stockboard.play.saved_rolls import bucket_of

_SEASON = SEASON_DAYS * DAY


def tour(m: Moves, who: str, unit: int) -> None:
    board, unit = m.game.conventions, unit or ONE
    other, square = next(each for each in PLAYERS if each != who), _busy_square(m)
    m.catch_up()
    m.fund(100 * unit)
    for each in (who, other):
        m.lock(each)
    m.attempt("lock", who, amount=100 * unit)
    m.wait_until(max(m.pawn(each).counts_from for each in (who, other)))
    m.cast(0, days=5)
    for each in (who, other):
        m.build(each, square)
    m.attempt("place_banner", who, square=square)
    m.update_index(square, 100 * ONE)
    m.next_day()
    m.refresh_rates()
    m.update_index(square, 150 * ONE)
    for each in (other, who):
        m.land(each, square)
    for item in (FEE_REBATE, FAST_BLOCK):
        m.stock_up(who, item)
        m.attempt("use_item", who, item=item)
    m.attempt("renew", who, square=square)
    kinds = (
        board.chance_squares,
        board.tax_squares,
        board.earnings_squares,
        board.dividend_squares,
    )
    for squares in (*kinds, [board.halt_square], [board.exchange_square]):
        m.land(who, m.nearest(who, squares))
    m.sell(who, square)
    m.fund(100 * unit)
    m.next_season()
    m.finalize()
    m.attempt("claim", who)
    m.attempt("pay_platform", who)
    m.roll(who)
    if m.attempt("request_unlock", who):
        m.wait_until(m.pawn(who).unlock_at)
        m.attempt("withdraw_lock", who)


def wind_up(m: Moves) -> None:
    """At the hour of its start, on the first day of a season."""
    game = m.game
    m.wait_until(m.season_end + m.world.start_time - game.genesis)
    m.finalize()


def _busy_square(m: Moves) -> int:
    return next(each for each in m.game.conventions.stocks if each >= 2)


def rolls(m: Moves, count: int, who: str) -> None:
    game = m.game
    for _ in range(count):
        if m.enter(who) and not (bucket := bucket_of(game, m.player(who))).saved:
            m.wait_until(bucket.next_refill)
        # A halt would cost time.
        steps = 6 if m.distance(who, game.conventions.halt_square) == 7 else 7
        if not (m.enter(who) and m.do("commit", who, steps=steps)):
            return
        m.wait(0, m.pawn(who).target + 1 - game.block)
        m.do("resolve", who)
    m.finalize()


def pawns(m: Moves, count: int, who: str) -> None:
    m.catch_up()
    for each in m.crowd[:count]:
        m.do("register", each)


def entrants(m: Moves, count: int, who: str) -> None:
    """Each has a lock that counts, and shares and a level on the same square."""
    crowd, square = m.crowd[:count], _busy_square(m)
    m.catch_up()
    m.fund()
    for each in crowd:
        m.do("register", each)
        m.do("lock", each, amount=m.game.conventions.lock_threshold)
    for each in crowd:
        m.do("join", each)
        m.do("commit", each, steps=square)
        m.wait(0, max(m.pawn(each).target + 1 - m.game.block, 0))
        m.do("resolve", each)
        m.do_if_allowed("buy_shares", each, square=square, count=1)
        m.do_if_allowed("build", each, square=square)


def seasons(m: Moves, count: int, who: str) -> None:
    for _ in range(count):
        m.enter(who)
        m.wait_until(m.season_end)
        m.do("finalize_season", who)


def payments(m: Moves, count: int, who: str) -> None:
    """Each call that can be repeated at once, for next to nothing."""
    other = next(each for each in PLAYERS if each != who)
    m.enter(other)
    for _ in range(count):
        m.do_if_allowed("trade", other, buying=True, volume=10**6)
        m.do_if_allowed("lock", other, amount=1)
        for action in ("advance", "pay_platform"):
            m.do_if_allowed(action, other)


def busy_days(m: Moves, count: int, who: str) -> None:
    """Each has the actions that no other dimension repeats, and above all the ways out."""
    game, other = m.game, next(each for each in PLAYERS if each != who)
    m.fund(10**6 * ONE)
    m.lock(who)
    m.register(other)
    for _ in range(count):
        m.wait_until(game.day_start(game.day + 1))
        m.do_if_allowed("finalize_season", who)
        m.do_if_allowed("join", who)
        square = m.nearest(who, game.conventions.stocks)
        m.do_if_allowed("commit", who, steps=m.distance(who, square))
        m.wait(0, max(m.pawn(who).target + 1 - game.block, 0))
        m.set_price(square, ONE)
        for action, args in (
            ("resolve", {}),
            ("update_index", {"square": square}),
            ("buy_shares", {"square": square, "count": 1}),
            *((each, {"square": square}) for each in ("build", "renew", "place_banner")),
            ("sell_shares", {"square": square, "shares": ONE}),
            ("shop", {"item": FAST_BLOCK}),
            ("use_item", {"item": FAST_BLOCK}),
            ("trade", {"buying": True, "volume": ONE}),
            ("claim", {}),
        ):
            m.do_if_allowed(action, who, **args)
        m.do_if_allowed("withdraw_lock", other)
        if not m.pawn(other).locked:
            m.do("lock", other, amount=1)
            m.do("request_unlock", other)


def idle_days(m: Moves, count: int, who: str) -> None:
    m.fund()
    m.lock(who)
    m.acquire(who, _busy_square(m), 1)
    m.wait_until(m.game.now + count * DAY)
    m.finalize()


_DIMENSIONS = (
    Dimension("pawns", pawns, most=70_000, crowd=True),
    Dimension("rolls of one pawn", rolls, most=70_000, pace=lambda board: REFILL),
    Dimension("seasons", seasons, most=5_000, pace=lambda board: _SEASON),
    Dimension("entrants", entrants, most=3_000, crowd=True),
    Dimension("payments", payments, most=20_000),
    Dimension("idle days", idle_days, most=70_000, pace=lambda board: DAY, is_waiting=True),
    Dimension("busy days", busy_days, most=10_000, pace=lambda board: DAY),
)
LONG_GAMES = LongGames(tour, wind_up, _DIMENSIONS)
