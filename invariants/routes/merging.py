"""Joins the paths out of a function that did the same to assets, to keep their number small."""

from collections.abc import Hashable
from dataclasses import replace

from referee.invariants.routes.roles import role_of
from referee.invariants.routes.state import Cell, Outcome, State, Value
from referee.invariants.routes.terms import Term


def merge(entered: State, outcomes: list[Outcome], numeric: list[bool]) -> list[Outcome]:
    """Each result is a tuple; `numeric` marks the words in which joined paths may differ."""
    groups: dict[Hashable, list[Outcome]] = {}
    for state, result in outcomes:
        assert isinstance(result, tuple)
        fixed = tuple(
            None if free and isinstance(word, Term) else word
            for word, free in zip(result, numeric, strict=True)
        )
        plain = all(word is None or isinstance(word, Term) for word in fixed)
        untouched = all(state.memory[at] is block for at, block in entered.memory.items())
        # A path that only some callers can take stays apart, or joining would hide its guard.
        alike = (state.effects, state.blind, fixed, role_of(state.facts))
        key = alike if plain and untouched else len(groups)
        groups.setdefault(key, []).append((state, result))
    return [_join(group) if len(group) > 1 else group[0] for group in groups.values()]


def _join(group: list[Outcome]) -> Outcome:
    states = [state for state, _ in group]
    storage = {}
    for place in {place for state in states for place in state.storage}:
        cells = {state.storage.get(place, Cell(0)) for state in states}
        newest = max(cell.version for cell in cells)
        storage[place] = cells.pop() if len(cells) == 1 else Cell(newest + 1)
    joined = replace(
        states[0],
        storage=storage,
        facts=frozenset.intersection(*(state.facts for state in states)),
        loose=frozenset().union(*(state.loose for state in states)),
        steering=frozenset().union(*(state.steering for state in states)),
        clock=max(state.clock for state in states),
    )
    words: list[Value] = []
    for options in zip(*(result for _, result in group if isinstance(result, tuple)), strict=True):
        distinct = tuple(each for each in dict.fromkeys(options) if isinstance(each, Term))
        word = options[0]
        if len(distinct) > 1:
            joined, word = joined.fresh("one of", "op", distinct)
        words.append(word)
    return joined, tuple(words)
