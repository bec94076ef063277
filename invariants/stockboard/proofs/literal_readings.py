"""The worst cases, found by Z3, of two readings of the rules that our contracts do not take."""

from collections.abc import Iterable

from referee.extending import BPS, maximise
from referee.spec.stockboard.parameters import (
    MAX_MULTIPLIER,
    MAX_SHARES,
    MULTIPLIER_SCALE,
    SKYLINE_BPS,
    SKYLINE_LEVEL,
    STARTING_COINS,
    STREET_BPS,
    STREET_LEVEL,
    Conventions,
)

Witness = dict[str, int]


def round_trip_at_spot(conventions: Conventions) -> Witness | None:
    """The most that a new pawn gains on an empty square, if shares sell at their current price."""
    depth = conventions.curve_shares
    return maximise(
        "gain",
        ("base", "count", "cost", "proceeds", "gain"),
        _one_of("base", conventions.base_coins),
        # One linear case for each size of order. The mean share has (count - 1) / 2 before it.
        _any(
            f"(and (= count {n})"
            f" (= cost {_up(f'(* base {n * (2 * depth + n - 1)})', 2 * depth)})"
            f" (= proceeds (div (* base {n * (depth + n)}) {depth})))"
            for n in range(1, MAX_SHARES + 1)
        ),
        f"(<= cost {STARTING_COINS})",
        "(= gain (- proceeds cost))",
    )


def rent_under_a_cap_in_bps(conventions: Conventions) -> Witness | None:
    """The most rent lost, at an index and a root of 1, if the cap is 40,000 and not 4e12."""
    bonuses = ((0, BPS), (STREET_LEVEL, STREET_BPS), (SKYLINE_LEVEL, SKYLINE_BPS))
    cap_in_bps = MAX_MULTIPLIER * BPS // MULTIPLIER_SCALE

    def rent(product: int, cap: int) -> str:
        return _up(f"(* base {min(cap, product)})", MULTIPLIER_SCALE)

    return maximise(
        "lost",
        ("base", "level_bps", "group_bps", "banner_bps", "meant", "literal", "lost"),
        _one_of("base", conventions.rent_base_coins),
        _any(
            f"(and (= level_bps {own}) (= group_bps {group}) (= banner_bps {banner})"
            f" (= meant {rent(own * group * banner, MAX_MULTIPLIER)})"
            f" (= literal {rent(own * group * banner, cap_in_bps)}))"
            for level, own in enumerate(conventions.level_bps)
            for least, group in bonuses
            if level >= least
            for banner in (BPS, conventions.banner_bps)
        ),
        "(= lost (- meant literal))",
    )


def _one_of(name: str, values: Iterable[int]) -> str:
    return _any(f"(= {name} {value})" for value in sorted(set(values)))


def _any(cases: Iterable[str]) -> str:
    return f"(or {' '.join(cases)})"


def _up(dividend: str, divisor: int) -> str:
    return f"(div (+ {dividend} {divisor - 1}) {divisor})"
