"""Everyday play, from the choices that Hypothesis draws."""

from referee.extending import DAY, OWNER
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.targeted import dust, empty_pot
from referee.fuzz.swarmopoly.world import ACTORS, POOL_NAMES, REENTRANT_POOL, TOKENS
from referee.spec.swarmopoly import OWNER_ACTIONS, SPEC, clauses
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.deeds import REENTRIES
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import IMD, LOCKS, REVEAL_BLOCKS, SQUARES, TAX, TIERS

PURSES = ("ample", "ample", "ample", "exact", "1 wei short", "1 wei over", "1 wei")
# Relative to a deadline. None is well before it.
LATENESS = (None, None, -1, 0, 1)


def opening(m: Moves, tiles: int) -> None:
    if m.games_played % 8 == 1:
        dust(m)
    elif m.first_chance(clauses.EMPTY_PARKING) or m.random.random() < 0.1:
        empty_pot(m)
    for _ in range(tiles):
        m.list_lot()
    m.attempt("fund_pot", m.anyone(), amount=m.random.choice((1, 10**4, m.some_amount() * 10)))
    m.new_season()


def a_turn(m: Moves) -> None:
    (who,) = m.cast(1, days=10)
    if m.random.random() < 0.5:
        shop(m, who, m.random.choice(list(LOCKS)), m.random.choice(PURSES))
    else:
        visit(m, who, m.random.randrange(SQUARES), m.random.choice(CARDS), m.random.choice(PURSES))
    m.collect(m.anyone(), odds=0.3)


def visit(m: Moves, who: str, square: int, card: str, purse: str) -> None:
    m.cast(1, days=10)
    if m.land(who, square, card, _purse(m, square, purse)):
        _after_landing(m, who)


def shop(m: Moves, who: str, lock_days: int, purse: str) -> None:
    m.cast(1, days=10)
    slot = m.market()
    if m.land(who, slot, purse=_purse(m, slot, purse)):
        _buy(m, who, lock_days)


def round_of_turns(m: Moves, players: int, laps: int) -> None:
    cast = m.cast(min(players, 8), days=10)
    for _ in range(laps):
        for who in cast:
            m.join(who)
            in_reach = [d for d in (m.distance(who, slot) for slot in m.game.tiles) if d <= 12]
            if m.roll(who, m.random.choice([*in_reach, m.random.randint(2, 12)])):
                _after_landing(m, who)


def commit_only(m: Moves, who: str, total: int, card: str) -> None:
    """Something else happens between the commit and the reveal, which may never come."""
    if m.get_ready(who) and m.commit(who, total, card):
        m.wait(m.random.randrange(60), m.random.randrange(3))
        for _ in range(3):
            m.near_miss(m.random.choice(list(SPEC.actions)), m.random.choice((who, who, OWNER)))
        bank(m, who)
        if m.random.random() < 0.3:
            action, args = m.random.choice((("reveal", {}), ("withdraw", {"amount": 1})))
            m.at_limits(action, who, args)
        if m.random.random() < 0.8:
            m.reveal(who)


def settle_roll(m: Moves, who: str, seconds_late: int | None, blocks_late: int | None) -> None:
    game, player = m.game, m.player(who)
    if not (player.roll.pending or (m.get_ready(who) and m.commit(who, m.random.randint(2, 12)))):
        return
    roll = player.roll
    seconds = 0 if seconds_late is None else roll.deadline + seconds_late - game.now
    block = roll.entropy_block + (1 if blocks_late is None else REVEAL_BLOCKS + blocks_late)
    m.wait(max(seconds, 0), max(block - game.block, 0))
    tries = [("reveal", who, {}), ("expire", m.anyone(), {"player": who})]
    for action, sender, args in m.random.sample(tries, 2):
        m.do(action, sender, **args)


def bank(m: Moves, who: str) -> None:
    player, random = m.player(who), m.random
    for action in random.sample(("deposit", "withdraw", "fund_pot", "donate"), 2):
        if action == "withdraw":
            free = max(player.balance - player.roll.reserve, 1)
            m.attempt(action, who, amount=random.choice((free, random.randint(1, free))))
        elif action == "donate":
            token, to = random.choice(("IMD", *TOKENS)), random.choice(list(CUSTODIANS))
            m.attempt(action, who, token=token, to=to, amount=m.some_amount())
        else:
            m.attempt(action, who, amount=m.some_amount())


