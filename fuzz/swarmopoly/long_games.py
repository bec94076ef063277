"""A tour of all actions, and the ways in which a game of Swarmopoly grows."""

from referee.extending import DAY, OWNER, Dimension, LongGames
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.world import PLAYERS
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.parameters import IMD, SQUARES

# Enough for a tour, and for what has grown before it.
_DAYS_LEFT = 90


def tour(m: Moves, who: str, unit: int) -> None:
    game, board, unit = m.game, m.game.conventions, unit or IMD
    other = next(each for each in PLAYERS if each != who)
    m.do("fund_pot", who if board.anyone_funds_pot else OWNER, amount=100 * unit)
    _season(m, unit)
    slot = _busy_lot(m)
    m.attempt("sponsor", who, slot=slot, amount=10 * unit, per_landing=unit)
    for each, lock_days in ((other, 90), (who, 30), (other, 0), (who, 0)):
        m.join(each)
        m.attempt("deposit", each, amount=50 * unit)
        if m.land(each, slot):
            # A pool is only so deep.
            m.buy(each, lock_days, amount=min(7 * unit, game.current.max_buy, 10**29))
    m.do("quote", who, slot=slot, amount=IMD)
    for square in (board.parking_square, board.tax_squares[0], board.go_to_jail_square):
        m.land(who, square)
    m.attempt("pay_bail", who)
    for card in CARDS:
        m.land(who, min(board.card_squares, key=lambda each: m.distance(who, each)), card)
        m.wait_until(m.player(who).next_roll)
        m.attempt("skip_jail_roll", who)
    if m.get_ready(who) and m.commit(who, 3):
        m.wait(DAY, 300)
        m.expire(who)
    m.land(other, slot)
    m.collect(who)
    m.attempt("withdraw", who, amount=unit)
    m.pause(True, True)
    m.pause(False, False)
    m.new_season({}, buy_in=unit, roll_bond=min(unit, IMD), max_buy=100 * IMD)
    m.collect(who)
    m.land(who, slot)


def _season(m: Moves, unit: int = IMD) -> None:
    """Have one that will last."""
    game, board = m.game, m.game.conventions
    if game.current.end - game.now < min(_DAYS_LEFT * DAY, board.max_season):
        terms = {"buy_in": unit, "max_buy": min(100 * unit, board.max_buy_cap)}
        m.new_season(None, duration=board.max_season, roll_bond=min(unit, IMD), **terms)


def _busy_lot(m: Moves) -> int:
    """It is one throw beyond the first card square."""
    slot = min(each for each in m.lots() if each >= min(m.game.conventions.card_squares) + 2)
    if not m.game.tile(slot).listed:
        m.do("list_tile", OWNER, slot=slot, pool="HIVE", tier=1)
    return slot


def _quickest(m: Moves) -> None:
    """Rolls come as fast as they may, and cost little."""
    board = m.game.conventions
    m.end_season()
    m.do("set_params", OWNER, salary_bps=1, cooldown=board.min_cooldown, rents=board.tier_rents)
    _season(m)


def _throw(m: Moves, who: str, totals: list[int], card: str = "nothing") -> bool:
    if m.game.current.end - m.game.now < 2 * DAY:
        _season(m)
    return _roll(m, who, totals, card)


def _roll(m: Moves, who: str, totals: list[int], card: str = "nothing") -> bool:
    """Roll the first total that ends where a player can go on from."""
    player, game = m.player(who), m.game
    m.join(who)
    if player.balance < 100 * IMD:
        m.do("deposit", who, amount=10**6 * IMD)
    jail = game.conventions.go_to_jail_square
    total = next(each for each in totals if (player.position + each) % SQUARES != jail)
    m.wait_until(player.next_roll)
    if not m.do("commit", who, **m.throw(who, total, card)):
        return False
    m.wait(0, player.roll.entropy_block + 1 - game.block)
    return m.do("reveal", who)


def rolls(m: Moves, count: int, who: str) -> None:
    _quickest(m)
    for _ in range(count):
        if not _throw(m, who, [7, 6]):
            return


def deeds(m: Moves, count: int, who: str) -> None:
    """One a roll, all over the board."""
    game = m.game
    _quickest(m)
    for slot in m.lots():
        m.do_if_allowed("list_tile", OWNER, slot=slot, pool="HIVE", tier=1)
    for _ in range(count):
        position = m.player(who).position * game.has_joined(m.address(who))
        totals = [n for n in (7, 6, 8, 5, 9, 4, 10) if game.tile((position + n) % SQUARES).listed]
        if not _throw(m, who, totals or [7, 6]):
            return
        m.do("buy_deed", who, slot=m.player(who).position, amount=IMD, min_out=1)


