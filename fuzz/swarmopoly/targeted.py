"""Scenarios that lead to situations which chance alone would hardly reach.

A scenario only steers. It checks nothing, and every call in it is compared like any other.
"""

from referee.extending import BPS, DAY, HOUR, OWNER, TargetedScenarios
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.world import (
    ACTORS,
    CONTRACT_WALLETS,
    RATION,
    RATIONED_POOL,
    REENTRANT_POOL,
    TOKENS,
)
from referee.spec.swarmopoly import clauses as c
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.deeds import REENTRIES
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import (
    BAIL,
    IMD,
    PARKING_BPS,
    REVEAL_BLOCKS,
    REVEAL_SECONDS,
    SQUARES,
    TAX,
    TIERS,
)

TARGETED = TargetedScenarios()
scenario = TARGETED.aimed_at


def empty_pot(m: Moves) -> None:
    """Only a new game has no season and no money, so this is an opening."""
    m.look((OWNER, m.anyone()), "finalize", "join", "sponsor", "start_season", "set_params")
    m.new_season(buy_in=0, roll_bond=1)
    # Each reward in turn is zero. The squares between keep the way clear of any tax.
    who, board = m.anyone(), m.game.conventions
    for square in (min(board.card_squares), 11, board.parking_square, 32, 0):
        m.land(who, square, "reward")
    m.attempt("fund_pot", m.anyone(), amount=m.some_amount())
    m.end_season()


