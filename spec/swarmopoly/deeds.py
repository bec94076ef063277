"""Buying and redeeming deeds. What the pool takes and gives is an input."""

from referee.extending import BYTE, FLAG, NUMBER, Call, Id, Kind, Refusal, one_of
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.guards import require_exit, require_payment, require_playing
from referee.spec.swarmopoly.parameters import LOCKS
from referee.spec.swarmopoly.rent import settle
from referee.spec.swarmopoly.state import GAME, POOL, VAULT, Deed, Swarmopoly

BUYS_PAUSED = Refusal(clauses.PAUSE, "buys are paused")
NO_RIGHT = Refusal(clauses.RIGHT_TO_BUY, "the caller has no right to buy")
ELSEWHERE = Refusal(clauses.RIGHT_TO_BUY, "the caller is on another square")
ABOVE_LIMIT = Refusal(clauses.PURCHASE_LIMIT, "the amount is above the season's limit")
ZERO_PURCHASE = Refusal(clauses.PURCHASE_TERMS, "the amount is zero")
ZERO_MINIMUM = Refusal(clauses.PURCHASE_TERMS, "the minimum output is zero")
PART_FILLED = Refusal(clauses.PURCHASE_TERMS, "the pool does not take the whole amount")
BELOW_MINIMUM = Refusal(clauses.MINIMUM_OUTPUT, "the swap gives less than the minimum")
EMPTY_PURCHASE = Refusal(clauses.MINIMUM_OUTPUT, "the swap gives nothing")
UNKNOWN_LOCK = Refusal(clauses.LOCK, "the lock is not 0, 30 or 90 days")
SOMEONE_ELSES = Refusal(clauses.NO_TRANSFER, "the caller does not hold the deed")
ALREADY_REDEEMED = Refusal(clauses.REDEEM, "the deed is already redeemed")
STILL_LOCKED = Refusal(clauses.LOCK, "the deed is still locked")
UNLISTED_QUOTE = Refusal(clauses.QUOTE, "the tile is not listed")
ZERO_QUOTE = Refusal(clauses.QUOTE, "the amount is zero")
PART_QUOTE = Refusal(clauses.QUOTE, "the pool does not take the whole amount")
EMPTY_QUOTE = Refusal(clauses.QUOTE, "the swap gives nothing")

# What the pool's hook can have a contract wallet try during a purchase.
REENTRIES = (
    *("deposit", "withdraw", "fund_pot", "claim_rent", "redeem", "sponsor", "claim_sponsor"),
    *("buy_deed", "list_tile", "join", "pay_bail", "finalize", "claim_prize", "withdraw_sponsor"),
)
_SWAP = {"slot": BYTE, "amount": Kind("IMD")}
# The minimum is `min_out`, or else the pool's output plus `over_quote`. Without `lock_days`, the
# call is the overload that has no lock.
_PURCHASE = _SWAP | {
    "min_out": NUMBER.optional(),
    "lock_days": BYTE.optional("locked for {lock_days} days"),
    "over_quote": Kind(least=-(2**128), most=2**128).optional(
        "for at least the quote plus {over_quote}"
    ),
    "reentry": one_of(REENTRIES).optional("while the pool's hook tries {reentry}"),
    "after_swap": FLAG.optional(),
}


@SPEC.action(
    (
        "buyDeed(uint8 slot, uint256 amount, uint256 minOut, uint8 lockDays)",
        "buyDeed(uint8 slot, uint256 amount, uint256 minOut)",
    ),
    "buys a deed on square {slot} for {amount}",
    at=GAME,
    steps=_PURCHASE,
    creates="deed",
)
def buy_deed(
    game: Swarmopoly,
    call: Call,
    slot: int,
    amount: int,
    min_out: int,
    lock_days: int,
    taken: int,
    output: int,
) -> int:
    """Swap IMD from the wallet for the tile's token, and hold it in a new deed."""
    player = game.players[call.sender]
    require_playing(game, call)
    call.require(not game.buys_paused, BUYS_PAUSED)
    call.require(player.can_buy, NO_RIGHT, when=not player.bankrupt)
    call.require(player.position == slot, ELSEWHERE)
    call.require(amount > 0, ZERO_PURCHASE)
    call.at_most(amount, game.current.max_buy, ABOVE_LIMIT)
    if game.conventions.refuses_zero_minimum:
        call.at_least(min_out, 1, ZERO_MINIMUM)
    call.require(lock_days in LOCKS, UNKNOWN_LOCK)
    call.require(taken == amount, PART_FILLED)
    # Two guards, because a contract that ignores the minimum may still refuse an empty swap.
    swapped = (amount > 0) & (taken == amount)
    call.require(output > 0, EMPTY_PURCHASE, when=swapped)
    call.at_least(output, min_out, BELOW_MINIMUM, when=swapped & (output > 0))
    require_payment(game, call, game.currency, amount)
    call.admit(clauses.PURCHASE)

    tile = game.tiles[slot]
    wait, weight_per_token = LOCKS[lock_days]
    deed = Deed(
        holder=call.sender,
        slot=slot,
        tokens=output,
        weight=output * weight_per_token,
        redeem_at=game.now + wait,
        listing=tile.listing,
        settled_index=tile.rent_index,
    )
    game.deeds[len(game.deeds) + 1] = deed
    tile.deeds.append(len(game.deeds))
    tile.weight += deed.weight
    player.can_buy = False
    game.ledger.move(game.currency, call.sender, POOL, amount)
    game.ledger.move(tile.token, POOL, VAULT, output)
    call.effect(clauses.PURCHASE, output)
    call.effect(clauses.LOCK, output)
    call.effect(clauses.RIGHT_TO_BUY)
    # A newcomer must neither share in rent paid earlier nor disturb it.
    call.effect(clauses.RENT_BY_WEIGHT, 0)
    return len(game.deeds)


@SPEC.action("redeem(uint256 id)", "redeems deed {deed}", at=VAULT)
def redeem(game: Swarmopoly, call: Call, deed: Id) -> None:
    """Hand a deed's tokens to its holder. Its unclaimed rent stays claimable."""
    held = game.deed(deed)
    tile = game.tile(held.slot)
    call.require(held.holder == call.sender, SOMEONE_ELSES)
    call.require(held.tokens > 0, ALREADY_REDEEMED, when=deed in game.deeds)
    call.at_least(game.now, held.redeem_at, STILL_LOCKED)
    require_exit(game, call, tile.token, held.tokens)
    call.admit(clauses.REDEEM)

    settle(game, held)
    game.ledger.move(tile.token, VAULT, call.sender, held.tokens)
    call.effect(clauses.REDEEM, held.tokens)
    tile.deeds = [each for each in tile.deeds if each != deed]
    tile.weight -= held.weight
    held.tokens = held.weight = 0


@SPEC.action(
    "quote(uint8 slot, uint256 amount)",
    "asks what {amount} buys on square {slot}",
    at=VAULT,
    steps=_SWAP,
    reads_only=True,
)
def quote(game: Swarmopoly, call: Call, slot: int, amount: int, taken: int, output: int) -> int:
    """Tell what a purchase would get."""
    listed = game.tile(slot).listed
    call.require(listed, UNLISTED_QUOTE)
    call.require(amount > 0, ZERO_QUOTE)
    call.require(taken == amount, PART_QUOTE, when=listed)
    call.require(output > 0, EMPTY_QUOTE, when=listed & (amount > 0) & (taken == amount))
    call.admit(clauses.QUOTE)

    call.effect(clauses.QUOTE, output)
    return output
