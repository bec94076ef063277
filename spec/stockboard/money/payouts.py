"""The two ways in which the quote stock leaves the vault."""

from referee.spec.call import Call
from referee.spec.clauses import Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.guards import require_payout
from referee.spec.stockboard.money.upkeep import admit_after_upkeep, days_waiting, plan_upkeep
from referee.spec.stockboard.state import VAULT, Stockboard

NOTHING_TO_CLAIM = Refusal(clauses.EMPTY_CALLS, "the caller has nothing to claim")
PLATFORM_NOT_OWED = Refusal(clauses.EMPTY_CALLS, "the platform is owed nothing")


def claim(game: Stockboard, call: Call) -> None:
    """Pay a pawn's rewards and prizes to its wallet."""
    pawn_id, upkeep = game.pawn_id(call.sender), plan_upkeep(game)
    pawn = game.pawn(pawn_id)
    amount = pawn.claimable + upkeep.reward(pawn_id)
    call.require(amount > 0, NOTHING_TO_CLAIM)
    require_payout(game, call, game.quote, call.sender, amount)
    call.permit(clauses.CLAIM, "out of the season", when=not game.has_joined(pawn_id))
    call.permit(clauses.CLAIM, "with a roll pending", when=pawn.target != 0)
    call.permit(clauses.CLAIM, "without a lock", when=pawn.locked == 0)
    call.permit(clauses.CLAIM, "of a day that it closes", when=pawn.claimable == 0)
    admit_after_upkeep(game, call, clauses.CLAIM, upkeep)

    pawn.claimable = 0
    game.rewards_owed -= amount
    game.ledger.move(game.quote, VAULT, call.sender, amount)
    call.effect(clauses.CLAIM, amount)


def pay_platform(game: Stockboard, call: Call) -> None:
    """Pay the platform what it is owed, whoever asks."""
    amount = game.platform_owed
    call.require(amount > 0, PLATFORM_NOT_OWED)
    require_payout(game, call, game.quote, game.platform, amount)
    call.permit(clauses.PLATFORM_PAYMENT, "asked by another", when=call.sender != game.platform)
    call.permit(clauses.CATCH_UP, "without the upkeep", when=days_waiting(game) > 0)
    call.admit(clauses.PLATFORM_PAYMENT)

    game.platform_owed = 0
    game.ledger.move(game.quote, VAULT, game.platform, amount)
    call.effect(clauses.PLATFORM_PAYMENT, amount)
    call.effect(clauses.NO_ROLE, amount, when=(game.reserve > 0) & (game.total_locked > 0))
