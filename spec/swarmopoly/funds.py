"""Money into and out of play balances and the pot."""

from referee.extending import FLAG, NUMBER, TOKEN, Call, Refusal, block_wallet, one_of
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC, Imd
from referee.spec.swarmopoly.guards import require_exit, require_payment
from referee.spec.swarmopoly.state import GAME, POT, VAULT, Swarmopoly

ZERO_AMOUNT = Refusal(clauses.NONZERO, "the amount is zero")
DEPOSITOR_NOT_JOINED = Refusal(clauses.OPEN_DEPOSITS, "the depositor has not joined")
NOT_THE_FUNDER = Refusal(clauses.FUND_POT, "only the owner adds to the pot")
OVERDRAWN = Refusal(clauses.WITHDRAW, "the amount is above the play balance")
RESERVED = Refusal(clauses.RESERVE_LOCKED, "the amount reaches into the reserve")

CUSTODIANS = {"game": GAME, "vault": VAULT, "pot": POT}


@SPEC.action("deposit(uint256 amount)", "deposits {amount}", at=GAME)
def deposit(game: Swarmopoly, call: Call, amount: Imd) -> None:
    """Move IMD from the wallet to the play balance."""
    _require_amount(game, call, amount)
    require_payment(game, call, game.currency, amount)
    if game.conventions.deposit_needs_joining:
        call.require(game.has_joined(call.sender), DEPOSITOR_NOT_JOINED)
    call.admit(clauses.DEPOSIT)

    game.players[call.sender].balance += amount
    game.ledger.move(game.currency, call.sender, GAME, amount)
    call.effect(clauses.DEPOSIT, amount)


@SPEC.action("withdraw(uint256 amount)", "withdraws {amount}", at=GAME)
def withdraw(game: Swarmopoly, call: Call, amount: Imd) -> None:
    """Move IMD that no roll has reserved from the play balance to the wallet."""
    player = game.players[call.sender]
    _require_amount(game, call, amount)
    call.at_most(amount, player.balance, OVERDRAWN)
    reserve_binds = player.roll.pending & (amount <= player.balance)
    call.at_most(amount, player.balance - player.roll.reserve, RESERVED, when=reserve_binds)
    require_exit(game, call, game.currency, amount)
    call.admit(clauses.WITHDRAW)

    player.balance -= amount
    game.ledger.move(game.currency, GAME, call.sender, amount)
    call.effect(clauses.WITHDRAW, amount)


@SPEC.action("fundPot(uint256 amount)", "adds {amount} to the pot", at=GAME, lasting=True)
def fund_pot(game: Swarmopoly, call: Call, amount: Imd) -> None:
    """Give IMD to the pot."""
    _require_amount(game, call, amount)
    require_payment(game, call, game.currency, amount)
    if not game.conventions.anyone_funds_pot:
        call.require(call.sender == game.owner, NOT_THE_FUNDER)
    call.admit(clauses.FUND_POT)

    game.pot += amount
    game.ledger.move(game.currency, call.sender, POT, amount)
    call.effect(clauses.FUND_POT, amount)


@SPEC.outside(
    "sends {amount} units of {token} straight to the {to}",
    steps={"amount": NUMBER, "token": TOKEN, "to": one_of(CUSTODIANS)},
)
def donate(game: Swarmopoly, call: Call, token: int, to: str, amount: int) -> None:
    """Send tokens straight to a contract. It holds them, and owes them to nobody."""
    require_payment(game, call, token, amount)
    call.admit(None)

    game.ledger.move(token, call.sender, CUSTODIANS[to], amount)
    call.effect(clauses.DONATION, amount)


SPEC.outside(
    "has their {token} transfers blocked: {blocked}",
    steps={"token": TOKEN, "blocked": FLAG},
    lasting=True,
)(block_wallet)


def pay_pot(game: Swarmopoly, who: int, amount: int) -> None:
    game.players[who].balance -= amount
    game.pot += amount
    game.ledger.move(game.currency, GAME, POT, amount)


def _require_amount(game: Swarmopoly, call: Call, amount: int) -> None:
    if game.conventions.refuses_zero_amounts:
        call.at_least(amount, 1, ZERO_AMOUNT)
