"""Targeted scenarios for the reserve, tickets, locks and prizes."""

from itertools import product
from typing import Any

from referee.extending import DAY, GameOver, TargetedScenarios
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.world import EXTRAS, PLATFORM, PLAYERS, START_RATES, STRANGER, TOKENS
from referee.spec.stockboard import clauses as c
from referee.spec.stockboard.money.outside import RECIPIENTS
from referee.spec.stockboard.money.upkeep import plan_upkeep
from referee.spec.stockboard.parameters import (
    FEE_REBATE,
    LOCK_WAIT,
    MAX_TICKET_WORTH,
    MIN_TICKET_WORTH,
    ONE,
    QUOTE_FEED,
    TICKETS_PER_REWARD,
    TOKEN_FEED,
    TOP,
)

TARGETED = TargetedScenarios()
scenario = TARGETED.aimed_at


@scenario(c.TRADE_TAX, c.DONATION, c.COLLECTING, c.PLATFORM_PAYMENT, c.NO_ROLE, c.EMPTY_CALLS)
def revenue(m: Moves) -> None:
    m.catch_up()
    m.lock(m.random.choice(PLAYERS))
    m.fund(1_000 * ONE)
    for buying in (True, False):
        m.attempt("trade", m.anyone(), buying=buying, volume=m.some_amount())
    for token, to in product(TOKENS, RECIPIENTS):
        m.attempt("donate", m.anyone(), token=token, to=to, amount=m.some_amount())
    m.next_day()
    m.attempt("pay_platform", STRANGER)
    m.look((PLATFORM,), "pay_platform", "claim", "request_unlock")
    m.attempt("advance", m.anyone())
    m.attempt("pay_platform", PLATFORM)


@scenario(c.TRANSFER_FAILS)
def every_transfer(m: Moves) -> None:
    """Each is first tried with a blocked wallet, unless such a token has been seen to fail."""
    m.next_season()
    (who,) = m.counting(1)
    m.fund(1_000 * ONE)
    m.acquire(who, square := m.nearest(who, m.game.conventions.stocks), 1)
    m.attempt("shop", who, item=FEE_REBATE)
    m.attempt("place_banner", who, square=square)
    m.attempt("use_item", who, item=FEE_REBATE)
    m.attempt("lock", who, amount=1)
    m.next_day()
    for action in ("claim", "pay_platform", "request_unlock"):
        m.attempt(action, who)
    m.wait_until(m.pawn(who).unlock_at)
    m.attempt("withdraw_lock", who)


@scenario(c.RELEASE, c.LANDLORD_REWARDS, c.ACTIVE_REWARDS, c.CLAIM, c.ELIGIBILITY, c.EMPTY_PARTS)
def pay_day(m: Moves) -> None:
    *landlords, leaver, lander = cast = m.counting(4, days=7)
    square = m.nearest(leaver, m.game.conventions.stocks)
    m.fund(10_000 * ONE + m.some_amount())
    for who in (leaver, *landlords):
        m.acquire(who, square)
    m.approach(lander, square)
    m.next_day()
    m.land(lander, square)
    for who in (*cast, lander, m.newcomer()):
        m.roll(who)
    m.attempt("request_unlock", leaver)
    m.attempt("claim", lander)
    m.commit(landlords[0])
    m.next_day()
    for who in (lander, landlords[0]):
        m.attempt("claim", who)
    m.watch(m.pawn(leaver).unlock_at, (leaver,), "withdraw_lock", "request_unlock")
    m.attempt("withdraw_lock", leaver)
    m.next_season()
    for who in (leaver, landlords[1]):
        m.attempt("claim", who)


@scenario(c.THRESHOLD, c.ELIGIBILITY, c.UNLOCK_TERMS, c.UNLOCK_WAIT, c.LOCK, c.EMPTY_CALLS)
def locks_at_midnight(m: Moves) -> None:
    m.cast(0, days=6)
    m.fund(10_000 * ONE)
    m.register(in_time := m.newcomer())
    m.register(too_late := m.newcomer())
    m.look((in_time,), "lock", "withdraw_lock", "request_unlock")
    # A caller without a pawn meets these goals too, but is refused by another line.
    for action in ("request_unlock", "claim"):
        m.do_if_refused(action, in_time)
    threshold = m.game.conventions.lock_threshold
    m.attempt("lock", in_time, amount=threshold - 1)
    m.wait_until(m.game.day_start(m.game.day + 1) - 1)
    m.attempt("lock", in_time, amount=1)
    m.wait(1, 0)
    m.attempt("lock", too_late, amount=threshold)
    m.wait(LOCK_WAIT - DAY, 1)
    m.attempt("lock", in_time, amount=m.some_amount())
    for who in (in_time, too_late):
        m.roll(who)
    m.next_day()
    m.attempt("request_unlock", too_late)
    m.look((too_late,), "request_unlock")
    m.attempt("lock", too_late, amount=1)


