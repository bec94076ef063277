"""Shorter ways round the board, for the minimiser.

Taking out one roll moves every later landing, so rolls are replaced a whole stretch at a time.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.extending import Intent, without_steps
from referee.spec.swarmopoly.parameters import SQUARES, Conventions


class _Roll(NamedTuple):
    commit: int
    reveal: int
    start: int
    landing: int


def shortcuts(steps: Sequence[Intent], board: Conventions) -> Iterator[list[Intent]]:
    """Offer traces in which a stretch of one player's rolls reaches its end in fewer rolls."""
    for actor in dict.fromkeys(step.actor for step in steps):
        for rolls in _seasons_of_rolls(steps, actor, board):
            for length in range(len(rolls), 1, -1):
                # Long stretches are tried only from the first roll, to keep the offers few.
                for first in range(len(rolls) - length + 1 if length <= 8 else 1):
                    stretch = rolls[first : first + length]
                    route = _route(stretch[0].start, stretch[-1].landing, board)
                    if len(route) < length:
                        yield _rerouted(steps, stretch, route)


def _seasons_of_rolls(
    steps: Sequence[Intent], actor: str, board: Conventions
) -> Iterator[list[_Roll]]:
    rolls: list[_Roll] = []
    position, commit = 0, None
    for index, step in enumerate(steps):
        if step.actor != actor:
            continue
        if step.action == "join":
            yield rolls
            rolls, position, commit = [], 0, None
        elif step.action == "commit":
            commit = index
        elif step.action == "reveal" and commit is not None:
            throw = steps[commit].args
            landing = (position + sum(throw["dice"])) % SQUARES
            rolls.append(_Roll(commit, index, position, landing))
            card = throw.get("card") if landing in board.card_squares else None
            jailed = landing == board.go_to_jail_square or card == "jail"
            position = board.jail_square if jailed else 0 if card == "go" else landing
            commit = None
    yield rolls


def _route(start: int, end: int, board: Conventions) -> list[int]:
    totals = []
    distance = (end - start - 2) % SQUARES + 2
    while distance > 12:
        total = min(12, distance - 2)
        total -= (start + total) % SQUARES == board.go_to_jail_square
        totals.append(total)
        start, distance = start + total, distance - total
    return [*totals, distance]


def _rerouted(steps: Sequence[Intent], stretch: list[_Roll], route: list[int]) -> list[Intent]:
    """Give the stretch's last rolls the new throws, and drop the others but not their waits."""
    kept = stretch[-len(route) :]
    throws = {roll.commit: total for roll, total in zip(kept, route, strict=True)}
    gone = {index for roll in stretch[: -len(route)] for index in roll[:2]}
    changed = list(steps)
    for index, total in throws.items():
        card = steps[index].args.get("card") if index == kept[-1].commit else "nothing"
        throw = {"dice": (total // 2, total - total // 2)}
        changed[index] = steps[index]._replace(args=throw | {"card": card} if card else throw)
    return without_steps(changed, gone)
