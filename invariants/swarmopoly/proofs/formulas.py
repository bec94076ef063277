"""Cases about single formulas of the model, for all amounts."""

from collections.abc import Iterator
from itertools import pairwise

from referee.extending import Inputs, Obligation, all_of, between, implies, obligations
from referee.invariants.swarmopoly.proofs.any_state import state_of
from referee.invariants.swarmopoly.proofs.state_invariants import highest_salary
from referee.invariants.swarmopoly.proofs.step_claims import PRIZE_TABLE, prize_claims, split_claims
from referee.spec.swarmopoly import SPEC, seasons
from referee.spec.swarmopoly.board import pot_share
from referee.spec.swarmopoly.parameters import CARD_BPS, PARKING_BPS, Conventions
from referee.spec.swarmopoly.rent import split_rent
from referee.spec.swarmopoly.scores import add_score
from referee.spec.swarmopoly.state import Season, Swarmopoly

TOP_TEN = "leaderboard_is_the_top_ten"
_RANKS = 10


def rent_split(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    paid, weight = inputs.integer("paid"), inputs.integer("weight")
    yield from split_claims(paid, weight, *split_rent(paid, weight))


def prize_table(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    pot = inputs.integer("pot")
    table = seasons.prize_table(pot, conventions.prizes_round_once)
    yield Obligation("there are ten prizes", len(table) == _RANKS, PRIZE_TABLE)
    yield from prize_claims(pot, table)


def reward_size(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    pot = inputs.integer("pot")
    bps = inputs.integer("bps", 0, max(highest_salary(conventions), PARKING_BPS, CARD_BPS))
    yield Obligation("a reward lies between 0 and the pot", between(0, pot_share(pot, bps), pot))


def one_insertion(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    """One player scores. The board was right, and must be right again.

    The others are the leaders and, behind a full board, one outsider who stands for all the rest.
    """
    size = inputs.choice("leaders", range(_RANKS + 1))
    places = range(1, size + 3 if size == _RANKS else size + 2)
    # Addresses are keys, so they are labels here, and a symbolic address gives each its order.
    everyone = [_Entrant(place, inputs.integer(f"address at place {place}")) for place in places]
    inputs.assume(all_of(a.address != b.address for a in everyone for b in everyone if a is not b))
    scorer = everyone[inputs.choice("scorer's place, from 0", range(size + 1))]
    leaders: list[int] = list(everyone[:size])
    scores = {who: inputs.integer(f"score at place {int(who)}", 1) for who in leaders}
    if size == _RANKS:
        scores |= {who: inputs.integer(f"score at place {int(who)}") for who in everyone[size:]}
    season = Season(scores=scores, leaders=leaders)
    game = Swarmopoly(
        owner=0, currency=0, conventions=conventions, season_id=1, seasons={1: season}
    )
    inputs.assume(all_of(each.holds for each in _is_top_ten(game)))
    add_score(game, inputs.call("add_score", scorer), scorer, inputs.integer("points"))
    yield from _is_top_ten(game)


class _Entrant(int):
    """A key that is ordered by its address."""

    address: int

    def __new__(cls, label: int, address: int) -> "_Entrant":
        entrant = super().__new__(cls, label)
        entrant.address = address
        return entrant

    def __lt__(self, other: int) -> bool:
        return self.address < _address(other)

    def __le__(self, other: int) -> bool:
        return self.address <= _address(other)

    def __gt__(self, other: int) -> bool:
        return self.address > _address(other)

    def __ge__(self, other: int) -> bool:
        return self.address >= _address(other)


def _address(who: int) -> int:
    if not isinstance(who, _Entrant):
        raise TypeError("an address is compared with a number that is not one")
    return who.address


def _is_top_ten(game: Swarmopoly) -> Iterator[Obligation]:
    yield from obligations(SPEC.invariant_named(TOP_TEN), "", state_of(game))
    leaders, scores = game.current.leaders, game.current.scores
    yield Obligation("there are at most ten leaders", len(leaders) <= _RANKS)
    last = [(leaders[-1], who) for who in scores if who not in leaders and len(leaders) == _RANKS]
    for one, other in (*pairwise(leaders), *last):
        wins_tie = one < other if game.conventions.lower_address_wins_tie else one > other
        yield Obligation(
            "ties are in address order", implies(scores[one] == scores[other], wins_tie)
        )
