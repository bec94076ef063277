"""An invariant is one function of a `State`. It is proved, checked in play, and watched."""

import dis
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import CodeType

from referee.spec.clauses import Clause
from referee.spec.state import Judgement, State

TOPIC = "added invariants"


@dataclass(frozen=True, eq=False)
class Invariant:
    """With `after`, it is of calls to these actions, and `check` gets the states before and after.

    `needs` are the facts without a view of which it would be judged on the model alone.
    """

    clause: Clause
    check: Callable[..., None]
    name: str
    text: str
    after: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()

    def judge(self, *states: State) -> list[Judgement]:
        for each in states:
            each.judgements = []
        try:
            self.check(*states)
        except AssertionError as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line
            states[-1].require(str(error) or line or self.text, False)
        else:
            if _asserts(getattr(self.check, "__code__", None)):
                seen = any(each.saw_amounts for each in states)
                states[-1].equal(self.text, seen, seen)
        return [judgement for each in states for judgement in each.judgements]


@cache
def _asserts(code: CodeType | None) -> bool:
    words = dis.get_instructions(code) if code else ()
    return any("ASSERTION_ERROR" in e.opname or e.argrepr == "AssertionError" for e in words)


def invariant(id: str, text: str) -> Callable[[Callable[[State], None]], Invariant]:
    """Make a function an invariant to add to a game, as a clause of its own."""
    return lambda check: Invariant(Clause(id, "published", TOPIC, text), check, id, text)
