"""A hash of all the code and data that a value can reach, as they are in memory and on disk."""

import dis
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, ForwardRef, get_args, get_origin, get_type_hints

# Models and proofs are made of these. The rest of Referee counts by its source alone.
_READ_IN_MEMORY = ("referee.spec", "referee.invariants", "referee.extending")
_PACKAGES = ("referee.spec", "referee.invariants", "referee.chain", "referee.fuzz")
# What these give depends only on what they are given.
_PURE_LIBRARIES = {
    *("abc", "bisect", "builtins", "collections", "contextlib", "copy", "copyreg", "dataclasses"),
    *("enum", "fractions", "functools", "hashlib", "heapq", "itertools", "math", "operator"),
    *("re", "reprlib", "struct", "types", "typing"),
}
_IMPURE_BUILTINS = {"__import__", "builtins", "eval", "exec", "globals", "input"}
_PLAIN = (type(None), bool, int, float, str, bytes, range, slice, type(...), ForwardRef)
# Python fills these in as it goes. Annotations count once they are resolved.
_BOOKKEEPING = {"__annotations__", "__slotnames__", "_abc_impl"}
_MOST_VALUES = 2_000_000


class Unhashable(Exception):
    """The value depends on something that no hash covers."""


def content_hash(root: object) -> str:
    """Raises `Unhashable` if code that is not Referee's could read a file, a clock or the like."""
    walk = _Walk()
    waiting: list[tuple[Any, bool]] = [(root, False)]
    while waiting:
        waiting += walk.visit(*waiting.pop())
        if len(walk.notes) > _MOST_VALUES:
            raise Unhashable(f"it has more than {_MOST_VALUES:,} parts")
    for package in _PACKAGES:
        walk.sources.update(Path(str(files(package))).rglob("*.py"))
    sources = sorted(hashlib.sha256(each.read_bytes()).hexdigest() for each in walk.sources)
    return hashlib.sha256(repr((walk.notes, sources)).encode()).hexdigest()


class _Walk:
    """A value `is_trusted` if Referee's own code names it, and it may then be of any library."""

    def __init__(self) -> None:
        self.notes: list[object] = []
        self.sources: set[Path] = set()
        # Holding each value keeps its id from being used again.
        self._seen: dict[int, tuple[int, object]] = {}

    def visit(self, value: Any, is_trusted: bool) -> list[tuple[Any, bool]]:
        """Takes note of the value, and gives its parts."""
        if type(value) in _PLAIN or hasattr(type(value), "__objclass__"):
            self.notes.append(repr(value))
            return []
        is_named = self._is_named(value, is_trusted)
        if id(value) in self._seen:
            self.notes.append(self._seen[id(value)][0])
            return []
        # Whether two of these are one object is up to the interpreter.
        if not isinstance(value, tuple | frozenset | CodeType) and not get_origin(value):
            self._seen[id(value)] = len(self._seen), value
        if is_named:
            # A library's function may wrap the user's.
            parts = [(_closure(value), is_trusted)] if isinstance(value, FunctionType) else []
        else:
            parts = list(self._parts(value, is_trusted))
        self.notes.append((type(value).__qualname__, len(parts)))
        return parts

    def _is_named(self, value: Any, is_trusted: bool) -> bool:
        """Whether it is code that counts by its name alone, which is then noted."""
        home = _home(value)
        if home is None or home.startswith(_READ_IN_MEMORY):
            return False
        package, name = home.partition(".")[0], getattr(value, "__qualname__", home)
        if package not in ("referee", "z3") and package not in sys.stdlib_module_names:
            return False
        is_pure = package.lstrip("_") in _PURE_LIBRARIES and name not in _IMPURE_BUILTINS
        # Through one of Referee's modules, any part of a model could be reached unseen.
        is_referees = package == "referee" and not isinstance(value, ModuleType)
        if not (is_trusted or is_pure or is_referees):
            raise Unhashable(f"it uses {name} of {home}")
        self.notes.append((home, name))
        return True

    def _parts(self, value: Any, is_trusted: bool) -> Iterator[tuple[Any, bool]]:
        home = _home(value)
        if hasattr(type(value), "cache_info") and not is_trusted:
            raise Unhashable(f"{value.__name__} remembers earlier results")
        if home is None:
            yield from ((each, is_trusted) for each in _data(value))
            return
        is_own = home.startswith(_READ_IN_MEMORY)
        # The constructor of a named tuple is generated, and has no module.
        if not home.startswith("namedtuple_"):
            if not (file := getattr(sys.modules.get(home), "__file__", None)):
                raise Unhashable(f"{home} has no source file")
            self.sources.add(Path(file))
        if isinstance(value, ModuleType):
            yield _sorted({n: getattr(value, n) for n in dir(value) if n[:2] != "__"}), is_own
            return
        yield (value.__qualname__, value.__doc__, _annotations(value)), True
        if isinstance(value, type):
            yield (type(value), value.__bases__, _sorted(vars(value))), is_own
        else:
            names = {**value.__builtins__, **value.__globals__}
            used = names.keys() & _globals(value.__code__, may_import=is_own)
            yield _sorted({name: names[name] for name in used}), is_own
            yield (value.__code__, _closure(value)), is_trusted


