"""A roll's life: commit, then reveal or forfeit. And the ways out of jail."""

from referee.extending import FLAG, Call, Kind, Refusal, one_of
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.board import CARDS, move, send_to_jail
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.funds import pay_pot
from referee.spec.swarmopoly.guards import (
    ROLLS_PAUSED,
    obey_pause_if,
    require_in_play,
    require_playing,
)
from referee.spec.swarmopoly.parameters import BAIL, REVEAL_BLOCKS, REVEAL_SECONDS, TAX
from referee.spec.swarmopoly.state import GAME, Roll, Swarmopoly

SEASON_ENDED = Refusal(clauses.PLAYING, "no season is running")
SEASON_ENDING = Refusal(clauses.COMMIT_TERMS, "the season ends too soon")
EMPTY_COMMITMENT = Refusal(clauses.COMMIT_TERMS, "the commitment is zero")
BELOW_BOND = Refusal(clauses.COMMIT_TERMS, "the balance is below the roll bond")
IN_JAIL = Refusal(clauses.JAILED, "the caller is in jail")
ALREADY_ROLLING = Refusal(clauses.COMMIT, "a roll is already pending")
COOLING_DOWN = Refusal(clauses.COOLDOWN, "the cooldown is still running")
NOTHING_TO_REVEAL = Refusal(clauses.REVEAL, "the caller has no pending roll")
WRONG_SECRET = Refusal(clauses.REVEAL, "the secret is not the one committed to")
TOO_EARLY = Refusal(clauses.REVEAL, "the entropy block is not over")
TOO_MANY_BLOCKS = Refusal(clauses.REVEAL_WINDOW, "the block deadline has passed")
TOO_MANY_SECONDS = Refusal(clauses.REVEAL_WINDOW, "the time deadline has passed")
NOTHING_TO_EXPIRE = Refusal(clauses.FORFEIT, "that player has no pending roll")
STILL_IN_TIME = Refusal(clauses.FORFEIT, "the roll can still be revealed")
NOT_OWN_ROLL = Refusal(clauses.FORFEIT_BY_ANYONE, "the roll is someone else's")
NO_BAIL_DUE = Refusal(clauses.BAIL, "the caller is not in jail")
CANNOT_AFFORD_BAIL = Refusal(clauses.BAIL, "the balance is below the bail")
NO_SKIP_DUE = Refusal(clauses.SKIP, "the caller is not in jail")
NO_ROLL_TO_SKIP = Refusal(clauses.SKIP, "no roll is due yet")

# The secret is searched for so that it gives these dice, and this card if one is named.
_ROLL = {
    "dice": Kind(least=1, most=6, length=2),
    "card": one_of(CARDS).optional("drawing the {card} card"),
    "empty": FLAG.optional("with a commitment of zero"),
}


@SPEC.action("commitRoll(bytes32 commitment)", "commits to a roll of {dice}", at=GAME, steps=_ROLL)
def commit(game: Swarmopoly, call: Call, commitment: int) -> None:
    """Start a roll, and reserve what it could cost."""
    player, season, conventions = game.players[call.sender], game.current, game.conventions
    # No commit is legal in the season's last second, so only the margin has a limit to test.
    call.require(game.active, SEASON_ENDED)
    last_moment = season.end - conventions.commit_margin - 1
    call.at_most(game.now, last_moment, SEASON_ENDING, when=game.active)
    require_in_play(game, call)
    call.require(not game.rolls_paused, ROLLS_PAUSED)
    call.require(commitment != 0, EMPTY_COMMITMENT)
    call.require(not player.jailed, IN_JAIL)
    if conventions.roll_needs_bond:
        call.at_least(player.balance, season.roll_bond, BELOW_BOND)
    call.require(not player.roll.pending, ALREADY_ROLLING)
    call.at_least(game.now, player.next_roll, COOLING_DOWN)
    call.admit(clauses.COMMIT)

    reserve = min(player.balance, dearest_charge(game))
    player.roll = Roll(
        commitment, game.block + 1, game.now + REVEAL_SECONDS, reserve, game.season_id
    )
    player.nonce += 1
    player.next_roll = game.now + game.cooldown
    call.effect(clauses.COMMIT)
    call.effect(clauses.REVEAL_WINDOW)
    call.effect(clauses.COOLDOWN)
    call.effect(clauses.RIGHT_TO_BUY, when=player.can_buy)
    player.can_buy = False
    call.effect(clauses.RESERVE, reserve)


