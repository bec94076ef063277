"""The cases of Stockboard's clauses that a run must reach."""

from collections.abc import Callable

from referee.extending import Cases, Moment
from referee.spec.stockboard import clauses as c
from referee.spec.stockboard import parameters as p
from referee.spec.stockboard.money.feed import is_good, price_of
from referee.spec.stockboard.money.release import Closing
from referee.spec.stockboard.money.revenue import uncollected
from referee.spec.stockboard.money.seasons import Entry, outranks
from referee.spec.stockboard.money.upkeep import days_waiting
from referee.spec.stockboard.play.board import complete_groups
from referee.spec.stockboard.play.heights import builders, level_of
from referee.spec.stockboard.play.holdings import (
    DECAY,
    book_of,
    earning_units,
    holders,
    shares_of,
    shares_sold,
)
from referee.spec.stockboard.play.index import next_index
from referee.spec.stockboard.play.rolls import is_void
from referee.spec.stockboard.play.saved_rolls import Bucket, bucket_of
from referee.spec.stockboard.state import Holding, Pawn, Player, Season, Stock, Stockboard


class _Moment(Moment):
    game: Stockboard
    # From the latest effect that gave them.
    closing: Closing
    entry: Entry

    @property
    def id(self) -> int:
        """Of the pawn that rolls, or else of the caller's."""
        return int(vars(self).get("pawn", self.game.pawn_id(self.sender)))

    @property
    def me(self) -> Pawn:
        return self.game.pawn(self.id)

    @property
    def player(self) -> Player:
        return self.game.player(self.id)

    @property
    def last_season(self) -> Player | None:
        return self.game.season(self.game.season_id - 1).players.get(self.id)

    @property
    def bucket(self) -> Bucket:
        return bucket_of(self.game, self.player)

    @property
    def refills(self) -> int:
        return self.bucket.saved - self.player.saved_rolls

    @property
    def time_left(self) -> tuple[int, int]:
        """For a pending roll, in blocks and in seconds."""
        game, pawn = self.game, self.me
        blocks = pawn.target + game.conventions.hash_window - game.block
        return blocks, game.season_end(pawn.roll_season) - 1 - game.now

    @property
    def place(self) -> int:
        """The square that the call names, or else the one underfoot."""
        return int(vars(self).get("square", self.player.position))

    @property
    def stock(self) -> Stock:
        return self.game.stock(self.place)

    @property
    def holding(self) -> Holding:
        return self.player.holding(self.place)

    @property
    def idle_days(self) -> int:
        return self.game.day - self.holding.bought_on if self.holding.units else 0

    @property
    def held(self) -> int:
        return shares_of(self.game, self.player, self.place)

    @property
    def earning(self) -> list[int]:
        """Each holder's earning units, if any."""
        holdings = holders(self.game, self.place).values()
        return [n for each in holdings if (n := earning_units(each, self.game.day))]

    @property
    def has_new_shares(self) -> bool:
        return sum(e.units for e in holders(self.game, self.place).values()) > sum(self.earning)

    @property
    def builders(self) -> int:
        return len(builders(self.stock, self.game.now))

    @property
    def overshoot(self) -> int:
        """How far the price is beyond where the index can go today."""
        stock, price = self.stock, price_of(self.game, self.square).value
        return price * p.ONE // stock.anchor - next_index(stock.index, price, stock.anchor)

    @property
    def spare(self) -> int:
        return self.me.locked - self.game.conventions.lock_threshold

    @property
    def ranking(self) -> Season:
        return self.game.season(self.game.finalized + 1)

    @property
    def margin(self) -> int | None:
        """Of the entry's score over the 50th, once there is one."""
        top = self.ranking.top
        return self.entry[1] - top[-1][1] if len(top) == p.TOP else None

    @property
    def enters(self) -> bool:
        return outranks(self.entry, self.ranking.top[-1], self.game.conventions.lower_id_wins_tie)

    def any_pawn(self, test: Callable[[Pawn, int], object]) -> bool:
        """Of those that played on the day that closes, each with its reward."""
        pawns = self.game.pawns.items() if self.closing.day == self.game.open_day else ()
        rewards = self.closing.rewards
        return any(test(e, rewards.get(id, 0)) for id, e in pawns if e.rolls or e.weight)

    def counts_early_by(self, pawn: Pawn) -> int:
        return self.game.day_start(self.closing.day + 1) - pawn.counts_from

    def has_bad_rate(self, feed: int) -> bool:
        return self.closing.rolls > 0 and not is_good(self.game, price_of(self.game, feed))


