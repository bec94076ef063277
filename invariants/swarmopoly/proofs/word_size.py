"""That the model's formulas fit uint256, by induction on the number of actions so far."""

from collections.abc import Iterator

from referee.extending import LARGEST, Inputs, Obligation, Step, all_of, between, implies
from referee.invariants.swarmopoly.proofs.state_invariants import highest_rent
from referee.spec.swarmopoly.parameters import REVEAL_SECONDS
from referee.spec.swarmopoly.state import Swarmopoly

FITS = "formulas_fit_uint256"

MAX_SUPPLY = 2**128
MAX_ACTIONS = 2**64
MAX_CLOCK = 2**64
LIMITS = (
    "No token's supply is above 2^128, there are at most 2^64 actions, and neither the time nor "
    "the block number is above 2^64."
)


def fits(inputs: Inputs, step: Step[Swarmopoly]) -> Iterator[Obligation]:
    """A result may be a negative difference. The invariants keep stored amounts from being so."""
    before, actions = step.before, inputs.integer("actions so far", 0, MAX_ACTIONS - 1)
    amounts = (*before.ledger.balances.values(), step.arguments.get("output", 0))
    within_limits = all_of(
        [
            *(between(-MAX_SUPPLY, amount, MAX_SUPPLY) for amount in amounts),
            before.now <= MAX_CLOCK,
            before.block <= MAX_CLOCK,
            has_grown_at_most(before, actions),
        ]
    )
    all_fit = all_of(between(-LARGEST, result, LARGEST) for result in step.results)
    yield Obligation("every intermediate result fits", implies(within_limits, all_fit), FITS)
    bounded = implies(within_limits, has_grown_at_most(step.after, actions + 1))
    yield Obligation("running totals grow by a bounded step", bounded, FITS)


def has_grown_at_most(game: Swarmopoly, actions: int) -> bool:
    """Bounds on the numbers that the supply does not bound."""
    conventions = game.conventions
    latest = MAX_CLOCK + max(conventions.max_season, REVEAL_SECONDS)
    index_step = highest_rent(conventions) * conventions.rent_scale
    limited: list[tuple[int, int]] = []
    for player in game.players.values():
        limited += (player.roll.deadline, latest), (player.roll.entropy_block, latest)
        limited.append((player.nonce, actions))
    for tile in game.tiles.values():
        limited += (tile.rent_index, actions * index_step), (tile.listing, actions)
    for season in game.seasons.values():
        limited += ((score, actions * MAX_SUPPLY) for score in season.scores.values())
        limited.append((season.end, latest))
    return all_of(between(0, value, limit) for value, limit in limited)
