"""What is proved of Stockboard's model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from referee.invariants.proving.induction import Induction
from referee.invariants.proving.inputs import Inputs
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.invariants.stockboard.proofs import (
    any_state,
    applied_splits,
    formulas,
    induction,
    season_claims,
    share_claims,
    step_claims,
    summaries,
    word_size,
)
from referee.invariants.stockboard.proofs import state_invariants as invariant
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import Conventions

MakeCase = Callable[[str, Callable[[Conventions, Inputs], Iterable[Obligation]]], Case]

_RELEASE_COVERED = "a_release_covers_its_rewards"
_MULTIPLIER = "multiplier_is_at_most_4"
_CHARGES = "charges_are_never_negative"
_SALE_PART = "a_sale_takes_no_more_than_is_held"
_PREMISES = (*invariant.INVARIANTS, _RELEASE_COVERED, _MULTIPLIER, _CHARGES, _SALE_PART)

_ALL_AMOUNTS = "The formula alone, for all amounts."
_EXACT_TOKENS = "Tokens move exactly the amount asked, and the two tokens differ."
_TRADES = (
    "One pawn's trade on each day of a season, with no day waiting, from any state that satisfies "
    "the invariants. An order's cost is any amount. " + any_state.BOUNDS
)
_STEP_BOUNDS = " ".join((any_state.BOUNDS, induction.BOUNDS, summaries.BOUNDS))


def own_induction(spec: Spec, conventions: Conventions) -> Induction:
    def step(name: str, inputs: Inputs) -> Sequence[Any]:
        taken = induction.STEPS[name](conventions, inputs)
        return taken.before, taken.after

    return Induction(
        partial(induction.new_game, conventions),
        {name: partial(step, name) for name in induction.STEPS},
        invariant.invariants,
        any_state.state_of,
        _STEP_BOUNDS,
        theorems(conventions),
        _PREMISES,
        invariant.DECLARED,
    )


def theorems(conventions: Conventions) -> list[Theorem]:
    def case(name: str, run: Callable[[Conventions, Inputs], Iterable[Obligation]]) -> Case:
        return Case(name, partial(run, conventions))

    return [*_by_induction(case), *_splits(case), *_limits(case), *_shares(case), *_seasons(case)]


def _by_induction(case: MakeCase) -> list[Theorem]:
    steps = tuple(case(name, partial(induction.one_step, name)) for name in induction.STEPS)
    always = (*steps, case("initial state", induction.initial_state))

    def theorem(name: str, claim: str, tied_to: tuple[Clause, ...], *cases: Case) -> Theorem:
        return Theorem(name, claim, tied_to, cases, _STEP_BOUNDS, (_EXACT_TOKENS,), _PREMISES)

    return [
        theorem(
            invariant.COINS,
            "Pawns hold what was minted less what was burned, but for rent's dust: at most the "
            "stakes over the credit scale, each payment. Only joins, rolls and sales mint, and "
            "only rolls, purchases, building and renewals burn.",
            (clauses.COIN_SUPPLY,),
            *always,
        ),
        theorem(invariant.NO_DEBT, "No pawn's coins go below 0.", (clauses.NO_DEBT,), *always),
        theorem(
            invariant.TOKENS,
            "No call makes or loses a token, and the books follow each one that moves, but for "
            "gifts and uncollected tax. The quote stock leaves only to a claimant or the platform.",
            (clauses.CONSERVATION,),
            *always,
        ),
        theorem(
            invariant.QUOTE_SOLVENT,
            "The vault always holds the reserve, the pools, every pawn's claim and the platform's.",
            (clauses.QUOTE_SOLVENCY,),
            *always,
            case("catching up", induction.catching_up),
        ),
        theorem(
            invariant.LOCKS_SOLVENT,
            "The vault always holds every lock, and the locks add up to their total.",
            (clauses.LOCK_SOLVENCY,),
            *always,
        ),
        theorem(
            step_claims.LOCK_WAIT,
            "A lock counts from exactly 3 days after it reaches the threshold, until a request to "
            "unlock. Nothing else sets that date.",
            (clauses.LOCK_WAIT, clauses.THRESHOLD),
            *steps,
            case("eligibility", applied_splits.eligibility),
        ),
        theorem(
            step_claims.UNLOCK_WAIT,
            "A lock falls only by its own wallet's withdrawal, 7 days or more after a request, and "
            "is then returned whole.",
            (clauses.UNLOCK_WAIT, clauses.LOCK_RETURNED),
            *steps,
        ),
        theorem(
            step_claims.INDEX,
            "Within a season an index moves at most once a day, towards the price, by 10% at most.",
            (clauses.INDEX,),
            *steps,
            case("index clamp", formulas.index_clamp),
        ),
        theorem(
            invariant.SHOP_TICKET,
            "The shop ticket is never below the roll ticket, at launch or on any later day.",
            (clauses.SHOP_TICKET_FLOOR,),
            *always,
            case("next tickets", summaries.next_tickets),
        ),
        theorem(
            invariant.SAVED_ROLLS,
            "A pawn has 0 to 3 saved rolls, whatever refills, halts and items do.",
            (clauses.SAVED_ROLLS,),
            *always,
            case("rolls as shown", induction.rolls_as_shown),
        ),
        theorem(invariant.ITEMS, "A pawn holds 0 to 10 items.", (clauses.ITEM_CAP,), *always),
        theorem(
            invariant.SHOP_BUYS,
            "Each item or banner bought is counted, and a day's count never passes 3.",
            (clauses.SHOP_LIMIT,),
            *always,
        ),
        theorem(
            invariant.RECORDS,
            "What the proofs of conservation assume of the records always holds: no holding is "
            "negative, a pending roll is an entrant's, and so on.",
            (clauses.COIN_SUPPLY, clauses.CONSERVATION),
            *always,
        ),
    ]


def _formula(name: str, claim: str, tied_to: tuple[Clause, ...], *cases: Case) -> Theorem:
    return Theorem(name, claim, tied_to, cases, _ALL_AMOUNTS)


def _splits(case: MakeCase) -> list[Theorem]:
    def split(name: str, claim: str, tied_to: tuple[Clause, ...], *cases: Case) -> Theorem:
        return Theorem(name, claim, tied_to, cases, applied_splits.BOUNDS, rests_on=_PREMISES)

    return [
        split(
            "rent_splits_70_30",
            "Builders get 30% of a rent, rounded down, and holders the rest. Either gets all if "
            "there are none of the other.",
            (clauses.BUILDERS_SHARE,),
            case("rent split", formulas.rent_split),
            case("rent paid", applied_splits.rent_paid),
        ),
        split(
            "trades_pay_2_percent",
            "The tax is 2% of a trade and Flap's part a tenth of that, each rounded down. The "
            "vault gets the rest.",
            (clauses.TRADE_TAX,),
            case("trade tax", formulas.trade_tax),
            case("trade made", applied_splits.trade_made),
        ),
        split(
            "revenue_splits_10_90",
            "The platform gets 10% of revenue, rounded down, and the reserve all the rest.",
            (clauses.REVENUE_SPLIT,),
            case("revenue split", formulas.revenue_split),
            case("revenue collected", applied_splits.revenue_collected),
        ),
        split(
            "release_splits_55_28_17",
            "A release is 20% of the reserve, in parts of 55%, 28% and 17%, each rounded down.",
            (clauses.RELEASE, clauses.RELEASE_ROUNDING),
            case("release split", formulas.release_split),
            case("day released", applied_splits.day_released),
        ),
        Theorem(
            _RELEASE_COVERED,
            "Closing a day takes at most 20% of the reserve, and pawns' rewards come to no more "
            "than it takes for them.",
            (clauses.RELEASE, clauses.QUOTE_SOLVENCY),
            (case("closing", summaries.closing),),
            "Three pawns, each eligible or not. The day, the reserve, weights and rolls are "
            "unbounded.",
        ),
    ]


def _limits(case: MakeCase) -> list[Theorem]:
    return [
        _formula(
            "ticket_price_is_clamped",
            "A ticket is worth a quarter of a roll's reward, held between 0.000002 and 0.0001 "
            "BNB, and its price in tokens is that rounded up.",
            (clauses.TICKET_PRICE, clauses.TICKET_ROUNDING),
            case("ticket clamp", formulas.ticket_clamp),
        ),
        _formula(
            "tax_is_at_most_300",
            "The tax is 10% of the coins, rounded down, and 300 from 3,000 coins up.",
            (clauses.TAX,),
            case("tax cap", formulas.tax_cap),
        ),
        _formula(
            "dividend_is_3_to_6_percent",
            "A dividend is 3% of the book and 1% for each of up to three groups, rounded down.",
            (clauses.DIVIDEND,),
            case("dividend range", formulas.dividend_range),
        ),
        Theorem(
            _MULTIPLIER,
            "Level, group and banner together never multiply rent by more than 4.",
            (clauses.MULTIPLIER_CAP,),
            (case("multiplier", summaries.multiplier),),
            "The first stock, with any levels in its group and any banner, and a stock with no "
            "record. They stand for all 28.",
        ),
        Theorem(
            _CHARGES,
            "Neither a rent nor an order's cost is ever negative, so paying one makes no coins.",
            (clauses.COIN_SUPPLY,),
            (case("rent due", summaries.rent_due), case("order cost", summaries.order_cost)),
            "Orders of 0 to 30 shares. Rent on each day of a season, on a stock with two holders "
            "and on one with none. A root is any r with r² ≤ x < (r + 1)².",
            rests_on=(_MULTIPLIER,),
        ),
        Theorem(
            "formulas_fit_uint256",
            "No intermediate result of a formula is negative or reaches 2^256, so no amount wraps "
            "round, but for one product that needs 512 bits.",
            (clauses.CONSERVATION, clauses.COIN_SUPPLY),
            (
                case("formulas fit", word_size.formulas_fit),
                case("landlord reward fits", word_size.landlord_reward_fits),
            ),
            word_size.BOUNDS,
            (word_size.LIMITS,),
        ),
    ]


def _shares(case: MakeCase) -> list[Theorem]:
    purchase = case("purchase", share_claims.purchase)
    curve = _formula(
        "prices_never_fall_with_supply",
        "A share's price is the published formula's, rounded up, and never falls as more are "
        "sold. Each share of an order is priced after the one before.",
        (clauses.SHARE_PRICE, clauses.CURVE_TERMS),
        case("curve", share_claims.curve),
        case("one more share", share_claims.one_more_share),
    )
    return [
        replace(curve, bounds="Any base, index and supply. Orders of up to 30 shares."),
        Theorem(
            "shares_lose_8_percent_a_day",
            "A holding never grows with time. Each day it loses 8%, to within 3 wei and 3 more "
            "for each whole share or coin.",
            (clauses.DECAY,),
            (case("one day of decay", share_claims.one_day_of_decay),),
            "Each of a season's 13 midnights, for any number of units.",
        ),
        Theorem(
            share_claims.CAP,
            "A purchase is accepted only if the live shares and the order come to 30 at most. "
            "Rounding to units can add 1 wei of a share to that.",
            (clauses.SHARE_CAP, clauses.CAP_PER_PAWN),
            (purchase,),
            _TRADES,
            rests_on=_PREMISES,
        ),
        Theorem(
            share_claims.NO_FREE_COINS,
            "Coins plus book value never rise in a sale, nor in a first purchase of a stock. A "
            "further purchase adds under one unit of book, 10^-9 wei at the default scale.",
            (clauses.NO_FREE_COINS,),
            (
                purchase,
                case("sale", share_claims.sale),
                case("first purchase", share_claims.first_purchase),
            ),
            _TRADES,
            rests_on=_PREMISES,
        ),
        _formula(
            "a_sale_pays_70_or_100_percent",
            "A sale pays 70% of its book value, rounded down, or all of it at the Exchange's rate.",
            (clauses.SELL, clauses.EXCHANGE),
            case("sale rate", share_claims.sale_rate),
        ),
        Theorem(
            _SALE_PART,
            "A sale removes no more share units or book units than the holding has.",
            (clauses.SALE_TERMS,),
            (case("units sold", summaries.units_sold),),
            "Any holding and any sale, on each day of a season.",
        ),
    ]


def _seasons(case: MakeCase) -> list[Theorem]:
    return [
        Theorem(
            "ranking_keeps_the_top_50",
            "After an entrant is ranked, the list still holds the 50 highest scores so far, best "
            "first, with ties in order of pawn id.",
            (clauses.TOP_50, clauses.TIES),
            (case("one insertion", season_claims.one_insertion),),
            "One insertion into a sorted list of 0 to 3, 49 or 50 entrants. One outsider stands "
            "for all who dropped out. Scores and ids are unbounded.",
        ),
        Theorem(
            "prizes_share_the_pool",
            "Each rank gets its weight's share of the pool, rounded down. The prizes never exceed "
            "the pool, and all the rest carries.",
            (clauses.PRIZE_POOL, clauses.PRIZE_SHARES, clauses.PRIZE_CARRY),
            (case("prizes", season_claims.prizes),),
            "Season 1, which stands for all, with 0 to 50 winners already ranked, and any pool.",
        ),
    ]
