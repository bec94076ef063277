"""What a faithful Stockboard still allows. Each amount is measured on the contracts.

Two come from Z3 instead, since they concern readings of the rules that our contracts do not take.
"""

from typing import Any

from referee.extending import BPS, Abuse, DidNotWork, Weaknesses
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.world import PLAYERS, STRANGER
from referee.invariants.stockboard.proofs.literal_readings import (
    rent_under_a_cap_in_bps,
    round_trip_at_spot,
)
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import (
    DIVIDEND_BPS,
    EXCHANGE_PASS,
    MAX_SHARES,
    ONE,
    OTC_DESK,
    TARGET_BLOCKS,
)
from referee.spec.stockboard.play.saved_rolls import bucket_of

_ALICE, _BOB = PLAYERS[:2]
_VOLUME = 1_000_000 * ONE
_LONGEST_THROW = 12

WEAKNESSES = Weaknesses()
weakness = WEAKNESSES.of


@weakness(clauses.VOID, clauses.RESOLVE)
def voiding_dodges_a_bad_roll(m: Moves) -> Abuse:
    """The dice are public before the roll is resolved, and nobody is paid to resolve it. Unless
    someone does within two minutes, a pawn skips a tax or a rent for a ticket and a roll.
    """
    board = m.game.conventions
    _enter(m, _ALICE, _BOB)
    for who in (_ALICE, _BOB):
        _commit(m, who, min(board.tax_squares))
    _resolve(m, _ALICE)
    m.wait(120, board.hash_window + TARGET_BLOCKS + 1)
    m.must("resolve", _BOB)
    honest, silent = (_agent(m, who, "coins") for who in (_ALICE, _BOB))
    account = "Waiting kept {}: on the same roll, resolving left {} and voiding left {}."
    return Abuse("coins", account, silent - honest, honest, silent)


@weakness(clauses.NO_FREE_COINS, clauses.EXCHANGE)
def spot_value_mints_coins(m: Moves) -> Abuse:
    """The rules never say what shares are worth. If it is their current price, a buyer's own order
    raises it, and a sale in full mints coins. Our contracts use what was paid.
    """
    if not (found := round_trip_at_spot(m.game.conventions)):
        raise DidNotWork("no round trip gains on this curve")
    account = "A new pawn would gain {} by buying for {} and selling for {}."
    amounts = (found[name] for name in ("gain", "cost", "proceeds"))
    return Abuse("coins", account, *amounts, witness=found)


@weakness(clauses.DIVIDEND, clauses.EXCHANGE)
def dividend_makes_a_cycle_pay(m: Moves) -> Abuse:
    """Shares count for dividends at once, and decay only at midnight. Buying, a dividend and a sale
    in full within one day gain 3% to 6% of the price.
    """
    board = m.game.conventions
    dividend = min(board.dividend_squares)
    if board.exchange_square < dividend + 2:
        raise DidNotWork("on this board the Exchange does not follow a dividend square")
    _enter(m, _ALICE)
    square = _stock_before(m, dividend)
    _land(m, _ALICE, square)
    before = _agent(m, _ALICE, "coins")
    _buy_most(m, _ALICE, square)
    cost = before - _agent(m, _ALICE, "coins")
    _land(m, _ALICE, dividend)
    _land(m, _ALICE, board.exchange_square)
    m.must("sell_shares", _ALICE, square=square, shares=_stock(m, square, "shares", _ALICE))
    account = "The pawn gained {} on shares that cost {}, and held none afterwards."
    return Abuse("coins", account, _agent(m, _ALICE, "coins") - before, cost)


@weakness(clauses.MULTIPLIER_CAP, clauses.RENT_FORMULA)
def literal_cap_erases_rent(m: Moves) -> Abuse:
    """As printed, the formula holds a product of three rates in bps against a cap of one. The cap
    always wins, and rent is all but zero. Our contracts bring the cap to the same scale.
    """
    if not (found := rent_under_a_cap_in_bps(m.game.conventions)):
        raise DidNotWork("both readings give the same rent")
    account = "One landing would lose {}: a rent meant to be {} comes to {}."
    amounts = (found[name] for name in ("lost", "meant", "literal"))
    return Abuse("coins", account, *amounts, witness=found)


