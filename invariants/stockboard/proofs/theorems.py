"""What is proved of Stockboard's model."""

from functools import partial

from referee.extending import Induction, Spec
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
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import Conventions

_RELEASE_COVERED = "a_release_covers_its_rewards"
_MULTIPLIER = "multiplier_is_at_most_4"
_CHARGES = "charges_are_never_negative"
_SALE_PART = "a_sale_takes_no_more_than_is_held"
_PREMISES = (*invariant.INVARIANTS, _RELEASE_COVERED, _MULTIPLIER, _CHARGES, _SALE_PART)

_EXACT_TOKENS = "Tokens move exactly the amount asked, and the two tokens differ."
_TRADES = (
    "One pawn's trade on each day of a season, with no day waiting, from any state that satisfies "
    "the invariants. An order's cost is any amount. " + any_state.BOUNDS
)


def own_induction(spec: Spec, conventions: Conventions) -> Induction:
    proofs = Induction(
        conventions=conventions,
        initial=induction.new_game,
        steps=induction.STEPS,
        lemmas=invariant.invariants,
        initial_claims=induction.initial_claims,
        step_claims=step_claims.claims,
        state=any_state.state_of,
        bounds=" ".join((any_state.BOUNDS, induction.BOUNDS, summaries.BOUNDS)),
        assumptions=(_EXACT_TOKENS,),
        premises=_PREMISES,
        stated=invariant.DECLARED,
        is_reachable=True,
    )
    _by_induction(proofs)
    _by_cases(proofs)
    return proofs


def _by_induction(proofs: Induction) -> None:
    proofs.by_induction(
        invariant.COINS,
        "Pawns hold what was minted less what was burned, but for rent's dust: at most the "
        "stakes over the credit scale, each payment. Only joins, rolls and sales mint, and "
        "only rolls, purchases, building and renewals burn.",
        (clauses.COIN_SUPPLY,),
    )
    proofs.by_induction(invariant.NO_DEBT, "No pawn's coins go below 0.", (clauses.NO_DEBT,))
    proofs.by_induction(
        invariant.TOKENS,
        "No call makes or loses a token, and the books follow each one that moves, but for "
        "gifts and uncollected tax. The quote stock leaves only to a claimant or the platform.",
        (clauses.CONSERVATION,),
    )
    proofs.by_induction(
        invariant.QUOTE_SOLVENT,
        "The vault always holds the reserve, the pools, every pawn's claim and the platform's.",
        (clauses.QUOTE_SOLVENCY,),
        induction.catching_up,
    )
    proofs.by_induction(
        invariant.LOCKS_SOLVENT,
        "The vault always holds every lock, and the locks add up to their total.",
        (clauses.LOCK_SOLVENCY,),
    )
    proofs.by_induction(
        step_claims.LOCK_WAIT,
        "A lock counts from exactly 3 days after it reaches the threshold, until a request to "
        "unlock. Nothing else sets that date.",
        (clauses.LOCK_WAIT, clauses.THRESHOLD),
        applied_splits.eligibility,
        after=induction.STEPS,
    )
    proofs.by_induction(
        step_claims.UNLOCK_WAIT,
        "A lock falls only by its own wallet's withdrawal, 7 days or more after a request, and "
        "is then returned whole.",
        (clauses.UNLOCK_WAIT, clauses.LOCK_RETURNED),
        after=induction.STEPS,
    )
    proofs.by_induction(
        step_claims.INDEX,
        "Within a season an index moves at most once a day, towards the price, by 10% at most.",
        (clauses.INDEX,),
        formulas.index_clamp,
        after=induction.STEPS,
    )
    proofs.by_induction(
        invariant.SHOP_TICKET,
        "The shop ticket is never below the roll ticket, at launch or on any later day.",
        (clauses.SHOP_TICKET_FLOOR,),
        summaries.next_tickets,
    )
    proofs.by_induction(
        invariant.SAVED_ROLLS,
        "A pawn has 0 to 3 saved rolls, whatever refills, halts and items do.",
        (clauses.SAVED_ROLLS,),
        induction.rolls_as_shown,
    )
    proofs.by_induction(invariant.ITEMS, "A pawn holds 0 to 10 items.", (clauses.ITEM_CAP,))
    proofs.by_induction(
        invariant.SHOP_BUYS,
        "Each item or banner bought is counted, and a day's count never passes 3.",
        (clauses.SHOP_LIMIT,),
    )
    proofs.by_induction(
        invariant.RECORDS,
        "What the proofs of conservation assume of the records always holds: no holding is "
        "negative, a pending roll is an entrant's, and so on.",
        (clauses.COIN_SUPPLY, clauses.CONSERVATION),
    )


