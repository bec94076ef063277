"""Stockboard's invariants, beyond those that follow from its debts."""

from referee.extending import State
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import SPEC


@SPEC.invariant(clauses.SUPPLY_NUMBERS)
def the_dead_address_holds_the_burns(state: State) -> None:
    """The dead balance is all that is at the dead address, and covers the game's burns."""
    board, dead = state.row("boardSnapshot"), state.gained("the dead address", "GAME")
    state.equal("the dead balance", board.dead_balance, dead, "GAME")
    state.at_most("the game's burns", board.game_burns, dead, "GAME")
