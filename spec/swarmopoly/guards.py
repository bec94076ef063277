"""Guards that several actions share."""

from referee.extending import Call, Refusal
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.state import Swarmopoly

SEASON_OVER = Refusal(clauses.PLAYING, "no season is running")
NOT_JOINED = Refusal(clauses.PLAYING, "the caller has not joined this season")
BANKRUPT = Refusal(clauses.OUT_OF_PLAY, "the caller is out of play")
ROLLS_PAUSED = Refusal(clauses.PAUSE, "rolls are paused")
HELD_BY_PAUSE = Refusal(clauses.PAUSE_REACH, "pausing rolls stops this too")
NOTHING_DUE = Refusal(clauses.EMPTY_CLAIMS, "nothing is due")
TRANSFER_REVERTS = Refusal(clauses.TRANSFER_FAILS, "the token transfer reverts")
TRANSFER_RETURNS_FALSE = Refusal(clauses.TRANSFER_FAILS, "the token transfer returns false")


def require_running_season(game: Swarmopoly, call: Call) -> None:
    call.at_most(game.now, game.current.end - 1, SEASON_OVER)


def require_playing(game: Swarmopoly, call: Call) -> None:
    require_running_season(game, call)
    require_in_play(game, call)


def require_in_play(game: Swarmopoly, call: Call) -> None:
    joined = game.has_joined(call.sender)
    call.require(joined, NOT_JOINED)
    call.require(not game.players[call.sender].bankrupt, BANKRUPT, when=joined)


def obey_pause_if(stopped_by_pause: bool, game: Swarmopoly, call: Call) -> None:
    """For the calls of which the rules do not say whether they are new rolls."""
    if stopped_by_pause:
        call.require(not game.rolls_paused, HELD_BY_PAUSE)


def require_payment(game: Swarmopoly, call: Call, token: int, amount: int) -> None:
    _require_transfer(game, call, token, game.ledger.can_send(token, call.sender, amount))


def require_something_due(game: Swarmopoly, call: Call, amount: int) -> None:
    if game.conventions.refuses_empty_claims:
        call.require(amount > 0, NOTHING_DUE)


def require_exit(game: Swarmopoly, call: Call, token: int, amount: int) -> None:
    """A way out stays open whatever else is closed, as long as the token lets the money through."""
    _require_transfer(game, call, token, game.ledger.can_receive(token, call.sender, amount))


def _require_transfer(game: Swarmopoly, call: Call, token: int, succeeds: bool) -> None:
    """Two guards, so that a run must see each call fail in both of the ways that tokens do."""
    returns_false = token in game.ledger.return_false
    call.require(succeeds, TRANSFER_REVERTS, when=not returns_false)
    call.require(succeeds, TRANSFER_RETURNS_FALSE, when=returns_false)