CASES = Cases(_Moment)
add, sorts, permits = CASES.add, CASES.sorts, CASES.permits

# Pawns and seasons

permits(
    c.ONE_PAWN,
    "join",
    {"after the Agent ID has moved": lambda m: m.game.agent_owners.get(m.me.agent_id) != m.sender},
)
add(
    c.SEASON_LENGTH,
    {"": lambda m: m.last_season and m.game.now == m.game.season_end(m.game.season_id - 1)},
    at=c.PLAYING,
)
add(
    c.RESET,
    {
        "shares go": lambda m: m.last_season and m.last_season.holdings,
        "items stay": lambda m: m.last_season and sum(m.me.items),
    },
)

# Rolls

add(
    c.SAVED_ROLLS,
    {
        "no fourth is saved": lambda m: (
            m.refills and m.game.now >= m.player.next_refill + m.refills * p.REFILL
        )
    },
)
add(
    c.BUCKET,
    {
        "a part period is kept": lambda m: m.refills and m.bucket.saved < p.MAX_SAVED_ROLLS,
        "a delay is served": lambda m: m.bucket.saved == p.MAX_SAVED_ROLLS and m.bucket.delay,
    },
    at=c.SAVED_ROLLS,
)
add(c.BUCKET, {"a halt when full": lambda m: m.player.saved_rolls == p.MAX_SAVED_ROLLS}, at=c.HALT)
permits(c.RESOLVE, "resolve", {"by another": lambda m: m.sender != m.me.wallet})
add(
    c.VOID,
    {
        "a block late": lambda m: m.time_left[0] == -1 < m.time_left[1],
        "a second late": lambda m: m.time_left[1] == -1 < m.time_left[0],
        "not in the last block": lambda m: m.time_left[0] == 0 <= m.time_left[1],
        "not in the last second": lambda m: m.time_left[1] == 0 <= m.time_left[0],
    },
    at=c.RESOLVE,
)
add(
    c.SAME_DICE,
    {
        "another resolver": lambda m: m.sender != m.me.wallet and not is_void(m.game, m.me),
        "a later block": lambda m: m.game.block > m.me.target + 1 and not is_void(m.game, m.me),
    },
    at=c.RESOLVE,
)

# The board

sorts(c.LAYOUT, map("square {}".format, range(p.SQUARES)), lambda m: f"square {m.place}", c.MOVE)
add(c.SALARY, {"passing": lambda m: m.place, "landing": lambda m: not m.place})
sorts(c.DECK, map("card {}".format, range(p.CARDS)), lambda m: f"card {m.card}")
add(
    c.CHANCE,
    {
        "a gain": lambda m: m.card < p.COIN_CARDS and m.game.conventions.card_coins[m.card] >= 0,
        "a loss": lambda m: m.card < p.COIN_CARDS and m.game.conventions.card_coins[m.card] < 0,
        "an item": lambda m: m.card >= p.COIN_CARDS,
    },
)
add(
    c.NO_DEBT,
    {
        "a card takes the last coin": lambda m: (
            m.card < p.COIN_CARDS and m.size < -m.game.conventions.card_coins[m.card]
        )
    },
    at=c.CHANCE,
)
add(c.TAX, {"a tenth": lambda m: m.size < p.MAX_TAX, "the most": lambda m: m.size == p.MAX_TAX})
add(
    c.ITEM_USE,
    {"no Gas Rebate for a tax of 0": lambda m: m.me.items[p.GAS_REBATE]},
    at=c.TAX,
    even_of_zero=True,
)
_DRAWS = (*(p.ITEMS[item] for item in p.LUCKY_ITEMS), "the first unlucky draw")
sorts(c.EARNINGS, _DRAWS, lambda m: m.luck < len(_DRAWS) and _DRAWS[m.luck])
add(
    c.DIVIDEND,
    {
        "no group": lambda m: complete_groups(m.game, m.player) == 0,
        "one group": lambda m: complete_groups(m.game, m.player) == 1,
        "over three groups": lambda m: complete_groups(m.game, m.player) > p.MAX_DIVIDEND_GROUPS,
    },
)

