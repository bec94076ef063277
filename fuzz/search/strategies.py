"""Hypothesis strategies for an action's arguments, from their kinds.

No integer is drawn above 254, for the reason that `constants.py` gives.
"""

from collections.abc import Iterator
from typing import Any

from hypothesis import strategies as st

from referee.fuzz.game.definition import Game
from referee.spec.actions import Action
from referee.spec.kinds import Kind
from referee.spec.model import DAY, HOUR, MINUTE

_DIGITS = st.integers(0, 99)
_OFF_BY = st.sampled_from((0, 0, 1, -1))
DURATIONS = st.builds(
    lambda count, unit, off_by: max(count * unit + off_by, 0),
    st.integers(0, 40),
    st.sampled_from((DAY, HOUR, MINUTE, 1)),
    _OFF_BY,
)


def arguments_of(game: Game, action: Action) -> Iterator[st.SearchStrategy[Any]]:
    """A time is drawn as seconds from now, and an argument that is left out as None."""
    for kind in action.arguments.values():
        one = _values(game, kind)
        whole = st.tuples(*[one] * kind.length) if kind.length else one
        yield whole if kind.phrase is None else st.none() | whole


def _values(game: Game, kind: Kind) -> st.SearchStrategy[Any]:
    if choices := game.setting.choices_of(kind):
        return st.sampled_from(choices)
    if kind.unit == "flag":
        return st.booleans()
    if kind.unit in ("time", "duration"):
        numbers = DURATIONS
    elif (decimals := game.spec.decimals.get(game.spec.symbol_of(kind.unit))) is not None:
        powers = st.sampled_from((decimals, max(decimals - 2, 0))) | st.integers(0, decimals + 6)
        numbers = st.builds(lambda n, power, off: n * 10**power + off, _DIGITS, powers, _OFF_BY)
    elif kind.unit == "hash":
        numbers = st.builds(lambda n: pow(n, 127, 2**255 - 19), _DIGITS)
    else:
        small = st.integers(max(kind.least, -9), max(min(kind.most, 9), kind.least))
        numbers = small if kind.unit == "id" or kind.most < 99 else small | _DIGITS
    return numbers.map(lambda number: max(kind.least, min(number, kind.most)))
