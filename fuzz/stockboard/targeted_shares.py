"""Targeted scenarios for shares, rent, levels and the index."""

from collections.abc import Callable

from referee.extending import TargetedScenarios
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.purse import anchor_dials, spend_down
from referee.fuzz.stockboard.world import STRANGER
from referee.spec.stockboard import clauses as c
from referee.spec.stockboard.parameters import (
    EXCHANGE_PASS,
    FEE_REBATE,
    GAS_REBATE,
    LIMIT_ORDER,
    MAX_DIVIDEND_GROUPS,
    MAX_SHARES,
    ONE,
    OTC_DESK,
    SKYLINE_LEVEL,
    STREET_LEVEL,
)
from referee.spec.stockboard.play.heights import next_drop
from referee.spec.stockboard.play.holdings import holders
from referee.spec.stockboard.play.levels import build_cost, renewal_cost
from referee.spec.stockboard.play.shares import cost_of
from referee.spec.stockboard.state import Stockboard

TARGETED = TargetedScenarios()
scenario = TARGETED.aimed_at


def _vacant(m: Moves, who: str) -> int:
    """The nearest stock that nobody has touched this season, if there is one."""
    game, stocks = m.game, m.game.conventions.stocks
    free = [each for each in stocks if not (holders(game, each) or game.stock(each).level)]
    return m.nearest(who, free or stocks)


@scenario(c.BUY, c.SHARE_CAP, c.CAP_PER_PAWN, c.PRICE_LIMITS, c.SELL, c.SALE_TERMS, c.EMPTY_CALLS)
def order_limits(m: Moves) -> None:
    m.next_season()
    first, second = m.cast(2)
    square = m.game.conventions.stocks[m.random.randint(1, 8)]
    m.acquire(first, square, 3)
    m.look((first,), "buy_shares", "sell_shares")
    m.buy(first, 1, max_cost=cost_of(m.game, square, 1, limit_order=False))
    m.buy(first, MAX_SHARES - 4)
    m.acquire(second, square, 5)
    m.stock_up(second, OTC_DESK)
    m.look((second,), "buy_shares")
    m.buy(second, 2)
    m.next_day()
    m.look((first,), "buy_shares")
    m.buy(first, 2)
    m.sell(first, square, shares=3 * ONE)
    m.look((first, second), "sell_shares", accepted=True)
    m.sell(first, square, shares=m.shares(first, square))


@scenario(c.LIMIT_ORDER, c.OTC_DESK, c.EXCHANGE_PASS, c.EXCHANGE, c.TOUCHES, c.DECAY)
def trading_items(m: Moves) -> None:
    who = m.newcomer()
    m.cast(0, days=8)
    square = m.nearest(who, m.game.conventions.stocks)
    m.acquire(who, square, 2)
    m.look((who,), "buy_shares", "sell_shares")
    for item in (LIMIT_ORDER, OTC_DESK, EXCHANGE_PASS):
        m.stock_up(who, item)
    m.buy(who, 9, limit_order=True)
    m.buy(who, 3, square=m.some_stock(), otc_desk=True)
    m.next_day()
    m.sell(who, square, shares=2 * ONE, exchange_pass=True)
    m.next_day(3)
    m.land(who, m.game.conventions.exchange_square)
    m.sell(who, square, shares=ONE)
    m.roll(who)
    m.sell(who, square)


@scenario(c.BUILDERS_SHARE, c.NEXT_DAY, c.RENT_BY_STAKE, c.RENT_PAYER, c.FEE_REBATE, c.BANNER)
def life_of_a_square(m: Moves) -> None:
    first, second, lander = m.cast(3, days=7)
    square = _vacant(m, first)
    m.stock_up(lander, FEE_REBATE)
    m.approach(lander, square)
    m.attempt("use_item", lander, item=FEE_REBATE)
    m.land(lander, square)
    m.approach(second, square)
    m.approach(first, square)
    m.next_day()
    m.acquire(first, square, 3)
    m.acquire(second, square, 5)
    m.next_day()
    m.land(lander, square)
    m.look((lander,), "build", "renew", "place_banner")
    m.buy(lander, 2)
    m.build(first, square)
    m.look((first,), "build")
    m.build(second, square)
    for who in (first, second, lander):
        m.sell(who, square, shares=m.shares(who, square))
    m.buy(second, 1)
    m.shop_opens(second)
    m.attempt("place_banner", second, square=square)
    m.land(lander, square)
    m.watch(m.game.stock(square).banner_until, (second,), "place_banner")
    m.attempt("place_banner", second, square=square)


@scenario(c.RENT_BY_STAKE, c.BUILD, c.NEXT_DAY)
def builders_alone(m: Moves) -> None:
    builder, lander = m.cast(2, days=4)
    square = _vacant(m, builder)
    m.approach(builder, square)
    m.approach(lander, square)
    m.next_day()
    m.build(builder, square)
    m.land(lander, square)
    m.next_day()
    m.buy(lander, 1)
    m.stock_up(lander, OTC_DESK)
    m.land(builder, square)
    m.roll(lander)
    m.look((lander,), "build")


