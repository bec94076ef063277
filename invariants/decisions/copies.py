"""Recognises a test that the optimiser has copied, and of which another copy went the other way."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from referee.chain.bytecode import Op
from referee.invariants.decisions.rulings import name_of
from referee.invariants.decisions.run import Run
from referee.invariants.decisions.solver import Condition
from referee.invariants.decisions.terms import Term, stored_word, variables, without_negation
from referee.spec.decisions import Target


class Copies:
    def __init__(self, actions: Mapping[Target, str]) -> None:
        self._actions = actions
        self._runs: defaultdict[str, list[Run]] = defaultdict(list)
        self._seen = cache(self._find_seen)

    def add(self, run: Run) -> None:
        if run.role == "compared":
            self._runs[self._action(run)].append(run)

    def went(self, run: Run, goal: Condition, *, reverts: bool) -> bool:
        """Whether the same test came out so in the same action, and was refused or not alike."""
        return (_test(goal), reverts) in self._seen(self._action(run))

    def _action(self, run: Run) -> str:
        return self._actions.get(run.entry) or str(run.entry)

    def _find_seen(self, action: str) -> set[tuple[object, bool]]:
        return {
            (_test((jump.condition, jump.taken)), jump.reverts[jump.taken])
            for run in self._runs[action]
            for jump in run.jumps
            if isinstance(jump.condition, Term)
        }


def _test(condition: Condition) -> object:
    """What is compared with what. Copies may differ in the constants that go into either."""
    term, holds = without_negation(*condition)
    is_comparison = isinstance(term, Term) and term.op in (Op.LT, Op.GT, Op.EQ, Op.SUB, Op.XOR)
    op, sides = (
        (term.op, term.args) if isinstance(term, Term) and is_comparison else (None, (term,))
    )
    return (
        holds,
        op,
        *(
            frozenset(map(_name, variables(each))) if isinstance(each, Term) else each
            for each in sides
        ),
    )


def _name(variable: Term) -> object:
    word = stored_word(variable)
    return (word.about.family, *variable.args[1:]) if word else name_of(variable)
