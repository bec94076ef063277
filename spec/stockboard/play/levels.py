"""Building a level, and renewing one before it falls."""

from referee.extending import Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import require_free
from referee.spec.stockboard.money.upkeep import admit_player
from referee.spec.stockboard.play.coins import burn, coins_of
from referee.spec.stockboard.play.heights import builders, level_of
from referee.spec.stockboard.play.holdings import shares_of
from referee.spec.stockboard.play.rent import apply_multiplier
from referee.spec.stockboard.play.shares import CANNOT_PAY, stands_on
from referee.spec.stockboard.state import Stockboard

NOT_THERE = Refusal(clauses.BUILD, "the caller has not landed on that square")
ALREADY_BUILT = Refusal(clauses.BUILD, "the caller has built since landing")
NOT_A_HOLDER = Refusal(clauses.BUILD, "the caller holds no share of it")
TOP_LEVEL = Refusal(clauses.BUILD, "the square is at the top level")
NOT_A_BUILDER = Refusal(clauses.RENEW, "the caller is not one of its builders")


def build_cost(game: Stockboard, square: int) -> int:
    level = level_of(game.stock(square), game.now) + 1
    return game.conventions.build_price_factor * game.conventions.base(square) * level


def renewal_cost(game: Stockboard, square: int) -> int:
    level = level_of(game.stock(square), game.now)
    return game.conventions.renewal_price_factor * game.conventions.base(square) * level


@SPEC.action("build(uint8 square)", "builds on square {square}", at=GAME)
def build(game: Stockboard, call: Call, square: int) -> None:
    """Add a level to the square underfoot."""
    pawn_id, playing = require_free(game, call)
    player, cost = game.player(pawn_id), build_cost(game, square)
    level = level_of(game.stock(square), game.now) + 1
    # A commit ends the landing, so a pawn with a pending roll stands nowhere.
    at_rest = playing & (game.pawn(pawn_id).target == 0)
    call.require(stands_on(player, square), NOT_THERE, when=at_rest)
    call.require(not player.built, ALREADY_BUILT)
    call.require(shares_of(game, player, square) > 0, NOT_A_HOLDER, when=playing)
    call.at_most(level, game.conventions.top_level, TOP_LEVEL)
    call.at_most(cost, coins_of(game, player), CANNOT_PAY, when=playing)
    admit_player(game, call, clauses.BUILD)

    stock = game.stored_stock(square)
    call.effect(clauses.BUILD, cost)
    stock.spend = builders(stock, game.now)
    stock.spend[pawn_id] = stock.spend.get(pawn_id, 0) + cost
    stock.level, stock.renewed_at = level, game.now
    player.built = True
    burn(game, player, cost)
    apply_multiplier(game, call, square)


@SPEC.action("renew(uint8 square)", "renews square {square}", at=GAME)
def renew(game: Stockboard, call: Call, square: int) -> None:
    """Restart a level's seven days, from anywhere."""
    pawn_id, playing = require_free(game, call)
    player, stock, cost = game.player(pawn_id), game.stock(square), renewal_cost(game, square)
    call.require(builders(stock, game.now).get(pawn_id, 0) > 0, NOT_A_BUILDER, when=playing)
    call.at_most(cost, coins_of(game, player), CANNOT_PAY, when=playing)
    admit_player(game, call, clauses.RENEW)

    call.effect(clauses.RENEW, cost)
    call.effect(clauses.LEVEL_DROP, cost)
    stock.level, stock.renewed_at = level_of(stock, game.now), game.now
    burn(game, player, cost)
