"""A roll's life: commit, then resolve or void."""

from referee.extending import ADDRESS, Call, Kind, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import require_free, require_payment
from referee.spec.stockboard.money.tickets import burn_tickets
from referee.spec.stockboard.money.upkeep import admit_after_upkeep, admit_player, plan_upkeep
from referee.spec.stockboard.parameters import CARDS, LUCKS, TARGET_BLOCKS
from referee.spec.stockboard.play.board import move
from referee.spec.stockboard.play.saved_rolls import bucket_of, spent, store
from referee.spec.stockboard.state import Pawn, Stockboard

NO_SAVED_ROLL = Refusal(clauses.SAVED_ROLLS, "the caller has no saved roll")
NOTHING_TO_RESOLVE = Refusal(clauses.RESOLVE, "that pawn has no pending roll")
TOO_EARLY = Refusal(clauses.RESOLVE, "the target block is not over")

# A commit waits for a block whose hash gives whatever is named here.
_ROLL = {
    "steps": Kind(least=2, most=12).optional("moving {steps} squares"),
    "card": Kind(most=CARDS - 1).optional("drawing card {card}"),
    "luck": Kind(most=LUCKS - 1).optional("with a luck of {luck}"),
}
# The pawn is `pawn`, or else the `player`'s, or else the actor's own.
_WHOSE = {"player": ADDRESS.optional(), "pawn": Kind("id").optional()}


@SPEC.action("commit()", "commits to a roll", at=GAME, steps=_ROLL)
def commit(game: Stockboard, call: Call) -> None:
    """Spend a saved roll and a ticket on the hash of a block to come."""
    pawn_id, playing = require_free(game, call)
    pawn, player, upkeep = game.pawn(pawn_id), game.player(pawn_id), plan_upkeep(game)
    # With no roll saved, it is a matter of the second in which the next one comes.
    empty = playing & (player.saved_rolls == 0)
    call.at_least(game.now, player.next_refill, NO_SAVED_ROLL, when=empty)
    require_payment(game, call, upkeep.tickets.roll)
    admit_player(game, call, clauses.COMMIT, upkeep)

    call.effect(clauses.COMMIT)
    call.effect(clauses.ROLL_TICKET, game.roll_ticket)
    call.effect(clauses.SAVED_ROLLS)
    call.effect(clauses.LANDING_LASTS, when=player.landed)

    burn_tickets(game, call, game.roll_ticket)
    store(player, spent(bucket_of(game, player), game.now))
    player.landed = player.built = False
    pawn.nonce += 1
    pawn.target, pawn.roll_season = game.block + TARGET_BLOCKS, game.season_id


def is_void(game: Stockboard, pawn: Pawn) -> bool:
    expired = game.block > pawn.target + game.conventions.hash_window
    return expired | (pawn.roll_season != game.season_id)


@SPEC.action("resolve(uint256 pawn)", "resolves {whose} roll", at=GAME, steps=_WHOSE)
def resolve(
    game: Stockboard, call: Call, pawn: int, first_die: int, second_die: int, card: int, luck: int
) -> None:
    """Play a pending roll out, or void one that can no longer be played."""
    roller = game.pawn(pawn)
    pending = roller.target != 0
    call.require(pending, NOTHING_TO_RESOLVE)
    call.at_least(game.block, roller.target + 1, TOO_EARLY, when=pending)
    admit_after_upkeep(game, call, clauses.RESOLVE)

    call.effect(clauses.RESOLVE)
    void, roller.target = is_void(game, roller), 0
    if void:
        call.effect(clauses.VOID)
        return

    roller.rolls += 1
    move(game, call, pawn, first_die + second_die, card, luck)
