"""Scores and the top ten."""

from referee.extending import Call
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import PRIZE_PERCENTS
from referee.spec.swarmopoly.state import Swarmopoly

RANKS = len(PRIZE_PERCENTS)


def add_score(game: Swarmopoly, call: Call, who: int, amount: int) -> None:
    season = game.current
    if amount == 0:
        call.effect(clauses.POSITIVE_SCORES, 0, when=who not in season.scores)
        return

    season.scores[who] = season.scores.get(who, 0) + amount
    call.effect(clauses.TOP_TEN)
    lower_wins = game.conventions.lower_address_wins_tie
    season.leaders = rerank(season.leaders, season.scores, who, lower_wins)


def rerank(leaders: list[int], scores: dict[int, int], who: int, lower_wins: bool) -> list[int]:
    """The top ten after `who` has scored. Scores only rise, so nobody else changes places."""
    others = [leader for leader in leaders if leader != who]
    place = 0
    while place < len(others) and is_ahead(others[place], who, scores, lower_wins):
        place += 1
    return [*others[:place], who, *others[place:]][:RANKS]


def is_ahead(one: int, other: int, scores: dict[int, int], lower_wins: bool) -> bool:
    wins_tie = (one < other) == lower_wins
    return (scores[one] > scores[other]) | ((scores[one] == scores[other]) & wins_tie)
