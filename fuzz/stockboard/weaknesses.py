"""What a faithful Stockboard still allows. Each amount is measured on the contracts.

Two come from Z3 instead, since they concern readings of the rules that our contracts do not take.
"""

from collections.abc import Mapping
from typing import Any

from referee.fuzz.search.weaknesses import DidNotWork, Outcome, Weakness, must
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.world import PLAYERS, STRANGER
from referee.invariants.stockboard.proofs.literal_readings import (
    rent_under_a_cap_in_bps,
    round_trip_at_spot,
)
from referee.spec.model import BPS
from referee.spec.results.findings import in_units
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


def voiding_dodges_a_bad_roll(m: Moves) -> Outcome:
    board = m.game.conventions
    _enter(m, _ALICE, _BOB)
    for who in (_ALICE, _BOB):
        _commit(m, who, min(board.tax_squares))
    _resolve(m, _ALICE)
    m.session.wait(120, board.hash_window + TARGET_BLOCKS + 1)
    must(m, "resolve", _BOB)
    honest, silent = (_agent(m, who, "coins") for who in (_ALICE, _BOB))
    account = "Waiting kept {}: on the same roll, resolving left {} and voiding left {}."
    return _outcome("coins", account, silent - honest, honest, silent)


def spot_value_mints_coins(m: Moves) -> Outcome:
    if not (found := round_trip_at_spot(m.game.conventions)):
        raise DidNotWork("no round trip gains on this curve")
    account = "A new pawn would gain {} by buying for {} and selling for {}."
    amounts = (found[name] for name in ("gain", "cost", "proceeds"))
    return _outcome("coins", account, *amounts, witness=found)


def dividend_makes_a_cycle_pay(m: Moves) -> Outcome:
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
    must(m, "sell_shares", _ALICE, square=square, shares=_stock(m, square, "shares", _ALICE))
    account = "The pawn gained {} on shares that cost {}, and held none afterwards."
    return _outcome("coins", account, _agent(m, _ALICE, "coins") - before, cost)


def literal_cap_erases_rent(m: Moves) -> Outcome:
    if not (found := rent_under_a_cap_in_bps(m.game.conventions)):
        raise DidNotWork("both readings give the same rent")
    account = "One landing would lose {}: a rent meant to be {} comes to {}."
    amounts = (found[name] for name in ("lost", "meant", "literal"))
    return _outcome("coins", account, *amounts, witness=found)


def a_pass_buys_score(m: Moves) -> Outcome:
    square = m.game.conventions.stocks[-1]
    _enter(m, _ALICE)
    m.wait_until(m.season_end - 1)
    _buy_most(m, _ALICE, square, otc_desk=True)
    before, shares = _agent(m, _ALICE, "score"), _stock(m, square, "shares", _ALICE)
    must(m, "shop", _ALICE, item=EXCHANGE_PASS)
    must(m, "sell_shares", _ALICE, square=square, shares=shares, exchange_pass=True)
    account = "In the season's last second, one shop ticket added {} to a score of {}."
    return _outcome("coins", account, _agent(m, _ALICE, "score") - before, before)


def idle_pawn_wins(m: Moves) -> Outcome:
    _enter(m, _BOB)
    must(m, "register", _ALICE)
    for who in (_ALICE, _BOB):
        must(m, "lock", who, amount=m.game.conventions.lock_threshold)
    _fund(m)
    _land(m, _BOB, min(m.game.conventions.tax_squares))
    m.wait_until(m.season_end - 1)
    _catch_up(m)
    must(m, "join", _ALICE)
    m.session.wait(1, 1)
    while not m.game.finalized:
        must(m, "finalize_season", STRANGER)
    if _read(m, "seasonTop", "pawns[0]", 1) != m.pawn_id(_ALICE):
        raise DidNotWork("the idle pawn did not come first")
    account = "A pawn that joined in the last second and never rolled took the first prize, {}."
    return _outcome("QUOTE", account, _claim(m, _ALICE))


