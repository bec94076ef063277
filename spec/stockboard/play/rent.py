"""Rent: how much it is, and how holders and builders share it."""

from referee.extending import BPS, Call
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import divide_up, percent, square_root
from referee.spec.stockboard.parameters import (
    BUILDERS_PERCENT,
    MAX_MULTIPLIER,
    MULTIPLIER_SCALE,
    ONE,
    SKYLINE_BPS,
    SKYLINE_LEVEL,
    STREET_BPS,
    STREET_LEVEL,
)
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.play.heights import builders, level_of
from referee.spec.stockboard.play.holdings import earning_units, holders, shares_sold
from referee.spec.stockboard.state import Stockboard


def group_bps(lowest_level: int) -> int:
    if lowest_level >= SKYLINE_LEVEL:
        return SKYLINE_BPS
    return STREET_BPS if lowest_level >= STREET_LEVEL else BPS


def multiplier(level_bps: int, group_bps: int, banner_bps: int) -> int:
    return min(MAX_MULTIPLIER, level_bps * group_bps * banner_bps)


def demand_root(sold: int, curve_shares: int) -> int:
    return square_root((ONE + sold // curve_shares) * ONE)


def rent_formula(base: int, index: int, root: int, multiplier: int) -> int:
    return divide_up(base * index * root * multiplier, ONE * ONE * MULTIPLIER_SCALE)


def rebated(rent: int, rate: int) -> int:
    return rent - percent(rent, rate)


def split_rent(paid: int, earning: int, spend: int) -> tuple[int, int]:
    """The holders' part and the builders', given all earning units and all builder spend."""
    if spend == 0:
        return paid, 0
    to_builders = percent(paid, BUILDERS_PERCENT) if earning > 0 else paid
    return paid - to_builders, to_builders


def credit_share(part: int, stake: int, total_stake: int, scale: int) -> int:
    return stake * (part * scale // total_stake) if total_stake > 0 else 0


def lowest_level(game: Stockboard, square: int) -> int:
    stocks = game.current.stocks
    return min(
        level_of(stocks[each], game.now) if each in stocks else 0
        for each in game.conventions.group_of(square)
    )


def multiplier_of(game: Stockboard, square: int) -> int:
    stock, conventions = game.stock(square), game.conventions
    return multiplier(
        conventions.level_bps[level_of(stock, game.now)],
        group_bps(lowest_level(game, square)),
        conventions.banner_bps if game.now < stock.banner_until else BPS,
    )


def apply_multiplier(game: Stockboard, call: Call, square: int) -> None:
    """Name the clauses behind a square's multiplier, the one that has the last word first."""
    lowest, capped = lowest_level(game, square), multiplier_of(game, square) == MAX_MULTIPLIER
    street = (lowest >= STREET_LEVEL) & (lowest < SKYLINE_LEVEL)
    call.effect(clauses.MULTIPLIER_CAP, when=capped)
    call.effect(clauses.SKYLINE, when=lowest >= SKYLINE_LEVEL)
    call.effect(clauses.STREET, when=street)
    call.effect(clauses.LEVEL_RENT, when=level_of(game.stock(square), game.now) > 0)


def rent_of(game: Stockboard, square: int) -> int:
    root = demand_root(shares_sold(game, square), game.conventions.curve_shares)
    base, index = game.conventions.rent_base(square), game.stock(square).index
    return rent_formula(base, index, root, multiplier_of(game, square))


def charge_rent(game: Stockboard, call: Call, lander: int, square: int) -> None:
    """The lander pays the rent, or all that they have."""
    pawn, player, day = game.pawns[lander], game.player(lander), game.day
    holdings = holders(game, square)
    earning = {key: earning_units(holding, day) for key, holding in holdings.items()}
    spend = builders(game.stock(square), game.now)
    all_earning, all_spend = sum(earning.values()), sum(spend.values())
    pending = sum(holding.units for holding in holdings.values()) - all_earning
    if all_earning + all_spend == 0:
        call.effect(clauses.NEXT_DAY, when=pending > 0)
        call.effect(clauses.RENT_PAYER, when=pending == 0)
        call.effect(clauses.FEE_REBATE, when=pawn.rebate_armed)
        return

    rent = rent_of(game, square)
    call.effect(clauses.DECAY, all_earning, when=all_earning > 0)
    call.effect(clauses.RENT_FORMULA, rent)
    apply_multiplier(game, call, square)
    if pawn.rebate_armed:
        rent, pawn.rebate_armed = rebated(rent, game.conventions.fee_rebate_percent), False
        call.effect(clauses.FEE_REBATE, rent)
    paid = min(rent, coins_of(game, player))
    to_holders, to_builders = split_rent(paid, all_earning, all_spend)
    player.cash -= paid
    _share_out(game, lander, to_holders, earning)
    _share_out(game, lander, to_builders, spend)

    both = (all_earning > 0) & (all_spend > 0)
    call.effect(clauses.BUILDERS_SHARE, to_builders, when=both)
    call.rounds(clauses.RENT_ROUNDING, paid, dust=2)


def _share_out(game: Stockboard, lander: int, part: int, stakes: dict[int, int]) -> None:
    total = sum(stakes.values())
    for pawn_id, stake in stakes.items():
        credit = credit_share(part, stake, total, game.conventions.credit_scale)
        game.current.players[pawn_id].credit += credit
        if pawn_id != lander:
            game.pawns[pawn_id].weight += credit
