"""The two ways in which the quote stock leaves the vault."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import require_payout
from referee.spec.stockboard.money.upkeep import admit_after_upkeep, plan_upkeep
from referee.spec.stockboard.state import VAULT, Stockboard

NOTHING_TO_CLAIM = Refusal(clauses.EMPTY_CALLS, "the caller has nothing to claim")
PLATFORM_NOT_OWED = Refusal(clauses.EMPTY_CALLS, "the platform is owed nothing")


@SPEC.action("claim()", "claims rewards and prizes", at=GAME)
def claim(game: Stockboard, call: Call) -> None:
    """Pay a pawn's rewards and prizes to its wallet."""
    pawn_id, upkeep = game.pawn_id(call.sender), plan_upkeep(game)
    pawn = game.pawn(pawn_id)
    amount = pawn.claimable + upkeep.reward(pawn_id)
    call.require(amount > 0, NOTHING_TO_CLAIM)
    require_payout(game, call, game.quote, call.sender, amount)
    admit_after_upkeep(game, call, clauses.CLAIM, upkeep)

    pawn.claimable = 0
    game.rewards_owed -= amount
    game.ledger.move(game.quote, VAULT, call.sender, amount)
    call.effect(clauses.CLAIM, amount)


@SPEC.action("payPlatform()", "has the platform paid", at=VAULT)
def pay_platform(game: Stockboard, call: Call) -> None:
    """Pay the platform what it is owed, whoever asks."""
    amount = game.platform_owed
    call.require(amount > 0, PLATFORM_NOT_OWED)
    require_payout(game, call, game.quote, game.platform, amount)
    call.admit(clauses.PLATFORM_PAYMENT)

    game.platform_owed = 0
    game.ledger.move(game.quote, VAULT, game.platform, amount)
    call.effect(clauses.PLATFORM_PAYMENT, amount)
