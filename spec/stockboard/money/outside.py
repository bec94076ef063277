"""What happens around the game: trades, gifts, prices and Agent IDs. It is not told of them."""

from referee.extending import FLAG, NUMBER, TOKEN, Call, Kind, Refusal, block_wallet, one_of
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import SPEC
from referee.spec.stockboard.money.revenue import split_trade_tax
from referee.spec.stockboard.state import DEAD, FLAP, PAIR, VAULT, Price, Stockboard

RECIPIENTS = {"vault": VAULT, "dead": DEAD}
TOKEN_REFUSES = Refusal(clauses.TRANSFER_FAILS, "a token refuses the transfer")
# A negative `age` dates the price in the future.
_PRICE = {
    "feed": NUMBER,
    "price": Kind("BNB"),
    "age": Kind(least=1 - 2**64, most=2**64 - 1).optional("{age} s old"),
    "fails": FLAG.optional("and breaks its feed"),
}


@SPEC.outside(
    "{side} the game token for {volume}",
    steps={"buying": FLAG, "volume": Kind("QUOTE", most=2**160)},
    lasting=True,
)
def trade(game: Stockboard, call: Call, buying: bool, volume: int, tokens: int) -> None:
    """Swap `tokens` for `volume` of the quote stock, or the reverse. The tax comes out of that."""
    paid, got = (game.quote, volume), (game.token, tokens)
    if not buying:
        paid, got = got, paid
    call.require(game.ledger.can_send(paid[0], call.sender, paid[1]), TOKEN_REFUSES)
    call.require(game.ledger.can_receive(got[0], call.sender, got[1]), TOKEN_REFUSES)
    call.admit(None)

    to_flap, to_vault = split_trade_tax(volume)
    if buying:
        game.ledger.move(game.quote, call.sender, PAIR, volume)
        game.ledger.move(game.token, PAIR, call.sender, tokens)
    else:
        game.ledger.move(game.token, call.sender, PAIR, tokens)
        game.ledger.move(game.quote, PAIR, call.sender, volume - to_flap - to_vault)
    game.ledger.move(game.quote, PAIR, FLAP, to_flap)
    game.ledger.move(game.quote, PAIR, VAULT, to_vault)
    call.effect(clauses.TRADE_TAX, to_vault)


@SPEC.outside(
    "sends {amount} straight to the {to} address",
    steps={"amount": Kind("amount"), "token": TOKEN, "to": one_of(RECIPIENTS)},
    lasting=True,
)
def donate(game: Stockboard, call: Call, token: int, to: str, amount: int) -> None:
    """Send tokens straight to the vault or to the dead address."""
    call.require(game.ledger.can_send(token, call.sender, amount), TOKEN_REFUSES)
    call.admit(None)

    game.ledger.move(token, call.sender, RECIPIENTS[to], amount)
    call.effect(clauses.DONATION, amount)


@SPEC.outside("sets the price of {feed} to {price}", steps=_PRICE, lasting=True)
def set_price(
    game: Stockboard, call: Call, feed: int, price: int, updated_at: int, fails: bool
) -> None:
    call.admit(None)

    game.prices[feed] = Price(price, updated_at, fails)


SPEC.outside(
    "has their {token} transfers {state}", steps={"token": TOKEN, "blocked": FLAG}, lasting=True
)(block_wallet)


@SPEC.outside("is given Agent ID {agent_id}", lasting=True)
def give_agent_id(game: Stockboard, call: Call, agent_id: int) -> None:
    """The caller gets an Agent ID, new or from whoever had it."""
    call.admit(None)

    game.agent_owners[agent_id] = call.sender