@weakness(clauses.SCORE, clauses.EXCHANGE_PASS)
def a_pass_buys_score(m: Moves) -> Abuse:
    """Shares score at 70% but can be sold in full. The ranking turns on who ends on the Exchange or
    buys a pass, which is worth 30% of a holding's book value.
    """
    square = m.game.conventions.stocks[-1]
    _enter(m, _ALICE)
    m.wait_until(m.season_end - 1)
    _buy_most(m, _ALICE, square, otc_desk=True)
    before, shares = _agent(m, _ALICE, "score"), _stock(m, square, "shares", _ALICE)
    m.must("shop", _ALICE, item=EXCHANGE_PASS)
    m.must("sell_shares", _ALICE, square=square, shares=shares, exchange_pass=True)
    account = "In the season's last second, one shop ticket added {} to a score of {}."
    return Abuse("coins", account, _agent(m, _ALICE, "score") - before, before)


@weakness(clauses.TOP_50, clauses.STARTING_COINS)
def idle_pawn_wins(m: Moves) -> Abuse:
    """A prize needs a lock but no play. A pawn that joins at the very end ranks with its 1,500
    coins, ahead of every player who is down on the season.
    """
    _enter(m, _BOB)
    m.must("register", _ALICE)
    for who in (_ALICE, _BOB):
        m.must("lock", who, amount=m.game.conventions.lock_threshold)
    _fund(m)
    _land(m, _BOB, min(m.game.conventions.tax_squares))
    m.wait_until(m.season_end - 1)
    _catch_up(m)
    m.must("join", _ALICE)
    m.wait(1, 1)
    while not m.game.finalized:
        m.must("finalize_season", STRANGER)
    if m.read("seasonTop", 1).pawns[0] != m.pawn_id(_ALICE):
        raise DidNotWork("the idle pawn did not come first")
    account = "A pawn that joined in the last second and never rolled took the first prize, {}."
    return Abuse("QUOTE", account, _claim(m, _ALICE))


