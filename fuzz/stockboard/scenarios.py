"""Everyday play, from the choices that Hypothesis draws."""

from collections.abc import Callable

from referee.extending import DAY
from referee.fuzz.stockboard.moves import ROOMY_BAG, Moves
from referee.fuzz.stockboard.world import PLAYERS
from referee.spec.stockboard import OUTSIDE_ACTIONS, SPEC
from referee.spec.stockboard.parameters import (
    EXCHANGE_PASS,
    FAST_BLOCK,
    FEE_REBATE,
    LIMIT_ORDER,
    ONE,
    OTC_DESK,
    QUOTE_FEED,
    SQUARES,
    TOKEN_FEED,
)

GAME_ACTIONS = [action for action in SPEC.actions if action not in OUTSIDE_ACTIONS]
# Blocks after a hash's last one. None is well before it.
LATENESS = (None, None, -1, 0, 1, 500)


def opening(m: Moves, lockers: int) -> None:
    m.look((m.anyone(),))
    for who in m.random.sample(PLAYERS, lockers):
        m.lock(who)
    m.fund()


def a_turn(m: Moves) -> None:
    (who,) = m.cast(1, days=1)
    if m.land(who, m.some_stock() if m.random.random() < 0.7 else m.random.randrange(SQUARES)):
        _after_landing(m, who)


def visit(m: Moves, who: str, square: int, card: int, luck: int) -> None:
    board = m.game.conventions
    draws = {"card": card} if square in board.chance_squares else {}
    if m.land(who, square, **{"luck": luck} if square in board.earnings_squares else draws):
        _after_landing(m, who)


def round_of_turns(m: Moves, players: int, laps: int) -> None:
    cast = m.cast(players, days=1)
    for _ in range(laps):
        for who in cast:
            distance = m.distance(who, m.some_stock())
            if m.roll(who, distance if distance <= 12 else None):
                _after_landing(m, who)


def rolls_in_one_block(m: Moves, players: int) -> None:
    """Several pawns share a target block, and take whatever it gives each of them."""
    cast = [who for who in m.cast(players, days=1) if m.get_ready(who)]
    for who in cast:
        m.attempt("commit", who)
    for who in m.random.sample(cast, len(cast)):
        if m.resolve(who):
            _after_landing(m, who)


def interrupted_roll(m: Moves, who: str, blocks_late: int | None, overnight: bool) -> None:
    """Something else happens between the commit and the resolve, which may come too late."""
    if not m.commit(who):
        return
    m.wait(m.random.randrange(60), m.random.randrange(4))
    for _ in range(2):
        m.near_miss(m.random.choice(GAME_ACTIONS), who)
    if overnight:
        m.wait(m.game.day_start(m.game.day + 1) - m.game.now, 0)
    if blocks_late is not None:
        block = m.pawn(who).target + m.game.conventions.hash_window + blocks_late
        m.wait(0, max(block - m.game.block, 0))
    if m.random.random() < 0.8:
        m.resolve(who)


def shopping(m: Moves, who: str, item: int) -> None:
    if m.enter(who) and sum(m.pawn(who).items) < ROOMY_BAG:
        m.attempt("shop", who, item=item)
    _manage(m, who)


def next_morning(m: Moves, days: int) -> None:
    """Revenue comes in, prices move, and whichever call is first closes the days."""
    random = m.random
    m.attempt("trade", m.anyone(), buying=random.random() < 0.5, volume=m.some_amount())
    m.next_day(days)
    if random.random() < 0.8:
        m.refresh_rates()
    if random.random() < 0.1:
        m.set_price(random.choice((QUOTE_FEED, TOKEN_FEED)), random.choice((0, 1, 2**128 - 1)))
    for step in random.sample((a_turn, _move_indexes, _collect, _collect), 4):
        step(m)


def absent_landlords(m: Moves, days: int) -> None:
    """Rent comes in for days while its holders do little, and their locks start and stop counting.

    Contracts cannot loop over holders, so this is where their bookkeeping is hardest.
    """
    random, square = m.random, m.some_stock()
    *landlords, lander = m.cast(4, days=3)
    m.fund()
    for who in landlords:
        m.lock(who)
        random.choice((m.build, m.acquire))(who, square)
    for _ in range(days):
        m.land(lander, square)
        who = random.choice(landlords)
        if m.enter(who) and random.random() < 0.6:
            random.choice(_LANDLORD_STEPS)(m, who, square)
        m.land(random.choice((lander, lander, who)), square)
        m.next_day()


