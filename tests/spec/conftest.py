"""A driver for Swarmopoly's model.

The examples work their numbers out from the rules and state them as literals. None of them
imports a constant of the model.
"""

from copy import deepcopy
from functools import partial

import pytest

from referee.spec.call import Call, Halted
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import Conventions
from referee.spec.swarmopoly.rent import pending_rent
from referee.spec.swarmopoly.state import GAME, POT, VAULT, Player, Swarmopoly

IMD = 10**18
DAY = 86_400
CURRENCY, TOKEN = 900, 901
CARDS = ("go", "jail", "reward", "tax", "nothing")


class Refused(Exception):
    def __init__(self, call):
        super().__init__(call.action, [refusal.reason for refusal in call.failed])
        self.clauses = {refusal.clause.id.removeprefix("SW-") for refusal in call.failed}


class Actor:
    """An address. It has a method for each action, and the fields of its `Player`."""

    def __init__(self, driver, address):
        self.driver, self.game, self.address = driver, driver.game, address
        for token in (CURRENCY, TOKEN):
            self.game.ledger.balances[token, address] = 1_000_000 * IMD

    def __getattr__(self, name):
        if name in SPEC.actions:
            return partial(self.driver.send, name, self.address)
        return getattr(self.game.players[self.address], name)

    def refused(self, action, *args, **kwargs):
        """The clauses that refuse an action, which must leave the game as it was."""
        before = self.driver.snapshot()
        with pytest.raises(Refused) as refusal:
            getattr(self, action)(*args, **kwargs)
        assert self.driver.snapshot() == before
        return refusal.value.clauses

    def accepted(self, action, *args, **kwargs):
        try:
            getattr(self, action)(*args, **kwargs)
        except Refused:
            return False
        return True

    @property
    def wallet(self):
        """IMD gained since the start; negative if spent."""
        return self.game.ledger.balances[CURRENCY, self.address] - 1_000_000 * IMD

    @property
    def tokens(self):
        """The same for the tiles' token."""
        return self.game.ledger.balances[TOKEN, self.address] - 1_000_000 * IMD

    @property
    def score(self):
        return self.game.current.scores.get(self.address, 0)

    def set_balance(self, amount):
        if amount > self.balance:
            self.deposit(amount - self.balance)
        elif amount < self.balance:
            self.withdraw(self.balance - amount)

    def stand_on(self, square):
        self.game.players[self.address].position = square

    def wait_for_turn(self):
        self.game.now = max(self.game.now, self.next_roll)

    def show(self, first_die=1, second_die=2, card="nothing"):
        self.reveal(True, first_die, second_die, CARDS.index(card))

    def throw(self, first_die, second_die, card="nothing"):
        """A whole turn, as soon as the cooldown allows."""
        self.wait_for_turn()
        self.commit(1)
        self.driver.wait(blocks=2)
        self.show(first_die, second_die, card)

    def land(self, square, card="nothing"):
        """Arrive from two squares back, so only squares 0 and 1 involve GO."""
        self.stand_on((square - 2) % 40)
        self.throw(1, 1, card)

    def buy(self, slot, output=100, lock_days=0, amount=IMD, min_out=1, taken=None):
        taken = amount if taken is None else taken
        return self.buy_deed(slot, amount, min_out, lock_days, taken, output)

    def acquire(self, slot, output=100, lock_days=0):
        self.land(slot)
        return self.buy(slot, output, lock_days)

    def start(self, buy_in=0, duration=365 * DAY, roll_bond=1, max_buy=50 * IMD):
        self.start_season(buy_in, duration, roll_bond, max_buy)

    def configure(self, salary_bps=10, cooldown=72_000, rents=(IMD,) * 8):
        self.set_params(salary_bps, cooldown, rents)

    def list(self, slot, tier=4, **changes):
        """List a tile with a valid pool, but for `changes`. Tier 4 costs 5 IMD by default."""
        pool = Pool(1, TOKEN, 3000, 60, True, True, True, True)
        self.list_tile(slot, pool._replace(**changes), tier)


class Driver:
    """A game that begins at a UTC midnight, with no season yet."""

    currency, token = CURRENCY, TOKEN

    def __init__(self, **conventions):
        self.game = Swarmopoly(
            owner=1,
            currency=CURRENCY,
            conventions=Conventions(**conventions),
            now=20_000 * DAY,
            block=1_000,
        )
        self.owner, self.stranger = Actor(self, 1), Actor(self, 2)
        self.alice, self.bob, self.carol = (Actor(self, address) for address in (11, 12, 13))

    def send(self, action, sender, *args, **kwargs):
        call = self.last_call = Call(action, sender)
        try:
            return SPEC.actions[action].run(self.game, call, *args, **kwargs)
        except Halted:
            raise Refused(call) from None

    def open(self, **terms):
        """Start a season with a pot of 10,000 IMD and three players who have 100 IMD each."""
        self.owner.start(**terms)
        self.set_pot(10_000 * IMD)
        for player in (self.alice, self.bob, self.carol):
            player.join()
            player.deposit(100 * IMD)
        return self

    def newcomer(self, address):
        player = Actor(self, address)
        player.join()
        player.deposit(100 * IMD)
        return player

    def wait(self, seconds=0, blocks=0):
        self.game.now += seconds
        self.game.block += blocks

    def go_to_end(self, offset=0):
        self.game.now = self.game.current.end + offset

    def next_season(self, **terms):
        self.go_to_end()
        self.stranger.finalize()
        self.owner.start(**terms)

    def set_pot(self, amount):
        self.game.ledger.balances[CURRENCY, POT] += amount - self.game.pot
        self.game.pot = amount

    @property
    def pot(self):
        return self.game.pot

    def rent(self, deed):
        return pending_rent(self.game, self.game.deed(deed))

    def held_by(self, contract, token=CURRENCY):
        account = {"game": GAME, "vault": VAULT, "pot": POT}[contract]
        return self.game.ledger.balances[token, account]

    def snapshot(self):
        """All state, without the blanks that merely reading an unknown key leaves behind."""
        state = deepcopy(vars(self.game))
        state["players"] = {who: p for who, p in state["players"].items() if p != Player()}
        ledger = state["ledger"] = vars(state["ledger"])
        ledger["balances"] = {key: held for key, held in ledger["balances"].items() if held}
        return state


@pytest.fixture
def new_driver():
    """Make a driver with no season. Keywords override conventions."""
    return Driver


@pytest.fixture
def driver():
    return Driver().open()


@pytest.fixture
def alice(driver):
    return driver.alice


@pytest.fixture
def bob(driver):
    return driver.bob


@pytest.fixture
def carol(driver):
    return driver.carol


@pytest.fixture
def owner(driver):
    return driver.owner


@pytest.fixture
def stranger(driver):
    """An address that has not joined."""
    return driver.stranger
