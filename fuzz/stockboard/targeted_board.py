"""Targeted scenarios for rolls, squares and items.

A scenario only steers. It checks nothing, and every call in it is compared like any other.
"""

from referee.extending import TargetedScenarios
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.world import STRANGER
from referee.spec.stockboard import clauses as c
from referee.spec.stockboard.parameters import (
    BEST_CARD,
    CARDS,
    COIN_CARDS,
    FAST_BLOCK,
    FEE_REBATE,
    GAS_REBATE,
    ITEMS,
    LUCKY_ITEMS,
    MAX_ITEMS,
    MAX_SAVED_ROLLS,
    MAX_TAX,
    OTC_DESK,
    REFILL,
    SQUARES,
    UNJAIL,
)
from referee.spec.stockboard.play.saved_rolls import bucket_of

TARGETED = TargetedScenarios()
scenario = TARGETED.aimed_at


@scenario(c.REGISTER, c.ONE_PAWN)
def agent_ids(m: Moves) -> None:
    (veteran,), newcomer = m.cast(1), m.newcomer()
    m.look((newcomer,), "register", "join", "lock")
    m.do("give_agent_id", newcomer, agent_id=m.agent_id(veteran))
    m.do("give_agent_id", veteran, agent_id=m.random.randrange(2**256))
    m.look((newcomer, veteran), "register")
    m.register(newcomer)
    m.do("give_agent_id", STRANGER, agent_id=m.agent_id(newcomer))
    m.enter(newcomer)


@scenario(c.LAYOUT, c.SALARY, c.MOVE)
def every_square(m: Moves) -> None:
    (who,) = m.cast(1, days=6)
    left = {square for square in range(SQUARES) if m.unseen(c.LAYOUT, f"square {square}")} | {0}
    while left and m.land(who, square := m.nearest(who, left)):
        left.remove(square)


@scenario(c.DECK, c.CHANCE, c.EARNINGS)
def every_draw(m: Moves) -> None:
    board = m.game.conventions
    cards = [card for card in range(CARDS) if m.unseen(c.DECK, f"card {card}")]
    lucks = list(range(len(LUCKY_ITEMS) + 1))
    cast = m.cast(3, days=5)
    while cards or lucks:
        who = m.random.choice(cast)
        squares = board.chance_squares * bool(cards) + board.earnings_squares * bool(lucks)
        if (square := m.nearest(who, squares)) in board.chance_squares:
            m.land(who, square, card=cards.pop())
        else:
            m.land(who, square, luck=lucks.pop())


@scenario(c.TAX, c.GAS_REBATE)
def rich_taxpayer(m: Moves) -> None:
    board, who = m.game.conventions, m.newcomer()
    best = min(range(COIN_CARDS), key=lambda card: BEST_CARD - board.card_coins[card])
    m.cast(0, days=4)
    m.land(who, m.nearest(who, board.tax_squares))
    for _ in range(20):
        if m.coins(who) < 11 * MAX_TAX:
            m.land(who, m.nearest(who, board.chance_squares + board.earnings_squares), card=best)
    m.land(who, m.nearest(who, board.tax_squares))
    m.stock_up(who, GAS_REBATE)
    m.land(who, m.nearest(who, board.tax_squares))


@scenario(c.HALT, c.UNJAIL, c.BUCKET, c.SAVED_ROLLS, c.FAST_BLOCK)
def halts_and_refills(m: Moves) -> None:
    who, halt = m.newcomer(), m.game.conventions.halt_square
    m.cast(0, days=5)
    m.land(who, halt)
    m.watch(bucket_of(m.game, m.player(who)).next_refill, (who,), "commit")
    m.stock_up(who, FAST_BLOCK)
    m.approach(who, halt)
    m.wait(4 * REFILL + 1, 1)
    m.look((who,), "use_item")
    # The bucket fills again while the roll is pending, so the halt meets a full one.
    m.commit(who, m.distance(who, halt))
    m.wait(REFILL, 0)
    m.resolve(who)
    m.roll(who)
    m.attempt("use_item", who, item=FAST_BLOCK)
    for _ in range(MAX_SAVED_ROLLS + 1):
        m.roll(who)
    m.stock_up(who, UNJAIL)
    m.land(who, halt)


@scenario(c.VOID, c.RESOLVE, c.SAME_DICE)
def hash_deadlines(m: Moves) -> None:
    (who,), window = m.cast(1), m.game.conventions.hash_window
    for after_target in (1, window, window + 1):
        m.commit(who)
        m.wait(0, max(m.pawn(who).target + after_target - 1 - m.game.block, 0))
        m.look((who,), "resolve")
        m.glance()
        m.wait(0, 1)
        m.glance()
        m.attempt("resolve", STRANGER, player=who)
        m.look((who,), "resolve")


@scenario(c.ONE_ROLL, c.PLAYING, c.VOID, c.SEASON_LENGTH, c.RESET, c.FINALIZE)
def last_second(m: Moves) -> None:
    """A pawn that could do anything has a roll pending, and then its season ends."""
    owner, punctual, late = m.cast(3, days=5)
    square = m.nearest(owner, m.game.conventions.stocks)
    m.build(owner, square)
    for item in (OTC_DESK, FEE_REBATE, FAST_BLOCK):
        m.stock_up(owner, item)
    m.finalize()
    end = m.season_end
    m.wait_until(end - 1)
    m.look((owner,), "join", "finalize_season")
    for who in (owner, punctual, late):
        m.attempt("commit", who)
    m.look((owner,))
    m.wait(0, 3)
    m.attempt("resolve", punctual)
    m.glance()
    m.wait(1, 0)
    m.glance()
    m.look((late,), "join")
    m.attempt("resolve", late)
    m.attempt("resolve", owner)
    m.look((owner,))
    m.attempt("finalize_season", late)
    m.enter(owner)


@scenario(c.SHOP_LIMIT, c.BANNER)
def a_days_shopping(m: Moves) -> None:
    (who,) = m.cast(1, days=4)
    m.acquire(who, square := m.nearest(who, m.game.conventions.stocks))
    m.next_day()
    for item in (FAST_BLOCK, UNJAIL):
        m.attempt("shop", who, item=item)
    m.attempt("place_banner", who, square=square)
    m.look((who,), "shop")


@scenario(c.ITEM_CAP, c.SHOP_LIMIT, c.SHOP_STOCK, c.ITEM_USE, c.FEE_REBATE, c.SHOP_TICKET)
def full_bag(m: Moves) -> None:
    who, board = m.newcomer(), m.game.conventions
    m.cast(0, days=8)
    m.acquire(who, m.nearest(who, board.stocks))
    m.look((who,), "use_item", "shop")
    for item in (FEE_REBATE, *range(len(ITEMS)), *m.random.choices(range(len(ITEMS)), k=MAX_ITEMS)):
        if sum(m.pawn(who).items) < MAX_ITEMS:
            m.shop_opens(who)
            m.attempt("shop", who, item=item)
            m.look((who,), "shop", "place_banner")
    m.next_day()
    m.look((who,), "shop")
    m.land(who, m.nearest(who, board.chance_squares), card=m.random.randrange(COIN_CARDS, CARDS))
    m.land(who, m.nearest(who, board.earnings_squares), luck=0)
    m.attempt("use_item", who, item=FEE_REBATE)
    m.look((who,), "use_item")
