"""The ways in which a call can make assets change hands."""

from dataclasses import dataclass
from typing import Literal

RouteKind = Literal["move", "approve", "reassign", "replace code", "write any slot"]
# The caller who needs no role.
ANYONE = "anyone"


@dataclass(frozen=True)
class SourceLine:
    """A place in the checked source. `text` is the line itself."""

    file: str
    line: int
    function: str
    text: str


@dataclass(frozen=True)
class Route:
    """`path` leads from the entry point, call by call, to the line that has the effect.

    It is empty without source. `allowed_as` says how the route was judged, such as "compared with
    the model". Without that, it is a finding. A finding's fingerprint depends on `kind`, and on
    whether `caller` is `ANYONE`.
    """

    kind: RouteKind
    caller: str
    asset: str
    recipient: str
    amount: str
    path: tuple[SourceLine, ...]
    allowed_as: str | None


@dataclass(frozen=True)
class EntryPoint:
    """`signature` is canonical, or "fallback", "receive" or "constructor"."""

    contract: str
    signature: str
    callers: str
    read_only: bool
    routes: tuple[Route, ...]


@dataclass(frozen=True)
class Gap:
    """Code that the analysis could not follow. Any gap rules out a pass."""

    reason: str
    place: SourceLine | None


@dataclass(frozen=True)
class DetectorNote:
    """A result of one of Slither's own detectors. It never decides the verdict."""

    check: str
    impact: str
    confidence: str
    description: str
    place: SourceLine | None


@dataclass(frozen=True)
class RouteMap:
    entry_points: tuple[EntryPoint, ...]
    gaps: tuple[Gap, ...]
    detectors: tuple[DetectorNote, ...]
    not_run: str | None = None
    """Why the code was not read at all."""
