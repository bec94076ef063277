"""The upkeep that nearly every call does first. It is planned apart, for the guards to read."""

from typing import NamedTuple

from referee.extending import Call, Clause, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import NOT_JOINED
from referee.spec.stockboard.money.release import Closing, close_day, plan_closing
from referee.spec.stockboard.money.revenue import collect, uncollected
from referee.spec.stockboard.money.tickets import Tickets, plan_tickets, set_tickets
from referee.spec.stockboard.parameters import SEASON_DAYS
from referee.spec.stockboard.state import Stockboard

TOO_FAR_BEHIND = Refusal(clauses.CATCH_UP, "too many days are waiting to be closed")


class Upkeep(NamedTuple):
    closings: list[Closing]
    opens_today: bool
    tickets: Tickets

    def reward(self, pawn_id: int) -> int:
        return sum(closing.rewards.get(pawn_id, 0) for closing in self.closings)


def days_waiting(game: Stockboard) -> int:
    return game.day - game.open_day


def plan_upkeep(game: Stockboard) -> Upkeep:
    """What the upkeep would do now. It changes nothing."""
    waiting, reserve = days_waiting(game), game.reserve
    closings: list[Closing] = []
    for offset in range(min(waiting, game.conventions.days_per_upkeep)):
        closings.append(closing := plan_closing(game, game.open_day + offset, reserve))
        reserve -= closing.to_pawns + closing.to_season
    if closings and len(closings) == waiting:
        return Upkeep(closings, True, plan_tickets(game, closings[-1]))
    return Upkeep(closings, False, Tickets(game.roll_ticket, game.shop_ticket))


def admit_after_upkeep(
    game: Stockboard, call: Call, clause: Clause, upkeep: Upkeep | None = None
) -> None:
    """State the upkeep's own guard, end the guards, and do the upkeep, as planned if it was."""
    call.at_most(days_waiting(game), game.conventions.days_per_upkeep, TOO_FAR_BEHIND)
    call.admit(clause)
    do_upkeep(game, call, upkeep or plan_upkeep(game))


def admit_player(
    game: Stockboard, call: Call, clause: Clause, upkeep: Upkeep | None = None
) -> None:
    """`admit_after_upkeep`, for a call that only a pawn in this season can make."""
    limit = game.conventions.days_per_upkeep
    if limit < SEASON_DAYS - 1:
        admit_after_upkeep(game, call, clause, upkeep)
        return
    # Joining did the upkeep, so being this far behind is one more way of not having joined.
    call.require(days_waiting(game) <= limit, NOT_JOINED)
    call.admit(clause)
    do_upkeep(game, call, upkeep or plan_upkeep(game))


def do_upkeep(game: Stockboard, call: Call, upkeep: Upkeep) -> None:
    for closing in upkeep.closings:
        close_day(game, call, closing)
    if upkeep.opens_today:
        set_tickets(game, call, upkeep.tickets)
        collect(game, call)


@SPEC.action("advance()", "does the upkeep", at=GAME, lasting=True)
def advance(game: Stockboard, call: Call) -> None:
    """Do the upkeep and nothing else. This is how a game that lay idle catches up."""
    call.admit(clauses.COLLECTING)

    do_upkeep(game, call, plan_upkeep(game))
    if days_waiting(game) == 0:
        call.effect(clauses.COLLECTING, uncollected(game))
        collect(game, call)
