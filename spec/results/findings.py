"""What a check can find."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from referee.spec.model import DAY, HOUR, MINUTE

Stage = Literal["fuzz", "prove", "owner", "fork"]
_FEW_WEI = 1_000
_YEAR_10_000 = 253_402_300_800


@dataclass(frozen=True)
class Quantity:
    """A value as the contracts hold it, if it is a number, and as a person would say it."""

    raw: int | None
    text: str


@dataclass(frozen=True)
class Difference:
    """One thing that is not as the rules would have it.

    If it is money, `party` is whose. `gap` is how far apart amounts or times are. A `transfer`
    was seen in the tokens' logs, not in a view. A party in `custody` holds money for others.
    """

    subject: str
    expected: Quantity
    actual: Quantity
    party: str = ""
    gap: str = ""
    transfer: bool = False
    custody: bool = False


def in_units(raw: int, symbol: str, decimals: int) -> Quantity:
    """An amount as a person would say it. A few wei may be the point, so they are never dropped."""
    size, sign, places = abs(raw), "-" * (raw < 0), max(decimals - 6, 0)
    if decimals == 18 and 0 < size < 10**places:
        return Quantity(raw, f"{raw:,} wei of {symbol}")
    rest = size - round(size, -places)
    if abs(rest) >= _FEW_WEI or (rest and decimals != 18):
        # Six digits, or two after the point.
        rounded = round(size, -min(max(len(str(size)) - 6, 0), decimals - 2))
        return Quantity(raw, f"about {sign}{_with_point(rounded, decimals)} {symbol}")
    wei = f" {'plus' if rest * raw > 0 else 'less'} {abs(rest)} wei" * bool(rest)
    return Quantity(raw, f"{sign}{_with_point(size - rest, decimals)} {symbol}{wei}")


def _with_point(size: int, decimals: int) -> str:
    whole, fraction = divmod(size, 10**decimals)
    return f"{whole:,}.{fraction:0{decimals}d}".rstrip("0").rstrip(".")


def duration(seconds: int) -> str:
    """Exact, because a step may matter only for being one second late."""
    days, seconds = divmod(seconds, DAY)
    parts = [f"{days:,} day{'s' * (days > 1)}"] if days else []
    for unit, length in (("h", HOUR), ("min", MINUTE), ("s", 1)):
        amount, seconds = divmod(seconds, length)
        if amount:
            parts.append(f"{amount} {unit}")
    return " ".join(parts) or "0 s"


def moment(time: int) -> str:
    """0 stands for no time, and a number that is no date stays a number."""
    if 0 < time < _YEAR_10_000:
        return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"
    return str(time)
