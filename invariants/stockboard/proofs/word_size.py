"""That the model's formulas fit uint256, each on any inputs within stated limits."""

from collections.abc import Callable, Iterator

from referee.extending import Inputs, Obligation, all_of, between
from referee.invariants.stockboard.proofs.summaries import exact_arithmetic
from referee.spec.stockboard.money import release, revenue, seasons, tickets
from referee.spec.stockboard.parameters import MAX_MULTIPLIER, MAX_SHARES, ONE, Conventions
from referee.spec.stockboard.play import board, holdings, index, rent, shares
from referee.spec.stockboard.play.holdings import DECAY
from referee.spec.stockboard.state import Holding

MAX_TOKENS = 2**128
MAX_COINS = 2**100
MAX_PAWNS = 2**32
MAX_INDEX = 4 * ONE
MAX_SOLD = MAX_PAWNS * (MAX_SHARES + 1) * ONE

LIMITS = (
    "No amount of a token is above 2^128. No amount of coins, book value or day's rent is above "
    "2^100 wei. There are at most 2^32 pawns, and an index is at most 4, as 13 steps of 10% are."
)
BOUNDS = (
    "Each formula alone, on any inputs within the limits, with the dearest stock and the season's "
    "first and last decay. Running totals and clocks are not covered. One product does not fit: "
    "the landlords' part times a weight. It is shown to fit 512 bits, and its quotient 256."
)


def formulas_fit(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    formulas = _formulas(conventions, inputs)
    name = inputs.choice("formula", tuple(formulas))
    with exact_arithmetic(inputs), inputs.recording() as results:
        formulas[name]()
    yield Obligation(f"every intermediate result of {name} fits", _fit(results, 256))


def landlord_reward_fits(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    most = MAX_COINS * conventions.credit_scale
    part, weight = inputs.integer("part", 0, MAX_TOKENS), inputs.integer("weight", 0, most)
    total = inputs.integer("total weight", 0, most)
    inputs.assume(weight <= total)
    with inputs.recording() as results:
        reward = release.landlord_reward(part, weight, total)
    inputs.hint_product(MAX_TOKENS - part, weight)
    inputs.hint_product(part, total - weight)
    inputs.hint_product(reward - part - 1, total)
    yield Obligation("the product fits 512 bits", _fit(results, 512))
    yield Obligation("the weights and the reward fit", _fit([total, reward], 256))


def _fit(results: list[int], bits: int) -> bool:
    return all_of(between(0, result, 2**bits - 1) for result in results)


def _formulas(conventions: Conventions, inputs: Inputs) -> dict[str, Callable[[], object]]:
    scale = conventions.unit_scale
    size = conventions.curve_shares
    weights = conventions.prize_weights
    tokens, coins = inputs.integer("tokens", 0, MAX_TOKENS), inputs.integer("coins", 0, MAX_COINS)
    book, sold = inputs.integer("book", 0, MAX_COINS), inputs.integer("sold", 0, MAX_SOLD)
    level = inputs.integer("index", 1, MAX_INDEX)
    price, rate = (inputs.integer(name, 1, conventions.price_limit) for name in ("price", "rate"))
    inputs.assume((price < conventions.price_limit) & (rate < conventions.price_limit))
    most_units = holdings.to_units(MAX_SOLD, DECAY[-1], scale)

    def decay() -> int:
        return inputs.choice("decay", (DECAY[0], DECAY[-1]))

    def sale() -> None:
        held = inputs.integer("units held", 0, most_units // MAX_PAWNS)
        book_units = inputs.integer("book units", 0, holdings.to_units(MAX_COINS, DECAY[-1], scale))
        holding = Holding(earning=held, book=book_units)
        shares.units_sold(
            holding, inputs.integer("shares", 0, MAX_SHARES * ONE + 1), decay(), scale
        )

    def credit() -> None:
        stake = inputs.integer("stake", 0, most_units)
        others = inputs.integer("others", 0, most_units)
        rent.credit_share(coins, stake, stake + others, conventions.credit_scale)

    def rent_due() -> None:
        root = inputs.integer("root", 0, rent.demand_root(MAX_SOLD, size))
        multiplier = inputs.integer("multiplier", 0, MAX_MULTIPLIER)
        rent.rent_formula(max(conventions.rent_base_coins), level, root, multiplier)

    return {
        "the trade tax": lambda: revenue.split_trade_tax(tokens),
        "the platform's part": lambda: revenue.split_revenue(tokens),
        "the release": lambda: release.split_release(tokens),
        "a prize": lambda: seasons.prize(tokens, max(weights), sum(weights)),
        "the tickets": lambda: tickets.ticket_prices(
            conventions, tickets.ticket_worth(tokens, price), rate
        ),
        "the index": lambda: index.next_index(level, price, rate),
        "the tax": lambda: board.tax_on(coins),
        "a dividend": lambda: board.dividend_on(book, len(conventions.groups)),
        "a score": lambda: seasons.score(coins, book),
        "units": lambda: holdings.from_units(holdings.to_units(book, decay(), scale), ONE, scale),
        "an order": lambda: shares.discounted(
            shares.order_cost(max(conventions.base_coins), level, sold, size, MAX_SHARES),
            conventions.limit_order_percent,
        ),
        "a sale": sale,
        "proceeds": lambda: shares.sale_proceeds(book, False),
        "the root": lambda: rent.demand_root(sold, size),
        "rent": rent_due,
        "a rebate": lambda: rent.rebated(coins, conventions.fee_rebate_percent),
        "the rent's split": lambda: rent.split_rent(coins, 1, 1),
        "credit": credit,
    }
