"""Units for parameters. A field that is annotated with one may be written as "20h" or "5 IMD"."""

from dataclasses import dataclass
from typing import Annotated

from referee.spec.limits import YEAR
from referee.spec.model import DAY, HOUR, MINUTE


@dataclass(frozen=True)
class Unit:
    """Each symbol comes with its size. A bare number counts in `base`."""

    base: str
    symbols: tuple[tuple[str, int], ...]


# There is no "m": in a season's length it could as well mean months.
DURATION = Unit(
    "seconds",
    tuple(
        (symbol, size)
        for size, symbols in (
            (1, "s sec second seconds"),
            (MINUTE, "min minute minutes"),
            (HOUR, "h hour hours"),
            (DAY, "d day days"),
        )
        for symbol in symbols.split()
    ),
)
LIFETIME = Unit(
    "seconds", (*DURATION.symbols, *((symbol, YEAR) for symbol in ("y", "year", "years")))
)
Seconds = Annotated[int, DURATION]