@scenario(
    c.TICKET_PRICE, c.TICKETS_STAY, c.SHOP_TICKET_FLOOR, c.SHOP_TICKET_PRICE, c.TICKET_ROUNDING
)
def ticket_prices(m: Moves) -> None:
    (who,), random = m.counting(1, days=9), m.random
    stale = m.game.conventions.max_price_age + 1
    flaws: list[dict[str, Any]] = [{"price": 0}, {"age": stale}, {"age": -9}, {"fails": True}]
    days = [
        (MIN_TICKET_WORTH - random.choice((1, 10**12)), None),
        (random.randrange(MIN_TICKET_WORTH, 10**13), None),
        (random.randrange(10**13, MAX_TICKET_WORTH), None),
        (MAX_TICKET_WORTH + random.choice((1, 10**15)), None),
        (MAX_TICKET_WORTH // 2, QUOTE_FEED),
        (MAX_TICKET_WORTH // 3, TOKEN_FEED),
    ]
    m.fund(1_000 * ONE)
    for worth, bad_feed in random.sample(days, len(days)):
        m.roll(who)
        m.next_day()
        per_roll = max((each.per_roll for each in plan_upkeep(m.game).closings), default=0)
        rates = {
            QUOTE_FEED: worth * TICKETS_PER_REWARD * ONE // max(per_roll, 1) + 1,
            TOKEN_FEED: START_RATES[TOKEN_FEED] + random.randrange(10**11),
        }
        for feed, price in rates.items():
            m.set_price(
                feed, **{"price": price} | (random.choice(flaws) if feed == bad_feed else {})
            )
    m.roll(who)


@scenario(c.CATCH_UP)
def long_idles(m: Moves) -> None:
    """Each call that needs no season is made one day too far behind, and then just not."""
    game, limit = m.game, m.game.conventions.days_per_upkeep
    claimant, roller, leaver = m.counting(3)
    square = game.conventions.stocks[0]
    m.fund(10**6 * ONE)
    m.roll(claimant)
    m.commit(roller)
    m.attempt("request_unlock", leaver)
    moves: list[tuple[str, str, dict[str, Any]]] = [
        ("claim", claimant, {}),
        ("resolve", roller, {}),
        ("register", m.newcomer(), {}),
        ("join", claimant, {}),
        ("lock", claimant, {"amount": ONE}),
        ("request_unlock", claimant, {}),
        ("finalize_season", STRANGER, {}),
        ("update_index", STRANGER, {"square": square}),
    ]
    m.wait(game.day_start(game.open_day + limit + 1) - game.now, 3)
    m.set_price(square, ONE)
    m.glance()
    for action, who, args in moves:
        m.do(action, who, **args)
    m.attempt("withdraw_lock", leaver)
    m.attempt("pay_platform", STRANGER)
    m.attempt("advance", STRANGER)
    for action, who, args in moves:
        m.wait_until(game.day_start(game.open_day + limit))
        m.set_price(square, ONE)
        m.attempt(action, who, **args)
    m.finalize()


@scenario(c.SCORE, c.PRIZE_ELIGIBILITY, c.PRIZE_POOL, c.PRIZE_CARRY, c.FINALIZE, c.RELEASE)
def small_season(m: Moves) -> None:
    """Its entrants fill exactly one page."""
    m.next_season()
    page = min(m.game.conventions.ranking_page, len(PLAYERS))
    holder, lander, leaver, *_ = m.counting(max(page - 1, 3), days=4)
    m.enter(m.newcomer())
    m.fund(10**5 * ONE + m.some_amount())
    m.acquire(holder, square := m.nearest(holder, m.game.conventions.stocks))
    m.next_day()
    m.acquire(lander, square)
    m.next_season()
    m.attempt("request_unlock", leaver)
    m.finalize()
    m.attempt("claim", leaver)


@scenario(c.TOP_50, c.TIES, c.PRIZE_SHARES, c.FINALIZE)
def crowd(m: Moves) -> None:
    """Those who never roll tie, and the late entrants meet a full top that ends in such a tie."""
    board, random = m.game.conventions, m.random
    m.next_season()
    everyone = [*PLAYERS, *EXTRAS][: random.randint(TOP + 5, len(PLAYERS) + len(EXTRAS))]
    for who in everyone:
        m.lock(who)
    oldest, *others, youngest = sorted(everyone, key=m.pawn_id)
    random.shuffle(others)
    richer, poorer = others[TOP : TOP + 2]
    for who in (*others[:TOP], oldest, youngest, *others[TOP:]):
        m.enter(who)
    m.fund(10**6 * ONE + m.some_amount())
    gains = [card for card, coins in enumerate(board.card_coins) if coins > 0] or [0]
    for who in (richer, *random.sample(others[:TOP], 12)):
        m.land(who, m.nearest(who, board.chance_squares), card=random.choice(gains))
    m.acquire(poorer, m.nearest(poorer, board.stocks))
    m.next_season()
    m.finalize()
    # With this many pawns every sweep is slow, so the final withdrawals come next.
    raise GameOver
