"""That each part of a split reaches the account that it is meant for."""

from collections.abc import Iterator

from referee.extending import DAY, Inputs, Obligation, between, implies, pick
from referee.invariants.stockboard.proofs.any_state import PLAYER, QUOTE, RIVAL, squares
from referee.invariants.stockboard.proofs.formulas import is_rounded_down
from referee.invariants.stockboard.proofs.state_invariants import any_sound_game, spare_quote
from referee.invariants.stockboard.proofs.summaries import summarised
from referee.spec.stockboard.money import outside, release, revenue
from referee.spec.stockboard.parameters import Conventions
from referee.spec.stockboard.play import rent
from referee.spec.stockboard.state import FLAP, VAULT, Stockboard

BOUNDS = (
    "The formula for all amounts, and its use on any game of three pawns that satisfies the "
    "invariants. Rent is any amount, on a square with one holder and another pawn as builder."
)


def rent_paid(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game, (square, _) = any_sound_game(inputs, conventions), squares(conventions)
    builder, holder, stock = game.player(PLAYER), game.player(RIVAL), game.stock(square)
    # With stakes of 1, no rounding hides who got what.
    builder.holdings, stock.spend = {}, {PLAYER: 1}
    holder.holdings[square].earning, holder.holdings[square].pending = 1, 0
    inputs.assume((stock.level > 0) & (stock.renewed_at == game.now))
    cash, builders_credit, holders_credit = builder.cash, builder.credit, holder.credit
    with summarised(inputs, conventions):
        rent.charge_rent(game, inputs.call("resolve", PLAYER), PLAYER, square)
    paid, scale = cash - builder.cash, conventions.credit_scale
    share = paid * 30 // 100
    yield Obligation("the builder gets 30%", builder.credit - builders_credit == share * scale)
    yield Obligation(
        "the holder gets the rest", holder.credit - holders_credit == (paid - share) * scale
    )


def trade_made(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game, volume = any_sound_game(inputs, conventions), inputs.integer("volume")
    buying, tokens = inputs.flag("buying"), inputs.integer("tokens")
    before = dict(game.ledger.balances)
    inputs.perform(outside.trade, game, PLAYER, buying=buying, volume=volume, tokens=tokens)
    to_flap, to_vault = (
        game.ledger.balances[QUOTE, at] - before[QUOTE, at] for at in (FLAP, VAULT)
    )
    yield Obligation("Flap and the vault get 2%", is_rounded_down(to_flap + to_vault, volume, 2))
    yield Obligation("Flap gets a tenth of that", is_rounded_down(to_flap, to_flap + to_vault, 10))


def revenue_collected(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = any_sound_game(inputs, conventions)
    arrived, owed, reserve = spare_quote(game), game.platform_owed, game.reserve
    revenue.collect(game, inputs.call("advance", PLAYER))
    to_platform = game.platform_owed - owed
    yield Obligation("the platform is owed 10%", is_rounded_down(to_platform, arrived, 10))
    yield Obligation("the reserve gains the rest", game.reserve - reserve == arrived - to_platform)


def day_released(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = any_sound_game(inputs, conventions, days_waiting=1)
    pools, day = game.pools, game.open_day
    # The theorem's other case holds these three to the published rates.
    for_landlords, for_rolls, for_season = release.split_release(game.reserve)
    counted = [(_counts(game, each.counts_from), each) for each in game.pawns.values()]
    weight = sum(pick(counts, pawn.weight, 0) for counts, pawn in counted)
    rolls = sum(pick(counts, pawn.rolls, 0) for counts, pawn in counted)
    closing = release.plan_closing(game, day, game.reserve)
    release.close_day(game, inputs.call("advance", PLAYER), closing)
    landlords = pick(weight > 0, for_landlords, 0)
    left = for_rolls - closing.per_roll * closing.rolls
    yield Obligation("landlords get 55%, if there are any", closing.to_landlords == landlords)
    yield Obligation("each eligible roll counts", closing.rolls == rolls)
    yield Obligation("rolls share 28% equally", implies(rolls > 0, between(0, left, rolls - 1)))
    yield Obligation("a pool gets 17%", game.pools - pools == for_season)


def eligibility(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    game = any_sound_game(inputs, conventions, days_waiting=1)
    closing = release.plan_closing(game, game.open_day, game.reserve)
    for pawn_id, pawn in game.pawns.items():
        counts = _counts(game, pawn.counts_from)
        shares = pawn_id in closing.rewards
        same = implies(counts, shares) & implies(shares, counts)
        yield Obligation("a pawn shares a day's release just if its wait is over by then", same)


def _counts(game: Stockboard, counts_from: int) -> bool:
    last_second = game.genesis + (game.open_day + 1) * DAY - 1
    return (counts_from != 0) & (counts_from <= last_second)