# Items

add(c.ITEM_CAP, {"a drawn item is lost": lambda m: True})
sorts(c.SHOP_STOCK, p.ITEMS, lambda m: p.ITEMS[m.item])
add(c.SHOP_LIMIT, {"the day after 3": lambda m: m.me.shop_buys == p.MAX_SHOP_BUYS})
add(c.FEE_REBATE, {"armed": lambda m: True}, during="use_item")
add(
    c.FEE_REBATE,
    {
        "spent": lambda m: not m.me.rebate_armed,
        "kept when nothing is due": lambda m: m.me.rebate_armed,
    },
    during="resolve",
)

# Shares, levels and the index

permits(
    c.CAP_PER_PAWN,
    "buy_shares",
    {"": lambda m: shares_sold(m.game, m.square) > p.MAX_SHARES * p.ONE},
)
add(c.DECAY, {"": lambda m: m.earning}, at=c.SHARE_PRICE, first=True)
add(
    c.SHARE_PRICE,
    {
        "others hold some": lambda m: shares_sold(m.game, m.square) > m.held,
        "a moved index": lambda m: m.stock.index != p.ONE,
    },
)
add(
    c.SALE_TERMS,
    {
        "a part": lambda m: m.shares < m.held,
        "a fractional rest": lambda m: m.shares % p.ONE,
        "pending and earning shares": lambda m: (
            m.shares < m.held and 0 < earning_units(m.holding, m.game.day) < m.holding.units
        ),
    },
    at=c.SHARE_ROUNDING,
    during="sell_shares",
)
add(c.DECAY, {"": lambda m: m.idle_days > 0}, at=c.SHARE_ROUNDING, even_of_zero=True)
add(
    c.TOUCHES,
    {
        "touched the day before": lambda m: m.idle_days == 1,
        "left alone for days": lambda m: m.idle_days > 2,
    },
    at=c.SHARE_ROUNDING,
    even_of_zero=True,
)
add(c.BUILD, {"after a fall to 0": lambda m: m.stock.level > level_of(m.stock, m.game.now) == 0})
add(
    c.LEVEL_DROP,
    {
        "renewed in the last second": lambda m: m.game.now - m.stock.renewed_at == p.LEVEL_LIFE - 1,
        "renewed a second late": lambda m: m.game.now - m.stock.renewed_at == p.LEVEL_LIFE,
    },
)
add(c.INDEX_ANCHOR, {"the first price": lambda m: True})
add(
    c.INDEX,
    {
        "follows": lambda m: m.overshoot == 0,
        "held going up": lambda m: m.overshoot > 0,
        "held going down": lambda m: m.overshoot < 0,
    },
)
add(
    c.INDEX_ANCHOR,
    {
        "one step after idle days": lambda m: m.overshoot and m.game.day - m.stock.updated_on > 1,
        "a second step": lambda m: m.overshoot and m.stock.index != p.ONE,
    },
    at=c.INDEX,
)

# Rent

add(c.NEXT_DAY, {"only new shares": lambda m: True})
add(c.RENT_PAYER, {"nobody to pay": lambda m: True})
add(c.RENT_FORMULA, {"a moved index": lambda m: m.stock.index != p.ONE})
for _clause in (c.MULTIPLIER_CAP, c.SKYLINE, c.STREET, c.LEVEL_RENT):
    add(_clause, {"rent under it": lambda m: True}, during="resolve")
