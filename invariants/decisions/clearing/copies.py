"""Recognises a test that the optimiser has copied, and of which another copy went the other way."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from referee.chain.bytecode import Op
from referee.invariants.decisions.clearing.rulings import name_of
from referee.invariants.decisions.dataflow.run import Run
from referee.invariants.decisions.dataflow.terms import (
    Condition,
    Term,
    Word,
    is_op,
    stored_word,
    subterms,
    variables,
    without_negation,
)
from referee.spec.results.decisions import Target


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
        return (_test(goal, exact=reverts), reverts) in self._seen(self._action(run))

    def _action(self, run: Run) -> str:
        return self._actions.get(run.entry) or str(run.entry)

    def _find_seen(self, action: str) -> set[tuple[object, bool]]:
        return {
            (_test((jump.condition, jump.taken), exact=reverts), reverts)
            for run in self._runs[action]
            for jump in run.jumps
            if isinstance(jump.condition, Term)
            for reverts in [jump.reverts[jump.taken]]
        }


def _test(condition: Condition, *, exact: bool) -> object:
    """What is compared with what. Unless `exact`, inner constants may differ."""
    term, holds = without_negation(*condition)
    if is_op(term, Op.LT, Op.GT, Op.EQ, Op.SUB, Op.XOR):
        return holds, term.op, *(_outline(each, exact) for each in term.args)
    return holds, None, _outline(term, exact)


def _outline(side: Word, exact: bool) -> object:
    if isinstance(side, int):
        return side
    parts = frozenset(each.shape if exact else each.op for each in subterms(side))
    return frozenset(map(_name, variables(side))), parts


def _name(variable: Term) -> object:
    word = stored_word(variable)
    return (word.about.family, *variable.args[1:]) if word else name_of(variable)
