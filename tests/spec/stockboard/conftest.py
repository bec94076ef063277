"""A driver for Stockboard's model.

The examples work their numbers out from the rules and state them as literals, in whole coins,
shares and tokens. None of them imports a constant of the model.
"""

from copy import deepcopy
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import pytest

from referee.spec.call import Call, Halted
from referee.spec.stockboard import SPEC, views
from referee.spec.stockboard.money.tickets import launch
from referee.spec.stockboard.parameters import Conventions
from referee.spec.stockboard.state import PAIR, Price, Stockboard

ONE, DAY = 10**18, 86_400
GENESIS = 20_000 * DAY
TOKEN, QUOTE, PLATFORM = 900, 901, 902
ANY_COST = 2**200

# A star marks the words that are in fixed point.
AGENT = (
    "wallet agent_id joined *coins *book *score position landed built saved_rolls next_refill "
    "delay nonce target rebate_armed shop_buys fee_rebates gas_rebates fast_blocks limit_orders "
    "otc_desks passes unjails *locked counts_from unlock_at *claimable"
)
PROPERTY = (
    "*index anchor *sold *earning level drops_at banner_until mult *price *rent *shares "
    "*earning_shares *book *spend"
)
BOARD = (
    "pawns entrants *minted *burned *roll_ticket *shop_ticket *game_burns *dead *circulating "
    "*reserve *pools *rewards_owed *platform_owed *total_locked"
)


def named(layout, words):
    pairs = zip(layout.split(), words, strict=True)
    return SimpleNamespace(
        **{name.lstrip("*"): Fraction(n, ONE) if name[0] == "*" else n for name, n in pairs}
    )


def wei(amount):
    return int(Fraction(amount) * ONE)


class Refused(Exception):
    def __init__(self, call):
        super().__init__(call.action, [refusal.reason for refusal in call.failed])
        self.clauses = {refusal.clause.id.removeprefix("ST-") for refusal in call.failed}


class Actor:
    """A wallet. It has a method for each action, and the words of its `agentSnapshot`."""

    def __init__(self, driver, address):
        self.driver, self.game, self.address = driver, driver.game, address
        for token in (TOKEN, QUOTE):
            self.game.ledger.balances[token, address] = 1_000_000 * ONE

    def __getattr__(self, name):
        if name in SPEC.actions:
            return partial(self.driver.send, name, self.address)
        return getattr(named(AGENT, views.agent_snapshot(self.game, self.pawn)), name)

    @property
    def pawn(self):
        return self.game.pawn_id(self.address)

    @property
    def player(self):
        return self.game.player(self.pawn)

    @property
    def items(self):
        return self.game.pawn(self.pawn).items

    def gained(self, token=TOKEN):
        return Fraction(self.game.ledger.balances[token, self.address], ONE) - 1_000_000

    def at(self, square):
        return named(PROPERTY, views.property_snapshot(self.game, square, self.pawn))

    def refused(self, action, *args, **kwargs):
        """The clauses that refuse an action: none if it goes through."""
        before = self.driver.snapshot()
        try:
            getattr(self, action)(*args, **kwargs)
        except Refused as refusal:
            assert self.driver.snapshot() == before
            return refusal.clauses
        return set()

    def set_coins(self, coins):
        self.player.cash += wei(coins) - wei(self.coins)

    def throw(self, first=1, second=1, card=5, luck=11):
        self.commit()
        self.driver.wait(blocks=3)
        self.resolve(self.pawn, first, second, card, luck)

    def land(self, square, **draws):
        """Arrive by a spare roll, and without a salary."""
        player = self.player
        player.position, player.saved_rolls = square - 2, max(player.saved_rolls, 1)
        self.throw(**draws)

    def buy(self, square, count, *, limit_order=False, otc_desk=False, max_cost=ANY_COST):
        self.buy_shares(square, count, max_cost, limit_order, otc_desk)

    def stand(self, square):
        """Be there as if just landed, with no rent paid and no roll counted."""
        self.player.position, self.player.landed, self.player.built = square, True, False

    def acquire(self, square, count):
        self.stand(square)
        self.buy(square, count)

    def sell(self, square, shares=None, *, exchange_pass=False, min_proceeds=0):
        shares = self.at(square).shares if shares is None else shares
        self.sell_shares(square, wei(shares), min_proceeds, exchange_pass)

    def develop(self, square, levels):
        """Build, and keep no share, so that the root in the rent stays 1."""
        self.acquire(square, 1)
        for _ in range(levels):
            self.stand(square)
            self.build(square)
        self.sell(square)

    def change(self, action, *args, **kwargs):
        """What an action does to the pawn's coins."""
        before = self.coins
        getattr(self, action)(*args, **kwargs)
        return self.coins - before


