"""Stockboard's state machine. Each rule plays one scenario, which may be many calls."""

from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from referee.fuzz.search.machine import SALT, Machine
from referee.fuzz.stockboard import scenarios, targeted_board, targeted_money, targeted_shares
from referee.fuzz.stockboard.long_games import LONG_GAMES
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.world import PLAYERS
from referee.spec.stockboard.parameters import CARDS, ITEMS, LUCKS, SQUARES

TARGETED = (*targeted_board.TARGETED, *targeted_shares.TARGETED, *targeted_money.TARGETED)

players = st.sampled_from(PLAYERS)
actions = st.sampled_from(scenarios.GAME_ACTIONS)


class StockboardMachine(Machine[Moves]):
    handler_type = Moves
    targeted = TARGETED
    long_games = LONG_GAMES

    @initialize(salt=SALT, lockers=st.integers(2, len(PLAYERS)))
    def opening(self, salt: int, lockers: int) -> None:
        self.deploy()
        self.play(salt, scenarios.opening, lockers)

    @rule(salt=SALT)
    def a_turn(self, salt: int) -> None:
        self.play(salt, scenarios.a_turn)

    @rule(
        salt=SALT,
        who=players,
        square=st.integers(0, SQUARES - 1),
        card=st.integers(0, CARDS - 1),
        luck=st.integers(0, LUCKS - 1),
    )
    def visit(self, salt: int, who: str, square: int, card: int, luck: int) -> None:
        self.play(salt, scenarios.visit, who, square, card, luck)

    @rule(salt=SALT, count=st.integers(2, 8), laps=st.integers(1, 3))
    def round_of_turns(self, salt: int, count: int, laps: int) -> None:
        self.play(salt, scenarios.round_of_turns, count, laps)

    @rule(salt=SALT, count=st.integers(2, 6))
    def rolls_in_one_block(self, salt: int, count: int) -> None:
        self.play(salt, scenarios.rolls_in_one_block, count)

    @rule(salt=SALT, who=players, late=st.sampled_from(scenarios.LATENESS), overnight=st.booleans())
    def interrupted_roll(self, salt: int, who: str, late: int | None, overnight: bool) -> None:
        self.play(salt, scenarios.interrupted_roll, who, late, overnight)

    @rule(salt=SALT, who=players, item=st.integers(0, len(ITEMS) - 1))
    def shopping(self, salt: int, who: str, item: int) -> None:
        self.play(salt, scenarios.shopping, who, item)

    @rule(salt=SALT, days=st.sampled_from((1, 1, 1, 2, 5)))
    def next_morning(self, salt: int, days: int) -> None:
        self.play(salt, scenarios.next_morning, days)

    @rule(salt=SALT, who=players)
    def locking(self, salt: int, who: str) -> None:
        self.play(salt, scenarios.locking, who)

    @rule(salt=SALT, gift=st.sampled_from(scenarios.GIFTS))
    def gift(self, salt: int, gift: tuple[str, str]) -> None:
        self.play(salt, scenarios.gift, *gift)

    @rule(salt=SALT, idle_days=st.sampled_from((0, 0, 0, 1, 14, 70)))
    def turn_of_season(self, salt: int, idle_days: int) -> None:
        self.play(salt, scenarios.turn_of_season, idle_days)

    @rule(salt=SALT, action=actions)
    def probe(self, salt: int, action: str) -> None:
        self.play(salt, scenarios.probe, action)

    @rule(salt=SALT, who=players)
    def solved_limits(self, salt: int, who: str) -> None:
        self.play(salt, scenarios.solved_limits, who)

    @rule(salt=SALT, days=st.integers(2, 9))
    def absent_landlords(self, salt: int, days: int) -> None:
        self.play(salt, scenarios.absent_landlords, days)

    @rule(salt=SALT, scenario=st.integers(0, len(TARGETED) - 1))
    def scenario(self, salt: int, scenario: int) -> None:
        self.play(salt, TARGETED[scenario].play)
