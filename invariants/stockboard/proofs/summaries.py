"""Six functions whose branches would multiply the induction's paths.

There, each returns any value that keeps its promise. A case here holds the real function to the
same promise, and shows that it writes nothing.
"""

import contextlib
import itertools
from collections.abc import Iterator
from types import SimpleNamespace

from referee.extending import (
    BPS,
    Inputs,
    Obligation,
    all_of,
    any_record,
    any_root,
    between,
    implies,
    replaced,
    unforked,
    watch_writes,
)
from referee.invariants.stockboard.proofs.any_state import any_game, any_rates, squares
from referee.invariants.stockboard.proofs.state_invariants import (
    Facts,
    board_records,
    day_records,
    tickets_in_order,
)
from referee.spec.stockboard import arithmetic
from referee.spec.stockboard.money import release, tickets, upkeep
from referee.spec.stockboard.money.release import Closing
from referee.spec.stockboard.money.tickets import Tickets
from referee.spec.stockboard.parameters import MAX_SHARES, Conventions
from referee.spec.stockboard.play import board, levels, rent, shares
from referee.spec.stockboard.play.holdings import DECAY
from referee.spec.stockboard.state import Holding, Stock, Stockboard

BOUNDS = (
    "A day's closing, the next ticket prices, an order's cost, a sale's units, a multiplier and a "
    "rent are any values that keep what the theorems that this one rests on prove of them."
)

_WRITES_NOTHING = "working it out changes nothing"


@contextlib.contextmanager
def exact_arithmetic(inputs: Inputs) -> Iterator[None]:
    """The model as it is, but for a root, a `min` and a `max` that Z3 can follow."""
    with (
        unforked((arithmetic, board, levels, rent, shares, tickets)),
        replaced(arithmetic, math=SimpleNamespace(isqrt=any_root(inputs))),
    ):
        yield


@contextlib.contextmanager
def summarised(inputs: Inputs, conventions: Conventions) -> Iterator[None]:
    any_value = _AnyValue(inputs, conventions)
    with (
        exact_arithmetic(inputs),
        replaced(upkeep, plan_closing=any_value.closing, plan_tickets=any_value.tickets),
        replaced(shares, order_cost=any_value.order_cost, units_sold=any_value.units_sold),
        replaced(rent, multiplier_of=any_value.multiplier, rent_of=any_value.rent),
    ):
        yield


@contextlib.contextmanager
def any_cost(inputs: Inputs, conventions: Conventions) -> Iterator[None]:
    with (
        exact_arithmetic(inputs),
        replaced(shares, order_cost=_AnyValue(inputs, conventions).order_cost),
    ):
        yield


