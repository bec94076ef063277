"""A game for ether, with a wait, a fee for the owner and a running total."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from referee.extending import (
    DAY,
    OWNER,
    Address,
    Amount,
    Field,
    Game,
    Model,
    Refusal,
    Rulebook,
    Spec,
    Value,
)

RULES = Rulebook("BANK")
DEPOSIT = RULES.published("deposit", "1.1", "Pay in 100 wei or more, for a day.", changes="balance")
WITHDRAW = RULES.published("withdraw", "1.2", "Then take it all out, once.", changes="balance")
FEE = RULES.published("fee", "1.3", "The owner can take 1% of each deposit.", changes="fees")


@dataclass(kw_only=True)
class Bank(Model):
    fees: int = 0
    balances: Counter[Address] = field(default_factory=Counter)
    unlocks: Counter[Address] = field(default_factory=Counter)


SPEC = Spec(RULES, Bank)
ETH, BANK = SPEC.ether(), SPEC.contract("Bank")


@SPEC.action("deposit()")
def deposit(bank, call, paid: Value):
    call.at_least(paid, 100, Refusal(DEPOSIT, "it is too little"))
    call.admit(DEPOSIT)

    call.effect(DEPOSIT, paid)
    call.effect(FEE, paid // 100)
    bank.ledger.move(ETH, call.sender, BANK, paid)
    bank.fees += paid // 100
    bank.balances[call.sender] += paid - paid // 100
    bank.unlocks[call.sender] = bank.now + DAY


@SPEC.action("withdraw()")
def withdraw(bank, call):
    amount = bank.balances[call.sender]
    call.require(amount > 0, Refusal(WITHDRAW, "there is nothing to take"))
    call.at_least(bank.now, bank.unlocks[call.sender], Refusal(WITHDRAW, "it is too soon"))
    call.admit(WITHDRAW)

    call.effect(WITHDRAW, amount)
    bank.ledger.move(ETH, BANK, call.sender, amount)
    bank.balances[call.sender] = 0


@SPEC.action("takeFees(uint256 amount)", by_owner=True)
def take_fees(bank, call, amount: Amount):
    call.require(call.sender == bank.owner, Refusal(FEE, "the caller is not the owner"))
    call.at_most(amount, bank.fees, Refusal(FEE, "it is more than the fees"))
    call.admit(FEE)

    call.effect(FEE, amount)
    bank.ledger.move(ETH, BANK, call.sender, amount)
    bank.fees -= amount


@SPEC.view(["total()", "fees()"], {"total": Field(DEPOSIT, "ETH"), "fees": Field(FEE, "ETH")})
def sums(bank):
    return sum(bank.balances.values()), bank.fees


@SPEC.view(
    ["balances(address who)", "unlocks(address who)"],
    {"balance": Field(DEPOSIT, "ETH"), "unlock": Field(DEPOSIT, "time")},
)
def account(bank, who):
    return bank.balances[who], bank.unlocks[who]


SPEC.owes("sums", "fees", to=OWNER, by=take_fees)
SPEC.owes("account", "balance", by=withdraw, due="unlock", total=("sums", "total"))

GAME = Game("bank", SPEC, Path(__file__).parent / "contracts")