@scenario(c.STREET, c.SKYLINE, c.MULTIPLIER_CAP, c.BUILD, c.LEVEL_RENT)
def skyline(m: Moves) -> None:
    m.next_season()
    cast, board = m.cast(8), m.game.conventions
    group = m.random.choice(board.groups)
    showpiece = m.random.choice(group)

    def raise_to(level: int, square: int) -> None:
        for _ in range(level - m.level(square)):
            cost = build_cost(m.game, square) + 6 * board.base(square)
            able = [who for who in cast if m.coins(who) > cost] or cast
            m.build(min(able, key=lambda who: m.distance(who, square)), square)

    for level in range(1, SKYLINE_LEVEL + 1):
        for square in group:
            raise_to(level, square)
        if level in (STREET_LEVEL, SKYLINE_LEVEL):
            m.sweep()
            m.land(min(cast, key=lambda who: m.distance(who, showpiece)), showpiece)
    raise_to(board.top_level, showpiece)
    patron = max(cast, key=m.coins)
    m.acquire(patron, showpiece, 1)
    m.look((patron,), "build")
    m.attempt("place_banner", patron, square=showpiece)
    m.land(min(cast, key=lambda who: m.distance(who, showpiece)), showpiece)
    m.watch(min(next_drop(m.game.stock(square), m.game.now) for square in group))


@scenario(c.LEVEL_DROP, c.RENEW, c.BUILD)
def falling_levels(m: Moves) -> None:
    m.next_season()
    builder, helper = m.cast(2)
    kept, late, lost = m.game.conventions.stocks[1:7:2]
    for square in (kept, late, lost):
        m.build(builder, square)
    m.build(helper, late)
    drops = {square: next_drop(m.game.stock(square), m.game.now) for square in (kept, late, lost)}
    m.wait_until(drops[kept] - 1)
    m.attempt("renew", builder, square=kept)
    for square in sorted((late, lost), key=drops.__getitem__):
        m.watch(drops[square])
        m.do("renew", builder, square=square)
    m.build(helper, lost)
    m.do("renew", builder, square=lost)


@scenario(c.LEVEL_DROP)
def rent_after_a_drop(m: Moves) -> None:
    builder, lander = m.cast(2, days=11)
    square = m.nearest(builder, m.game.conventions.stocks)
    m.build(builder, square)
    m.build(lander, square)
    m.wait_until(next_drop(m.game.stock(square), m.game.now))
    m.land(lander, square)


@scenario(c.DIVIDEND)
def collector(m: Moves) -> None:
    m.next_season()
    (who,), board = m.cast(1), m.game.conventions
    groups = m.random.sample(board.groups[:5], MAX_DIVIDEND_GROUPS + 1)
    for squares in (groups[0][1:], *groups):
        left = {square for square in squares if not m.shares(who, square)}
        while left and m.acquire(who, square := m.nearest(who, left), 1):
            left.remove(square)
        m.land(who, m.nearest(who, board.dividend_squares))


@scenario(c.INDEX, c.INDEX_ANCHOR, c.SHARE_PRICE, c.RENT_FORMULA)
def price_swings(m: Moves) -> None:
    holder, lander = m.cast(2, days=12)
    square, anchor = _vacant(m, holder), 100 * m.some_amount() % 2**120
    m.acquire(holder, square)
    for days, percent in ((0, 100), (1, 104), (1, 300), (2, 300), (1, 1), (1, 115)):
        m.next_day(days)
        m.update_index(square, anchor * percent // 100 + m.random.randrange(100))
    m.look((holder,), "update_index")
    m.acquire(lander, square)


@scenario(c.GOOD_PRICE, c.INDEX)
def bad_prices(m: Moves) -> None:
    m.cast(0)
    m.next_day()
    rules = m.game.conventions
    squares = iter(m.random.sample(rules.stocks, len(rules.stocks)))
    prices = (0, 1, rules.price_limit - 1, rules.price_limit)
    ages = (-1, rules.max_price_age, rules.max_price_age + 1)
    cases: list[dict[str, int]] = [{"price": price} for price in prices]
    cases += [{"age": age} for age in ages]
    cases.append({"fails": True})
    for terms in cases:
        square = next(squares)
        m.set_price(square, **{"price": ONE, **terms})
        m.do("update_index", STRANGER, square=square)
    m.set_price(rules.halt_square, ONE)
    m.do("update_index", STRANGER, square=rules.halt_square)


_COSTS: dict[str, Callable[[Stockboard, int], int]] = {
    "buy_shares": lambda game, square: cost_of(game, square, 1, limit_order=False),
    "build": build_cost,
    "renew": renewal_cost,
}


@scenario(c.NO_DEBT, c.ITEM_USE, c.RENT_PAYER)
def last_coin(m: Moves) -> None:
    """Each way to spend coins, with exactly enough and 1 wei short. Then life without any."""
    m.next_season()
    board, dials = m.game.conventions, anchor_dials(m)
    cast = iter(m.cast(2 * len(_COSTS)))
    square = m.random.choice([each for each in board.stocks[1:4] if each not in dials])
    broke: list[str] = []
    nearly_broke: list[str] = []
    for action, cost in _COSTS.items():
        for short in (1, 0):
            m.acquire(who := next(cast), square, 1)
            if action == "renew":
                m.attempt("build", who, square=square)
            m.next_day()
            if spend_down(m, who, cost(m.game, square) - short, dials):
                m.do(action, who, square=square, **{"count": 1} if action == "buy_shares" else {})
                (nearly_broke if short else broke).append(who)
    for who in broke[-1:]:
        m.stock_up(who, GAS_REBATE)
        m.land(who, m.nearest(who, board.tax_squares))
    for who in nearly_broke[-1:]:
        m.land(who, m.nearest(who, board.chance_squares), card=0)
    for who in nearly_broke[:1]:
        m.land(who, dials[1])
    # A salary or another square's rent on the way would spoil it, so the coins go last.
    m.next_day()
    if m.approach(who := m.newcomer(), square) and spend_down(m, who, 0, dials):
        m.land(who, square)
