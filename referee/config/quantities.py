"""Numbers as people write them: 72000, "1e18", "1h 30min", "2.5 IMD"."""

import re
from decimal import Decimal
from fractions import Fraction

from referee.spec.units import DURATION, Unit

# Bounded, so that no exponent takes long to raise to.
_NUMBER = r"[+-]?[0-9](?:_?[0-9]){0,99}(?:\.[0-9]{1,99})?(?:[eE][+-]?[0-9]{1,2})?"
_TERM = rf"({_NUMBER})\s*([^\W\d_]+)\s*"
_LONGEST = 250


def exact_number(value: object, unit: Unit | None) -> Fraction:
    """The value in the unit's base. Raises ValueError, and never rounds."""
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal | str):
        raise ValueError(f"expected a number, not {value!r}")
    text = str(value).strip()
    if len(text) > _LONGEST:
        raise ValueError(f"a number has at most {_LONGEST} characters")
    if re.fullmatch(_NUMBER, text):
        return Fraction(text)
    if "," in text:
        raise ValueError(f"the comma in {text!r} is ambiguous: write 1000, 1_000 or 1.5")
    if unit is None:
        raise ValueError(f"{text!r} is not a plain number, and this takes no unit")
    sizes = {symbol.casefold(): size for symbol, size in unit.symbols}
    terms = re.findall(_TERM, text) if re.fullmatch(f"(?>{_TERM})++", text) else []
    # Only a duration is spoken in parts, and a sign on one part would be unclear.
    in_parts = unit == DURATION and "-" not in text
    if not (len(terms) == 1 or (terms and in_parts)) or any(
        symbol.casefold() not in sizes for _, symbol in terms
    ):
        symbols = ", ".join(symbol for symbol, _ in unit.symbols)
        raise ValueError(f"{text!r} is neither a number of {unit.base} nor one with {symbols}")
    return sum((Fraction(n) * sizes[symbol.casefold()] for n, symbol in terms), Fraction())


def whole_number(value: object, unit: Unit | None) -> int:
    number = exact_number(value, unit)
    if number.denominator != 1:
        hint = f" of {unit.base}: is its unit missing or too small?" if unit else ""
        raise ValueError(f"{value} is not a whole number{hint}")
    return number.numerator
