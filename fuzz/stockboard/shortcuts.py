"""Shorter ways round the board, for the minimiser.

Taking out one roll moves every later landing, so rolls are replaced a whole stretch at a time.
"""

from collections.abc import Iterator, Sequence

from referee.extending import Intent, without_steps
from referee.spec.stockboard.parameters import SQUARES, Conventions

# The indexes of a commit and of its resolve.
_Roll = tuple[int, int]


def route(distance: int) -> list[int]:
    """The fewest throws that go `distance` squares, or a lap more if no throw is that short."""
    throws, left = [], (distance - 2) % SQUARES + 2
    while left > 12:
        throws.append(min(12, left - 2))
        left -= throws[-1]
    return [*throws, left]


def shortcuts(steps: Sequence[Intent], conventions: Conventions) -> Iterator[list[Intent]]:
    """Offer traces in which a stretch of one player's rolls reaches its end in fewer rolls."""
    for actor in dict.fromkeys(step.actor for step in steps):
        for rolls in _seasons_of_rolls(steps, actor):
            for length in range(len(rolls), 1, -1):
                # Long stretches are tried only from the first roll, to keep the offers few.
                for first in range(len(rolls) - length + 1 if length <= 8 else 1):
                    stretch = rolls[first : first + length]
                    throws = route(sum(steps[commit].args["steps"] for commit, _ in stretch))
                    if len(throws) < length:
                        yield _rerouted(steps, stretch, throws)


def _seasons_of_rolls(steps: Sequence[Intent], actor: str) -> Iterator[list[_Roll]]:
    rolls: list[_Roll] = []
    commit = None
    for index, step in enumerate(steps):
        if step.args.get("player", step.actor) != actor:
            continue
        if step.action == "join":
            yield rolls
            rolls, commit = [], None
        elif step.action == "commit" and "steps" in step.args:
            commit = index
        elif step.action == "resolve" and commit is not None:
            rolls.append((commit, index))
            commit = None
    yield rolls


def _rerouted(steps: Sequence[Intent], stretch: list[_Roll], throws: list[int]) -> list[Intent]:
    """Give the stretch's last rolls the new throws, and drop the others but not their waits."""
    changed = list(steps)
    for (commit, _), throw in zip(stretch[-len(throws) :], throws, strict=True):
        changed[commit] = steps[commit]._replace(args={**steps[commit].args, "steps": throw})
    return without_steps(changed, {index for roll in stretch[: -len(throws)] for index in roll})
