"""A view: one question that is put to both the model and the contracts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from referee.spec.clauses import Clause
from referee.spec.kinds import Signature

Key = tuple[int, ...]
Values = tuple[int, ...]
Keys = Callable[..., Iterable[Key]]


class Row(tuple[int, ...]):
    """A view's answer: a tuple of words, with each field as an attribute too."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> Any: ...


class Field(NamedTuple):
    """One word of a view's answer, or a series of `size` words.

    `clause` takes the blame if it changes when no effect should touch it. `fact` is its name in the
    `changes` of clauses. `label` may name the parts of the key, as in "{player}'s balance", and has
    a "#" for the place in a series. Both follow from the field's name by default.
    `adopt(model, *key, value)` makes the model go on from what the contracts hold instead.
    `governed_by(model, *key)` gives further suspects: clauses that bear on the value just now.
    """

    clause: Clause
    unit: str = "number"
    fact: str = ""
    label: str = ""
    adopt: Callable[..., None] | None = None
    governed_by: Callable[..., Iterable[Clause]] | None = None
    size: int = 0


@dataclass(frozen=True, eq=False)
class View:
    """`expect(model, *key)` is the model's answer.

    One of the `functions`, each with its contract, answers in full. Several give a word each.
    `extra` names words after the fields, which the model cannot know.

    The three key functions widen in turn. `near(model, sender, arguments)` gives the keys that a
    call bears on, `in_use(model)` those that the model has written, and `every(model, actors)` adds
    those that should read as blank. An effect of a clause that it is `widened_by` reaches every key
    in use. A `usual` view is read after every accepted call, whatever its effects.
    """

    name: str
    functions: tuple[tuple[int, Signature], ...]
    key_names: tuple[str, ...]
    title: str
    declared: Mapping[str, Field]
    expect: Callable[..., Values]
    near: Keys
    in_use: Keys
    every: Keys
    # The keys to read on a chain, from a `State`, if not all that the ids and the users make.
    on_chain: Keys | None = None
    widened_by: frozenset[Clause] = frozenset()
    usual: bool = False
    extra: tuple[str, ...] = ()

    @cached_property
    def fields(self) -> list[Field]:
        """One for each word."""
        words = []
        for name, field in self.declared.items():
            label = field.label or self.title + name.replace("_", " ") + " #" * bool(field.size)
            for place in range(field.size or 1):
                own = label.replace("#", str(place + 1))
                adopt = _at_place(field.adopt, place) if field.size else field.adopt
                words.append(field._replace(label=own, fact=field.fact or name, adopt=adopt))
        return words

    def field(self, name: str) -> Field:
        return self.fields[self.word_names.index(name)]

    @cached_property
    def word_names(self) -> list[str]:
        series = ([f"{n}[{i}]" for i in range(e.size)] or [n] for n, e in self.declared.items())
        return [*(name for each in series for name in each), *self.extra]

    @cached_property
    def row(self) -> Callable[[Iterable[int]], Row]:
        attributes: dict[str, Any] = {"__slots__": ()}
        sizes, start = {name: each.size for name, each in self.declared.items()}, 0
        for name, size in (sizes | dict.fromkeys(self.extra, 0)).items():
            attributes[name] = property(itemgetter(slice(start, start + size) if size else start))
            start += size or 1
        return type(self.name, (Row,), attributes)

    @cached_property
    def blank(self) -> Row:
        return self.row([0] * len(self.word_names))

    @cached_property
    def address_keys(self) -> list[str]:
        types = zip(self.key_names, self.functions[0][1].types, strict=True)
        return [name for name, each in types if each == "address"]

    @property
    def words_each(self) -> int:
        return len(self.fields) if len(self.functions) == 1 else 1


def _at_place(adopt: Callable[..., None] | None, place: int) -> Callable[..., None] | None:
    """In a series, `adopt` gets the place before the value."""
    return adopt and (lambda *given: adopt(*given[:-1], place, given[-1]))


def keys_of(values: Iterable[int]) -> list[Key]:
    return [(value,) for value in values]


def adopter(find: Callable[..., Any], attribute: str, unit: str = "number") -> Callable[..., None]:
    """An `adopt` that sets an attribute of the record that `find(model, *key)` gives."""
    convert = bool if unit == "flag" else int
    return lambda model, *rest: setattr(find(model, *rest[:-1]), attribute, convert(rest[-1]))


def padded(values: Sequence[int], size: int) -> Values:
    return (*values, *[0] * size)[:size]