def _by_cases(proofs: Induction) -> None:
    split = partial(proofs.by_cases, bounds=applied_splits.BOUNDS, rests_on=_PREMISES)
    split(
        "rent_splits_70_30",
        "Builders get 30% of a rent, rounded down, and holders the rest. Either gets all if "
        "there are none of the other.",
        (clauses.BUILDERS_SHARE,),
        formulas.rent_split,
        applied_splits.rent_paid,
    )
    split(
        "trades_pay_2_percent",
        "The tax is 2% of a trade and Flap's part a tenth of that, each rounded down. The "
        "vault gets the rest.",
        (clauses.TRADE_TAX,),
        formulas.trade_tax,
        applied_splits.trade_made,
    )
    split(
        "revenue_splits_10_90",
        "The platform gets 10% of revenue, rounded down, and the reserve all the rest.",
        (clauses.REVENUE_SPLIT,),
        formulas.revenue_split,
        applied_splits.revenue_collected,
    )
    split(
        "release_splits_55_28_17",
        "A release is 20% of the reserve, in parts of 55%, 28% and 17%, each rounded down.",
        (clauses.RELEASE, clauses.RELEASE_ROUNDING),
        formulas.release_split,
        applied_splits.day_released,
    )
    proofs.by_cases(
        _RELEASE_COVERED,
        "Closing a day takes at most 20% of the reserve, and pawns' rewards come to no more "
        "than it takes for them.",
        (clauses.RELEASE, clauses.QUOTE_SOLVENCY),
        summaries.closing,
        bounds="Three pawns, each eligible or not. The day, the reserve, weights and rolls are "
        "unbounded.",
    )
    proofs.by_cases(
        "ticket_price_is_clamped",
        "A ticket is worth a quarter of a roll's reward, held between 0.000002 and 0.0001 "
        "BNB, and its price in tokens is that rounded up.",
        (clauses.TICKET_PRICE, clauses.TICKET_ROUNDING),
        formulas.ticket_clamp,
    )
    proofs.by_cases(
        "tax_is_at_most_300",
        "The tax is 10% of the coins, rounded down, and 300 from 3,000 coins up.",
        (clauses.TAX,),
        formulas.tax_cap,
    )
    proofs.by_cases(
        "dividend_is_3_to_6_percent",
        "A dividend is 3% of the book and 1% for each of up to three groups, rounded down.",
        (clauses.DIVIDEND,),
        formulas.dividend_range,
    )
    proofs.by_cases(
        _MULTIPLIER,
        "Level, group and banner together never multiply rent by more than 4.",
        (clauses.MULTIPLIER_CAP,),
        summaries.multiplier,
        bounds="The first stock, with any levels in its group and any banner, and a stock with no "
        "record. They stand for all 28.",
    )
    proofs.by_cases(
        _CHARGES,
        "Neither a rent nor an order's cost is ever negative, so paying one makes no coins.",
        (clauses.COIN_SUPPLY,),
        summaries.rent_due,
        summaries.order_cost,
        bounds="Orders of 0 to 30 shares. Rent on each day of a season, on a stock with two "
        "holders and on one with none. A root is any r with r² ≤ x < (r + 1)².",
        rests_on=(_MULTIPLIER,),
    )
    proofs.by_cases(
        "formulas_fit_uint256",
        "No intermediate result of a formula is negative or reaches 2^256, so no amount wraps "
        "round, but for one product that needs 512 bits.",
        (clauses.CONSERVATION, clauses.COIN_SUPPLY),
        word_size.formulas_fit,
        word_size.landlord_reward_fits,
        bounds=word_size.BOUNDS,
        assumptions=(word_size.LIMITS,),
    )
    proofs.by_cases(
        "prices_never_fall_with_supply",
        "A share's price is the published formula's, rounded up, and never falls as more are "
        "sold. Each share of an order is priced after the one before.",
        (clauses.SHARE_PRICE, clauses.CURVE_TERMS),
        share_claims.curve,
        share_claims.one_more_share,
        bounds="Any base, index and supply. Orders of up to 30 shares.",
    )
    proofs.by_cases(
        "shares_lose_8_percent_a_day",
        "A holding never grows with time. Each day it loses 8%, to within 3 wei and 3 more "
        "for each whole share or coin.",
        (clauses.DECAY,),
        share_claims.one_day_of_decay,
        bounds="Each of a season's 13 midnights, for any number of units.",
    )
    proofs.by_cases(
        share_claims.CAP,
        "A purchase is accepted only if the live shares and the order come to 30 at most. "
        "Rounding to units can add 1 wei of a share to that.",
        (clauses.SHARE_CAP, clauses.CAP_PER_PAWN),
        share_claims.purchase,
        bounds=_TRADES,
        rests_on=_PREMISES,
    )
    proofs.by_cases(
        share_claims.NO_FREE_COINS,
        "Coins plus book value never rise in a sale, nor in a first purchase of a stock. A "
        "further purchase adds under one unit of book, 10^-9 wei at the default scale.",
        (clauses.NO_FREE_COINS,),
        share_claims.purchase,
        share_claims.sale,
        share_claims.first_purchase,
        bounds=_TRADES,
        rests_on=_PREMISES,
    )
    proofs.by_cases(
        "a_sale_pays_70_or_100_percent",
        "A sale pays 70% of its book value, rounded down, or all of it at the Exchange's rate.",
        (clauses.SELL, clauses.EXCHANGE),
        share_claims.sale_rate,
    )
    proofs.by_cases(
        _SALE_PART,
        "A sale removes no more share units or book units than the holding has.",
        (clauses.SALE_TERMS,),
        summaries.units_sold,
        bounds="Any holding and any sale, on each day of a season.",
    )
    proofs.by_cases(
        "ranking_keeps_the_top_50",
        "After an entrant is ranked, the list still holds the 50 highest scores so far, best "
        "first, with ties in order of pawn id.",
        (clauses.TOP_50, clauses.TIES),
        season_claims.one_insertion,
        bounds="One insertion into a sorted list of 0 to 3, 49 or 50 entrants. One outsider stands "
        "for all who dropped out. Scores and ids are unbounded.",
    )
    proofs.by_cases(
        "prizes_share_the_pool",
        "Each rank gets its weight's share of the pool, rounded down. The prizes never exceed "
        "the pool, and all the rest carries.",
        (clauses.PRIZE_POOL, clauses.PRIZE_SHARES, clauses.PRIZE_CARRY),
        season_claims.prizes,
        bounds="Season 1, which stands for all, with 0 to 50 winners already ranked, and any pool.",
    )
