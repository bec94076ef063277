"""The top 50 and their prizes."""

from collections.abc import Iterator
from itertools import pairwise

from referee.extending import DAY, Inputs, Obligation, all_of, implies
from referee.invariants.stockboard.proofs.any_state import PLATFORM, QUOTE, STRANGER, TOKEN
from referee.invariants.stockboard.proofs.formulas import is_rounded_down
from referee.spec.stockboard.money import seasons
from referee.spec.stockboard.money.seasons import Entry
from referee.spec.stockboard.parameters import SEASON_DAYS, Conventions
from referee.spec.stockboard.state import Pawn, Player, Season, Stockboard

RANKS = 50
LENGTHS = (0, 1, 2, 3, RANKS - 1, RANKS)


def one_insertion(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    def entry(name: str) -> Entry:
        return inputs.integer(f"id of {name}"), inputs.integer(f"score of {name}")

    def is_ahead(one: Entry, other: Entry) -> bool:
        wins_tie = one[0] < other[0] if conventions.lower_id_wins_tie else one[0] > other[0]
        return (one[1] > other[1]) | ((one[1] == other[1]) & wins_tie)

    def is_sorted(entries: list[Entry]) -> bool:
        return all_of(is_ahead(*pair) for pair in pairwise(entries))

    top = [entry(f"rank {rank + 1}") for rank in range(inputs.choice("ranked", LENGTHS))]
    newcomer, outsider = entry("the newcomer"), entry("an outsider")
    inputs.assume(is_sorted(top))
    inputs.assume(all_of(newcomer[0] != pawn_id for pawn_id, _ in top))

    after = seasons.inserted(list(top), newcomer, conventions.lower_id_wins_tie)
    kept = {id(each) for each in after}
    left_out = [each for each in (*top, newcomer) if id(each) not in kept]
    whole = len(kept) == len(after) == min(len(top) + 1, RANKS) == len(top) + 1 - len(left_out)
    yield Obligation("it holds everyone, or 50 of them, once each", whole)
    yield Obligation(
        "it is in order, and ahead of whoever drops out", is_sorted([*after, *left_out])
    )
    if len(top) == RANKS:
        stays_out = implies(is_ahead(top[-1], outsider), is_ahead(after[-1], outsider))
        yield Obligation("it stays ahead of whoever dropped out before", stays_out)


def prizes(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    winners = range(1, inputs.choice("winners", range(RANKS + 1)) + 1)
    pool, next_pool = inputs.integer("pool"), inputs.integer("next pool")
    ranked = Season(
        players={pawn_id: Player() for pawn_id in winners},
        pool=pool,
        ranked=len(winners),
        top=[(pawn_id, RANKS - pawn_id) for pawn_id in winners],
    )
    game = Stockboard(
        token=TOKEN,
        quote=QUOTE,
        platform=PLATFORM,
        conventions=conventions,
        now=SEASON_DAYS * DAY,
        open_day=SEASON_DAYS,
        pawns={pawn_id: Pawn() for pawn_id in winners},
        seasons={1: ranked, 2: Season(pool=next_pool)},
    )
    inputs.perform(seasons.finalize_season, game, STRANGER)

    paid, weights = [pawn.claimable for pawn in game.pawns.values()], conventions.prize_weights
    as_listed = all_of(
        is_rounded_down(prize, pool, weight, sum(weights))
        for prize, weight in zip(paid, weights, strict=False)
    )
    carried = game.seasons[2].pool - next_pool
    yield Obligation("each rank gets its share", as_listed)
    yield Obligation("the prizes are owed", game.rewards_owed == sum(paid))
    yield Obligation("they come to no more than the pool", sum(paid) <= pool)
    yield Obligation("the rest carries", (carried == pool - sum(paid)) & (ranked.pool == 0))
