"""What holds between calls. Each step assumes all of it before, and must prove it after."""

from collections.abc import Iterator
from typing import Any

from referee.extending import (
    Inputs,
    Obligation,
    all_of,
    any_of,
    between,
    for_theorem,
    implies,
    obligations,
    replaced,
)
from referee.invariants.stockboard.proofs.any_state import any_game, state_of
from referee.spec.stockboard import SPEC, views
from referee.spec.stockboard.parameters import SQUARES, Conventions
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.state import DEAD, VAULT, Player, Season, Stockboard

COINS = "coins_are_conserved"
NO_DEBT = "coins_are_never_negative"
QUOTE_SOLVENT = "quote_stock_is_solvent"
LOCKS_SOLVENT = "locks_are_solvent"
TOKENS = "tokens_are_conserved"
SAVED_ROLLS = "at_most_3_rolls_are_saved"
ITEMS = "at_most_10_items_are_held"
SHOP_BUYS = "at_most_3_shop_buys_a_day"
SHOP_TICKET = "shop_ticket_is_never_below_roll_ticket"
RECORDS = "records_stay_consistent"

# The declared invariants, with the theorems that they are part of.
DECLARED = {
    "vault_holds_the_QUOTE_it_owes": QUOTE_SOLVENT,
    "rewards_owed_adds_up": QUOTE_SOLVENT,
    "vault_holds_the_GAME_it_owes": LOCKS_SOLVENT,
    "total_locked_adds_up": LOCKS_SOLVENT,
    "the_dead_address_holds_the_burns": TOKENS,
}
# What they do not read of the views would only fork paths. Reading it all the same is an error.
_UNREAD = {
    **dict.fromkeys(
        ("book_of", "coins_of", "decay_today", "score", "shop_buys_today"), lambda *_: None
    ),
    "bucket_of": lambda *_: (None,) * 3,
}

Facts = Iterator[tuple[str, bool]]


def invariants(game: Stockboard) -> Iterator[Obligation]:
    """The declared ones, and the lemmas that make them inductive."""
    state = state_of(game)
    with replaced(views, **_UNREAD):
        declared = [
            obligation
            for name, theorem in DECLARED.items()
            for obligation in obligations(SPEC.invariant_named(name), theorem, state)
        ]
    yield from declared
    for theorem, facts in _FACTS.items():
        yield from for_theorem(theorem, facts(game))


def any_sound_game(inputs: Inputs, conventions: Conventions, **shape: Any) -> Stockboard:
    game = any_game(inputs, conventions, **shape)
    inputs.assume_all(invariants(game))
    return game


def rent_dust(game: Stockboard, season: Season) -> int:
    """Coins that exist and that no pawn holds, at the credit scale."""
    scale = game.conventions.credit_scale
    held = sum(player.cash * scale + player.credit for player in season.players.values())
    return (season.minted - season.burned) * scale - held


def spare_quote(game: Stockboard) -> int:
    pools = sum(season.pool for season in game.seasons.values())
    owed = game.reserve + pools + game.rewards_owed + game.platform_owed
    return game.ledger.balances[game.quote, VAULT] - owed


def unassigned_rewards(game: Stockboard) -> int:
    return game.rewards_owed - sum(pawn.claimable for pawn in game.pawns.values())


def spare_tokens(game: Stockboard) -> int:
    return game.ledger.balances[game.token, VAULT] - game.total_locked


def outside_burns(game: Stockboard) -> int:
    return game.ledger.balances[game.token, DEAD] - game.game_burns


def tickets_in_order(roll: int, shop: int) -> bool:
    return between(0, roll, shop)


