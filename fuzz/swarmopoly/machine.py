"""Swarmopoly's state machine. Each rule plays one scenario, which may be many calls."""

from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from referee.fuzz.search.machine import SALT, Machine
from referee.fuzz.swarmopoly import scenarios
from referee.fuzz.swarmopoly.long_games import LONG_GAMES
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.targeted import TARGETED
from referee.fuzz.swarmopoly.world import ACTORS, POOL_NAMES
from referee.spec.swarmopoly.actions import ACTIONS
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.parameters import LOCKS, SQUARES, TIERS

actors = st.sampled_from(ACTORS)
cards = st.sampled_from(CARDS)
purses = st.sampled_from(scenarios.PURSES)


class SwarmopolyMachine(Machine[Moves]):
    handler_type = Moves
    targeted = TARGETED
    long_games = LONG_GAMES

    @initialize(salt=SALT, tiles=st.integers(2, 12))
    def opening(self, salt: int, tiles: int) -> None:
        self.deploy()
        self.play(salt, scenarios.opening, tiles)

    @rule(salt=SALT)
    def a_turn(self, salt: int) -> None:
        self.play(salt, scenarios.a_turn)

    @rule(salt=SALT, who=actors, square=st.integers(0, SQUARES - 1), card=cards, purse=purses)
    def visit(self, salt: int, who: str, square: int, card: str, purse: str) -> None:
        self.play(salt, scenarios.visit, who, square, card, purse)

    @rule(salt=SALT, who=actors, lock_days=st.sampled_from(list(LOCKS)), purse=purses)
    def shop(self, salt: int, who: str, lock_days: int, purse: str) -> None:
        self.play(salt, scenarios.shop, who, lock_days, purse)

    @rule(salt=SALT, players=st.integers(2, len(ACTORS)), laps=st.integers(1, 3))
    def round_of_turns(self, salt: int, players: int, laps: int) -> None:
        self.play(salt, scenarios.round_of_turns, players, laps)

    @rule(salt=SALT, who=actors, total=st.integers(2, 12), card=cards)
    def commit_only(self, salt: int, who: str, total: int, card: str) -> None:
        self.play(salt, scenarios.commit_only, who, total, card)

    @rule(
        salt=SALT,
        who=actors,
        seconds_late=st.sampled_from(scenarios.LATENESS),
        blocks_late=st.sampled_from(scenarios.LATENESS),
    )
    def settle_roll(
        self, salt: int, who: str, seconds_late: int | None, blocks_late: int | None
    ) -> None:
        self.play(salt, scenarios.settle_roll, who, seconds_late, blocks_late)

    @rule(salt=SALT, who=actors)
    def bank(self, salt: int, who: str) -> None:
        self.play(salt, scenarios.bank, who)

    @rule(salt=SALT, early=st.sampled_from((-1, 0, 1)))
    def collect(self, salt: int, early: int) -> None:
        self.play(salt, scenarios.collect, early)

    @rule(salt=SALT, who=actors, landings=st.integers(0, 3))
    def sponsor(self, salt: int, who: str, landings: int) -> None:
        self.play(salt, scenarios.sponsor, who, landings)

    @rule(salt=SALT, pool=st.sampled_from(POOL_NAMES[:6]), tier=st.integers(1, TIERS))
    def list_tile(self, salt: int, pool: str, tier: int) -> None:
        self.play(salt, Moves.list_lot, pool, tier)

    @rule(salt=SALT, rolls=st.booleans(), buys=st.booleans())
    def pause(self, salt: int, rolls: bool, buys: bool) -> None:
        self.play(salt, scenarios.paused_spell, rolls, buys)

    @rule(salt=SALT, new_parameters=st.booleans(), short=st.booleans())
    def turn_of_season(self, salt: int, new_parameters: bool, short: bool) -> None:
        self.play(salt, scenarios.turn_of_season, new_parameters, short)

    @rule(salt=SALT, action=st.sampled_from(list(ACTIONS)))
    def probe(self, salt: int, action: str) -> None:
        self.play(salt, scenarios.probe, action)

    @rule(salt=SALT, action=st.sampled_from(list(ACTIONS)))
    def solved_limits(self, salt: int, action: str) -> None:
        self.play(salt, scenarios.solved_limits, action)

    @rule(salt=SALT, scenario=st.integers(0, len(TARGETED) - 1))
    def scenario(self, salt: int, scenario: int) -> None:
        self.play(salt, TARGETED[scenario].play)