def seasons(m: Moves, count: int, who: str) -> None:
    game, terms = m.game, {"buy_in": IMD, "roll_bond": IMD, "max_buy": IMD}
    m.end_season()
    for _ in range(count):
        m.do("start_season", OWNER, duration=game.conventions.min_season, **terms)
        m.do("join", who)
        m.wait_until(game.current.end)
        m.do("finalize", who)


def busy_seasons(m: Moves, count: int, who: str) -> None:
    """Each has the actions that no other dimension repeats, and above all the ways out."""
    game, board, player = m.game, m.game.conventions, m.player
    other = next(each for each in PLAYERS if each != who)
    terms = {"duration": board.min_season, "buy_in": IMD, "roll_bond": 1, "max_buy": IMD}
    rules = {"salary_bps": 1, "cooldown": board.min_cooldown, "rents": board.tier_rents}
    m.end_season()
    for _ in range(count):
        m.do("set_params", OWNER, **rules)
        m.do_if_allowed("set_paused", OWNER, rolls=False, buys=False)
        m.do("start_season", OWNER, **terms)
        m.do("join", who)
        for card, way_out in (("jail", "pay_bail"), ("jail", "skip_jail_roll"), ("reward", "")):
            _roll(m, who, [min(12, *(m.distance(who, e) for e in board.card_squares)), 2], card)
            m.wait_until(player(who).next_roll)
            if way_out:
                m.do_if_allowed(way_out, who)
        slot = min(m.lots(), key=lambda each: m.distance(who, each))
        for each in (slot, m.lots()[0]):
            m.do_if_allowed("list_tile", OWNER, slot=each, pool="HIVE", tier=1)
        m.do_if_allowed("sponsor", who, slot=slot, amount=2, per_landing=1)
        _roll(m, who, [m.distance(who, slot)])
        m.do_if_allowed("buy_deed", who, slot=slot, amount=IMD, min_out=1)
        m.do_if_allowed("claim_sponsor", who, slot=slot)
        m.do("join", other)
        m.do_if_allowed("deposit", other, amount=1)
        m.do_if_allowed("commit", other, **m.throw(other, 3))
        m.wait_until(game.current.end)
        m.do_if_allowed("expire", other, player=other)
        m.do("finalize", who)
        # The last deed is not yet a day old.
        m.do_if_allowed("redeem", who, deed=max(len(game.deeds) - 1, 0))
        m.do_if_allowed("claim_prize", who, season=game.season_id)
        m.do_if_allowed("withdraw_sponsor", who, season=game.season_id, slot=slot)


def entrants(m: Moves, count: int, who: str) -> None:
    _season(m)
    for each in m.crowd[:count]:
        m.do("join", each)


def holders(m: Moves, count: int, who: str) -> None:
    """Each scores, wins an award, and buys a deed on the same tile."""
    _season(m)
    slot, cards = _busy_lot(m), min(m.game.conventions.card_squares)
    m.do_if_allowed("sponsor", who, slot=slot, amount=count * IMD, per_landing=IMD)
    crowd = m.crowd[:count]
    for each in crowd:
        _throw(m, each, [min(max(cards, 2), 12)], "reward")
    for each in crowd:
        if _throw(m, each, [min(m.distance(each, slot), 12), 2]):
            m.do_if_allowed("buy_deed", each, slot=slot, amount=IMD, min_out=1)


def payments(m: Moves, count: int, who: str) -> None:
    """Each call that can be repeated at once, for next to nothing."""
    _season(m)
    slot, other = _busy_lot(m), next(each for each in PLAYERS if each != who)
    deed = m.acquire(other, slot, 0)
    for _ in range(count):
        for action, args in (
            ("deposit", {"amount": 2}),
            ("withdraw", {"amount": 1}),
            ("fund_pot", {"amount": 1}),
            ("sponsor", {"slot": slot, "amount": 1, "per_landing": IMD}),
            ("claim_rent", {"deed": deed}),
        ):
            m.do_if_allowed(action, other, **args)


def idle_days(m: Moves, count: int, who: str) -> None:
    _season(m)
    m.land(who, _busy_lot(m))
    m.buy(who, 0, amount=IMD)
    m.wait_until(m.game.now + count * DAY)


_DIMENSIONS = (
    Dimension("entrants", entrants, most=70_000, crowd=True),
    Dimension("deeds", deeds, most=70_000),
    Dimension("rolls of one player", rolls, most=70_000, pace=lambda board: board.min_cooldown),
    Dimension("seasons", seasons, most=20_000, pace=lambda board: board.min_season),
    Dimension("holders of one tile", holders, most=10_000, crowd=True),
    Dimension("payments", payments, most=20_000),
    Dimension("idle days", idle_days, most=10**6, pace=lambda board: DAY, is_waiting=True),
    Dimension("busy seasons", busy_seasons, most=8_000, pace=lambda board: board.min_season),
)
LONG_GAMES = LongGames(tour, Moves.end_season, _DIMENSIONS)
