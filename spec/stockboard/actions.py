"""The model's actions, by the names that traces use."""

from referee.spec.model import Action
from referee.spec.stockboard.money import locks, outside, payouts, seasons, upkeep
from referee.spec.stockboard.play import index, items, levels, pawns, rolls, shares

_GAME: tuple[Action, ...] = (
    pawns.register,
    pawns.join,
    rolls.commit,
    rolls.resolve,
    shares.buy_shares,
    shares.sell_shares,
    levels.build,
    levels.renew,
    items.shop,
    items.place_banner,
    items.use_item,
    index.update_index,
    locks.lock,
    locks.request_unlock,
    locks.withdraw_lock,
    payouts.claim,
    upkeep.advance,
    payouts.pay_platform,
    seasons.finalize_season,
)
_OUTSIDE: tuple[Action, ...] = (
    outside.trade,
    outside.donate,
    outside.set_price,
    outside.block_wallet,
    outside.give_agent_id,
)

ACTIONS: dict[str, Action] = {action.__name__: action for action in _GAME + _OUTSIDE}
OUTSIDE_ACTIONS = frozenset(action.__name__ for action in _OUTSIDE)
