"""Moving, and what each square and card does."""

from referee.extending import BPS, DAY, Call, Clause
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.funds import pay_pot
from referee.spec.swarmopoly.parameters import CARD_BPS, PARKING_BPS, SQUARES, TAX
from referee.spec.swarmopoly.rent import charge_rent
from referee.spec.swarmopoly.scores import add_score
from referee.spec.swarmopoly.sponsors import award_lander
from referee.spec.swarmopoly.state import GAME, POT, Swarmopoly

CARDS = ("go", "jail", "reward", "tax", "nothing")


def move(game: Swarmopoly, call: Call, first_die: int, second_die: int, card: int) -> None:
    """The salary comes first, so the landing sees the new balance and the new pot."""
    player, board = game.players[call.sender], game.conventions
    distance = player.position + first_die + second_die
    square = player.position = distance % SQUARES
    call.effect(clauses.MOVE)

    if passed_go := distance >= SQUARES:
        _reward(game, call, game.salary_bps, clauses.SALARY)

    if square == board.parking_square:
        _park(game, call)
    elif square == board.go_to_jail_square:
        send_to_jail(game, call.sender)
        call.effect(clauses.GO_TO_JAIL)
    elif square in board.tax_squares:
        _tax(game, call, clauses.TAX)
    elif square in board.card_squares:
        _draw(game, call, CARDS[card], passed_go)
    elif game.tile(square).listed:
        charge_rent(game, call, square)
        award_lander(game, call, square)
        player.can_buy = not player.bankrupt
        call.effect(clauses.RIGHT_TO_BUY)
    else:
        call.effect(clauses.IDLE_SQUARES)


def send_to_jail(game: Swarmopoly, who: int) -> None:
    game.players[who].position = game.conventions.jail_square
    game.players[who].jailed = True


def pot_share(pot: int, bps: int) -> int:
    return pot * bps // BPS


def _reward(game: Swarmopoly, call: Call, bps: int, clause: Clause) -> int:
    amount = pot_share(game.pot, bps)
    game.pot -= amount
    game.players[call.sender].balance += amount
    game.ledger.move(game.currency, POT, GAME, amount)
    call.effect(clause, amount)
    call.effect(clauses.SCORE, amount)
    add_score(game, call, call.sender, amount)
    return amount


def _park(game: Swarmopoly, call: Call) -> None:
    player = game.players[call.sender]
    today = game.now // DAY + 1
    if player.parking_day == today:
        call.effect(clauses.PARKING, 0)
        return

    amount = _reward(game, call, PARKING_BPS, clauses.PARKING)
    call.effect(clauses.EMPTY_PARKING, when=amount == 0)
    if game.conventions.empty_parking_uses_day or amount > 0:
        player.parking_day = today


def _tax(game: Swarmopoly, call: Call, clause: Clause) -> None:
    player = game.players[call.sender]
    if player.balance >= TAX:
        pay_pot(game, call.sender, TAX)
        call.effect(clause, TAX)
    else:
        call.effect(clauses.SHORT_TAX, player.balance)
        pay_pot(game, call.sender, player.balance)
        player.bankrupt = game.conventions.tax_bankrupts


def _draw(game: Swarmopoly, call: Call, card: str, passed_go: bool) -> None:
    if card == "reward":
        _reward(game, call, CARD_BPS, clauses.CARDS)
    elif card == "tax":
        _tax(game, call, clauses.CARDS)
    elif card == "jail":
        send_to_jail(game, call.sender)
        call.effect(clauses.CARDS)
    elif card == "go":
        _return_to_go(game, call, passed_go)
    else:
        call.effect(clauses.CARDS)


def _return_to_go(game: Swarmopoly, call: Call, passed_go: bool) -> None:
    game.players[call.sender].position = 0
    call.effect(clauses.CARDS)
    if passed_go:
        return
    if game.conventions.go_card_pays_salary:
        _reward(game, call, game.salary_bps, clauses.GO_CARD_SALARY)
    else:
        call.effect(clauses.GO_CARD_SALARY, pot_share(game.pot, game.salary_bps))
