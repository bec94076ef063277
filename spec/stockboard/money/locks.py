"""The lock that gives a pawn a part in the release, and its two waits."""

from typing import Annotated

from referee.extending import Call, Kind, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import require_pawn, require_payment, require_payout
from referee.spec.stockboard.money.upkeep import admit_after_upkeep
from referee.spec.stockboard.parameters import LOCK_WAIT, UNLOCK_WAIT
from referee.spec.stockboard.state import VAULT, Stockboard

ZERO_AMOUNT = Refusal(clauses.EMPTY_CALLS, "the amount is zero")
NOTHING_LOCKED = Refusal(clauses.EMPTY_CALLS, "the caller has nothing locked")
ALREADY_REQUESTED = Refusal(clauses.UNLOCK_TERMS, "the caller has already asked to unlock")
NOT_REQUESTED = Refusal(clauses.UNLOCK_WAIT, "the caller has not asked to unlock")
STILL_WAITING = Refusal(clauses.UNLOCK_WAIT, "the wait is not over")


@SPEC.action("lock(uint256 amount)", "locks {amount}", at=GAME, lasting=True)
def lock(game: Stockboard, call: Call, amount: Annotated[int, Kind("GAME")]) -> None:
    """Add to the lock. It starts its wait when it reaches the threshold."""
    pawn = game.pawn(require_pawn(game, call))
    call.at_least(amount, 1, ZERO_AMOUNT)
    require_payment(game, call, amount)
    admit_after_upkeep(game, call, clauses.LOCK)

    call.effect(clauses.LOCK, amount)
    pawn.locked += amount
    pawn.unlock_at = 0
    game.total_locked += amount
    game.ledger.move(game.token, call.sender, VAULT, amount)

    if (pawn.locked >= game.conventions.lock_threshold) & (pawn.counts_from == 0):
        pawn.counts_from = game.now + LOCK_WAIT
        call.effect(clauses.LOCK_WAIT)


@SPEC.action("requestUnlock()", "asks to unlock", at=GAME)
def request_unlock(game: Stockboard, call: Call) -> None:
    """Stop counting, and start the wait for the tokens."""
    pawn = game.pawn(game.pawn_id(call.sender))
    call.require(pawn.locked > 0, NOTHING_LOCKED)
    call.require(pawn.unlock_at == 0, ALREADY_REQUESTED)
    admit_after_upkeep(game, call, clauses.UNLOCK_WAIT)

    call.effect(clauses.UNLOCK_WAIT)
    pawn.counts_from = 0
    pawn.unlock_at = game.now + UNLOCK_WAIT


@SPEC.action("withdrawLock()", "withdraws the lock", at=VAULT)
def withdraw_lock(game: Stockboard, call: Call) -> None:
    """Take back all that is locked."""
    pawn = game.pawn(game.pawn_id(call.sender))
    amount, requested = pawn.locked, pawn.unlock_at != 0
    call.require(requested, NOT_REQUESTED)
    call.at_least(game.now, pawn.unlock_at, STILL_WAITING, when=requested)
    require_payout(game, call, game.token, call.sender, amount)
    call.admit(clauses.LOCK_RETURNED)

    pawn.locked = pawn.unlock_at = 0
    game.total_locked -= amount
    game.ledger.move(game.token, VAULT, call.sender, amount)
    call.effect(clauses.LOCK_RETURNED, amount)
