"""Scores, the top 50 and their prizes."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import percent
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.money.upkeep import admit_after_upkeep
from referee.spec.stockboard.parameters import SCORE_BOOK_PERCENT, TOP
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.play.holdings import DECAY, book_of
from referee.spec.stockboard.state import Player, Season, Stockboard

STILL_RUNNING = Refusal(clauses.SEASON_LENGTH, "the season is not over")

# A pawn and its score.
Entry = tuple[int, int]


def score(coins: int, book: int) -> int:
    return coins + percent(book, SCORE_BOOK_PERCENT)


def score_of(game: Stockboard, player: Player, decay: int) -> int:
    return score(coins_of(game, player), book_of(game, player, decay))


def outranks(entry: Entry, other: Entry, lower_id_wins_tie: bool) -> bool:
    wins_tie = entry[0] < other[0] if lower_id_wins_tie else entry[0] > other[0]
    return (entry[1] > other[1]) | ((entry[1] == other[1]) & wins_tie)


def inserted(
    top: list[Entry], entry: Entry, lower_id_wins_tie: bool, size: int = TOP
) -> list[Entry]:
    place = len(top)
    while place > 0 and outranks(entry, top[place - 1], lower_id_wins_tie):
        place -= 1
    return [*top[:place], entry, *top[place:]][:size]


def prize(pool: int, weight: int, total_weight: int) -> int:
    return pool * weight // total_weight


@SPEC.action(
    "finalizeSeason()", "finalizes a page of the oldest open season", at=GAME, lasting=True
)
def finalize_season(game: Stockboard, call: Call) -> None:
    """Rank one page of the oldest unfinished season's entrants, and after the last pay out."""
    season_id = game.finalized + 1
    call.at_least(game.now, game.season_end(season_id), STILL_RUNNING)
    admit_after_upkeep(game, call, clauses.FINALIZE)

    season = game.stored_season(season_id)
    page = list(season.players)[season.ranked : season.ranked + game.conventions.ranking_page]
    for pawn_id in page:
        _rank(game, call, season, pawn_id)
    season.ranked += len(page)
    call.effect(clauses.FINALIZE)
    if season.ranked >= len(season.players):
        _award(game, call, season_id)


def _rank(game: Stockboard, call: Call, season: Season, pawn_id: int) -> None:
    player = season.players[pawn_id]
    if not player.eligible:
        call.effect(clauses.PRIZE_ELIGIBILITY)
        return

    entry = pawn_id, score_of(game, player, DECAY[-1])
    call.effect(clauses.TOP_50, entry=entry)
    call.effect(clauses.SCORE, entry[1])
    season.top = inserted(season.top, entry, game.conventions.lower_id_wins_tie)


def _award(game: Stockboard, call: Call, season_id: int) -> None:
    season, weights = game.seasons[season_id], game.conventions.prize_weights
    season.prizes = [prize(season.pool, each, sum(weights)) for each in weights[: len(season.top)]]
    for (pawn_id, _), amount in zip(season.top, season.prizes, strict=True):
        game.pawns[pawn_id].claimable += amount
    awarded = sum(season.prizes)
    carried, season.pool = season.pool - awarded, 0
    game.rewards_owed += awarded
    game.stored_season(season_id + 1).pool += carried
    game.finalized = season_id

    call.effect(clauses.PRIZE_POOL, awarded)
    call.effect(clauses.PRIZE_SHARES, awarded)
    call.effect(clauses.PRIZE_CARRY, carried)