def _home(value: Any) -> str | None:
    """The module of a piece of code. Data has none."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType):
        return str(value.__globals__.get("__name__"))
    is_function = inspect.isbuiltin(value) and isinstance(value.__self__, ModuleType | None)
    return str(value.__module__ or "builtins") if is_function or isinstance(value, type) else None


def _data(value: Any) -> tuple[Any, ...]:
    if type(value) in (tuple, list):
        return tuple(value)
    if type(value) in (set, frozenset):
        return tuple(sorted(value, key=repr))
    if type(value) in (dict, MappingProxyType):
        return tuple(value.items())
    if origin := get_origin(value):
        return origin, get_args(value)
    match value:
        case CodeType():
            words = value.co_code, value.co_exceptiontable, value.co_consts, value.co_names
            counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            return words, counts, value.co_flags, value.co_varnames, value.co_freevars
        case re.Pattern():
            return value.pattern, value.flags
        case MethodType():
            return value.__func__, value.__self__
        case classmethod() | staticmethod():
            return (value.__func__,)
        case property():
            return value.fget, value.fset, value.fdel
        case cached_property():
            return (value.func,)
    return _instance(value)


def _instance(value: Any) -> tuple[Any, ...]:
    # Which of these have been asked for so far must make no difference.
    for name, _ in inspect.getmembers(type(value), lambda e: isinstance(e, cached_property)):
        getattr(value, name)
    attributes, recipe = _sorted(getattr(value, "__dict__", {})), value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return type(value), attributes, recipe
    make, arguments, state, items, entries = (*recipe, None, None, None)[:5]
    state = _sorted(state) if isinstance(state, dict) else state
    return type(value), attributes, make, arguments, state, (*(items or ()),), (*(entries or ()),)


def _globals(code: CodeType, may_import: bool) -> Iterator[str]:
    for each in dis.get_instructions(code):
        if each.opname == "IMPORT_NAME" and not may_import:
            raise Unhashable(f"{code.co_name} imports {each.argval} as it runs")
        if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield each.argval
        elif isinstance(each.argval, CodeType):
            yield from _globals(each.argval, may_import)


def _closure(function: FunctionType) -> tuple[Any, ...]:
    cells = tuple(each.cell_contents for each in function.__closure__ or ())
    return cells, function.__defaults__, function.__kwdefaults__, _sorted(vars(function))


def _annotations(code: Any) -> tuple[Any, ...]:
    try:
        return tuple(get_type_hints(code, include_extras=True).items())
    except NameError:
        # They are for type checkers alone, and no proof can read them either.
        return ()


def _sorted(names: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, names[name]) for name in sorted(names.keys() - _BOOKKEEPING))