add(c.BANNER, {"rent under it": lambda m: m.stock.banner_until > m.game.now}, at=c.RENT_FORMULA)
add(
    c.LEVEL_DROP,
    {"rent after a drop": lambda m: level_of(m.stock, m.game.now) < m.stock.level},
    at=c.RENT_FORMULA,
)
add(
    c.NEXT_DAY, {"new and old shares": lambda m: m.earning and m.has_new_shares}, at=c.RENT_ROUNDING
)
add(
    c.RENT_PAYER,
    {
        "short of coins": lambda m: m.size < m.sizes.get(c.FEE_REBATE, m.sizes[c.RENT_FORMULA]),
        "lander is a holder": lambda m: earning_units(m.holding, m.game.day),
    },
    at=c.RENT_ROUNDING,
)
add(
    c.RENT_BY_STAKE,
    {
        "no builder": lambda m: not m.builders,
        "no earning share": lambda m: not m.earning,
        "several holders": lambda m: len(m.earning) > 1,
        "several builders": lambda m: m.builders > 1,
    },
    at=c.RENT_ROUNDING,
)

# Locks and payments

add(c.UNLOCK_TERMS, {"cancelled by a lock": lambda m: m.me.unlock_at}, at=c.LOCK)
add(c.UNLOCK_TERMS, {"stops counting": lambda m: m.me.counts_from}, at=c.UNLOCK_WAIT)
add(
    c.THRESHOLD,
    {"a top-up": lambda m: m.me.counts_from, "1 wei short": lambda m: m.spare + m.amount == -1},
    at=c.LOCK,
)
add(
    c.THRESHOLD,
    {"exactly": lambda m: m.spare == 0, "in parts": lambda m: m.amount < m.me.locked},
    at=c.LOCK_WAIT,
)
permits(
    c.CLAIM,
    "claim",
    {
        "out of the season": lambda m: not m.game.has_joined(m.id),
        "with a roll pending": lambda m: m.me.target,
        "without a lock": lambda m: not m.me.locked,
        "of a day that it closes": lambda m: not m.me.claimable,
    },
)
permits(
    c.PLATFORM_PAYMENT, "pay_platform", {"asked by another": lambda m: m.sender != m.game.platform}
)
add(c.NO_ROLE, {"": lambda m: m.game.reserve and m.game.total_locked}, at=c.PLATFORM_PAYMENT)
add(c.TRADE_TAX, {"a buy": lambda m: m.buying, "a sale": lambda m: not m.buying})
sorts(
    c.DONATION,
    ("quote stock to vault", "game token to vault", "game token to dead"),
    lambda m: f"{'quote stock' if m.token == m.game.quote else 'game token'} to {m.to}",
)

# Days

