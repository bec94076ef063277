"""A raffle for ether. The sources of the clauses are the numbered rules in README.md."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import referee.extending as ref
from referee.extending import Address, Amount, Call, Duration, Field, Id, Refusal, Value

MIN_TICKETS = 3
DRAW_WINDOW = 256

RULES = ref.Rulebook("RAFFLE")
rule = RULES.published
OPEN = rule("open", "1.1", "The owner opens one round at a time.", changes="count status price end")
BUY = rule("buy", "2.1", "Tickets sell at their price until the end.", changes="sold pot wallet")
CLOSE = rule("close", "3.1", "An ended round of 3 tickets can close.", changes="status draw_block")
DRAW = rule("draw", "4.1", "The draw block's hash picks the winner.", changes="status winner pot")
PRIZE = rule("prize", "5.1", "The winner can claim the pot less 5%.", changes="winnings wallet")
FEE = rule("fee", "5.1 6.1", "The owner can withdraw 5% of a drawn pot.", changes="fees wallet")
CALL_OFF = rule("call-off", "7.1", "A failed round can be called off.", changes="status pot refund")
REFUND = rule("refund", "8.1", "A called-off round refunds buyers once.", changes="refund wallet")
RULES.assume("hash", "4.1", "The producer of the draw block does not steer its hash.")


class Status(IntEnum):
    NONE, OPEN, CLOSED, DRAWN, CALLED_OFF = range(5)


@dataclass
class Round:
    status: Status = Status.NONE
    price: int = 0
    end: int = 0
    draw_block: int = 0
    winner: Address = 0
    sold: int = 0
    paid: Counter[Address] = field(default_factory=Counter)

    @property
    def live(self) -> bool:
        return self.status in (Status.OPEN, Status.CLOSED)

    @property
    def pot(self) -> int:
        return sum(self.paid.values()) if self.live else 0


@dataclass
class Purchase:
    buyer: Address
    first_ticket: int


@dataclass(kw_only=True)
class Raffle(ref.Model):
    rounds: dict[Id, Round] = field(default_factory=dict)
    # Of the latest round only. A list of single tickets would give the proofs too many paths.
    purchases: list[Purchase] = field(default_factory=list)
    winnings: Counter[Address] = field(default_factory=Counter)
    fees: int = 0

    def round(self, id: Id) -> Round:
        return self.rounds.get(id) or Round()

    @property
    def latest(self) -> Round:
        return self.round(len(self.rounds))


SPEC = ref.Spec(RULES, Raffle)
ETH = SPEC.ether()
RAFFLE = SPEC.contract("Raffle")


@SPEC.action(
    "open(uint256 price, uint256 duration)",
    "opens a round of {duration}, at {price} a ticket",
    by_owner=True,
    creates="id",
)
def open_round(raffle: Raffle, call: Call, price: Amount, duration: Duration) -> None:
    call.require(call.sender == raffle.owner, Refusal(OPEN, "the caller is not the owner"))
    call.require(not raffle.latest.live, Refusal(OPEN, "the last round is not settled"))
    call.at_least(price, 1, Refusal(OPEN, "the price is zero"))
    call.at_least(duration, ref.HOUR, Refusal(OPEN, "it lasts under an hour"))
    call.at_most(duration, 30 * ref.DAY, Refusal(OPEN, "it lasts over 30 days"))
    call.admit(OPEN)
    call.effect(OPEN)
    raffle.rounds[len(raffle.rounds) + 1] = Round(Status.OPEN, price, raffle.now + duration)
    raffle.purchases = []


@SPEC.action("buy(uint256 id, uint256 count)", "pays {paid} for {count} tickets in round {id}")
def buy(raffle: Raffle, call: Call, id: Id, count: int, paid: Value) -> None:
    round = raffle.round(id)
    call.at_most(raffle.now, round.end - 1, Refusal(BUY, "the round is not on sale"))
    call.at_least(count, 1, Refusal(BUY, "it is for no tickets"))
    call.at_most(count, 10, Refusal(BUY, "it is for over 10 tickets"))
    call.require(paid == count * round.price, Refusal(BUY, "the payment is not their price"))
    call.admit(BUY)
    call.effect(BUY, paid)
    raffle.ledger.move(ETH, call.sender, RAFFLE, paid)
    round.paid[call.sender] += paid
    raffle.purchases.append(Purchase(call.sender, round.sold))
    round.sold += count


@SPEC.action("close()", "closes the round")
def close(raffle: Raffle, call: Call) -> None:
    round = raffle.latest
    call.require(round.status == Status.OPEN, Refusal(CLOSE, "no round is open"))
    call.at_least(raffle.now, round.end, Refusal(CLOSE, "the round has not ended"))
    call.at_least(round.sold, MIN_TICKETS, Refusal(CLOSE, "too few tickets were sold"))
    call.admit(CLOSE)
    call.effect(CLOSE)
    round.status, round.draw_block = Status.CLOSED, raffle.block + 1


def _luck(raffle: Raffle, sender: Address) -> int:
    return int.from_bytes(ref.block_hash(raffle.latest.draw_block))


@SPEC.action("draw()", "draws", inputs={"luck": _luck})
def draw(raffle: Raffle, call: Call, luck: int) -> None:
    round = raffle.latest
    closed, age = round.status == Status.CLOSED, raffle.block - round.draw_block
    call.require(closed, Refusal(DRAW, "no round awaits its draw"))
    call.at_least(age, 1, Refusal(DRAW, "the draw block is not past"), when=closed)
    call.at_most(age, DRAW_WINDOW, Refusal(DRAW, "the draw block is too old"), when=closed)
    call.admit(DRAW)
    pot, fee = round.pot, round.pot // 20
    call.effect(DRAW)
    round.status = Status.DRAWN
    round.winner = [p.buyer for p in raffle.purchases if p.first_ticket <= luck % round.sold][-1]
    call.effect(FEE, fee)
    raffle.fees += fee
    call.effect(PRIZE, pot - fee)
    raffle.winnings[round.winner] += pot - fee


@SPEC.action("callOff()", "calls the round off")
def call_off(raffle: Raffle, call: Call) -> None:
    round = raffle.latest
    is_open, closed = round.status == Status.OPEN, round.status == Status.CLOSED
    age = raffle.block - round.draw_block
    call.require(round.live, Refusal(CALL_OFF, "no round is live"))
    call.at_least(raffle.now, round.end, Refusal(CALL_OFF, "it has not ended"), when=is_open)
    call.at_most(round.sold, MIN_TICKETS - 1, Refusal(CALL_OFF, "enough were sold"), when=is_open)
    call.at_least(age, DRAW_WINDOW + 1, Refusal(CALL_OFF, "it can still be drawn"), when=closed)
    call.admit(CALL_OFF)
    call.effect(CALL_OFF)
    round.status = Status.CALLED_OFF


@SPEC.action("claim()", "claims")
def claim(raffle: Raffle, call: Call) -> None:
    amount = raffle.winnings[call.sender]
    call.require(amount > 0, Refusal(PRIZE, "there is nothing to claim"))
    call.admit(PRIZE)
    call.effect(PRIZE, amount)
    raffle.ledger.move(ETH, RAFFLE, call.sender, amount)
    raffle.winnings[call.sender] = 0


@SPEC.action("refund(uint256 id)", "takes a refund for round {id}")
def refund(raffle: Raffle, call: Call, id: Id) -> None:
    round = raffle.round(id)
    amount = round.paid[call.sender]
    call.require(round.status == Status.CALLED_OFF, Refusal(REFUND, "the round was not called off"))
    call.require(amount > 0, Refusal(REFUND, "there is nothing to refund"))
    call.admit(REFUND)
    call.effect(REFUND, amount)
    raffle.ledger.move(ETH, RAFFLE, call.sender, amount)
    round.paid[call.sender] = 0


@SPEC.action("withdrawFees()", "withdraws the fees", by_owner=True)
def withdraw_fees(raffle: Raffle, call: Call) -> None:
    call.require(call.sender == raffle.owner, Refusal(FEE, "the caller is not the owner"))
    call.require(raffle.fees > 0, Refusal(FEE, "there are no fees"))
    call.admit(FEE)
    call.effect(FEE, raffle.fees)
    raffle.ledger.move(ETH, RAFFLE, call.sender, raffle.fees)
    raffle.fees = 0


@SPEC.view(["roundCount()", "fees()"], {"count": OPEN, "fees": Field(FEE, "ETH")})
def totals(raffle: Raffle) -> tuple[int, int]:
    return len(raffle.rounds), raffle.fees


TERMS = {"status": OPEN, "price": Field(OPEN, "ETH"), "end": Field(OPEN, "time")}
PLAY = {"pot": Field(BUY, "ETH"), "draw_block": CLOSE, "winner": Field(DRAW, "address")}


@SPEC.view("rounds(uint256 id)", TERMS | PLAY)
def rounds(raffle: Raffle, id: Id) -> tuple[int, ...]:
    round = raffle.round(id)
    return round.status, round.price, round.end, round.pot, round.draw_block, round.winner


@SPEC.view("ticketsSold(uint256 id)", {"sold": BUY})
def tickets_sold(raffle: Raffle, id: Id) -> int:
    return raffle.round(id).sold


@SPEC.view("winnings(address who)", {"winnings": Field(PRIZE, "ETH")})
def winnings(raffle: Raffle, who: Address) -> int:
    return raffle.winnings[who]


@SPEC.view("refundable(uint256 id, address who)", {"refund": Field(REFUND, "ETH")})
def refundable(raffle: Raffle, id: Id, who: Address) -> int:
    round = raffle.round(id)
    return round.paid[who] if round.status == Status.CALLED_OFF else 0


SPEC.ids("id", lambda state: range(1, state.row("totals").count + 1))
SPEC.owes("rounds", "pot")
SPEC.owes("winnings", "winnings", by=claim)
SPEC.owes("refundable", "refund", by=refund)
SPEC.owes("totals", "fees", by=withdraw_fees, to=ref.OWNER)


@SPEC.lemma
def only_the_latest_round_is_on_sale(raffle: Raffle) -> bool:
    return all(
        (r.end <= raffle.now) | ((id == len(raffle.rounds)) & (r.status == Status.OPEN))
        for id, r in raffle.rounds.items()
    )


@SPEC.lemma
def a_closed_round_has_a_winning_ticket(raffle: Raffle) -> bool:
    round, purchases = raffle.latest, raffle.purchases
    covered = purchases[0].first_ticket == 0 if purchases else round.sold == 0
    return covered & ((round.status != Status.CLOSED) | (round.sold >= MIN_TICKETS))


GAME = ref.Game("raffle", SPEC, Path(__file__).parent / "contracts")
