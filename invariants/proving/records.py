"""A model's records and its ledger, filled with inputs."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar, get_type_hints

from referee.invariants.proving.inputs import Inputs
from referee.spec.ledger import Ledger

Record = TypeVar("Record")


def any_record(inputs: Inputs, kind: Callable[..., Record], name: str, /, **given: Any) -> Record:
    """A dataclass with `given`, and an input for each other field.

    The integers may be negative too: what holds of them is for an invariant to say and to prove.
    """
    values = dict(given)
    for field, annotation in _fields(kind):
        if field in given or field == "users":
            continue
        if annotation not in (int, bool):
            raise TypeError(f"{kind.__name__}.{field} must be given: it is no int or bool")
        label = f"{name}.{field}"
        values[field] = inputs.flag(label) if annotation is bool else inputs.integer(label, None)
    return kind(**values)


def any_ledger(
    inputs: Inputs, tokens: Mapping[int, str], accounts: Mapping[int, str], *, can_fail: bool
) -> Ledger:
    """Any balance, even a negative one, of each of these named tokens in each named account.

    If transfers `can_fail`, any account may be blocked, and any token may return false.
    """
    ledger = Ledger()
    for token, symbol in tokens.items():
        for account, name in accounts.items():
            ledger.balances[token, account] = inputs.integer(f"{symbol} held by {name}", None)
    if can_fail:
        ledger.blocked = AnySet(inputs, "blocked")
        ledger.return_false = AnySet(inputs, "returns false")
    return ledger


def watch_writes(record: object) -> Callable[[], bool]:
    """Gives a test of whether nothing in the record has been written to since."""
    before = list(_leaves(record))

    def is_untouched() -> bool:
        after = list(_leaves(record))
        return len(after) == len(before) and all(
            old is new for old, new in zip(before, after, strict=True)
        )

    return is_untouched


def _leaves(value: Any) -> Iterator[object]:
    if dataclasses.is_dataclass(value):
        parts = [getattr(value, field.name) for field in dataclasses.fields(value)]
    elif isinstance(value, Ledger):
        parts = list(vars(value).values())
    elif isinstance(value, dict):
        parts = [*value, *value.values()]
    elif isinstance(value, list | set):
        parts = list(value)
    else:
        parts = []
    yield value
    for part in parts:
        yield from _leaves(part)


class AnySet(set[Any]):
    """A set of integers, or of tuples of them, in which each membership is an input."""

    def __init__(self, inputs: Inputs, name: str) -> None:
        super().__init__()
        self._inputs, self._name = inputs, name

    def __contains__(self, member: Any) -> bool:
        key = tuple(map(int, member)) if isinstance(member, tuple) else int(member)
        return bool(self._inputs.flag(f"{self._name} has {key}"))


@functools.cache
def _fields(kind: Any) -> list[tuple[str, type]]:
    annotations = get_type_hints(kind)
    return [(field.name, annotations[field.name]) for field in dataclasses.fields(kind)]
