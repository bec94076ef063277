"""Loading a user's binding and invariants, and fitting a game to them."""

import contextlib
import dataclasses
import hashlib
import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import tomli
from pydantic import TypeAdapter, ValidationError

import referee.invariants
from referee import chain, contracts, fuzz, spec
from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError, EngineError
from referee.chain.rpc.node import NodeError
from referee.chain.solc.compiler import digest
from referee.fuzz.game.bindings.abi import check_renames, interfaces_of
from referee.fuzz.game.bindings.binding import Binding
from referee.fuzz.game.definition import Game, load_game
from referee.fuzz.game.trace import TraceError, first_problem
from referee.spec.declaration import DeclarationError
from referee.spec.invariants import Invariant

ABI_TABLE = ":abi"
# An id goes into the names of trace files.
_CLAUSE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
# Those that bindings and invariants have been loaded from.
_users_files: set[str] = set()


class ExtensionError(Exception):
    """A binding or an invariant cannot be loaded, does not fit the game, or raised an error."""


@contextlib.contextmanager
def blaming_extensions() -> Iterator[None]:
    """Put an unexpected error down to the user's code, if that was running."""
    try:
        yield
    except (BuildError, DeploymentError, EngineError, ExtensionError, NodeError, TraceError):
        raise
    except DeclarationError as error:
        raise ExtensionError(str(error)) from error
    except (Exception, SystemExit) as error:
        if place := _users_line(error):
            raise ExtensionError(f"{place}: {type(error).__name__}: {error}") from error
        raise


def _users_line(error: BaseException) -> str | None:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((f"{e.filename}:{e.lineno}" for e in frames if e.filename in _users_files), None)


@cache
def extended_game(name: str, binding: str | None, invariants: tuple[str, ...]) -> Game:
    """A reference is "package.module:Name" or "file.py:Name", or as a binding "file.toml:abi"."""
    game = load_game(name)
    if not game.spec.model.__module__.startswith("referee."):
        functions = [e.run for e in game.spec.actions.values() if e.signatures]
        _users_files.update(map(inspect.getfile, [game.spec.model, *functions]))
    if binding:
        game = _bound(game, binding)
    if invariants:
        game = _with_invariants(game, invariants)
    return game


def theorems_of(name: str, invariants: tuple[str, ...], conventions: Any) -> Sequence[Any]:
    """Of a game with added invariants. Another process can call it, as it takes only names."""
    game = extended_game(name, None, invariants)
    induction = game.induction(game.spec, conventions)
    return induction.with_theorems_of((*game.spec.invariants, *game.added_invariants))


def code_hash(game: Game) -> str:
    """Of all that decides what a check finds. A user's file may import those beside it."""
    packages = (chain, contracts, fuzz, referee.invariants, spec)
    files = {file for each in packages for file in Path(inspect.getfile(each)).parent.rglob("*.*")}
    for each in (*_users_files, inspect.getfile(game.spec.model)):
        files.update([Path(each), *Path(each).parent.glob("*.py")])
    # In a checkout, cargo builds among them.
    files = {each for each in files if "revm_binding" not in each.parts}
    code = (
        each for each in sorted(files) if each.suffix in (".py", ".toml", ".sol", ".so", ".pyd")
    )
    return digest([hashlib.sha256(each.read_bytes()).hexdigest() for each in code])


def anchored(reference: str) -> str:
    """The same reference, good from any working directory."""
    place, _, name = reference.rpartition(":")
    return f"{Path(place).resolve()}:{name}" if place.endswith((".py", ".toml")) else reference


def _bound(game: Game, reference: str) -> Game:
    place, base = reference.removesuffix(ABI_TABLE), game.setting.binding_type
    if place.endswith(".toml"):
        return dataclasses.replace(game, binding=_renamed(game, Path(place)))
    if base is None:
        raise ExtensionError(f"{game.name} takes no binding in Python, only an `abi` table")
    binding = _load(reference)
    if not (isinstance(binding, type) and issubclass(binding, base)):
        raise ExtensionError(f"{reference} is not a subclass of {base.__name__}")
    if inspect.isabstract(binding):
        lacking = ", ".join(sorted(binding.__abstractmethods__))  # type: ignore[attr-defined]
        raise ExtensionError(f"{reference} does not define {lacking}")

    facts = {field.fact for view in game.spec.views.values() for field in view.fields}
    for kind, named, known in (
        ("fact", binding.missing_facts, facts),
        ("action", binding.missing_actions, game.spec.actions.keys()),
    ):
        if unknown := sorted(set(named) - known):
            choices = ", ".join(sorted(known))
            raise ExtensionError(f"{reference}: no {kind} {unknown[0]!r}; there are: {choices}")
    setting = dataclasses.replace(game.setting, any_chain=binding.any_chain)
    return dataclasses.replace(game, setting=setting, binding=binding)


def _renamed(game: Game, file: Path) -> type[Binding]:
    """The stock binding, for the names and the orders in the file's `abi` table."""
    stock = game.setting.stock_binding
    try:
        table = tomli.loads(file.read_text("utf-8-sig")).get("abi")
        renames = TypeAdapter(dict[str, dict[str, str | list[str]]]).validate_python(table)
        listed = {
            contract: {key: [e] if isinstance(e, str) else e for key, e in entries.items() if e}
            for contract, entries in renames.items()
        }
        check_renames(interfaces_of(game.spec), listed)
    except ValidationError as error:
        raise ExtensionError(f"{file}: abi: {first_problem(error)}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise ExtensionError(f"{file}: abi: {error}") from error
    _users_files.add(str(file))
    return type(stock.__name__, (stock,), {"renames": listed})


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
    return dataclasses.replace(game, added_invariants=tuple(added))


def _load(reference: str) -> object:
    place, _, name = reference.rpartition(":")
    if not (place and name.isidentifier()):
        raise ExtensionError(f"{reference!r} is not of the form module:Name or file.py:Name")
    try:
        module = _run_file(Path(place)) if place.endswith(".py") else _import(place)
    except (Exception, SystemExit) as error:
        where = _users_line(error) or place
        raise ExtensionError(f"cannot load {where}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ExtensionError(f"{place} has nothing named {name}")
    return getattr(module, name)


def _import(name: str) -> ModuleType:
    found = importlib.util.find_spec(name)
    if found and found.origin and not name.startswith("referee."):
        _users_files.add(found.origin)
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    name = f"referee_extension_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}"
    if name not in sys.modules:
        # Compiled by hand: the import system would write its cache beside the file.
        code = compile(path.read_bytes(), str(path), "exec", optimize=0)
        _users_files.add(str(path))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(code, module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
