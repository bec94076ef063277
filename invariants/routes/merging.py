"""Joins the paths out of a function that did the same to assets, to keep their number small."""

from collections.abc import Hashable
from dataclasses import replace

from referee.invariants.routes.data import flatten
from referee.invariants.routes.roles import role_of
from referee.invariants.routes.state import Block, Cell, Memory, Outcome, Pointer, State, Value
from referee.invariants.routes.terms import Term, origins

_MOST_APART = 3
"""With more paths than this out of a call, what they left in memory no longer keeps them apart."""


def merge(entered: State, outcomes: list[Outcome], numeric: list[bool]) -> list[Outcome]:
    """Each result is a tuple; `numeric` marks the words in which joined paths may differ."""
    if len(outcomes) < 2:
        return outcomes
    groups = _groups(entered, outcomes, numeric, blur=False)
    if len(groups) > _MOST_APART:
        groups = _groups(entered, outcomes, numeric, blur=True)
    return [_join(entered, group) if len(group) > 1 else group[0] for group in groups]


def _groups(
    entered: State, outcomes: list[Outcome], numeric: list[bool], *, blur: bool
) -> list[list[Outcome]]:
    groups: dict[Hashable, list[Outcome]] = {}
    for state, result in outcomes:
        assert isinstance(result, tuple)
        fixed = tuple(
            None if (free and isinstance(word, Term)) or (blur and _is_new(entered, word)) else word
            for word, free in zip(result, numeric, strict=True)
        )
        plain = all(word is None or isinstance(word, Term | Pointer) for word in fixed)
        untouched = blur or all(state.memory[at] is block for at, block in entered.memory.items())
        # A path that only some callers can take stays apart, or joining would hide its guard.
        alike = (state.effects, state.blind, fixed, role_of(state.facts))
        key = alike if plain and untouched else len(groups)
        groups.setdefault(key, []).append((state, result))
    return list(groups.values())


def _is_new(entered: State, word: Value) -> bool:
    return isinstance(word, Memory) and word.address not in entered.memory


def _join(entered: State, group: list[Outcome]) -> Outcome:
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
        steps=frozenset().union(*(state.steps for state in states)),
        steering=frozenset().union(*(state.steering for state in states)),
        clock=max(state.clock for state in states),
    )
    for address, block in entered.memory.items():
        if any(state.memory[address] is not block for state in states):
            joined, blurred = _blurred(joined, [(state, Memory(address)) for state in states])
            joined = replace(joined, memory={**joined.memory, address: blurred})
    words: list[Value] = []
    for options in zip(*(result for _, result in group if isinstance(result, tuple)), strict=True):
        distinct = tuple(each for each in dict.fromkeys(options) if isinstance(each, Term))
        word = options[0]
        if any(isinstance(each, Memory) for each in options):
            joined, blurred = _blurred(joined, list(zip(states, options, strict=True)))
            joined, word = joined.allocate(blurred)
        elif len(distinct) > 1:
            joined, word = joined.fresh("one of", "op", distinct)
        words.append(word)
    return joined, tuple(words)


def _blurred(joined: State, options: list[Outcome]) -> tuple[State, Block]:
    """Unknown contents, computed from all that any of the options was computed from."""
    sources = {atom for each in options for atom in origins(flatten(*each))}
    contents = Term(0, frozenset((atom, 1) for atom in sources))
    joined, unknown = joined.fresh("data", "op", (contents,))
    return joined, Block({}, unknown)
