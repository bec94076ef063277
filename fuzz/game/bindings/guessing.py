"""Guesses which of a client's contracts, functions and arguments are the stock binding's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import permutations
from typing import Any, NamedTuple

from referee.chain.abi.codec import signatures
from referee.chain.abi.types import parse_signature
from referee.chain.solc.artifacts import Artifact, Build, is_own
from referee.fuzz.game.bindings.abi import CONSTRUCTOR, NAME, Interface, widened
from referee.spec.kinds import Signature

_MOST_ARGUMENTS = 7


class Guess(NamedTuple):
    """An entry of `abi`. With no `texts`, nothing fits."""

    key: str
    texts: list[str]


def guesses(build: Build, interfaces: Mapping[str, Interface]) -> dict[str, list[Guess]]:
    """For each contract, what differs."""
    free = [each for each in build.artifacts if each.initcode and is_own(each.source)]
    chosen = {each.name: each for each in free if each.name in interfaces}
    found = {}
    for name, stock in interfaces.items():
        others = (each for each in free if each not in chosen.values())
        if name not in chosen and (
            best := max(others, key=lambda e: _fit(name, stock, e), default=None)
        ):
            chosen[name] = best
        if artifact := chosen.get(name):
            renamed = [Guess(NAME, [artifact.name])] if artifact.name != name else []
            found[name] = [*renamed, *_constructor(stock, artifact), *_functions(stock, artifact)]
        else:
            found[name] = [Guess(NAME, [])]
    return {name: each for name, each in found.items() if each}


def _fit(name: str, stock: Interface, artifact: Artifact) -> float:
    shared = signatures(artifact.abi).keys() & set(map(str, stock.functions))
    return len(shared) + _likeness(name, artifact.name)


def _likeness(one: str, other: str) -> float:
    first, second = (re.sub("^new|_", "", each).lower() for each in (one, other))
    return SequenceMatcher(None, first, second).ratio()


def _constructor(stock: Interface, artifact: Artifact) -> Iterator[Guess]:
    inputs: Any = next((each["inputs"] for each in artifact.abi if each["type"] == CONSTRUCTOR), [])
    names = [each.get("name", "") for each in inputs]
    order, _ = _best_order(stock.constructor, names, {})
    if order is None:
        yield Guess(CONSTRUCTOR, [])
    elif order != tuple(stock.constructor):
        yield Guess(CONSTRUCTOR, [f"({', '.join(order)})"])


def _functions(stock: Interface, artifact: Artifact) -> Iterator[Guess]:
    pairs = []
    for ours in stock.functions:
        for signature, entry in signatures(artifact.abi).items():
            reads = entry.get("stateMutability") in ("view", "pure")
            order, score = _order_in(ours, signature, entry)
            is_namesake = entry["name"] == ours.name
            if order is not None and (is_namesake or reads == (ours in stock.views)):
                score += 2 * _likeness(ours.name, entry["name"]) + 10 * is_namesake
                pairs.append((score, ours, signature, order))
    taken: dict[Signature, tuple[str, Sequence[str]]] = {}
    for _, ours, signature, order in sorted(pairs, reverse=True):
        if ours not in taken and all(signature != each for each, _ in taken.values()):
            taken[ours] = signature, order
    for name in dict.fromkeys(each.name for each in stock.functions):
        forms = [each for each in stock.functions if each.name == name]
        if not all(each in taken for each in forms):
            yield Guess(name, [])
        elif any(taken[each] != (str(each), each.arguments) for each in forms):
            calls = (taken[each] for each in forms)
            yield Guess(name, [f"{e.partition('(')[0]}({', '.join(order)})" for e, order in calls])


def _order_in(
    ours: Signature, signature: str, entry: Mapping[str, Any]
) -> tuple[Sequence[str] | None, float]:
    try:
        theirs = [widened(each.text) for each in parse_signature(signature).parts]
    except ValueError:
        return None, 0
    places = {
        name: {at for at, each in enumerate(theirs) if each == widened(kind)}
        for name, kind in zip(ours.arguments, ours.types, strict=True)
    }
    return _best_order(ours.arguments, [each.get("name", "") for each in entry["inputs"]], places)


def _best_order(
    ours: Sequence[str], theirs: Sequence[str], places: Mapping[str, set[int]]
) -> tuple[tuple[str, ...] | None, float]:
    """Our names in the order of theirs, and how alike they are. `places` are where types fit."""
    if len(ours) != len(theirs) or len(ours) > _MOST_ARGUMENTS:
        return None, 0
    # Names that share a few letters by chance say nothing, and the stock order then stands.
    alike = {(a, b): score if (score := _likeness(a, b)) > 0.5 else 0 for a in ours for b in theirs}
    scores = {
        order: sum(alike[pair] for pair in zip(order, theirs, strict=True))
        for order in permutations(ours)
        if all(at in places.get(name, {at}) for at, name in enumerate(order))
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best, scores[best] / max(len(ours), 1) if best is not None else 0