def closing(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = any_game(inputs, conventions)
    game.open_day = inputs.integer("open day")
    day, reserve = inputs.integer("day"), inputs.integer("reserve")
    inputs.assume(_holds(day_records(game)))
    is_untouched = watch_writes(game)
    plan = release.plan_closing(game, day, reserve)
    for pawn in game.pawns.values():
        inputs.hint_product(sum(plan.rewards.values()) - plan.to_pawns - 1, pawn.weight)
    yield Obligation(
        "the plan rewards only pawns that exist", plan.rewards.keys() <= game.pawns.keys()
    )
    yield Obligation("the plan is of that day", plan.day == day)
    yield Obligation(
        "at most a fifth is released, and covers the rewards", _is_covered(plan, reserve)
    )
    yield Obligation(_WRITES_NOTHING, is_untouched())


def next_tickets(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = any_game(inputs, conventions)
    game.prices = any_rates(inputs)
    inputs.assume(tickets_in_order(game.roll_ticket, game.shop_ticket))
    yesterday, is_untouched = (
        _AnyValue(inputs, conventions).any_closing(game, 0),
        watch_writes(game),
    )
    with exact_arithmetic(inputs):
        planned = tickets.plan_tickets(game, yesterday)
    yield Obligation("the new prices are in order", tickets_in_order(planned.roll, planned.shop))
    yield Obligation(_WRITES_NOTHING, is_untouched())


def order_cost(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    base, index, sold = inputs.integer("base"), inputs.integer("index"), inputs.integer("sold")
    count = inputs.choice("count", range(MAX_SHARES + 1))
    cost = shares.order_cost(base, index, sold, conventions.curve_shares, count)
    yield Obligation("the cost is not negative", cost >= 0)


def units_sold(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    holding, count = any_record(inputs, Holding, "holding"), inputs.integer("shares")
    inputs.assume((holding.units >= 0) & (holding.book >= 0))
    decay, is_untouched = inputs.choice("decay", DECAY), watch_writes(holding)
    removed, book = shares.units_sold(holding, count, decay, conventions.unit_scale)
    inputs.hint_product(holding.book, holding.units - removed)
    inputs.hint_product(book - holding.book - 1, holding.units)
    yield Obligation("no more is removed than is held", _is_part_of(holding, removed, book))
    yield Obligation(_WRITES_NOTHING, is_untouched())


def multiplier(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game, square = any_game(inputs, conventions), inputs.choice("square", squares(conventions))
    for each in conventions.groups[0][1:]:
        game.current.stocks[each] = any_record(inputs, Stock, f"stock {each}", spend={})
    inputs.assume(_holds(board_records(game)))
    is_untouched = watch_writes(game)
    with exact_arithmetic(inputs):
        result = rent.multiplier_of(game, square)
    yield Obligation("the multiplier is 4 at most", _is_capped(result))
    yield Obligation(_WRITES_NOTHING, is_untouched())


def rent_due(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    # The blank stock comes first: it gives a witness with no root to solve for.
    game = any_game(inputs, conventions)
    square = inputs.choice("square", squares(conventions)[::-1])
    inputs.assume(_holds(board_records(game)))
    is_untouched = watch_writes(game)
    with (
        exact_arithmetic(inputs),
        replaced(rent, multiplier_of=_AnyValue(inputs, conventions).multiplier),
    ):
        due = rent.rent_of(game, square)
    yield Obligation("the rent is not negative", due >= 0)
    yield Obligation(_WRITES_NOTHING, is_untouched())


def _holds(facts: Facts) -> bool:
    return all_of(holds for _, holds in facts)


def _is_covered(plan: Closing, reserve: int) -> bool:
    rewards = plan.rewards.values()
    return (
        all_of(amount >= 0 for amount in (plan.to_season, *rewards))
        & (sum(rewards) <= plan.to_pawns)
        & (5 * (plan.to_pawns + plan.to_season) <= reserve)
    )


def _is_part_of(holding: Holding, removed: int, book: int) -> bool:
    return between(0, removed, holding.units) & between(0, book, holding.book)


def _is_capped(multiplier: int) -> bool:
    return between(0, multiplier, 4 * BPS**3)


class _AnyValue:
    """A promise is assumed only where the call meets what its proof assumes."""

    def __init__(self, inputs: Inputs, conventions: Conventions) -> None:
        self._inputs, self._conventions, self._numbers = inputs, conventions, itertools.count(1)

    def any_closing(self, game: Stockboard, day: int) -> Closing:
        return Closing(
            day=day,
            to_landlords=self._any("to landlords"),
            per_roll=self._any("per roll"),
            rolls=self._any("rolls"),
            to_season=self._any("to the season"),
            rewards={pawn_id: self._any(f"reward of pawn {pawn_id}") for pawn_id in game.pawns},
        )

    def closing(self, game: Stockboard, day: int, reserve: int) -> Closing:
        plan = self.any_closing(game, day)
        premise = _holds(day_records(game)) & (reserve >= 0) & (day >= 0) & (game.open_day >= 0)
        self._inputs.assume(implies(premise, _is_covered(plan, reserve)))
        return plan

    def tickets(self, game: Stockboard, yesterday: Closing) -> Tickets:
        roll, shop = self._any("roll ticket"), self._any("shop ticket")
        premise = tickets_in_order(game.roll_ticket, game.shop_ticket)
        self._inputs.assume(implies(premise, tickets_in_order(roll, shop)))
        return Tickets(roll, shop, self._any("ticket worth"))

    def order_cost(self, base: int, index: int, sold: int, curve_shares: int, count: int) -> int:
        cost = self._any("cost")
        premise = all_of(each >= 0 for each in (base, index, sold)) & between(0, count, MAX_SHARES)
        premise &= curve_shares == self._conventions.curve_shares
        self._inputs.assume(implies(premise, cost >= 0))
        return cost

    def units_sold(self, holding: Holding, count: int, decay: int, scale: int) -> tuple[int, int]:
        removed, book = self._any("units sold"), self._any("book sold")
        premise = all_of(each >= 0 for each in (holding.units, holding.book, count))
        premise &= decay in DECAY and scale == self._conventions.unit_scale
        self._inputs.assume(implies(premise, _is_part_of(holding, removed, book)))
        return removed, book

    def multiplier(self, game: Stockboard, square: int) -> int:
        result = self._any("multiplier")
        self._inputs.assume(implies(_holds(board_records(game)), _is_capped(result)))
        return result

    def rent(self, game: Stockboard, square: int) -> int:
        due = self._any("rent")
        self._inputs.assume(implies(_holds(board_records(game)), due >= 0))
        return due

    def _any(self, name: str) -> int:
        return self._inputs.integer(f"{name} (summary {next(self._numbers)})", None)