class Driver:
    """The quote stock is worth 1 BNB and a token 0.000001, so tickets start at 2 and 10."""

    def __init__(self, **conventions):
        self.game = game = Stockboard(
            token=TOKEN,
            quote=QUOTE,
            platform=PLATFORM,
            conventions=Conventions(**conventions),
            genesis=GENESIS,
            now=GENESIS,
            block=1,
            token_supply=10**9 * ONE,
        )
        game.ledger.balances[TOKEN, PAIR] = game.ledger.balances[QUOTE, PAIR] = 10**8 * ONE
        self.rates()
        launch(game)
        self.stranger = Actor(self, 99)

    def rates(self, quote=ONE, token=10**12):
        self.game.prices.update(
            {100: Price(quote, self.game.now), 101: Price(token, self.game.now)}
        )

    def enter(self, *, locked=False, join=True):
        actor = Actor(self, 100 + len(self.game.pawns))
        actor.give_agent_id(actor.address)
        actor.register(actor.address)
        if join:
            actor.join()
        if locked:
            actor.lock(10_000 * ONE)
        return actor

    def send(self, action, sender, *args, **kwargs):
        call = Call(action, sender)
        try:
            return SPEC.actions[action].run(self.game, call, *args, **kwargs)
        except Halted:
            raise Refused(call) from None

    def wait(self, seconds=0, *, days=0, blocks=0):
        self.game.now += seconds + days * DAY
        self.game.block += blocks

    def next_day(self, days=1, **rates):
        self.wait(days=days)
        self.rates(**rates)
        self.stranger.advance()

    def fund(self, reserve):
        """Collect revenue of which `reserve` is the pot's nine tenths."""
        self.stranger.donate(QUOTE, "vault", wei(Fraction(reserve) / 9 * 10))
        self.stranger.advance()

    def index(self, square, price):
        self.stranger.set_price(square, price, self.game.now, False)
        self.stranger.update_index(square)
        return self.stranger.at(square).index

    def finalize(self):
        """Gives the number of calls that it took."""
        calls, before = 0, self.game.finalized
        while self.game.finalized == before:
            self.stranger.finalize_season()
            calls += 1
        return calls

    def top(self, season=1):
        """(pawn, score, prize) for each rank taken."""
        words = views.season_top(self.game, season)
        rows = zip(words[4:54], words[54:104], words[104:], strict=True)
        return [(pawn, Fraction(s, ONE), Fraction(p, ONE)) for pawn, s, p in rows if pawn]

    @property
    def board(self):
        return named(BOARD, views.board_snapshot(self.game))

    def snapshot(self):
        balances = {key: n for key, n in self.game.ledger.balances.items() if n}
        return deepcopy({**vars(self.game), "ledger": balances, "conventions": None})


@pytest.fixture
def new_driver():
    return Driver


@pytest.fixture
def driver():
    return Driver()


@pytest.fixture
def alice(driver):
    return driver.enter()


@pytest.fixture
def bob(driver, alice):
    return driver.enter()


@pytest.fixture
def carol(driver, bob):
    return driver.enter()
