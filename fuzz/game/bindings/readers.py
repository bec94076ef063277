"""Reading a view from the contracts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from referee.chain.errors import BuildError
from referee.spec.views import Values, View

# Answers a view from the contracts, or gives None if they fail to.
Reader = Callable[..., Values | None]


def readers_of(
    views: Iterable[View], missing_facts: frozenset[str], given: Mapping[str, Reader], model: Any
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
