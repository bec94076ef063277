"""What a faithful Swarmopoly still allows. Each amount is measured on the contracts."""

from typing import Any

from referee.fuzz.search.weaknesses import DidNotWork, Outcome, Weakness, must
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.world import PLAYERS
from referee.spec.model import DAY, HOUR
from referee.spec.state import OWNER
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import IMD, REVEAL_BLOCKS, TIERS
from referee.spec.views import Row

_POT = 10_000 * IMD
_DUST = 1_000
_ALICE, _BOB, _FUNDER = PLAYERS[0], PLAYERS[1], PLAYERS[11]


def owner_wins_alone(m: Moves) -> Outcome:
    accomplices, square = PLAYERS[:10], m.game.conventions.card_squares[0]
    _open(m, duration=m.game.conventions.min_season)
    for who in accomplices:
        _enter(m, who, IMD)
        must(m, "set_paused", OWNER, rolls=False, buys=True)
        _commit(m, who, square, card="reward")
        must(m, "set_paused", OWNER, rolls=True, buys=True)
        _reveal(m, who)
    m.session.wait(m.game.current.end - m.game.now, 1)
    must(m, "finalize", OWNER)
    for who in accomplices:
        must(m, "claim_prize", who, season=1)
        must(m, "withdraw", who, amount=_balance(m, who))
    taken = sum(_gain(m, who) for who in accomplices)
    return _outcome(
        m, taken, "The owner's ten addresses took {} of a pot of {} in one season.", _POT
    )


def pot_is_stranded(m: Moves) -> Outcome:
    _open(m, duration=m.game.conventions.min_season)
    m.session.wait(m.game.current.end - m.game.now, 1)
    must(m, "finalize", _FUNDER)
    m.session.wait(365 * DAY, 1)
    if m.do("join", _FUNDER):
        raise DidNotWork("a player could join without a season")
    return _outcome(m, _shown(m, "pot").pot, "A year on, {} is in the pot and nobody can play.")


def ambush_listing(m: Moves) -> Outcome:
    slot, rent = m.lots()[1], m.game.rents[-1]
    _open(m)
    _enter(m, _ALICE, rent)
    _commit(m, _ALICE, slot)
    must(m, "list_tile", OWNER, slot=slot, pool="HIVE", tier=TIERS)
    _reveal(m, _ALICE)
    paid = rent - _balance(m, _ALICE)
    return _outcome(m, paid, "The lot was vacant at the commit, and cost {} at the reveal.")


def withholding_pays(m: Moves) -> Outcome:
    slot, rent = m.lots()[1], m.game.rents[-1]
    _open(m)
    must(m, "list_tile", OWNER, slot=slot, pool="HIVE", tier=TIERS)
    for who in (_ALICE, _BOB):
        _enter(m, who, 1 * IMD)
        _commit(m, who, slot)
        must(m, "deposit", who, amount=max(rent - IMD, 1))
    _reveal(m, _ALICE)
    m.session.wait(HOUR + 1, REVEAL_BLOCKS)
    must(m, "expire", _BOB, player=_BOB)
    honest, silent = _balance(m, _ALICE), _balance(m, _BOB)
    account = "Withholding gained {}: on the same roll, revealing left {} and withholding left {}."
    return _outcome(m, silent - honest, account, honest, silent)


def dust_deed_takes_the_rent(m: Moves) -> Outcome:
    _pay_rent_to_a_dust_deed(m)
    rent = _shown(m, "pending_rent", 1).pending_rent
    must(m, "claim_rent", _ALICE, deed=1)
    return _outcome(m, rent, "One landing paid {} to a deed that cost {}.", _DUST)


def score_is_for_sale(m: Moves) -> Outcome:
    _pay_rent_to_a_dust_deed(m)
    rent, before = m.game.rents[-1], _gain(m, _ALICE)
    must(m, "claim_rent", _ALICE, deed=1)
    cost, score = rent - (_gain(m, _ALICE) - before), _shown(m, "score", 1, m.address(_ALICE)).score
    return _outcome(m, score, "The pair bought {} of score for {}.", cost)


def sponsor_squats(m: Moves) -> Outcome:
    slot, offer = m.lots()[1], 1_000 * IMD
    _open(m)
    must(m, "list_tile", OWNER, slot=slot, pool="HIVE", tier=1)
    must(m, "sponsor", _ALICE, slot=slot, amount=1_000_000, per_landing=1)
    outbid = m.do("sponsor", _BOB, slot=slot, amount=offer, per_landing=IMD)
    m.session.wait(m.game.current.end - m.game.now + 365 * DAY, 1)
    if outbid or m.do("list_tile", OWNER, slot=slot, pool="WAX", tier=1):
        raise DidNotWork("the squatter was displaced")
    token = m.game.tile(slot).token
    stake, dust = (m.session.deployment.amount(token, each) for each in (offer, 1_000_000))
    return Outcome(
        stake, f"{dust.text} shut out an offer of {stake.text}, and still held the tile a year on."
    )


