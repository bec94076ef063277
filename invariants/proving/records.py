"""A model's records, filled with inputs."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

from referee.invariants.proving.scene import Scene

Record = TypeVar("Record")


def any_record(scene: Scene, kind: Callable[..., Record], name: str, /, **given: Any) -> Record:
    """A dataclass with `given`, and an input for each other field.

    The integers may be negative too: what holds of them is for an invariant to say and to prove.
    """
    values = dict(given)
    for field, annotation in _fields(kind):
        if field in given:
            continue
        if annotation not in (int, bool):
            raise TypeError(f"{kind.__name__}.{field} must be given: it is no int or bool")
        label = f"{name}.{field}"
        values[field] = scene.flag(label) if annotation is bool else scene.integer(label, None)
    return kind(**values)


class AnySet(set[Any]):
    """A set of integers, or of tuples of them, in which each membership is an input."""

    def __init__(self, scene: Scene, name: str) -> None:
        super().__init__()
        self._scene, self._name = scene, name

    def __contains__(self, member: Any) -> bool:
        key = tuple(map(int, member)) if isinstance(member, tuple) else int(member)
        return bool(self._scene.flag(f"{self._name} has {key}"))


@functools.cache
def _fields(kind: Any) -> list[tuple[str, type]]:
    annotations = get_type_hints(kind)
    return [(field.name, annotations[field.name]) for field in dataclasses.fields(kind)]