def collect(m: Moves, early: int) -> None:
    """Someone takes what is due, around the second at which it falls due if that is soon."""
    claims = [claim for claim in m.claims() if claim.action != "withdraw"]
    for claim in m.random.sample(claims, min(len(claims), 3)):
        who = m.name(claim.user)
        if m.game.now < claim.due < m.game.now + 31 * DAY:
            m.wait_until(claim.due - early)
            m.do(claim.action, who, **dict(claim.arguments))
        m.collect(who, odds=0.5)


def sponsor(m: Moves, who: str, landings: int) -> None:
    (lander,), slot, rate = m.cast(1, days=10), m.market(), m.some_amount()
    amount = max(rate * landings + m.random.choice((-1, 0, 1, rate // 2)), 1)
    m.attempt("sponsor", who, slot=slot, amount=amount, per_landing=rate)
    m.land(lander, slot)


def paused_spell(m: Moves, rolls: bool, buys: bool) -> None:
    m.pause(rolls, buys)
    for action in m.random.sample(list(SPEC.actions), 6):
        m.near_miss(action, m.anyone())
    m.collect(m.anyone())


def turn_of_season(m: Moves, new_parameters: bool, short: bool) -> None:
    game, random, caps = m.game, m.random, m.game.conventions
    m.wait_until(game.current.end + random.choice((-1, 0, 1)))
    for action in random.sample(list(SPEC.actions), 4):
        m.near_miss(action, m.anyone())
    rents = (0, 1, 99, TAX, caps.max_rent, *(random.randrange(50 * IMD) for _ in range(10)))
    parameters = {
        "salary_bps": random.choice((0, 1, 10, caps.max_salary_bps)),
        "cooldown": random.randint(caps.min_cooldown, caps.max_cooldown),
        "rents": tuple(random.choice(rents) for _ in range(TIERS)),
    }
    terms = {"duration": caps.min_season + random.randrange(20 * DAY)} if short else {}
    m.new_season(parameters if new_parameters else None, **terms)
    if random.random() < 0.3:
        m.raid()
    for who in random.sample(ACTORS, 3):
        m.collect(who, odds=0.5)


def probe(m: Moves, action: str) -> None:
    """Wrong callers and limit values, in whatever state the game is in."""
    m.exhaust(OWNER if action in OWNER_ACTIONS else m.anyone(), action)
    for each in (action, *m.random.sample(list(SPEC.actions), 3)):
        m.near_miss(each, OWNER)
        m.near_miss(each, m.anyone())
        if each in OWNER_ACTIONS:
            m.near_miss(each, ACTORS[-1])


def solved_limits(m: Moves, action: str) -> None:
    """Start from a legal move, so that the limit is the only thing that can refuse it."""
    for each in (action, m.random.choice(list(SPEC.actions))):
        options = list(m.options([OWNER, *m.random.sample(ACTORS, 3)], (each,)))
        for _, who, args in m.random.sample(options, min(len(options), 12)):
            if m.allowed(each, who, **args):
                m.at_limits(each, who, args)
                break


def _purse(m: Moves, square: int, purse: str) -> int | None:
    tile = m.game.tile(square)
    charge = m.game.rents[tile.tier - 1] if tile.listed else TAX
    amounts = {"exact": charge, "1 wei short": charge - 1, "1 wei over": charge + 1, "1 wei": 1}
    return amounts.get(purse)


def _after_landing(m: Moves, who: str) -> None:
    if m.player(who).can_buy and m.random.random() < 0.4:
        _buy(m, who, None)
    elif m.random.random() < 0.1:
        m.near_miss(m.random.choice(list(SPEC.actions)), who)


def _buy(m: Moves, who: str, lock_days: int | None) -> None:
    if m.random.random() < 0.2:
        m.near_miss("buy_deed", who)
    if m.random.random() < 0.3:
        m.do("quote", who, slot=m.player(who).position, amount=m.some_amount() % 2**100)
    hooked = POOL_NAMES[m.game.tile(m.player(who).position).pool] == REENTRANT_POOL
    reentry = {"reentry": m.random.choice(REENTRIES), "after_swap": m.random.random() < 0.5}
    m.buy(who, lock_days, **reentry if hooked else {})
