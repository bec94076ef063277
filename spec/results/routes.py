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
