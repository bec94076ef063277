"""Items, the shop and banners."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import require_free, require_payment
from referee.spec.stockboard.money.tickets import burn_tickets
from referee.spec.stockboard.money.upkeep import Upkeep, admit_player, plan_upkeep
from referee.spec.stockboard.parameters import (
    FAST_BLOCK,
    FEE_REBATE,
    ITEMS,
    MAX_ITEMS,
    MAX_SAVED_ROLLS,
    MAX_SHOP_BUYS,
)
from referee.spec.stockboard.play.holdings import shares_of
from referee.spec.stockboard.play.rent import apply_multiplier
from referee.spec.stockboard.play.saved_rolls import added, bucket_of, store
from referee.spec.stockboard.state import Pawn, Stockboard

NO_SUCH_ITEM = Refusal(clauses.SHOP_STOCK, "there is no such item")
BAG_FULL = Refusal(clauses.ITEM_CAP, "the caller holds 10 items")
SHOPPED_OUT = Refusal(clauses.SHOP_LIMIT, "the caller has made 3 shop buys today")
NOT_A_HOLDER = Refusal(clauses.BANNER, "the caller holds no share of it")
BANNER_STANDS = Refusal(clauses.BANNER, "a banner stands there")
NOT_USABLE = Refusal(clauses.ITEM_USE, "that item is not used by hand")
NOT_HELD = Refusal(clauses.ITEM_USE, "the caller does not hold the item")
ALREADY_ARMED = Refusal(clauses.FEE_REBATE, "a rebate is already armed")
BUCKET_FULL = Refusal(clauses.SAVED_ROLLS, "the caller has 3 saved rolls")


def shop_buys_today(game: Stockboard, pawn: Pawn) -> int:
    return pawn.shop_buys * (pawn.shop_day == game.day)


def draw_item(call: Call, pawn: Pawn, item: int) -> None:
    if sum(pawn.items) < MAX_ITEMS:
        pawn.items[item] += 1
    else:
        call.effect(clauses.ITEM_CAP)


@SPEC.action("shop(uint8 item)", "buys an item: {item}", at=GAME)
def shop(game: Stockboard, call: Call, item: int) -> None:
    """Burn a shop ticket for an item."""
    pawn, upkeep = game.pawn(require_free(game, call)[0]), plan_upkeep(game)
    call.at_most(item, len(ITEMS) - 1, NO_SUCH_ITEM)
    call.at_most(sum(pawn.items) + 1, MAX_ITEMS, BAG_FULL)
    _require_shop_buy(game, call, pawn, upkeep)
    admit_player(game, call, clauses.SHOP_TICKET, upkeep)

    _pay_shop(game, call, pawn)
    pawn.items[item] += 1
    call.effect(clauses.SHOP_STOCK)


@SPEC.action("placeBanner(uint8 square)", "places a banner on square {square}", at=GAME)
def place_banner(game: Stockboard, call: Call, square: int) -> None:
    """Burn a shop ticket to raise a square's rent for a while."""
    pawn_id, playing = require_free(game, call)
    pawn, upkeep = game.pawn(pawn_id), plan_upkeep(game)
    call.require(shares_of(game, game.player(pawn_id), square) > 0, NOT_A_HOLDER, when=playing)
    call.at_least(game.now, game.stock(square).banner_until, BANNER_STANDS)
    _require_shop_buy(game, call, pawn, upkeep)
    admit_player(game, call, clauses.BANNER, upkeep)

    _pay_shop(game, call, pawn)
    game.stored_stock(square).banner_until = game.now + game.conventions.banner_seconds
    call.effect(clauses.BANNER)
    apply_multiplier(game, call, square)


@SPEC.action("useItem(uint8 item)", "uses an item: {item}", at=GAME)
def use_item(game: Stockboard, call: Call, item: int) -> None:
    """Arm a Fee Rebate, or turn a Fast Block into a saved roll."""
    pawn_id, _ = require_free(game, call)
    pawn, player = game.pawn(pawn_id), game.player(pawn_id)
    bucket = bucket_of(game, player)
    rebate, fast_block = item == FEE_REBATE, item == FAST_BLOCK
    call.require(rebate | fast_block, NOT_USABLE)
    held = pawn.items[FEE_REBATE] * rebate + pawn.items[FAST_BLOCK] * fast_block
    call.require(held > 0, NOT_HELD, when=rebate | fast_block)
    call.require(not pawn.rebate_armed, ALREADY_ARMED, when=rebate)
    call.at_most(bucket.saved + 1, MAX_SAVED_ROLLS, BUCKET_FULL, when=fast_block)
    admit_player(game, call, clauses.ITEM_USE)

    pawn.items[item] -= 1
    if rebate:
        pawn.rebate_armed = True
        call.effect(clauses.FEE_REBATE)
    else:
        store(player, added(bucket, 1, bucket.next_refill))
        call.effect(clauses.FAST_BLOCK)


def _require_shop_buy(game: Stockboard, call: Call, pawn: Pawn, upkeep: Upkeep) -> None:
    call.at_most(shop_buys_today(game, pawn) + 1, MAX_SHOP_BUYS, SHOPPED_OUT)
    require_payment(game, call, upkeep.tickets.shop)


def _pay_shop(game: Stockboard, call: Call, pawn: Pawn) -> None:
    call.effect(clauses.SHOP_TICKET, game.shop_ticket)
    call.effect(clauses.SHOP_LIMIT)
    pawn.shop_buys, pawn.shop_day = shop_buys_today(game, pawn) + 1, game.day
    burn_tickets(game, call, game.shop_ticket)
