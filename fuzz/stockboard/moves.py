"""Stockboard's basic moves: each brings about what it needs, so that most calls are accepted."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from referee.extending import DAY, Handler, Row
from referee.fuzz.stockboard.shortcuts import route
from referee.fuzz.stockboard.variants import variants
from referee.fuzz.stockboard.world import (
    DEPLOYER,
    EXTRAS,
    PLATFORM,
    PLAYERS,
    START_RATES,
    STRANGER,
    StockboardWorld,
)
from referee.spec.stockboard.guards import TRANSFER_RETURNS_FALSE, TRANSFER_REVERTS
from referee.spec.stockboard.money.upkeep import days_waiting
from referee.spec.stockboard.parameters import (
    MAX_ITEMS,
    MAX_SHOP_BUYS,
    ONE,
    SQUARES,
    UNLOCK_WAIT,
)
from referee.spec.stockboard.play.coins import coins_of
from referee.spec.stockboard.play.heights import level_of
from referee.spec.stockboard.play.holdings import shares_of
from referee.spec.stockboard.play.items import shop_buys_today
from referee.spec.stockboard.play.saved_rolls import bucket_of
from referee.spec.stockboard.play.shares import stands_on
from referee.spec.stockboard.state import Pawn, Player, Stockboard

OUTSIDERS = (DEPLOYER, PLATFORM, STRANGER)
_PAID_IN_QUOTE = ("claim", "pay_platform")
_TRANSFERS = (*_PAID_IN_QUOTE, "join", "commit", "shop", "place_banner", "lock", "withdraw_lock")
# How often a legal move is first tried with a blocked wallet, or by another.
_TWIST_ODDS = 0.015
# A bag with more in it has no room for what a scenario may need.
ROOMY_BAG = MAX_ITEMS - 4


class Moves(Handler):
    stops_when_lost = True
    game: Stockboard
    world: StockboardWorld

    def agent_id(self, who: str) -> int:
        """The one that an actor started with."""
        return self.world.agent_ids[who]

    def pawn_id(self, who: str) -> int:
        return self.game.pawn_id(self.address(who))

    def pawn(self, who: str) -> Pawn:
        return self.game.pawn(self.pawn_id(who))

    def player(self, who: str) -> Player:
        return self.game.player(self.pawn_id(who))

    def coins(self, who: str) -> int:
        return coins_of(self.game, self.player(who))

    def shares(self, who: str, square: int) -> int:
        return shares_of(self.game, self.player(who), square)

    def level(self, square: int) -> int:
        return level_of(self.game.stock(square), self.game.now)

    def anyone(self) -> str:
        return self.random.choice((*OUTSIDERS, *PLAYERS))

    def some_amount(self) -> int:
        random = self.random
        if random.random() < 0.03:
            return self.within_supply(random.choice((1, 99, 2**64, 2**96 + 1, 2**128 + 1)))
        return random.randint(1, 300) * ONE + random.choice((0, random.randrange(ONE)))

    def some_stock(self) -> int:
        """Usually one that is already held."""
        held = [square for each in self.game.current.players.values() for square in each.holdings]
        often = held and self.random.random() < 0.7
        return self.random.choice(held if often else self.game.conventions.stocks)

    # Probing

    def variants(self, action: str, who: str) -> Iterator[Mapping[str, Any]]:
        return variants(self.game, action, self.address(who), super().variants(action, who))

    def attempt(self, action: str, who: str, **args: Any) -> bool:
        """Make a move if it is legal, now and then with a twist."""
        if not self.allowed(action, who, **args):
            return False
        game, twist = self.game, self.random.random() / _TWIST_ODDS
        if action in _TRANSFERS:
            token = game.quote if action in _PAID_IN_QUOTE else game.token
            silent = token in game.ledger.return_false
            refusal = TRANSFER_RETURNS_FALSE if silent else TRANSFER_REVERTS
            holder = PLATFORM if action == "pay_platform" else who
            self.while_blocked((action, who, args), holder, token, refusal, always=twist < 1)
        if 1 <= twist < 2 and action != "commit":
            self.do_if_refused(action, self.anyone(), **args)
        return self.do(action, who, **args)

    def glance(self) -> None:
        """Compare all views at this very second, without doing the upkeep."""
        self.do("block_wallet", STRANGER, token="GAME", blocked=False)
        self.sweep()

    def watch(self, time: int, who: Iterable[str] = (), *actions: str) -> None:
        """Wait for a deadline, and compare all views in the second before it and on it."""
        if self.game.now < time:
            self.wait_until(time - 1)
            self.glance()
            self.look(who, *actions)
            self.wait_until(time)
            self.glance()

    # Days and seasons

    @property
    def season_end(self) -> int:
        return self.game.season_end(self.game.season_id)

    def next_day(self, days: int = 1) -> None:
        late = self.random.choice((0, 0, 1, self.random.randrange(DAY // 4)))
        self.wait_until(self.game.day_start(self.game.day + days) + late)

    def catch_up(self) -> None:
        while days_waiting(self.game) > self.game.conventions.days_per_upkeep:
            if not self.do("advance", self.anyone()):
                return

    def next_season(self) -> None:
        self.wait_until(self.season_end + self.random.choice((0, 0, 1, 600)))
        self.catch_up()

    def finalize(self) -> None:
        """Finalize every season that is over."""
        self.catch_up()
        while self.attempt("finalize_season", self.anyone()):
            pass

    def set_price(self, feed: int, price: int, **flaws: int) -> None:
        self.do("set_price", STRANGER, feed=feed, price=price, **flaws)

    def refresh_rates(self) -> None:
        for feed, rate in START_RATES.items():
            self.set_price(
                feed, rate * self.random.randint(1, 999) // self.random.choice((99, 10**5))
            )

    def update_index(self, square: int, price: int) -> bool:
        self.set_price(square, price)
        return self.attempt("update_index", self.anyone(), square=square)

    def fund(self, volume: int | None = None) -> None:
        """A trade, whose tax is collected at once."""
        buying = self.random.random() < 0.5
        self.attempt("trade", self.anyone(), buying=buying, volume=volume or self.some_amount())
        self.attempt("advance", self.anyone())

    # Pawns

    def cast(self, count: int, days: int = 3) -> list[str]:
        """Players who are in a season that has some days left, and free to act."""
        if self.season_end - self.game.now < days * DAY:
            self.next_season()
        self.catch_up()
        shuffled = self.random.sample(PLAYERS, len(PLAYERS))
        cast = sorted(shuffled, key=lambda who: sum(self.pawn(who).items) > ROOMY_BAG)[:count]
        for who in cast:
            self.enter(who)
        return cast

    def newcomer(self) -> str:
        """Someone without a pawn, while there is anyone."""
        return next((who for who in EXTRAS if not self.pawn_id(who)), EXTRAS[-1])

    def register(self, who: str) -> None:
        if not self.pawn_id(who):
            if self.game.agent_owners[self.agent_id(who)] != self.address(who):
                self.do("give_agent_id", who, agent_id=self.agent_id(who))
            self.attempt("register", who)

    def enter(self, who: str) -> bool:
        """Do what it takes for a player to be in the season with no roll pending."""
        self.catch_up()
        self.register(who)
        if self.pawn(who).target:
            self.resolve(who)
        if not self.game.has_joined(self.pawn_id(who)):
            self.attempt("join", who)
        return self.game.has_joined(self.pawn_id(who)) and not self.pawn(who).target

    def lock(self, who: str) -> None:
        self.register(who)
        if not self.pawn(who).counts_from:
            missing = self.game.conventions.lock_threshold - self.pawn(who).locked
            self.attempt("lock", who, amount=max(missing, 1) + self.random.choice((0, 0, ONE)))

    def counting(self, count: int, days: int = 3) -> list[str]:
        """A cast whose locks count."""
        self.catch_up()
        cast = self.random.sample(PLAYERS, count)
        for who in cast:
            self.lock(who)
        self.wait_until(max(self.pawn(who).counts_from for who in cast))
        self.cast(0, days)
        for who in cast:
            self.enter(who)
        return cast

    def stock_up(self, who: str, item: int) -> bool:
        if not self.pawn(who).items[item]:
            self.shop_opens(who)
            self.attempt("shop", who, item=item)
        return self.pawn(who).items[item] > 0

    def shop_opens(self, who: str) -> None:
        if shop_buys_today(self.game, self.pawn(who)) == MAX_SHOP_BUYS:
            self.next_day()

    # Rolls

    def get_ready(self, who: str) -> bool:
        """Do what it takes for a commit to be legal."""
        if self.enter(who) and not (bucket := bucket_of(self.game, self.player(who))).saved:
            self.reach(bucket.next_refill, (who,), "commit")
            self.wait(self.random.choice((0, 0, 1, 600, 9_000)), 0)
        return self.enter(who)

    def resolve(self, who: str) -> bool:
        """Resolve soon. A chain's block numbers may jump, and its clock may stand still."""
        random = self.random
        if (blocks := self.pawn(who).target + 1 - self.game.block) > 0:
            self.wait(random.choice((0, 2)), blocks + random.choice((0, 0, 1, 40)))
        if random.random() < 0.7:
            return self.attempt("resolve", who)
        return self.attempt("resolve", self.anyone(), player=who)

    def commit(self, who: str, steps: int | None = None, **draws: int) -> bool:
        steps = steps or self.random.randint(2, 12)
        return self.get_ready(who) and self.attempt("commit", who, steps=steps, **draws)

    def roll(self, who: str, steps: int | None = None, **draws: int) -> bool:
        return self.commit(who, steps, **draws) and self.resolve(who)

    def distance(self, who: str, square: int) -> int:
        return (square - self.player(who).position - 2) % SQUARES + 2

    def nearest(self, who: str, squares: Iterable[int]) -> int:
        return min(squares, key=lambda square: self.distance(who, square))

    def approach(self, who: str, square: int) -> bool:
        """Roll until `square` is one throw away, and be ready to throw."""
        while self.get_ready(who):
            first, *rest = route(self.distance(who, square))
            if not rest:
                return True
            if not self.roll(who, max(first - self.random.randrange(4), 2)):
                break
        return False

    def land(self, who: str, square: int, **draws: int) -> bool:
        arrived = self.approach(who, square) and self.roll(who, self.distance(who, square), **draws)
        return arrived and stands_on(self.player(who), square)

    # Shares

    def buy(self, who: str, count: int | None = None, **extras: Any) -> bool:
        """Buy where the player stands, and fewer shares if that many are refused."""
        args = {"square": self.player(who).position, **extras}
        count = count or self.random.choice((1, 2, 3, 5, self.random.randint(1, 30)))
        return any(self.attempt("buy_shares", who, **args, count=n) for n in (count, 1))

    def acquire(self, who: str, square: int, count: int | None = None) -> bool:
        return self.land(who, square) and self.buy(who, count)

    def sell(self, who: str, square: int, **extras: Any) -> bool:
        held = self.shares(who, square)
        part = self.random.randint(1, max(held // ONE, 1)) * ONE
        shares = self.random.choice((held, min(part, held)))
        return self.attempt("sell_shares", who, square=square, **{"shares": shares, **extras})

    def build(self, who: str, square: int) -> bool:
        if self.land(who, square) and not self.shares(who, square):
            self.buy(who, 1)
        return self.attempt("build", who, square=square)

    # Money

    def funded_states(self) -> Iterator[None]:
        self.fund(10**6 * ONE)
        holder, lander, leaver = cast = self.counting(3, days=5)
        square = self.game.conventions.stocks[1]
        self.build(holder, square)
        self.next_day()
        self.land(lander, square)
        self.next_season()
        self.finalize()
        for who in cast:
            self.enter(who)
        self.build(holder, square)
        self.attempt("request_unlock", leaver)
        self.fund(10**5 * ONE)
        self.attempt("trade", lander, buying=True, volume=1_000 * ONE)
        self.commit(lander)
        yield
        # Play goes on, in case a call has changed where money goes.
        self.land(lander, square)
        self.attempt("claim", lander)
        self.attempt("pay_platform", lander)
        self.next_season()
        self.fund(10**5 * ONE)
        yield
        self.wait(100 * DAY, 10**6)
        yield

    def raid(self) -> None:
        """Those who have no pawn try each way out."""
        for who in OUTSIDERS:
            for action in ("claim", "request_unlock", "withdraw_lock"):
                self.do_if_refused(action, who)

    def withdraw_all(self) -> bool:
        """Time passes, and everyone takes out what the contracts themselves say is theirs."""
        self.unblock_wallets()
        self.catch_up()
        self.raid()
        for who, agent in self._shown_agents():
            if agent.locked and not agent.unlock_at:
                self.do("request_unlock", who)
        self.wait_until(max(self.game.now + UNLOCK_WAIT, self.season_end))
        self.finalize()
        self.sweep()

        owed = [(who, a) for who, a in self._shown_agents() if a.locked or a.claimable]
        self.random.shuffle(owed)
        for who, agent in owed:
            if agent.claimable:
                self.do("claim", who)
            if agent.locked:
                self.do("withdraw_lock", who)
        if self._shown_debt_to_platform():
            self.do("pay_platform", STRANGER)
        left = any(agent.locked or agent.claimable for _, agent in self._shown_agents())
        return bool(owed) and not (left or self._shown_debt_to_platform())

    def _shown_agents(self) -> list[tuple[str, Row]]:
        agents = self.state().rows("agentSnapshot").values()
        wallets = self.world.actors.values()
        return [(self.name(each.wallet), each) for each in agents if each.wallet in wallets]

    def _shown_debt_to_platform(self) -> int:
        return int(self.state().row("boardSnapshot").platform_owed)
