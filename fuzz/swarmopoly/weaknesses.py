"""What a faithful Swarmopoly still allows. Each amount is measured on the contracts."""

from typing import Any

from referee.extending import DAY, HOUR, OWNER, Abuse, DidNotWork, Weaknesses
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.world import PLAYERS
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import IMD, REVEAL_BLOCKS, TIERS

_POT = 10_000 * IMD
_DUST = 1_000
_ALICE, _BOB, _FUNDER = PLAYERS[0], PLAYERS[1], PLAYERS[11]

WEAKNESSES = Weaknesses()
weakness = WEAKNESSES.of


@weakness(clauses.OWNER_TAKES_NOTHING, clauses.PAUSE, clauses.PRIZE_SHARES)
def owner_wins_alone(m: Moves) -> Abuse:
    """The owner can win the pot unopposed: start a one-day season with no buy-in, join from ten
    addresses, and lift the pause only for their own commits. It can be done every day.
    """
    accomplices, square = PLAYERS[:10], m.game.conventions.card_squares[0]
    _open(m, duration=m.game.conventions.min_season)
    for who in accomplices:
        _enter(m, who, IMD)
        m.must("set_paused", OWNER, rolls=False, buys=True)
        _commit(m, who, square, card="reward")
        m.must("set_paused", OWNER, rolls=True, buys=True)
        _reveal(m, who)
    m.wait(m.game.current.end - m.game.now, 1)
    m.must("finalize", OWNER)
    for who in accomplices:
        m.must("claim_prize", who, season=1)
        m.must("withdraw", who, amount=_balance(m, who))
    taken = sum(_gain(m, who) for who in accomplices)
    return Abuse(
        "IMD", "The owner's ten addresses took {} of a pot of {} in one season.", taken, _POT
    )


@weakness(clauses.OWNER_ONLY, clauses.PRIZE_CARRY)
def pot_is_stranded(m: Moves) -> Abuse:
    """Only a season pays out of the pot, and only the owner starts one. If the owner stops or loses
    the key, what was carried over stays there for good.
    """
    _open(m, duration=m.game.conventions.min_season)
    m.wait(m.game.current.end - m.game.now, 1)
    m.must("finalize", _FUNDER)
    m.wait(365 * DAY, 1)
    if m.do("join", _FUNDER):
        raise DidNotWork("a player could join without a season")
    return Abuse("IMD", "A year on, {} is in the pot and nobody can play.", m.read("pot").pot)


@weakness(clauses.RELIST, clauses.RENT_CHARGE)
def ambush_listing(m: Moves) -> Abuse:
    """A listing counts at once. An owner who sees a reveal on its way can list the square that it
    lands on, at the top tier, just ahead of it.
    """
    slot, rent = m.lots()[1], m.game.rents[-1]
    _open(m)
    _enter(m, _ALICE, rent)
    _commit(m, _ALICE, slot)
    m.must("list_tile", OWNER, slot=slot, pool="HIVE", tier=TIERS)
    _reveal(m, _ALICE)
    paid = rent - _balance(m, _ALICE)
    return Abuse("IMD", "The lot was vacant at the commit, and cost {} at the reveal.", paid)


@weakness(clauses.FORFEIT, clauses.RESERVE)
def withholding_pays(m: Moves) -> Abuse:
    """The reserve is fixed at the commit, but rent is charged to later deposits too. A player who
    commits with little and deposits afterwards keeps more by not revealing a bad roll.
    """
    slot, rent = m.lots()[1], m.game.rents[-1]
    _open(m)
    m.must("list_tile", OWNER, slot=slot, pool="HIVE", tier=TIERS)
    for who in (_ALICE, _BOB):
        _enter(m, who, 1 * IMD)
        _commit(m, who, slot)
        m.must("deposit", who, amount=max(rent - IMD, 1))
    _reveal(m, _ALICE)
    m.wait(HOUR + 1, REVEAL_BLOCKS)
    m.must("expire", _BOB, player=_BOB)
    honest, silent = _balance(m, _ALICE), _balance(m, _BOB)
    account = "Withholding gained {}: on the same roll, revealing left {} and withholding left {}."
    return Abuse("IMD", account, silent - honest, honest, silent)


