"""Where the interpreter is: which contract runs, for whom, and with which local values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from referee.invariants.routes.state import Outcome, State, Trail, Value
from referee.invariants.routes.terms import Term

Scope = dict[Any, Any]
"""By Slither variable: a value, or for a reference the `Pointer` or `Part` that it stands for."""


class Part(NamedTuple):
    """A field or element of something that is not in storage."""

    whole: Value
    step: str | Term


@dataclass(frozen=True)
class Frame:
    contract: str
    sender: Term
    trail: Trail
    """Ends with the line being run."""
    body: Callable[[State], list[Outcome]] | None = None
    """In a modifier: what `_` runs."""
