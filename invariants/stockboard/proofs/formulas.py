"""Splits, clamps and caps, for all amounts. The numbers are the published ones."""

from collections.abc import Iterator

from referee.extending import Inputs, Obligation, between, implies, pick
from referee.invariants.stockboard.proofs.summaries import exact_arithmetic
from referee.spec.stockboard.money import release, revenue, tickets
from referee.spec.stockboard.parameters import ONE, Conventions
from referee.spec.stockboard.play import board, index, rent


def is_rounded_down(part: int, whole: int, rate: int, per: int = 100) -> bool:
    return between(0, whole * rate - part * per, per - 1)


def rent_split(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    paid = inputs.integer("paid")
    earning = inputs.integer("earning")
    spend = inputs.integer("spend")
    to_holders, to_builders = rent.split_rent(paid, earning, spend)
    both = (earning > 0) & (spend > 0)
    yield Obligation("the parts sum to the payment", to_holders + to_builders == paid)
    yield Obligation("builders get 30%", implies(both, is_rounded_down(to_builders, paid, 30)))
    yield Obligation("holders alone get all", implies(spend == 0, to_holders == paid))
    yield Obligation(
        "builders alone get all", implies((earning == 0) & (spend > 0), to_builders == paid)
    )


def trade_tax(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    volume = inputs.integer("volume")
    to_flap, to_vault = revenue.split_trade_tax(volume)
    yield Obligation("the tax is 2%", is_rounded_down(to_flap + to_vault, volume, 2))
    yield Obligation("Flap gets a tenth of it", is_rounded_down(to_flap, to_flap + to_vault, 10))


def revenue_split(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    arrived = inputs.integer("revenue")
    to_platform, to_reserve = revenue.split_revenue(arrived)
    yield Obligation("the platform gets 10%", is_rounded_down(to_platform, arrived, 10))
    yield Obligation("the reserve gets the rest", to_platform + to_reserve == arrived)


def release_split(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    reserve = inputs.integer("reserve")
    parts, fifth = release.split_release(reserve), reserve // 5
    for part, rate in zip(parts, (55, 28, 17), strict=True):
        yield Obligation(f"a part is {rate}% of a fifth", is_rounded_down(part, fifth, rate))
    yield Obligation("at most 2 wei of the fifth stay behind", between(0, fifth - sum(parts), 2))


def index_clamp(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    old = inputs.integer("index", 1)
    price = inputs.integer("price")
    anchor = inputs.integer("anchor", 1)
    with exact_arithmetic(inputs):
        new = index.next_index(old, price, anchor)
    aim = price * ONE // anchor
    in_reach = between(9 * old, 10 * aim, 11 * old)
    yield Obligation("the step is 10% at most", between(9 * old, 10 * new, 11 * old))
    yield Obligation("a price in reach is met", implies(in_reach, new == aim))
    yield Obligation("a higher one gets a full step", (new >= aim) | (10 * (new + 1) > 11 * old))
    yield Obligation("a lower one gets a full step", (new <= aim) | (10 * (new - 1) < 9 * old))


def ticket_clamp(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    per_roll, quote_rate = inputs.integer("per roll"), inputs.integer("quote rate")
    token_rate = inputs.integer("token rate", 1)
    with exact_arithmetic(inputs):
        worth = tickets.ticket_worth(per_roll, quote_rate)
        roll = tickets.ticket_prices(conventions, worth, token_rate).roll
    floor, ceiling, quarter = 2 * 10**12, 10**14, per_roll * quote_rate // ONE // 4
    held = pick(quarter < floor, floor, pick(quarter > ceiling, ceiling, quarter))
    excess = roll * token_rate - worth * ONE
    yield Obligation("the worth is a quarter of the reward, held between the bounds", worth == held)
    yield Obligation("the price is that worth, rounded up", between(0, excess, token_rate - 1))


def tax_cap(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    coins = inputs.integer("coins")
    tax, capped = board.tax_on(coins), coins >= 3_000 * ONE
    yield Obligation("from 3,000 coins the tax is 300", implies(capped, tax == 300 * ONE))
    yield Obligation("below that it is 10%", capped | is_rounded_down(tax, coins, 10))


def dividend_range(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    book = inputs.integer("book")
    groups = inputs.choice("groups", range(len(conventions.groups) + 1))
    dividend, rate = board.dividend_on(book, groups), (3, 4, 5, 6)[min(groups, 3)]
    yield Obligation("it is 3% and 1% a group, up to 6%", is_rounded_down(dividend, book, rate))
