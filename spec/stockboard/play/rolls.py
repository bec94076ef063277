"""A roll's life: commit, then resolve or void."""

from referee.spec.call import Call
from referee.spec.clauses import Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.guards import require_free, require_payment
from referee.spec.stockboard.money.tickets import burn_tickets
from referee.spec.stockboard.money.upkeep import admit_after_upkeep, admit_player, plan_upkeep
from referee.spec.stockboard.parameters import MAX_SAVED_ROLLS, REFILL, TARGET_BLOCKS
from referee.spec.stockboard.play.board import move
from referee.spec.stockboard.play.saved_rolls import bucket_of, spent, store
from referee.spec.stockboard.state import Pawn, Stockboard

NO_SAVED_ROLL = Refusal(clauses.SAVED_ROLLS, "the caller has no saved roll")
NOTHING_TO_RESOLVE = Refusal(clauses.RESOLVE, "that pawn has no pending roll")
TOO_EARLY = Refusal(clauses.RESOLVE, "the target block is not over")


def commit(game: Stockboard, call: Call) -> None:
    """Spend a saved roll and a ticket on the hash of a block to come."""
    pawn_id, playing = require_free(game, call)
    pawn, player, upkeep = game.pawn(pawn_id), game.player(pawn_id), plan_upkeep(game)
    bucket = bucket_of(game, player)
    # With no roll saved, it is a matter of the second in which the next one comes.
    empty = playing & (player.saved_rolls == 0)
    call.at_least(game.now, player.next_refill, NO_SAVED_ROLL, when=empty)
    require_payment(game, call, upkeep.tickets.roll)
    admit_player(game, call, clauses.COMMIT, upkeep)

    full, refills = bucket.saved == MAX_SAVED_ROLLS, bucket.saved - player.saved_rolls
    overflowed = (refills > 0) & (game.now >= player.next_refill + refills * REFILL)
    call.effect(clauses.COMMIT)
    call.effect(clauses.ROLL_TICKET, game.roll_ticket)
    call.effect(clauses.SAVED_ROLLS)
    call.effect(clauses.SAVED_ROLLS, case="no fourth is saved", when=overflowed)
    call.effect(clauses.BUCKET, case="a part period is kept", when=(refills > 0) & (not full))
    call.effect(clauses.BUCKET, case="a delay is served", when=full & (bucket.delay > 0))
    call.effect(clauses.LANDING_LASTS, when=player.landed)

    burn_tickets(game, call, game.roll_ticket)
    store(player, spent(bucket, game.now))
    player.landed = player.built = False
    pawn.nonce += 1
    pawn.target, pawn.roll_season = game.block + TARGET_BLOCKS, game.season_id


def is_void(game: Stockboard, pawn: Pawn) -> bool:
    expired = game.block > pawn.target + game.conventions.hash_window
    return expired | (pawn.roll_season != game.season_id)


def resolve(
    game: Stockboard, call: Call, pawn: int, first_die: int, second_die: int, card: int, luck: int
) -> None:
    """Play a pending roll out, or void one that can no longer be played."""
    roller = game.pawn(pawn)
    pending, by_another = roller.target != 0, call.sender != roller.wallet
    call.require(pending, NOTHING_TO_RESOLVE)
    call.at_least(game.block, roller.target + 1, TOO_EARLY, when=pending)
    call.permit(clauses.RESOLVE, "by another", when=by_another)
    admit_after_upkeep(game, call, clauses.RESOLVE, plan_upkeep(game))

    blocks_left = roller.target + game.conventions.hash_window - game.block
    seconds_left = game.season_end(roller.roll_season) - 1 - game.now
    void, late = is_void(game, roller), game.block > roller.target + 1
    roller.target = 0
    call.effect(clauses.RESOLVE)
    if void:
        call.effect(
            clauses.VOID, case="a block late", when=(blocks_left == -1) & (seconds_left >= 0)
        )
        call.effect(
            clauses.VOID, case="a second late", when=(seconds_left == -1) & (blocks_left >= 0)
        )
        call.effect(clauses.VOID)
        return

    roller.rolls += 1
    call.effect(clauses.SAME_DICE, case="another resolver", when=by_another)
    call.effect(clauses.SAME_DICE, case="a later block", when=late)
    call.effect(clauses.VOID, case="not in the last block", when=blocks_left == 0)
    call.effect(clauses.VOID, case="not in the last second", when=seconds_left == 0)
    move(game, call, pawn, first_die + second_die, card, luck)
