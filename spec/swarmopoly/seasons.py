"""Joining a season, closing it, and its prizes."""

from referee.extending import Call, Id, Refusal
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.guards import (
    require_exit,
    require_payment,
    require_running_season,
    require_something_due,
)
from referee.spec.swarmopoly.parameters import PRIZE_BUDGET_PERCENT, PRIZE_PERCENTS
from referee.spec.swarmopoly.state import GAME, POT, Swarmopoly

ALREADY_JOINED = Refusal(clauses.JOIN, "the caller has already joined")
UNSETTLED_ROLL = Refusal(clauses.JOIN_RESETS, "a roll of an earlier season is pending")
NO_SEASON = Refusal(clauses.FINALIZE, "no season has started")
STILL_RUNNING = Refusal(clauses.FINALIZE, "the season is still running")
ALREADY_FINALIZED = Refusal(clauses.FINALIZE, "the season is already finalized")


@SPEC.action("joinSeason()", "joins the season", at=GAME)
def join(game: Swarmopoly, call: Call) -> None:
    """Pay the buy-in and start from GO."""
    player, buy_in = game.players[call.sender], game.current.buy_in
    joined = game.has_joined(call.sender)
    require_running_season(game, call)
    call.require(not joined, ALREADY_JOINED)
    if game.conventions.pending_roll_blocks_joining:
        call.require(not player.roll.pending, UNSETTLED_ROLL, when=not joined)
    require_payment(game, call, game.currency, buy_in)
    call.admit(clauses.JOIN)

    game.pot += buy_in
    game.ledger.move(game.currency, call.sender, POT, buy_in)
    call.effect(clauses.JOIN, buy_in)
    call.effect(clauses.POSITIVE_SCORES)
    call.effect(clauses.JOIN_RESETS)
    player.season, player.position = game.season_id, 0
    player.jailed = player.bankrupt = player.can_buy = False


@SPEC.action("finalizeSeason()", "finalizes the season", at=GAME, wide=True, lasting=True)
def finalize(game: Swarmopoly, call: Call) -> None:
    """Set the top ten's prizes aside. The rest of the pot carries over."""
    season = game.current
    call.require(game.season_id != 0, NO_SEASON)
    call.at_least(game.now, season.end, STILL_RUNNING)
    call.require(not season.finalized, ALREADY_FINALIZED)
    call.admit(clauses.FINALIZE)

    season.finalized = True
    call.effect(clauses.FINALIZE)
    table = prize_table(game.pot, game.conventions.prizes_round_once)
    season.prizes = dict(zip(season.leaders, table, strict=False))
    awarded = sum(season.prizes.values())
    game.pot -= awarded
    game.reserved += awarded

    call.effect(clauses.PRIZE_SHARES, awarded)
    call.rounds(
        clauses.PRIZE_ROUNDING,
        awarded,
        dust=len(season.leaders),
        free=game.conventions.free_rounding,
    )
    call.effect(clauses.PRIZE_CARRY, game.pot)


def prize_table(pot: int, round_once: bool = False) -> list[int]:
    """What each rank wins from a pot of this size, best first."""
    if round_once:
        return [pot * PRIZE_BUDGET_PERCENT * percent // 10_000 for percent in PRIZE_PERCENTS]
    budget = pot * PRIZE_BUDGET_PERCENT // 100
    return [budget * percent // 100 for percent in PRIZE_PERCENTS]


@SPEC.action("claimPrize(uint256 season)", "claims a prize of season {season}", at=GAME)
def claim_prize(game: Swarmopoly, call: Call, season: Id) -> None:
    """Pay a prize of any past season to its winner's wallet."""
    prize = game.season(season).prizes.get(call.sender, 0)
    require_something_due(game, call, prize)
    require_exit(game, call, game.currency, prize)
    call.admit(clauses.PRIZE_CLAIM)

    game.season(season).prizes[call.sender] = 0
    game.reserved -= prize
    game.ledger.move(game.currency, POT, call.sender, prize)
    call.effect(clauses.PRIZE_CLAIM, prize)