WEAKNESSES = (
    Weakness(
        "owner_wins_alone",
        (clauses.OWNER_TAKES_NOTHING, clauses.PAUSE, clauses.PRIZE_SHARES),
        "The owner can win the pot unopposed: start a one-day season with no buy-in, join from ten "
        "addresses, and lift the pause only for their own commits. It can be done every day.",
        owner_wins_alone,
    ),
    Weakness(
        "pot_is_stranded",
        (clauses.OWNER_ONLY, clauses.PRIZE_CARRY),
        "Only a season pays out of the pot, and only the owner starts one. If the owner stops or "
        "loses the key, what was carried over stays there for good.",
        pot_is_stranded,
    ),
    Weakness(
        "ambush_listing",
        (clauses.RELIST, clauses.RENT_CHARGE),
        "A listing counts at once. An owner who sees a reveal on its way can list the square that "
        "it lands on, at the top tier, just ahead of it.",
        ambush_listing,
    ),
    Weakness(
        "withholding_pays",
        (clauses.FORFEIT, clauses.RESERVE),
        "The reserve is fixed at the commit, but rent is charged to later deposits too. A player "
        "who commits with little and deposits afterwards keeps more by not revealing a bad roll.",
        withholding_pays,
    ),
    Weakness(
        "dust_deed_takes_the_rent",
        (clauses.RENT_SPLIT, clauses.RENT_UNHELD),
        "The holders' 80% does not depend on how much they hold. A deed worth next to nothing "
        "takes it all from the pot, on any tile that has no other.",
        dust_deed_takes_the_rent,
    ),
    Weakness(
        "score_is_for_sale",
        (clauses.PRIZE_SHARES, clauses.RENT_SCORE),
        "Rent scores whoever pays it. A sole holder who lands on their own tile from other "
        "addresses gets 80% back, and buys rank at a quarter of its face value.",
        score_is_for_sale,
    ),
    Weakness(
        "sponsor_squats",
        (clauses.SPONSOR, clauses.RELIST),
        "A sponsorship has no minimum. Dust at a rate of one unit keeps real sponsors off a tile "
        "all season, and keeps the owner from relisting it for as long as it is left there.",
        sponsor_squats,
    ),
)


def _open(m: Moves, duration: int = 30 * DAY) -> None:
    funder = _FUNDER if m.game.conventions.anyone_funds_pot else OWNER
    must(m, "fund_pot", funder, amount=_POT)
    must(m, "start_season", OWNER, buy_in=0, duration=duration, roll_bond=IMD, max_buy=100 * IMD)


def _enter(m: Moves, who: str, deposit: int) -> None:
    must(m, "join", who)
    must(m, "deposit", who, amount=deposit)


def _commit(m: Moves, who: str, square: int, **card: Any) -> None:
    if not 2 <= square <= 12:
        raise DidNotWork(f"on this board, square {square} is not one throw from GO")
    must(m, "commit", who, dice=(square // 2, square - square // 2), **card)


def _reveal(m: Moves, who: str) -> None:
    m.session.wait(24, 2)
    must(m, "reveal", who)


def _pay_rent_to_a_dust_deed(m: Moves) -> None:
    """Alice holds the one deed of a top-tier tile, and Bob lands on it."""
    slot = m.lots()[1]
    _open(m)
    must(m, "list_tile", OWNER, slot=slot, pool="HIVE", tier=TIERS)
    _enter_and_land(m, _ALICE, slot)
    must(m, "buy_deed", _ALICE, slot=slot, amount=_DUST, min_out=1)
    _enter_and_land(m, _BOB, slot)


def _enter_and_land(m: Moves, who: str, slot: int) -> None:
    _enter(m, who, m.game.rents[-1])
    _commit(m, who, slot)
    _reveal(m, who)


def _shown(m: Moves, view: str, *key: int) -> Row:
    return m.session.monitor.state().row(view, *key)


def _balance(m: Moves, who: str) -> int:
    return int(_shown(m, "player", m.address(who)).balance)


def _gain(m: Moves, who: str) -> int:
    return m.session.monitor.held[m.game.currency, m.address(who)]


def _outcome(m: Moves, stake: int, account: str, *others: int) -> Outcome:
    if stake <= 0:
        raise DidNotWork("it gained nothing")
    amounts = [m.session.deployment.amount(m.game.currency, n) for n in (stake, *others)]
    return Outcome(amounts[0], account.format(*(each.text for each in amounts)))