def dust(m: Moves) -> None:
    """Every payment is 0, 1 or 2 wei, where tests against zero slip. It needs an empty pot."""
    game, rents = m.game, (0, 1, 2, *(m.random.randint(1, 9) for _ in range(TIERS - 3)))
    m.new_season({"rents": rents}, buy_in=m.random.choice((0, 1)), roll_bond=1)
    holder, *landers = m.cast(4)
    slots = m.lots()[1:6:2]
    for slot, tier in zip(slots, (3, 2, 1), strict=True):
        m.attempt("list_tile", OWNER, slot=slot, pool="HIVE", tier=tier)
    m.attempt("sponsor", holder, slot=slots[0], amount=len(landers) + 2, per_landing=1)
    m.acquire(holder, slots[0])
    m.acquire(holder, slots[1])
    for who, slot in zip(landers, slots, strict=True):
        m.land(who, slots[0])
        m.collect(who)
        if slot != slots[0]:
            # Rent of 1 wei shows only from the second payment, as each may round down.
            m.collect(holder)
            m.land(who, slot)
    m.do("sponsor", landers[0], slot=slots[0], amount=1, per_landing=1)
    m.new_season(buy_in=0, roll_bond=1)
    m.collect(holder)
    m.attempt("fund_pot", holder, amount=max(BPS // PARKING_BPS - game.pot, 1))
    m.land(holder, game.conventions.parking_square)
    m.set_balance(holder, 1)
    m.attempt("withdraw", holder, amount=1)
    m.new_season({})


@scenario(c.DEPLOYMENT, c.LISTING_VALID, c.OWNER_ONLY)
def setting_up(m: Moves) -> None:
    m.look((OWNER,), "rehearse_deployment", "list_tile", accepted=True)
    m.exhaust(OWNER, "list_tile")
    m.look((m.random.choice(ACTORS[1:]),), "list_tile", "set_paused")
    m.attempt("list_tile", OWNER, slot=m.spare_lot(), pool="unopened, dynamic fee", tier=1)


@scenario(c.NONZERO, c.DONATION, c.WITHDRAW, c.FUND_POT, c.OPEN_DEPOSITS, c.DEPOSIT)
def small_change(m: Moves) -> None:
    who = m.anyone()
    m.attempt("deposit", who, amount=m.some_amount())
    m.look((who,), "deposit", "fund_pot", "withdraw", accepted=True)
    m.attempt("fund_pot", who, amount=m.some_amount())
    for to in CUSTODIANS:
        m.do("donate", who, token=m.random.choice(list(TOKENS)), to=to, amount=m.some_amount())


@scenario(c.PARAMETER_CAPS, c.TERMS, c.PARAMETERS, c.START, c.OWNER_ONLY)
def extreme_terms(m: Moves) -> None:
    m.end_season()
    m.look(ACTORS[:2], "set_params", accepted=True)
    for _ in range(5):
        m.look(ACTORS[:2], "start_season", accepted=True)
        m.look((OWNER,), "start_season", "set_params")
        m.end_season()
    m.new_season({})


@scenario(c.RESERVE, c.RESERVE_LOCKED, c.RESERVE_EXCESS)
def odd_rents(m: Moves) -> None:
    cheap = [m.random.randrange(TAX) for _ in range(TIERS)]
    dear = TAX + 1 + m.some_amount() % (900 * IMD)
    jumbled = [[*cheap[:tier], dear, *cheap[tier + 1 :]] for tier in range(TIERS - 1)]
    for rents in (cheap, *jumbled):
        m.new_season({"rents": tuple(rents)}, roll_bond=1)
        who = m.anyone()
        if m.get_ready(who) and m.commit(who, m.random.randint(2, 12)):
            m.look((who,), "withdraw", accepted=True)
            m.reveal(who)
    m.land(m.anyone(), m.market(), purse=IMD)


@scenario(c.MOVE, c.IDLE_SQUARES, c.TAX, c.GO_TO_JAIL)
def tour(m: Moves) -> None:
    squares = [each for each in range(SQUARES) if m.unseen(c.MOVE, f"square {each}")]
    board = m.game.conventions
    squares += [0, board.jail_square, *board.tax_squares, m.spare_lot()]
    while squares:
        (who,) = m.cast(1, days=10)
        m.join(who)
        square = min(squares, key=lambda each: m.distance(who, each))
        squares.remove(square)
        m.land(who, square)


@scenario(c.CARDS, c.GO_CARD_SALARY, c.SALARY, c.SHORT_TAX, c.SCORE)
def every_card(m: Moves) -> None:
    m.new_season({}, roll_bond=1)
    m.attempt("fund_pot", m.anyone(), amount=m.some_amount())
    board = m.game.conventions
    *drawers, lapper, poor = m.cast(len(CARDS) + 2)
    for who, card in zip(drawers, CARDS, strict=True):
        m.land(who, m.random.choice(board.card_squares[:3]), card)
    m.land(lapper, board.card_squares[-1], "nothing")
    m.land(lapper, board.card_squares[0], "go")
    m.land(poor, board.tax_squares[0], purse=m.random.choice((1, TAX - 1)))
    m.land(poor, board.card_squares[:2][-1], "tax", purse=TAX)


@scenario(c.PARKING)
def parking_laps(m: Moves) -> None:
    m.new_season({"cooldown": m.game.conventions.min_cooldown})
    m.attempt("fund_pot", m.anyone(), amount=m.some_amount())
    (who,), square = m.cast(1), m.game.conventions.parking_square
    # At the start of a UTC day, later on that day, and at the start of the next.
    for second in (0, m.random.choice((12 * HOUR, 18 * HOUR)), 0):
        if not m.approach(who, square):
            return
        moment = m.game.now + (second - m.game.now) % DAY
        m.wait_until(moment - 1)
        if m.commit(who, m.distance(who, square)):
            m.wait(max(moment - m.game.now, 0), 2)
            m.attempt("reveal", who)


@scenario(c.REVEAL, c.REVEAL_WINDOW, c.FORFEIT, c.COMMIT, c.OUT_OF_PLAY, c.PAUSE_REACH)
def deadlines(m: Moves) -> None:
    last_block = REVEAL_BLOCKS + 1
    waits = [(REVEAL_SECONDS, last_block), (REVEAL_SECONDS + 1, 5), (60, last_block + 1), (0, 2)]
    for who, (seconds, blocks) in zip(m.cast(len(waits)), waits, strict=True):
        if not (m.get_ready(who) and m.commit(who, m.random.randint(2, 12))):
            continue
        m.wait(0, 1)
        m.look((who,), "reveal", "expire")
        m.wait(seconds, blocks - 1)
        m.look((who, m.anyone()), "reveal", "expire")
        m.pause(seconds == 0, False)
        m.look((who,), "reveal")
        if not m.attempt("reveal", who):
            m.pause(False, False)
            m.attempt("reveal", who)
            m.expire(who)
            m.wait_until(m.player(who).next_roll)
            m.look((who,), "pay_bail", "skip_jail_roll", "reveal", "expire")
        m.pause(False, False)
    (who,) = m.cast(1)
    if m.get_ready(who) and m.commit(who, m.random.randint(2, 12)):
        m.wait_until(m.player(who).next_roll)
        m.look((who,), "commit")
        m.expire(who)


@scenario(c.COOLDOWN, c.COMMIT_TERMS, c.PAUSE, c.BAIL, c.SKIP)
def commit_limits(m: Moves) -> None:
    m.new_season({}, roll_bond=m.random.choice((2, IMD, 10 * IMD)))
    (who,) = m.cast(1)
    if not m.land(who, m.game.conventions.jail_square):
        return
    m.reach(m.player(who).next_roll, (who,), "commit")
    m.look((who,), "commit", "pay_bail", "skip_jail_roll")
    m.set_balance(who, m.game.current.roll_bond - 1)
    m.look((who,), "commit")
    m.set_balance(who, m.game.current.roll_bond)
    m.pause(True, False)
    m.look((who,), "commit")
    m.pause(False, True)
    if m.commit(who, m.random.randint(2, 12)):
        m.reveal(who)
    m.pause(False, False)


@scenario(c.JAILED, c.BAIL, c.SKIP, c.GO_TO_JAIL, c.PAUSE_REACH)
def jail(m: Moves) -> None:
    bailer, skipper = m.cast(2)
    board = m.game.conventions
    if m.land(bailer, board.go_to_jail_square):
        m.set_balance(bailer, BAIL - 1)
        m.look((bailer,), "pay_bail")
        m.set_balance(bailer, BAIL)
        m.pause(True, False)
        m.look((bailer,), "pay_bail")
        m.attempt("pay_bail", bailer)
        m.pause(False, False)
        m.attempt("pay_bail", bailer)
    if m.land(skipper, m.random.choice(board.card_squares), "jail"):
        m.reach(m.player(skipper).next_roll, (skipper,), "skip_jail_roll")
        m.look((skipper,), "commit")
        m.pause(True, False)
        m.look((skipper,), "skip_jail_roll", accepted=True)
        m.pause(False, False)
        m.attempt("skip_jail_roll", skipper)


@scenario(c.BANKRUPTCY, c.BANKRUPT_AWARD, c.OUT_OF_PLAY, c.RENT_UNHELD)
def ruin(m: Moves) -> None:
    m.new_season({}, roll_bond=1)
    slot = m.list_lot(tier=m.random.randint(2, TIERS))
    exact, short, sponsor = m.cast(3)
    m.attempt("sponsor", sponsor, slot=slot, amount=m.some_amount(), per_landing=1_000)
    rent = m.game.rents[m.game.tile(slot).tier - 1]
    if m.land(exact, slot, purse=rent):
        m.buy(exact)
    if m.land(short, slot, purse=rent - 1):
        m.attempt("deposit", short, amount=m.some_amount())
        m.wait_until(m.player(short).next_roll)
        m.look((short,), "commit", "buy_deed")


@scenario(c.SALARY_FIRST)
def saved_by_the_salary(m: Moves) -> None:
    m.new_season({}, roll_bond=1)
    (who,), slot = m.cast(1), m.random.choice(m.lots()[:3])
    m.attempt("fund_pot", who, amount=m.some_amount() + IMD)
    m.attempt("list_tile", OWNER, slot=slot, pool="HIVE", tier=m.random.randint(1, TIERS))
    for square, purse in ((SQUARES - 2, None), (slot, m.game.rents[m.game.tile(slot).tier - 1])):
        m.land(who, square, purse=purse)
    m.land(who, 0)


@scenario(c.PURCHASE_LIMIT, c.PURCHASE_TERMS, c.MINIMUM_OUTPUT, c.RIGHT_TO_BUY, c.QUOTE, c.PAUSE)
def purchase_limits(m: Moves) -> None:
    m.new_season(max_buy=m.random.randint(4 * RATION, 100 * RATION))
    slot, rationed = m.list_lot(), m.list_lot(RATIONED_POOL)
    first, second, third = m.cast(3)
    for amount in (0, 1, IMD, 3 * RATION):
        m.do(
            "quote",
            first,
            slot=m.random.choice((slot, rationed)) if amount < 2 else rationed,
            amount=amount,
        )
    m.look((first,), "quote", accepted=True)
    if m.land(first, slot):
        m.look((first,), "buy_deed")
        m.pause(False, True)
        m.look((first,), "buy_deed")
        m.pause(True, False)
        m.attempt("buy_deed", first, slot=slot, amount=m.game.current.max_buy, min_out=1)
        m.pause(False, False)
        m.look((first,), "buy_deed")
    if m.land(second, rationed):
        m.look((second,), "buy_deed")
        m.attempt("buy_deed", second, slot=rationed, amount=IMD, over_quote=0)
    if m.land(third, slot):
        m.roll(third, m.random.randint(2, 12))


@scenario(c.REENTRY)
def hostile_hook(m: Moves) -> None:
    slot = m.list_lot(REENTRANT_POOL)
    m.cast(len(ACTORS), days=60)
    who = m.random.choice(CONTRACT_WALLETS)
    # A tile can be relisted only before its first deed.
    for reentry in ("list_tile", *m.random.sample(REENTRIES, 3)):
        if m.land(who, slot):
            m.buy(who, 0, reentry=reentry, after_swap=m.random.random() < 0.5)


@scenario(
    c.LOCK,
    c.REDEEM,
    c.BOOST_LASTS,
    c.RENT_BY_WEIGHT,
    c.RENT_CLAIM,
    c.RENT_CHARGE,
    c.RELIST,
    c.NO_TRANSFER,
    c.RENT_ROUNDING,
    c.RENT_SPLIT,
)
def landlords(m: Moves) -> None:
    m.new_season({}, duration=m.game.conventions.max_season)
    slot, holders = m.list_lot(), m.cast(3)
    deeds = [m.acquire(who, slot, lock) for who, lock in zip(holders, (90, 30, 0), strict=True)]
    m.attempt("claim_rent", holders[-1], deed=deeds[-1])
    m.look((OWNER,), "list_tile")
    second = 0
    for who, deed in zip(reversed(holders), reversed(deeds), strict=True):
        m.reach(m.game.deed(deed).redeem_at, (who,), "redeem")
        m.look((m.anyone(),), "redeem", "claim_rent")
        if who == holders[1]:
            m.land(holders[0], slot)
            second = m.buy(holders[0], 0)
        m.attempt("redeem", who, deed=deed)
        m.look((who,), "redeem")
    m.wait_until(m.game.deed(second).redeem_at)
    m.attempt("redeem", holders[0], deed=second)
    m.attempt("claim_rent", holders[1], deed=deeds[1])
    m.attempt("list_tile", OWNER, slot=slot, pool=m.random.choice(("WAX", "COMB")), tier=TIERS)
    m.attempt("claim_rent", holders[0], deed=deeds[0])


@scenario(c.RENT_SCORE, c.SCORING_CLAIM, c.RENT_CLAIM, c.PRIZE_CLAIM)
def old_and_new_rent(m: Moves) -> None:
    m.new_season({})
    slot, (loyal, absent, leaver, lander) = m.list_lot(), m.cast(4)
    deeds = {
        who: m.acquire(who, slot, 0 if who == leaver else None) for who in (leaver, loyal, absent)
    }
    m.land(lander, slot)
    m.wait_until(m.game.deed(deeds[leaver]).redeem_at)
    m.attempt("redeem", leaver, deed=deeds[leaver])
    m.attempt("claim_rent", absent, deed=deeds[absent])
    m.new_season()
    m.join(loyal)
    m.join(leaver)
    m.land(lander, slot)
    for who, deed in deeds.items():
        m.attempt("claim_rent", who, deed=deed)
    m.join(absent)
    m.collect(absent)


@scenario(c.SPONSOR, c.AWARD, c.AWARD_CLAIM, c.SPONSOR_REFUND, c.SPONSOR_TERMS, c.RELIST)
def sponsors(m: Moves) -> None:
    first, second, lander, other = m.cast(4)
    slot, rate = m.list_lot(), m.some_amount() + 2
    m.look((first,), "sponsor")
    m.attempt("sponsor", first, slot=slot, amount=rate, per_landing=rate)
    m.look((first, second, OWNER), "sponsor", "list_tile")
    m.attempt("sponsor", first, slot=slot, amount=1, per_landing=rate)
    m.land(lander, slot)
    m.land(other, slot)
    m.look((OWNER, first), "list_tile", "claim_sponsor")
    m.attempt("sponsor", second, slot=slot, amount=m.some_amount() + 1, per_landing=1)
    m.attempt("claim_sponsor", lander, slot=slot)

    season, forgotten = m.game.season_id, m.list_lot()
    m.attempt("sponsor", first, slot=forgotten, amount=rate, per_landing=rate)
    m.reach(m.game.current.end, (second,), "withdraw_sponsor")
    m.look((first, lander), "withdraw_sponsor")
    m.attempt("withdraw_sponsor", second, season=season, slot=slot)
    m.look((second,), "withdraw_sponsor")
    m.new_season()
    m.look((OWNER,), "list_tile")


@scenario(c.TOP_TEN, c.TIES, c.TIE_DIRECTION, c.PRIZE_SHARES, c.PRIZE_CAP)
def crowded_top_ten(m: Moves) -> None:
    """The pot is refilled to the same amount before each reward, so that all scores are equal."""
    m.new_season()
    crowd, square = (
        m.cast(m.random.randint(12, len(ACTORS))),
        m.game.conventions.card_squares[:2][-1],
    )
    for who in crowd:
        m.approach(who, square)
    level = m.game.pot + m.some_amount() + IMD
    for who in crowd:
        if level > m.game.pot:
            m.attempt("fund_pot", who, amount=level - m.game.pot)
        m.land(who, square, "reward")
    leaders = [m.name(address) for address in m.game.current.leaders]
    outsiders = [who for who in crowd if who not in leaders]
    for who in (*m.random.sample(leaders[:-1], min(len(leaders[:-1]), 2)), *outsiders[:1]):
        m.land(who, m.game.conventions.card_squares[:3][-1], "reward")
    m.end_season()
    for who in m.random.sample(crowd, 4):
        m.collect(who)


@scenario(
    c.PLAYING,
    c.JOIN_RESETS,
    c.COMMIT_TERMS,
    c.SPONSOR_TERMS,
    c.FORFEIT_BY_ANYONE,
    c.COOLDOWN,
    c.FINALIZE,
    c.JOIN,
    c.RENT_SCORE,
)
def last_seconds(m: Moves) -> None:
    """Leave players in every state as the season ends, and see what they can do then and after."""
    m.new_season({})
    game, slot, cast = m.game, m.list_lot(), m.cast(9)
    jailed, buyers, (holder, late, outsider, newcomer) = cast[:3], cast[3:5], cast[5:]
    deed = m.acquire(holder, slot)
    for who in jailed:
        m.land(who, game.conventions.card_squares[:2][-1], "jail")
    for who in buyers:
        m.land(who, slot)
    m.get_ready(late)
    m.attempt("deposit", outsider, amount=game.current.roll_bond + IMD)
    m.look((outsider, holder), "commit", "join")

    end = game.current.end
    m.wait_until(end - game.conventions.commit_margin - 1)
    m.commit(late, m.random.randint(2, 12))
    m.wait(1, 0)
    m.look((holder,), "commit")
    m.wait_until(end - 1)
    m.attempt("pay_bail", jailed[0])
    m.attempt("skip_jail_roll", jailed[1])
    m.buy(buyers[0])
    m.attempt("join", newcomer)
    m.attempt("sponsor", holder, slot=slot, amount=IMD, per_landing=IMD)
    m.look((holder,), "finalize")
    m.wait(1, 0)
    m.look((jailed[2], buyers[1], outsider, holder))
    m.attempt("claim_rent", holder, deed=deed)
    m.look((OWNER,), "start_season", "set_params")
    m.attempt("finalize", m.anyone())
    if m.random.random() < 0.5:
        m.expire(late)

    m.new_season()
    m.look((jailed[2], buyers[1], late))
    for who in (jailed[2], buyers[1], late, jailed[1]):
        m.join(who)


@scenario(
    c.EXITS_WHILE_BANKRUPT,
    c.EXITS_WHILE_PAUSED,
    c.TRANSFER_FAILS,
    c.OUT_OF_PLAY,
    c.FORFEIT_BY_ANYONE,
    c.JOIN_RESETS,
)
def rich_and_bankrupt(m: Moves) -> None:
    m.new_season({}, buy_in=m.some_amount())
    slot, (who, lander) = m.list_lot("COMB" if m.random.random() < 0.5 else None), m.cast(2)
    m.attempt("fund_pot", who, amount=m.some_amount() + IMD)
    m.attempt("sponsor", who, slot=slot, amount=10 * IMD, per_landing=IMD)
    m.acquire(who, slot, 0)
    m.land(lander, slot)
    m.land(who, m.game.conventions.parking_square)
    for each in (who, lander):
        if m.get_ready(each):
            m.commit(each, m.random.randint(2, 12))
    m.end_season()
    m.expire(who)
    m.collect(who)
    m.attempt("withdraw", who, amount=1)
    m.new_season()
    m.join(who)
    m.join(lander)
