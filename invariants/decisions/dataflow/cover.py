"""Chooses the witnesses to follow, as that takes a hundred times as long as running them."""

import contextlib
import heapq
from collections.abc import Sequence

from referee.chain.engine import DeploymentError
from referee.chain.evm.engines import fastest_engine, new_recorder, state_of
from referee.chain.evm.recording import Codes, Witness

# Once all features are covered, further witnesses only add variety.
_SPARE_DECISIONS = 150_000


def affordable(codes: Codes, fork: str, witnesses: Sequence[Witness]) -> list[Witness]:
    """Cheap ones that have all of the features between them, and then as many more as fit."""
    measured = [_measure(codes, fork, each) for each in witnesses]
    covered: set[int] = set()
    chosen: set[int] = set()
    # A witness only loses worth as others are chosen, so an old price is a lower bound.
    prices = [(cost / len(features), n) for n, (features, cost) in enumerate(measured)]
    heapq.heapify(prices)
    while prices:
        price, number = heapq.heappop(prices)
        features, cost = measured[number]
        if news := len(features - covered):
            if cost / news > price:
                heapq.heappush(prices, (cost / news, number))
            else:
                chosen.add(number)
                covered |= features

    spare = _SPARE_DECISIONS - sum(measured[each][1] for each in chosen)
    for number in sorted(range(len(measured)), key=lambda each: measured[each][1]):
        if number not in chosen and (spare := spare - measured[number][1]) > 0:
            chosen.add(number)
    return [witnesses[each] for each in sorted(chosen)]


def _measure(codes: Codes, fork: str, witness: Witness) -> tuple[frozenset[int], int]:
    """All of its features, and the decisions that it makes."""
    name, (sender, to, data, value) = fastest_engine(), witness.call
    engine = state_of(name, fork, witness)
    engine.recorder = recorder = new_recorder(name, codes.identify)
    with contextlib.suppress(DeploymentError):
        engine.deploy(sender, data) if to is None else engine.transact(sender, to, data, value)
    (again,) = recorder.take_witnesses()
    return frozenset(again.features), sum(
        sum(each.outcomes) for each in recorder.comparisons().values()
    )
