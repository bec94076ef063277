"""What a check can find."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from referee.spec.model import DAY, HOUR, MINUTE

Stage = Literal["fuzz", "prove", "owner"]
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
    """An amount in whole tokens, to the last digit: a difference may be 1 wei."""
    if decimals == 18 and 0 < abs(raw) < 10**12:
        return Quantity(raw, f"{raw:,} wei of {symbol}")
    whole, fraction = divmod(abs(raw), 10**decimals)
    digits = f"{fraction:0{decimals}d}".rstrip("0") if fraction else ""
    return Quantity(raw, f"{'-' * (raw < 0)}{whole:,}{'.' * bool(digits)}{digits} {symbol}")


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