_LANDLORD_STEPS: tuple[Callable[[Moves, str, int], object], ...] = (
    Moves.acquire,
    Moves.build,
    Moves.sell,
    lambda m, who, _: m.lock(who),
    lambda m, who, _: m.attempt("request_unlock", who),
    lambda m, who, _: m.attempt("claim", who),
)


def locking(m: Moves, who: str) -> None:
    m.catch_up()
    pawn = m.pawn(who)
    if pawn.unlock_at and m.random.random() < 0.7:
        m.wait_until(pawn.unlock_at + m.random.choice((-1, 0, 1)))
        m.do("withdraw_lock", who)
    elif pawn.counts_from and m.random.random() < 0.4:
        m.attempt("request_unlock", who)
    else:
        m.attempt("lock", who, amount=m.some_amount())
        m.lock(who)


def gift(m: Moves, token: str, to: str) -> None:
    m.attempt("donate", m.anyone(), token=token, to=to, amount=m.some_amount())
    m.attempt(m.random.choice(("advance", "pay_platform")), m.anyone())


def turn_of_season(m: Moves, idle_days: int) -> None:
    m.wait_until(m.season_end + idle_days * DAY + m.random.choice((-1, 0, 1)))
    for action in m.random.sample(GAME_ACTIONS, 3):
        m.near_miss(action, m.anyone())
    m.cast(2, days=1)
    if m.random.random() < 0.8:
        m.finalize()
    _collect(m)


def probe(m: Moves, action: str) -> None:
    """Wrong callers and limit values, in whatever state the game is in."""
    for who in m.cast(1, days=0):
        for each in (action, *m.random.sample(GAME_ACTIONS, 3)):
            m.exhaust(who, each)
    for each in (action, *m.random.sample(GAME_ACTIONS, 3)):
        m.near_miss(each, m.anyone())


def solved_limits(m: Moves, who: str) -> None:
    """Start from legal moves, so that the limit is the only thing that can refuse them."""
    square = m.some_stock()
    m.acquire(who, square, 2)
    moves: list[tuple[str, dict[str, int]]] = [
        ("buy_shares", {"square": square, "count": 1, "max_cost": m.coins(who)}),
        ("sell_shares", {"square": square, "shares": ONE, "min_proceeds": 1}),
        ("shop", {"item": m.random.choice((FEE_REBATE, FAST_BLOCK))}),
    ]
    for action, args in m.random.sample(moves, 2):
        if m.allowed(action, who, **args):
            m.at_limits(action, who, args)
    if m.commit(who):
        m.at_limits("resolve", who, {})


def _after_landing(m: Moves, who: str) -> None:
    random, square = m.random, m.player(who).position
    if random.random() < 0.6:
        m.buy(who, **{"limit_order": True} if m.pawn(who).items[LIMIT_ORDER] else {})
    if random.random() < 0.5:
        m.attempt("build", who, square=square)
    if random.random() < 0.5 or square == m.game.conventions.exchange_square:
        _manage(m, who)
    if random.random() < 0.1:
        m.near_miss(random.choice(GAME_ACTIONS), who)


def _manage(m: Moves, who: str) -> None:
    """What a pawn can do from anywhere."""
    random, items = m.random, m.pawn(who).items
    m.attempt("use_item", who, item=random.choice((FEE_REBATE, FAST_BLOCK)))
    if items[OTC_DESK]:
        m.buy(who, square=m.some_stock(), otc_desk=True, limit_order=items[LIMIT_ORDER] > 0)
    if held := list(m.player(who).holdings):
        m.attempt(random.choice(("renew", "place_banner")), who, square=random.choice(held))
        m.sell(who, random.choice(held), **{"exchange_pass": True} if items[EXCHANGE_PASS] else {})


def _move_indexes(m: Moves) -> None:
    for _ in range(2):
        square = m.some_stock()
        last = m.game.stock(square).anchor or m.some_amount()
        m.update_index(square, last * m.random.randint(70 * ONE, 140 * ONE) // (100 * ONE))


def _collect(m: Moves) -> None:
    m.attempt("claim", m.random.choice(PLAYERS))
    if m.random.random() < 0.2:
        m.attempt("pay_platform", m.anyone())
