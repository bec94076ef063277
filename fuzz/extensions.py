"""Loading a user's binding and invariants, and fitting a game to them."""

import dataclasses
import hashlib
import importlib
import inspect
import re
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from referee.fuzz.game import Game, load_game
from referee.fuzz.setups import CHAIN
from referee.invariants.custom import Invariant

# An id goes into the names of trace files.
_CLAUSE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


class ExtensionError(Exception):
    """A binding or an invariant cannot be loaded, or does not fit the game."""


@cache
def extended_game(name: str, binding: str | None, invariants: tuple[str, ...]) -> Game:
    """Each reference is "package.module:Name" or "path/to/file.py:Name"."""
    game = load_game(name)
    if binding:
        game = _bound(game, binding)
    if invariants:
        game = _with_invariants(game, invariants)
    return game


def anchored(reference: str) -> str:
    """The same reference, good from any working directory."""
    place, _, name = reference.rpartition(":")
    return f"{Path(place).resolve()}:{name}" if place.endswith(".py") else reference


def _bound(game: Game, reference: str) -> Game:
    binding, base = _load(reference), game.binding_type
    if base is None:
        raise ExtensionError(f"{game.name} takes no other binding than its own")
    if not (isinstance(binding, type) and issubclass(binding, base)):
        raise ExtensionError(f"{reference} is not a subclass of {base.__name__}")
    if inspect.isabstract(binding):
        lacking = ", ".join(sorted(binding.__abstractmethods__))  # type: ignore[attr-defined]
        raise ExtensionError(f"{reference} does not define {lacking}")

    facts = {field.fact for view in game.views for field in view.fields}
    for kind, named, known in (
        ("fact", binding.missing_facts, facts),
        ("action", binding.missing_actions, game.actions.keys()),
    ):
        if unknown := sorted(set(named) - known):
            choices = ", ".join(sorted(known))
            raise ExtensionError(f"{reference}: no {kind} {unknown[0]!r}; there are: {choices}")
    return dataclasses.replace(
        game,
        table=partial(game.table, binding=binding),  # type: ignore[call-arg]
        numbers={part: n for part, n in game.numbers.items() if binding.any_chain or part != CHAIN},
        missing_facts=frozenset(binding.missing_facts),
        missing_actions=frozenset(binding.missing_actions),
    )


def _with_invariants(game: Game, references: Sequence[str]) -> Game:
    clauses, added = dict(game.rules.clauses), list[Invariant]()
    for reference in references:
        found = _load(reference)
        group: Sequence[Any] = found if isinstance(found, list | tuple) else [found]
        if not group or not all(isinstance(each, Invariant) for each in group):
            raise ExtensionError(f"{reference} is neither an @invariant nor a list of them")
        for each in group:
            id = each.clause.id
            if id in clauses or not _CLAUSE_ID.fullmatch(id):
                raise ExtensionError(
                    f"{reference}: the id {id!r} must be new, and of letters, digits and dashes"
                )
            clauses[id] = each.clause
            added.append(each)
    rules = dataclasses.replace(game.rules, clauses=clauses)
    return dataclasses.replace(game, rules=rules, added_invariants=tuple(added))


def _load(reference: str) -> object:
    place, _, name = reference.rpartition(":")
    if not (place and name.isidentifier()):
        raise ExtensionError(f"{reference!r} is not of the form module:Name or file.py:Name")
    try:
        module = _run_file(Path(place)) if place.endswith(".py") else importlib.import_module(place)
    except Exception as error:
        raise ExtensionError(f"cannot load {place}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ExtensionError(f"{place} has nothing named {name}")
    return getattr(module, name)


def _run_file(path: Path) -> ModuleType:
    name = f"referee_extension_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}"
    if name not in sys.modules:
        # Compiled by hand: the import system would write its cache beside the file.
        code = compile(path.read_bytes(), str(path), "exec")
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(code, module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
