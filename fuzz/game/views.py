"""A view: one question that is put to both the model and the contracts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from referee.chain.errors import BuildError
from referee.invariants.monitor import Key, Values
from referee.spec.clauses import Clause

# Answers a view from the contracts, or gives None if they fail to.
Reader = Callable[..., Values | None]


class Field(NamedTuple):
    """One word of a view's answer.

    `label` may name the parts of the key, as in "{player}'s balance". `fact` is its name in the
    `changes` of clauses, and `clause` takes the blame if it changes when no effect should touch it.
    `adopt(model, *key, value)` makes the model go on from what the contracts hold instead.
    `governed_by(model, *key)` gives further suspects: clauses that bear on the value just now.
    """

    label: str
    fact: str
    clause: Clause
    unit: str = "number"
    adopt: Callable[..., None] | None = None
    governed_by: Callable[..., Iterable[Clause]] | None = None


def _no_key(*_: Any) -> Iterable[Key]:
    return ((),)


@dataclass(frozen=True, eq=False)
class View:
    """`expect(model, *key)` is the model's answer. The three key functions widen in turn.

    `near(model, sender, arguments)` gives the keys that a call bears on, `in_use(model)` those
    that the model has written, and `every(model, actors)` adds those that should read as blank.
    An effect of a clause that it is `widened_by` reaches every key in use. The contracts' answer
    may have words after the `fields`, which the model cannot know: those are for the monitor.
    """

    name: str
    key_names: tuple[str, ...]
    fields: Sequence[Field]
    expect: Callable[..., Values]
    near: Callable[[Any, int, Mapping[str, Any]], Iterable[Key]] = _no_key
    in_use: Callable[[Any], Iterable[Key]] = _no_key
    every: Callable[[Any, Sequence[int]], Iterable[Key]] = _no_key
    widened_by: frozenset[Clause] = frozenset()


def keys_of(values: Iterable[int]) -> list[Key]:
    return [(value,) for value in values]


def adopter(find: Callable[..., Any], attribute: str, unit: str = "number") -> Callable[..., None]:
    """An `adopt` that sets an attribute of the record that `find(model, *key)` gives."""
    convert = bool if unit == "flag" else int
    return lambda model, *rest: setattr(find(model, *rest[:-1]), attribute, convert(rest[-1]))


def readers_of(
    views: Sequence[View], missing_facts: frozenset[str], given: Mapping[str, Reader], model: Any
) -> dict[str, Reader]:
    """A reader for every view. The model answers for the facts that the contracts do not show."""

    def completed(view: View, hidden: Sequence[bool]) -> Reader:
        def read(*key: int) -> Values | None:
            expected = view.expect(model, *key)
            if all(hidden):
                return expected
            if (actual := given[view.name](*key)) is None:
                return None
            words = zip(hidden, expected, actual, strict=False)
            return (*(e if hide else a for hide, e, a in words), *actual[len(hidden) :])

        return read

    readers = {}
    for view in views:
        hidden = [field.fact in missing_facts for field in view.fields]
        if view.name not in given and not all(hidden):
            facts = ", ".join(sorted({field.fact for field in view.fields}))
            raise BuildError(
                f"The binding has no reader for the view {view.name}. Add one, or name its facts "
                f"in missing_facts: {facts}."
            )
        readers[view.name] = completed(view, hidden) if any(hidden) else given[view.name]
    return readers
