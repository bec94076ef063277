"""How far a game is taken to go. What only happens beyond this is a note, not a finding."""

from dataclasses import dataclass
from datetime import date, timedelta

from referee.spec.model import DAY

YEAR = 365 * DAY
# When the games of a check are deployed: 15 January 2027.
LAUNCH = 1_800_000_000
# The most that a counter goes up, if the rules do not pace it.
COUNT = 10**7
_LAST_DATE = (date.max - date(1970, 1, 1)).days * DAY


@dataclass(frozen=True)
class Limits:
    """`supply` is in a token's smallest unit, and `lifetime` in seconds from `LAUNCH`."""

    supply: int = 10**33
    lifetime: int = 50 * YEAR

    @property
    def end(self) -> int:
        return LAUNCH + self.lifetime

    @property
    def times(self) -> tuple[int, int]:
        """From 2020 on, as a deployment may be older than the run."""
        return 1_600_000_000, self.end

    @property
    def blocks(self) -> tuple[int, int]:
        """Fast chains make four blocks a second, and have been at it for a while."""
        return 1, 10**9 + 4 * self.lifetime

    @property
    def assumptions(self) -> tuple[str, ...]:
        return (
            f"No amount of a token exceeds {self.supply:.4g} of its smallest unit.",
            f"No counter goes up more than {COUNT:,} times, and the game ends by "
            f"{date_of(self.end)}.",
        )


def date_of(time: int) -> str:
    if time > _LAST_DATE:
        return f"about the year {1970 + time * 400 // (146_097 * DAY):,}"
    return str(date(1970, 1, 1) + timedelta(seconds=time))