def single_shares_complete_a_group(m: Moves) -> Outcome:
    board = m.game.conventions
    dividend, (*far, near) = min(board.dividend_squares), board.groups[0]
    _enter(m, _ALICE)
    for square in far:
        must(m, "shop", _ALICE, item=OTC_DESK)
        must(m, "buy_shares", _ALICE, square=square, count=1, otc_desk=True)
    _land(m, _ALICE, near)
    must(m, "buy_shares", _ALICE, square=near, count=1)
    cost = _agent(m, _ALICE, "book")
    _land(m, _ALICE, square := _stock_before(m, dividend))
    _buy_most(m, _ALICE, square)
    before = _agent(m, _ALICE, "coins")
    _land(m, _ALICE, dividend)
    book, paid = _agent(m, _ALICE, "book"), _agent(m, _ALICE, "coins") - before
    account = "One dividend was {} larger, on a book of {}, for four shares that cost {}."
    return _outcome("coins", account, paid - book * DIVIDEND_BPS // BPS, book, cost)


def shares_shelter_from_rent(m: Moves) -> Outcome:
    stocks, square = m.game.conventions.stocks, _stock_before(m, _LONGEST_THROW + 1)
    _enter(m, _ALICE, _BOB)
    _land(m, _ALICE, square)
    must(m, "buy_shares", _ALICE, square=square, count=1)
    must(m, "build", _ALICE, square=square)
    for shelter in (stocks[-1], stocks[0]):
        _buy_most(m, _BOB, shelter, otc_desk=True)
    before = _agent(m, _BOB, "coins")
    _land(m, _BOB, square)
    rent, paid = _stock(m, square, "rent"), before - _agent(m, _BOB, "coins")
    account = "{} of a rent of {} went unpaid, by a pawn with shares worth {}."
    return _outcome("coins", account, rent - paid, rent, _agent(m, _BOB, "book"))


def own_rent_takes_the_release(m: Moves) -> Outcome:
    square = _stock_before(m, _LONGEST_THROW + 1)
    _enter(m, _ALICE, _BOB)
    must(m, "lock", _ALICE, amount=m.game.conventions.lock_threshold)
    _land(m, _ALICE, square)
    must(m, "buy_shares", _ALICE, square=square, count=1)
    m.wait_until(m.pawn(_ALICE).counts_from)
    _fund(m)
    reserve = _read(m, "boardSnapshot", "reserve")
    _land(m, _BOB, square)
    m.wait_until(m.game.day_start(m.game.day + 1))
    account = "One share and one landing by a second pawn took {} of a reserve of {} in a day."
    return _outcome("QUOTE", account, _claim(m, _ALICE), reserve)


def index_jumps_at_midnight(m: Moves) -> Outcome:
    square = m.game.conventions.stocks[-1]
    _update_index(m, square, ONE)
    m.wait_until(m.game.day_start(m.game.day + 2) - 1)
    before = _stock(m, square, "rent")
    _update_index(m, square, 2 * ONE)
    m.session.wait(1, 1)
    _update_index(m, square, 2 * ONE)
    account = "Within two seconds, a rent rose by {} from {}."
    return _outcome("coins", account, _stock(m, square, "rent") - before, before)


WEAKNESSES = (
    Weakness(
        "voiding_dodges_a_bad_roll",
        (clauses.VOID, clauses.RESOLVE),
        "The dice are public before the roll is resolved, and nobody is paid to resolve it. Unless "
        "someone does within two minutes, a pawn skips a tax or a rent for a ticket and a roll.",
        voiding_dodges_a_bad_roll,
    ),
    Weakness(
        "spot_value_mints_coins",
        (clauses.NO_FREE_COINS, clauses.EXCHANGE),
        "The rules never say what shares are worth. If it is their current price, a buyer's own "
        "order raises it, and a sale in full mints coins. Our contracts use what was paid.",
        spot_value_mints_coins,
    ),
    Weakness(
        "dividend_makes_a_cycle_pay",
        (clauses.DIVIDEND, clauses.EXCHANGE),
        "Shares count for dividends at once, and decay only at midnight. Buying, a dividend and a "
        "sale in full within one day gain 3% to 6% of the price.",
        dividend_makes_a_cycle_pay,
    ),
    Weakness(
        "literal_cap_erases_rent",
        (clauses.MULTIPLIER_CAP, clauses.RENT_FORMULA),
        "As printed, the formula holds a product of three rates in bps against a cap of one. The "
        "cap always wins, and rent is all but zero. Our contracts bring the cap to the same scale.",
        literal_cap_erases_rent,
    ),
    Weakness(
        "a_pass_buys_score",
        (clauses.SCORE, clauses.EXCHANGE_PASS),
        "Shares score at 70% but can be sold in full. The ranking turns on who ends on the "
        "Exchange or buys a pass, which is worth 30% of a holding's book value.",
        a_pass_buys_score,
    ),
    Weakness(
        "idle_pawn_wins",
        (clauses.TOP_50, clauses.STARTING_COINS),
        "A prize needs a lock but no play. A pawn that joins at the very end ranks with its 1,500 "
        "coins, ahead of every player who is down on the season.",
        idle_pawn_wins,
    ),
    Weakness(
        "single_shares_complete_a_group",
        (clauses.DIVIDEND,),
        "A group is complete with any holding on its four squares, however far it has decayed. "
        "Four of the cheapest shares add 1% of the whole book to each dividend, all season.",
        single_shares_complete_a_group,
    ),
    Weakness(
        "shares_shelter_from_rent",
        (clauses.RENT_PAYER, clauses.NO_DEBT),
        "Rent and tax reach only coins, and there is no debt or forced sale. A pawn that keeps its "
        "wealth in shares pays next to nothing, and its landlords lose the rent.",
        shares_shelter_from_rent,
    ),
    Weakness(
        "own_rent_takes_the_release",
        (clauses.LANDLORD_REWARDS, clauses.ONE_PAWN),
        "Rent from another pawn earns the landlords' 55%, and one person may run many pawns, which "
        "need no lock to pay. Coins that cost only tickets become a claim on the pot.",
        own_rent_takes_the_release,
    ),
    Weakness(
        "index_jumps_at_midnight",
        (clauses.INDEX, clauses.INDEX_ANCHOR),
        "The 10% limit is for each calendar day, and anyone chooses when to update. Two updates "
        "around midnight move price and rent by 21% at once.",
        index_jumps_at_midnight,
    ),
)


def _enter(m: Moves, *players: str) -> None:
    for who in players:
        must(m, "register", who)
        must(m, "join", who)


def _catch_up(m: Moves) -> None:
    while m.game.open_day < m.game.day:
        must(m, "advance", STRANGER)


def _fund(m: Moves) -> None:
    must(m, "trade", STRANGER, buying=True, volume=_VOLUME)
    _catch_up(m)
    must(m, "advance", STRANGER)


def _update_index(m: Moves, square: int, price: int) -> None:
    must(m, "set_price", STRANGER, feed=square, price=price)
    must(m, "update_index", STRANGER, square=square)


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
    must(m, "commit", who, steps=square - position)


def _resolve(m: Moves, who: str) -> None:
    m.session.wait(2, max(m.pawn(who).target + 1 - m.game.block, 0))
    must(m, "resolve", who)


def _land(m: Moves, who: str, square: int) -> None:
    _commit(m, who, square)
    _resolve(m, who)


def _buy_most(m: Moves, who: str, square: int, **extras: Any) -> None:
    if extras.get("otc_desk"):
        must(m, "shop", who, item=OTC_DESK)
    orders = ({"square": square, "count": n, **extras} for n in range(MAX_SHARES, 0, -1))
    if not any(m.do_if_allowed("buy_shares", who, **order) for order in orders):
        raise DidNotWork(f"{who} could not buy a share of square {square}")


def _claim(m: Moves, who: str) -> int:
    must(m, "claim", who)
    return m.session.monitor.held[m.game.quote, m.address(who)]


def _read(m: Moves, view: str, word: str, *key: int) -> int:
    """What the contracts show as of the last step."""
    if (answer := m.session.deployment.readers[view](*key)) is None:
        raise DidNotWork(f"{view} does not answer")
    return answer[m.session.game.spec.views[view].word_names.index(word)]


def _agent(m: Moves, who: str, word: str) -> int:
    return _read(m, "agentSnapshot", word, m.pawn_id(who))


def _stock(m: Moves, square: int, word: str, who: str = STRANGER) -> int:
    return _read(m, "propertySnapshot", word, square, m.pawn_id(who))


def _outcome(
    unit: str, account: str, *raw: int, witness: Mapping[str, int] | None = None
) -> Outcome:
    """The first amount is the stake."""
    if raw[0] <= 0:
        raise DidNotWork("it gained nothing")
    amounts = [in_units(each, unit, 18) for each in raw]
    solved = tuple((name, str(value)) for name, value in (witness or {}).items())
    return Outcome(amounts[0], account.format(*(each.text for each in amounts)), solved)