@weakness(clauses.RENT_SPLIT, clauses.RENT_UNHELD)
def dust_deed_takes_the_rent(m: Moves) -> Abuse:
    """The holders' 80% does not depend on how much they hold. A deed worth next to nothing takes it
    all from the pot, on any tile that has no other.
    """
    _pay_rent_to_a_dust_deed(m)
    rent = m.read("pending_rent", 1).pending_rent
    m.must("claim_rent", _ALICE, deed=1)
    return Abuse("IMD", "One landing paid {} to a deed that cost {}.", rent, _DUST)


@weakness(clauses.PRIZE_SHARES, clauses.RENT_SCORE)
def score_is_for_sale(m: Moves) -> Abuse:
    """Rent scores whoever pays it. A sole holder who lands on their own tile from other addresses
    gets 80% back, and buys rank at a quarter of its face value.
    """
    _pay_rent_to_a_dust_deed(m)
    rent, before = m.game.rents[-1], _gain(m, _ALICE)
    m.must("claim_rent", _ALICE, deed=1)
    cost, score = rent - (_gain(m, _ALICE) - before), m.read("score", 1, m.address(_ALICE)).score
    return Abuse("IMD", "The pair bought {} of score for {}.", score, cost)


@weakness(clauses.SPONSOR, clauses.RELIST)
def sponsor_squats(m: Moves) -> Abuse:
    """A sponsorship has no minimum. Dust at a rate of one unit keeps real sponsors off a tile all
    season, and keeps the owner from relisting it for as long as it is left there.
    """
    slot, offer = m.lots()[1], 1_000 * IMD
    _open(m)
    m.must("list_tile", OWNER, slot=slot, pool="HIVE", tier=1)
    m.must("sponsor", _ALICE, slot=slot, amount=1_000_000, per_landing=1)
    outbid = m.do("sponsor", _BOB, slot=slot, amount=offer, per_landing=IMD)
    m.wait(m.game.current.end - m.game.now + 365 * DAY, 1)
    if outbid or m.do("list_tile", OWNER, slot=slot, pool="WAX", tier=1):
        raise DidNotWork("the squatter was displaced")
    account = "{1} shut out an offer of {0}, and still held the tile a year on."
    return Abuse("HIVE", account, offer, 1_000_000)


def _open(m: Moves, duration: int = 30 * DAY) -> None:
    funder = _FUNDER if m.game.conventions.anyone_funds_pot else OWNER
    m.must("fund_pot", funder, amount=_POT)
    m.must("start_season", OWNER, buy_in=0, duration=duration, roll_bond=IMD, max_buy=100 * IMD)


def _enter(m: Moves, who: str, deposit: int) -> None:
    m.must("join", who)
    m.must("deposit", who, amount=deposit)


def _commit(m: Moves, who: str, square: int, **card: Any) -> None:
    if not 2 <= square <= 12:
        raise DidNotWork(f"on this board, square {square} is not one throw from GO")
    m.must("commit", who, dice=(square // 2, square - square // 2), **card)


def _reveal(m: Moves, who: str) -> None:
    m.wait(24, 2)
    m.must("reveal", who)


def _pay_rent_to_a_dust_deed(m: Moves) -> None:
    """Alice holds the one deed of a top-tier tile, and Bob lands on it."""
    slot = m.lots()[1]
    _open(m)
    m.must("list_tile", OWNER, slot=slot, pool="HIVE", tier=TIERS)
    _enter_and_land(m, _ALICE, slot)
    m.must("buy_deed", _ALICE, slot=slot, amount=_DUST, min_out=1)
    _enter_and_land(m, _BOB, slot)


def _enter_and_land(m: Moves, who: str, slot: int) -> None:
    _enter(m, who, m.game.rents[-1])
    _commit(m, who, slot)
    _reveal(m, who)


def _balance(m: Moves, who: str) -> int:
    return int(m.read("player", m.address(who)).balance)


def _gain(m: Moves, who: str) -> int:
    return m.state().held(m.address(who), m.game.currency)