permits(
    c.CATCH_UP,
    "advance withdraw_lock",
    {"far behind": lambda m: days_waiting(m.game) > m.game.conventions.days_per_upkeep},
)
permits(c.CATCH_UP, "pay_platform", {"without the upkeep": lambda m: days_waiting(m.game)})
add(
    c.RELEASE,
    {
        "all three parts": lambda m: m.closing.to_landlords and m.closing.per_roll,
        "a season's last day": lambda m: m.closing.day % p.SEASON_DAYS == p.SEASON_DAYS - 1,
    },
)
add(
    c.LANDLORD_REWARDS,
    {
        "several landlords": lambda m: m.any_pawn(
            lambda e, reward: 0 < reward - m.closing.per_roll * e.rolls < m.size
        )
    },
)
add(
    c.ACTIVE_REWARDS,
    {
        "several rolls and pawns": lambda m: m.any_pawn(
            lambda e, reward: reward and 1 < e.rolls < m.closing.rolls
        )
    },
)
add(
    c.EMPTY_PARTS,
    {"no landlord": lambda m: not m.closing.to_landlords, "no roll": lambda m: not m.closing.rolls},
    at=c.RELEASE_ROUNDING,
)
add(
    c.ELIGIBILITY,
    {
        "counts from the day's last second": lambda m: m.any_pawn(
            lambda e, _: e.rolls and m.counts_early_by(e) == 1
        ),
        "counts a second too late": lambda m: m.any_pawn(
            lambda e, _: e.rolls and m.counts_early_by(e) == 0
        ),
        "a roller without a lock": lambda m: m.any_pawn(lambda e, _: e.rolls and not e.locked),
        "a roller who asked to unlock": lambda m: m.any_pawn(lambda e, _: e.rolls and e.unlock_at),
        "a landlord who does not count": lambda m: m.any_pawn(
            lambda e, _: e.weight and not e.counts_from
        ),
    },
    at=c.RELEASE_ROUNDING,
)
add(
    c.CATCH_UP,
    {
        "several days": lambda m: m.times[c.RELEASE] > 1,
        "days left over": lambda m: (
            m.times[c.RELEASE] == m.game.conventions.days_per_upkeep and days_waiting(m.game) > 1
        ),
    },
    at=c.RELEASE_ROUNDING,
)
add(c.COLLECTING, {"after the release": lambda m: uncollected(m.game) > 0}, at=c.RELEASE_ROUNDING)
add(c.COLLECTING, {"within a day": lambda m: True})
add(
    c.TICKETS_STAY,
    {
        "no roll": lambda m: not m.closing.rolls,
        "bad quote rate": lambda m: m.has_bad_rate(p.QUOTE_FEED),
        "bad token rate": lambda m: m.has_bad_rate(p.TOKEN_FEED),
    },
)
add(
    c.TICKET_PRICE,
    {
        "between the bounds": lambda m: p.MIN_TICKET_WORTH < m.size < p.MAX_TICKET_WORTH,
        "the floor": lambda m: m.size == p.MIN_TICKET_WORTH,
        "the ceiling": lambda m: m.size == p.MAX_TICKET_WORTH,
    },
)

# Prizes

add(
    c.FINALIZE,
    {
        "no entrant": lambda m: not m.ranking.players,
        "pages are left": lambda m: m.ranking.ranked < len(m.ranking.players),
        "a full last page": lambda m: (
            0 < m.ranking.ranked == len(m.ranking.players)
            and not m.ranking.ranked % m.game.conventions.ranking_page
        ),
    },
)
add(c.PRIZE_ELIGIBILITY, {"left out": lambda m: True})
add(
    c.TIES,
    {"": lambda m: any(each[1] == m.entry[1] for each in m.ranking.top)},
    at=c.TOP_50,
    first=True,
)
add(
    c.SCORE,
    {
        "with shares": lambda m: book_of(m.game, m.ranking.players[m.entry[0]], DECAY[-1]),
        "with rent": lambda m: m.ranking.players[m.entry[0]].credit,
    },
)
add(c.DECAY, {"": lambda m: m.ranking.players[m.entry[0]].holdings}, at=c.SCORE)
add(
    c.PRIZE_ELIGIBILITY,
    {"unlocked since": lambda m: not m.game.pawn(m.entry[0]).counts_from},
    at=c.SCORE,
    even_of_zero=True,
)
add(
    c.TOP_50,
    {
        "the 50th drops out": lambda m: (m.margin or 0) > 0,
        "a 51st stays out": lambda m: (m.margin or 0) < 0,
    },
)
add(
    c.TIES,
    {
        "wins a tie for 50th": lambda m: m.margin == 0 and m.enters,
        "loses a tie for 50th": lambda m: m.margin == 0 and not m.enters,
    },
    at=c.TOP_50,
)
add(
    c.PRIZE_SHARES,
    {
        "all 50 ranks": lambda m: len(m.game.season(m.game.finalized).top) == p.TOP,
        "empty ranks": lambda m: len(m.game.season(m.game.finalized).top) < p.TOP,
    },
)
