"""A view: one question that is put to both the model and the contracts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from referee.invariants.monitor import Key, Values
from referee.spec.clauses import Clause

# Answers a view from the contracts, or gives None if they fail to.
Reader = Callable[..., Values | None]


class Field(NamedTuple):
    """One word of a view's answer.

    `label` may name the parts of the key, as in "{player}'s balance". `fact` is its name in the
    `changes` of clauses, and `clause` takes the blame if it changes when no effect should touch it.
    `adopt(model, *key, value)` makes the model go on from what the contracts hold instead.
    """

    label: str
    fact: str
    clause: Clause
    unit: str = "number"
    adopt: Callable[..., None] | None = None


def _no_key(*_: Any) -> Iterable[Key]:
    return ((),)


@dataclass(frozen=True, eq=False)
class View:
    """`expect(model, *key)` is the model's answer. The three key functions widen in turn.

    `near(model, sender, arguments)` gives the keys that a call bears on, `in_use(model)` those
    that the model has written, and `every(model, actors)` adds those that should read as blank.
    """

    name: str
    key_names: tuple[str, ...]
    fields: Sequence[Field]
    expect: Callable[..., Values]
    near: Callable[[Any, int, Mapping[str, Any]], Iterable[Key]] = _no_key
    in_use: Callable[[Any], Iterable[Key]] = _no_key
    every: Callable[[Any, Sequence[int]], Iterable[Key]] = _no_key