def board_records(game: Stockboard) -> Facts:
    for season in game.seasons.values():
        for player in season.players.values():
            for holding in player.holdings.values():
                units = holding.earning, holding.pending, holding.book
                yield "no holding is negative", all_of(each >= 0 for each in units)
        for stock in season.stocks.values():
            yield "an index is above 0", (stock.index > 0) & (stock.anchor >= 0)
            yield "a level is in the table", between(0, stock.level, game.conventions.top_level)
            yield "no renewal is in the future", stock.renewed_at <= game.now
            yield "no spend is negative", all_of(each >= 0 for each in stock.spend.values())
            yield "builders are entrants", stock.spend.keys() <= season.players.keys()
    yield "the clock is not negative", (game.genesis >= 0) & (game.now >= game.genesis)


def day_records(game: Stockboard) -> Facts:
    for pawn in game.pawns.values():
        yield "no weight or roll count is negative", (pawn.weight >= 0) & (pawn.rolls >= 0)


def _players(game: Stockboard) -> Iterator[Player]:
    for season in game.seasons.values():
        yield from season.players.values()


def _coins(game: Stockboard) -> Facts:
    for season in game.seasons.values():
        dust = rent_dust(game, season)
        yield "pawns hold no more than was minted less what was burned", dust >= 0


def _no_debt(game: Stockboard) -> Facts:
    for player in _players(game):
        yield "no pawn's coins are negative", coins_of(game, player) >= 0


def _quote(game: Stockboard) -> Facts:
    yield "the reserve is not negative", game.reserve >= 0
    yield "the platform's due is not negative", game.platform_owed >= 0
    for season in game.seasons.values():
        yield "no pool is negative", season.pool >= 0
    for pawn in game.pawns.values():
        yield "no claim is negative", pawn.claimable >= 0


def _locks(game: Stockboard) -> Facts:
    locks = [pawn.locked for pawn in game.pawns.values()]
    yield "no lock is negative", all_of(each >= 0 for each in locks)


def _saved_rolls(game: Stockboard) -> Facts:
    for player in _players(game):
        full = player.saved_rolls == 3
        yield "0 to 3 rolls are saved", between(0, player.saved_rolls, 3)
        yield "no refill is due at 3", implies(full, player.next_refill == 0)
        yield "a refill is due below 3", full | (player.next_refill > 0)
        yield "no delay is negative", player.delay >= 0


def _items(game: Stockboard) -> Facts:
    for pawn in game.pawns.values():
        yield "at most 10 items are held", sum(pawn.items) <= 10
        yield "no item count is negative", all_of(count >= 0 for count in pawn.items)


def _shop_buys(game: Stockboard) -> Facts:
    for pawn in game.pawns.values():
        yield "0 to 3 shop buys are counted", between(0, pawn.shop_buys, 3)


def _shop_ticket(game: Stockboard) -> Facts:
    in_order = tickets_in_order(game.roll_ticket, game.shop_ticket)
    yield "the shop ticket is not below the roll ticket", in_order


def _records(game: Stockboard) -> Facts:
    yield from board_records(game)
    yield from day_records(game)
    yield "no day is closed before it ends", game.open_day <= game.day
    for player in _players(game):
        yield "a pawn is on the board", between(0, player.position, SQUARES - 1)
    for pawn_id, pawn in game.pawns.items():
        joined = (number for number, each in game.seasons.items() if pawn_id in each.players)
        entrant = any_of(pawn.roll_season == number for number in joined)
        yield "a pending roll is an entrant's", implies(pawn.target != 0, entrant)
        stands = (pawn.locked >= game.conventions.lock_threshold) & (pawn.unlock_at == 0)
        yield "a lock that counts is large enough and stays", implies(pawn.counts_from != 0, stands)
        yield "a wallet finds its own pawn", game.pawn_ids.get(pawn.wallet) == pawn_id


_FACTS = {
    COINS: _coins,
    NO_DEBT: _no_debt,
    QUOTE_SOLVENT: _quote,
    LOCKS_SOLVENT: _locks,
    SAVED_ROLLS: _saved_rolls,
    ITEMS: _items,
    SHOP_BUYS: _shop_buys,
    SHOP_TICKET: _shop_ticket,
    RECORDS: _records,
}
INVARIANTS = (*_FACTS, TOKENS)
