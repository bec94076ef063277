"""Lists the guards of a model's action, down every branch that the game's state can take."""

import contextlib
import inspect
import sys
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from referee.spec.actions import Action
from referee.spec.call import Call, Halted
from referee.spec.clauses import Clause, Refusal
from referee.spec.model import Model

# Walks in a row that take no branch a new way, before the survey ends.
_PATIENCE = 24


class Guard(NamedTuple):
    refusal: Refusal
    is_limit: bool


def survey(action: Action, blank: Model, conventions: Any) -> list[Guard | Clause]:
    """Its guards, and the clauses that admit it. It has none if the game has no part in it.

    The conventions are held as they are.
    """
    call = _Survey(action.name)
    # A guard may look up what only a game under way has.
    with contextlib.suppress(Halted, LookupError, ArithmeticError):
        action.run(blank, call, **action.blank_arguments())
    anything, idle = _Anything(), 0
    while not call.is_outside and idle < _PATIENCE:
        known = len(anything.taken)
        # These values are no state of the game, so an error that they cause means nothing.
        with contextlib.suppress(Exception):
            model: Any = _AnyState(blank, conventions, anything)
            action.run(model, call, **dict.fromkeys(action.parameters, anything))
        idle = 0 if len(anything.taken) > known else idle + 1
    return [] if call.is_outside else list(call.stated)


class _Survey(Call):
    """Lists an action's guards instead of applying them."""

    def __init__(self, action: str) -> None:
        super().__init__(action, sender=1, dry=True)
        self.stated: dict[Guard | Clause, None] = {}
        self.is_outside = False

    def require(self, holds: bool, refusal: Refusal, *, when: bool = True) -> None:
        self._note(Guard(refusal, is_limit=False))

    def at_most(self, value: int, limit: int, refusal: Refusal, *, when: bool = True) -> None:
        self._note(Guard(refusal, is_limit=True))

    def admit(self, clause: Clause | None) -> None:
        if clause is None:
            self.is_outside = True
        else:
            self._note(clause)
        raise Halted

    def _note(self, stated: Guard | Clause) -> None:
        # One that is looked up in the state is not known from it.
        if not isinstance(stated.refusal if isinstance(stated, Guard) else stated, _Anything):
            self.stated[stated] = None


class _Anything:
    """Stands for any value. Whatever is made of it is itself, and a test of it goes either way."""

    def __init__(self) -> None:
        self._random = Random(0)
        self.taken: set[tuple[object, bool]] = set()

    def _fork(self) -> bool:
        """The way that this test in the model has not gone yet, or else either."""
        frame = sys._getframe(2)
        test = frame.f_code, frame.f_lasti
        new = [way for way in (True, False) if (test, way) not in self.taken]
        way = new[0] if new else self._random.random() < 0.5
        self.taken.add((test, way))
        return way

    def __bool__(self) -> bool:
        return self._fork()

    def __index__(self) -> int:
        return int(self._fork())

    def __iter__(self) -> Iterator[Any]:
        return iter([self] * self._random.choice((1, 2)) * self._fork())

    def __contains__(self, _: object) -> bool:
        return self._fork()

    def _itself(self, *_: object, **__: object) -> Any:
        return self

    __len__ = __index__
    __getattr__ = __getitem__ = __call__ = __eq__ = __ne__ = _itself
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = __invert__ = _itself
    __add__ = __sub__ = __mul__ = __floordiv__ = __mod__ = __pow__ = _itself
    __radd__ = __rsub__ = __rmul__ = __rfloordiv__ = __rmod__ = __rpow__ = _itself
    __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = _itself
    __rand__ = __ror__ = __rxor__ = __rlshift__ = __rrshift__ = _itself

    def __hash__(self) -> int:
        return 0


class _AnyState:
    """A model with its own methods and conventions, and anything in its other fields."""

    def __init__(self, blank: Model, conventions: Any, anything: _Anything) -> None:
        self._parts = blank, conventions, anything

    def __getattr__(self, name: str) -> Any:
        blank, conventions, anything = self._parts
        member = inspect.getattr_static(blank, name)
        if isinstance(member, property) or inspect.isfunction(member):
            return member.__get__(self)
        return conventions if member == conventions else anything
