"""What one run of either tool yields."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Minimised:
    """`steps` is None if time ran out."""

    seconds: float
    steps: int | None


@dataclass(frozen=True)
class Run:
    """`seconds` is the search alone. It stops at `finding` if it was asked to."""

    start_up: float
    seconds: float
    writes: int
    accepted: int
    finding: str | None
    minimised: Minimised | None = None
    digest: str = ""
    peak_megabytes: float = 0.0
    open_decisions: int = 0

    @property
    def rate(self) -> float:
        return self.writes / self.seconds