@weakness(clauses.DIVIDEND)
def single_shares_complete_a_group(m: Moves) -> Abuse:
    """A group is complete with any holding on its four squares, however far it has decayed. Four of
    the cheapest shares add 1% of the whole book to each dividend, all season.
    """
    board = m.game.conventions
    dividend, (*far, near) = min(board.dividend_squares), board.groups[0]
    _enter(m, _ALICE)
    for square in far:
        m.must("shop", _ALICE, item=OTC_DESK)
        m.must("buy_shares", _ALICE, square=square, count=1, otc_desk=True)
    _land(m, _ALICE, near)
    m.must("buy_shares", _ALICE, square=near, count=1)
    cost = _agent(m, _ALICE, "book")
    _land(m, _ALICE, square := _stock_before(m, dividend))
    _buy_most(m, _ALICE, square)
    before = _agent(m, _ALICE, "coins")
    _land(m, _ALICE, dividend)
    book, paid = _agent(m, _ALICE, "book"), _agent(m, _ALICE, "coins") - before
    account = "One dividend was {} larger, on a book of {}, for four shares that cost {}."
    return Abuse("coins", account, paid - book * DIVIDEND_BPS // BPS, book, cost)


@weakness(clauses.RENT_PAYER, clauses.NO_DEBT)
def shares_shelter_from_rent(m: Moves) -> Abuse:
    """Rent and tax reach only coins, and there is no debt or forced sale. A pawn that keeps its
    wealth in shares pays next to nothing, and its landlords lose the rent.
    """
    stocks, square = m.game.conventions.stocks, _stock_before(m, _LONGEST_THROW + 1)
    _enter(m, _ALICE, _BOB)
    _land(m, _ALICE, square)
    m.must("buy_shares", _ALICE, square=square, count=1)
    m.must("build", _ALICE, square=square)
    for shelter in (stocks[-1], stocks[0]):
        _buy_most(m, _BOB, shelter, otc_desk=True)
    before = _agent(m, _BOB, "coins")
    _land(m, _BOB, square)
    rent, paid = _stock(m, square, "rent"), before - _agent(m, _BOB, "coins")
    account = "{} of a rent of {} went unpaid, by a pawn with shares worth {}."
    return Abuse("coins", account, rent - paid, rent, _agent(m, _BOB, "book"))


@weakness(clauses.LANDLORD_REWARDS, clauses.ONE_PAWN)
def own_rent_takes_the_release(m: Moves) -> Abuse:
    """Rent from another pawn earns the landlords' 55%, and one person may run many pawns, which
    need no lock to pay. Coins that cost only tickets become a claim on the pot.
    """
    square = _stock_before(m, _LONGEST_THROW + 1)
    _enter(m, _ALICE, _BOB)
    m.must("lock", _ALICE, amount=m.game.conventions.lock_threshold)
    _land(m, _ALICE, square)
    m.must("buy_shares", _ALICE, square=square, count=1)
    m.wait_until(m.pawn(_ALICE).counts_from)
    _fund(m)
    reserve = m.read("boardSnapshot").reserve
    _land(m, _BOB, square)
    m.wait_until(m.game.day_start(m.game.day + 1))
    account = "One share and one landing by a second pawn took {} of a reserve of {} in a day."
    return Abuse("QUOTE", account, _claim(m, _ALICE), reserve)


@weakness(clauses.INDEX, clauses.INDEX_ANCHOR)
def index_jumps_at_midnight(m: Moves) -> Abuse:
    """The 10% limit is for each calendar day, and anyone chooses when to update. Two updates around
    midnight move price and rent by 21% at once.
    """
    square = m.game.conventions.stocks[-1]
    _update_index(m, square, ONE)
    m.wait_until(m.game.day_start(m.game.day + 2) - 1)
    before = _stock(m, square, "rent")
    _update_index(m, square, 2 * ONE)
    m.wait(1, 1)
    _update_index(m, square, 2 * ONE)
    account = "Within two seconds, a rent rose by {} from {}."
    return Abuse("coins", account, _stock(m, square, "rent") - before, before)


def _enter(m: Moves, *players: str) -> None:
    for who in players:
        m.must("register", who)
        m.must("join", who)


def _catch_up(m: Moves) -> None:
    while m.game.open_day < m.game.day:
        m.must("advance", STRANGER)


def _fund(m: Moves) -> None:
    m.must("trade", STRANGER, buying=True, volume=_VOLUME)
    _catch_up(m)
    m.must("advance", STRANGER)


def _update_index(m: Moves, square: int, price: int) -> None:
    m.must("set_price", STRANGER, feed=square, price=price)
    m.must("update_index", STRANGER, square=square)


def _stock_before(m: Moves, square: int) -> int:
    """The last stock from which the dice can still lead to `square`."""
    if not (stocks := [each for each in m.game.conventions.stocks if 2 <= each <= square - 2]):
        raise DidNotWork(f"on this board no stock lies on the way to square {square}")
    return stocks[-1]


def _commit(m: Moves, who: str, square: int) -> None:
    """Go by way of stocks, and never past the start, so that no other square pays or charges."""
    position = m.player(who).position
    if square - position > _LONGEST_THROW:
        _land(m, who, _stock_before(m, min(square, position + _LONGEST_THROW + 2)))
        _commit(m, who, square)
        return
    if square - position < 2:
        raise DidNotWork(f"on this board no throw leads from square {position} to {square}")
    if not (bucket := bucket_of(m.game, m.player(who))).saved:
        m.wait_until(bucket.next_refill)
    m.must("commit", who, steps=square - position)


def _resolve(m: Moves, who: str) -> None:
    m.wait(2, max(m.pawn(who).target + 1 - m.game.block, 0))
    m.must("resolve", who)


def _land(m: Moves, who: str, square: int) -> None:
    _commit(m, who, square)
    _resolve(m, who)


def _buy_most(m: Moves, who: str, square: int, **extras: Any) -> None:
    if extras.get("otc_desk"):
        m.must("shop", who, item=OTC_DESK)
    orders = ({"square": square, "count": n, **extras} for n in range(MAX_SHARES, 0, -1))
    if not any(m.do_if_allowed("buy_shares", who, **order) for order in orders):
        raise DidNotWork(f"{who} could not buy a share of square {square}")


def _claim(m: Moves, who: str) -> int:
    m.must("claim", who)
    return m.state().held(m.address(who), m.game.quote)


def _agent(m: Moves, who: str, word: str) -> int:
    return int(getattr(m.read("agentSnapshot", m.pawn_id(who)), word))


def _stock(m: Moves, square: int, word: str, who: str = STRANGER) -> int:
    return int(getattr(m.read("propertySnapshot", square, m.pawn_id(who)), word))
