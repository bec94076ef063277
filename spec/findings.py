"""What a check can find."""

from dataclasses import dataclass
from typing import Literal

Stage = Literal["fuzz", "prove", "owner"]


@dataclass(frozen=True)
class Quantity:
    """A value as the contracts hold it, if it is a number, and as a person would say it."""

    raw: int | None
    text: str


@dataclass(frozen=True)
class Difference:
    """One thing that is not as the rules would have it.

    If it is money, `party` is whose, and `gap` how far apart the amounts are. A `transfer` was seen
    in the tokens' logs, not in a view. A party in `custody` holds money for others.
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
    whole, fraction = divmod(abs(raw), 10**decimals)
    digits = f"{fraction:0{decimals}d}".rstrip("0") if fraction else ""
    return Quantity(raw, f"{'-' * (raw < 0)}{whole:,}{'.' * bool(digits)}{digits} {symbol}")
