"""Scores and the top ten."""

from referee.spec.call import Call
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import PRIZE_PERCENTS
from referee.spec.swarmopoly.state import Swarmopoly

RANKS = len(PRIZE_PERCENTS)


def add_score(game: Swarmopoly, call: Call, who: int, amount: int) -> None:
    season = game.current
    if amount == 0:
        call.effect(clauses.POSITIVE_SCORES, case="a reward of zero", when=who not in season.scores)
        return

    before = season.leaders
    season.scores[who] = season.scores.get(who, 0) + amount
    season.leaders = rerank(before, season.scores, who, game.conventions.lower_address_wins_tie)
    _note_ranking(game, call, who, before)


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


def _note_ranking(game: Swarmopoly, call: Call, who: int, before: list[int]) -> None:
    scores, leaders = game.current.scores, game.current.leaders
    call.effect(clauses.TOP_TEN)
    tied = sum(scores[other] == scores[who] for other in leaders if other != who) > 0
    call.effect(clauses.TIE_DIRECTION, when=tied)
    call.effect(clauses.TIES, when=tied)
    if len(before) < RANKS:
        return
    call.effect(clauses.TOP_TEN, case="more than ten scorers", when=len(scores) > RANKS)
    call.effect(clauses.TOP_TEN, case="a leader improves on a full board", when=who in before[:-1])
    call.effect(clauses.TOP_TEN, case="the tenth drops out", when=before[-1] not in leaders)
    call.effect(
        clauses.TIES,
        case="tie across 10th and 11th",
        when=(who not in before) & (scores[who] == scores[before[-1]]),
    )
