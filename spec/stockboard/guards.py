"""Guards that several actions share."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.state import Stockboard

NO_PAWN = Refusal(clauses.REGISTER, "the caller has no pawn")
NOT_JOINED = Refusal(clauses.PLAYING, "the caller has not joined this season")
ROLL_PENDING = Refusal(clauses.ONE_ROLL, "the caller has a pending roll")
TRANSFER_REVERTS = Refusal(clauses.TRANSFER_FAILS, "the token transfer reverts")
TRANSFER_RETURNS_FALSE = Refusal(clauses.TRANSFER_FAILS, "the token transfer returns false")


def require_pawn(game: Stockboard, call: Call) -> int:
    """Gives the caller's pawn, or 0."""
    pawn_id = game.pawn_id(call.sender)
    call.require(pawn_id != 0, NO_PAWN)
    return pawn_id


def require_free(game: Stockboard, call: Call) -> tuple[int, bool]:
    """The caller plays this season and has no pending roll. Gives the pawn, and whether it plays.

    Guards on the pawn's season are moot for one that does not play.
    """
    pawn_id = game.pawn_id(call.sender)
    playing = game.has_joined(pawn_id)
    call.require(playing, NOT_JOINED)
    call.require(game.pawn(pawn_id).target == 0, ROLL_PENDING)
    return pawn_id, playing


def require_payment(game: Stockboard, call: Call, amount: int) -> None:
    _require_transfer(game, call, game.token, game.ledger.can_send(game.token, call.sender, amount))


def require_payout(game: Stockboard, call: Call, token: int, recipient: int, amount: int) -> None:
    _require_transfer(game, call, token, game.ledger.can_receive(token, recipient, amount))


def _require_transfer(game: Stockboard, call: Call, token: int, succeeds: bool) -> None:
    """Two guards, so that a run must see each call fail in both of the ways that tokens do."""
    returns_false = token in game.ledger.return_false
    call.require(succeeds, TRANSFER_REVERTS, when=not returns_false)
    call.require(succeeds, TRANSFER_RETURNS_FALSE, when=returns_false)