def dearest_charge(game: Swarmopoly) -> int:
    """Every tier counts, listed or not, since a tile can be listed while a roll is pending."""
    return max(TAX, *game.rents)


@SPEC.action(
    "revealRoll(bytes32 secret)",
    "reveals",
    at=GAME,
    steps={"wrong_secret": FLAG.optional("with the wrong secret")},
)
def reveal(
    game: Swarmopoly, call: Call, secret_matches: bool, first_die: int, second_die: int, card: int
) -> None:
    """Play a pending roll out."""
    player = game.players[call.sender]
    roll = player.roll
    last_block = roll.entropy_block + REVEAL_BLOCKS
    call.require(roll.pending, NOTHING_TO_REVEAL)
    call.require(secret_matches, WRONG_SECRET, when=roll.pending)
    call.at_least(game.block, roll.entropy_block + 1, TOO_EARLY, when=roll.pending)
    call.at_most(game.block, last_block, TOO_MANY_BLOCKS, when=roll.pending)
    call.at_most(game.now, roll.deadline, TOO_MANY_SECONDS, when=roll.pending)
    # With the usual margin, a roll's deadline comes before its season's end.
    if game.conventions.commit_margin < REVEAL_SECONDS:
        in_season = game.active & (roll.season == game.season_id)
        call.require(in_season, SEASON_ENDED, when=roll.pending)
    obey_pause_if(game.conventions.pause_blocks_reveal, game, call)
    call.admit(clauses.REVEAL)

    player.roll = Roll()
    call.effect(clauses.REVEAL)
    move(game, call, first_die, second_die, card)


@SPEC.action("expireRoll(address who)", "expires {player}'s roll", at=GAME)
def expire(game: Swarmopoly, call: Call, player: int) -> None:
    """Forfeit a roll that was not revealed in time."""
    loser = game.players[player]
    roll = loser.roll
    seconds_late = game.now - roll.deadline
    blocks_late = game.block - roll.entropy_block - REVEAL_BLOCKS
    call.require(roll.pending, NOTHING_TO_EXPIRE)
    call.at_least(max(seconds_late, blocks_late), 1, STILL_IN_TIME, when=roll.pending)
    if not game.conventions.anyone_expires_rolls:
        call.require(call.sender == player, NOT_OWN_ROLL)
    call.admit(clauses.FORFEIT)

    call.effect(clauses.FORFEIT, roll.reserve)
    pay_pot(game, player, roll.reserve)
    send_to_jail(game, player)
    loser.bankrupt = True
    loser.roll = Roll()


@SPEC.action("payBail()", "pays bail", at=GAME)
def pay_bail(game: Swarmopoly, call: Call) -> None:
    """Leave jail for money. The cooldown stays as it is."""
    player = game.players[call.sender]
    require_playing(game, call)
    call.require(player.jailed, NO_BAIL_DUE)
    call.at_least(player.balance, BAIL, CANNOT_AFFORD_BAIL)
    obey_pause_if(game.conventions.pause_blocks_bail, game, call)
    call.admit(clauses.BAIL)

    pay_pot(game, call.sender, BAIL)
    player.jailed = False
    call.effect(clauses.BAIL, BAIL)


@SPEC.action("skipJailRoll()", "skips a roll in jail", at=GAME)
def skip_jail_roll(game: Swarmopoly, call: Call) -> None:
    """Leave jail by giving up a roll."""
    player = game.players[call.sender]
    require_playing(game, call)
    call.require(player.jailed, NO_SKIP_DUE)
    call.at_least(game.now, player.next_roll, NO_ROLL_TO_SKIP)
    obey_pause_if(game.conventions.pause_blocks_skip, game, call)
    call.admit(clauses.SKIP)

    player.jailed = False
    player.next_roll = game.now + game.cooldown
    call.effect(clauses.SKIP)
