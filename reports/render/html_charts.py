"""The geometry of the charts, in the units of their SVG view boxes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from referee.reports.schema import Flow, Fuzzing, GasCurve, Square

CELL = 60
_SHADES = 5


@dataclass(frozen=True)
class Cell:
    square: Square
    x: int
    y: int
    shade: int
    """0 only for a square that nobody landed on."""


@dataclass(frozen=True)
class Ring:
    width: int
    height: int
    cells: list[Cell]
    most: int


def ring(squares: Sequence[Square]) -> Ring:
    """Clockwise from the bottom right corner. An odd number of squares leaves one gap."""
    half = max((len(squares) + 1) // 2, 4)
    across, up = (half + 1) // 2, half // 2
    places = [
        *((across - step, up) for step in range(across)),
        *((0, up - step) for step in range(up)),
        *((step, 0) for step in range(across)),
        *((across, step) for step in range(up)),
    ]
    most = max(square.landings for square in squares)
    ordered = sorted(squares, key=lambda square: square.number)
    cells = [
        Cell(square, x * CELL, y * CELL, -(-_SHADES * max(square.landings, 0) // max(most, 1)))
        for square, (x, y) in zip(ordered, places, strict=False)
    ]
    return Ring((across + 1) * CELL, (up + 1) * CELL, cells, most)


@dataclass(frozen=True)
class Party:
    name: str
    y: float
    height: float


@dataclass(frozen=True)
class Band:
    flow: Flow
    start: float
    end: float
    width: float
    colour: int


@dataclass(frozen=True)
class Sankey:
    token: str
    height: float
    payers: list[Party]
    payees: list[Party]
    bands: list[Band]


_BAND_ROOM, _THINNEST, _PARTY_GAP, _COLOURS = 120, 1.5, 16, 5


def sankeys(flows: Sequence[Flow]) -> list[Sankey]:
    """One for each token, the busiest first. Widths count transfers: amounts are too uneven."""
    busiest = sorted(flows, key=lambda flow: -flow.transfers)
    traffic: Counter[str] = Counter()
    for flow in busiest:
        traffic[flow.token] += max(flow.transfers, 1)
    scale = max(traffic.values(), default=1)
    colours = {
        name: n % _COLOURS for n, name in enumerate(dict.fromkeys(f.source for f in busiest))
    }
    return [
        _sankey([flow for flow in busiest if flow.token == token], scale, colours)
        for token, _ in traffic.most_common()
    ]


def _sankey(flows: list[Flow], scale: int, colours: dict[str, int]) -> Sankey:
    widths = [round(max(_BAND_ROOM * flow.transfers / scale, _THINNEST), 1) for flow in flows]
    payers, starts = _stack([flow.source for flow in flows], widths)
    payees, ends = _stack([flow.target for flow in flows], widths)
    bands = [
        Band(flow, start, end, width, colours[flow.source])
        for flow, start, end, width in zip(flows, starts, ends, widths, strict=True)
    ]
    height = max(party.y + party.height for party in (*payers, *payees)) + _PARTY_GAP / 2
    return Sankey(flows[0].token, round(height, 1), payers, payees, bands)


def _stack(names: list[str], widths: list[float]) -> tuple[list[Party], list[float]]:
    """One side's parties, and the height at which the middle of each band meets its party."""
    parties, middles, y = [], [0.0] * len(names), _PARTY_GAP / 2
    for party in dict.fromkeys(names):
        top = y
        for index in (index for index, name in enumerate(names) if name == party):
            middles[index] = round(y + widths[index] / 2, 1)
            y += widths[index]
        parties.append(Party(party, round(top, 1), round(y - top, 1)))
        y += _PARTY_GAP
    return parties, middles


PLOT_WIDTH, PLOT_HEIGHT = 360, 170


@dataclass(frozen=True)
class Timeline:
    calls: int
    goals: str
    clauses: str
    """Both are SVG paths of the share reached."""


def timeline(fuzz: Fuzzing, clauses: int) -> Timeline:
    calls = max(fuzz.calls, *(moment.calls for moment in fuzz.timeline), 1)
    return Timeline(
        calls,
        _steps([(each.calls, each.goals) for each in fuzz.timeline], calls, fuzz.goals),
        _steps([(each.calls, each.clauses) for each in fuzz.timeline], calls, clauses),
    )


def _steps(points: list[tuple[int, int]], calls: int, whole: int) -> str:
    # Steps, because a slope would claim progress before it was seen.
    whole = max(whole, *(reached for _, reached in points), 1)
    moves = "".join(
        f"H{PLOT_WIDTH * at / calls:.1f}V{PLOT_HEIGHT * (1 - reached / whole):.1f}"
        for at, reached in points
    )
    return f"M0 {PLOT_HEIGHT}{moves}H{PLOT_WIDTH}"


GAS_HEIGHT = 90


def gas_points(curve: GasCurve, cap: int) -> list[tuple[float, float]]:
    """The top right corner is where it would pass the cap."""
    return [
        (
            round(PLOT_WIDTH * each.size / max(curve.crossing, 1), 1),
            round(GAS_HEIGHT * (1 - each.gas / max(cap, 1)), 1),
        )
        for each in curve.points
    ]


def brief(count: int) -> str:
    """Short enough for a square or an axis."""
    if count < 10_000:
        return f"{count:,}"
    return f"{count // 1_000}k" if count < 10_000_000 else f"{count // 1_000_000}M"
