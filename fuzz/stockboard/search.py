"""Stockboard's scenarios, with the choices that Hypothesis draws for each."""

from hypothesis import strategies as st

from referee.extending import Scenario, Search, Spec
from referee.fuzz.stockboard import scenarios as s
from referee.fuzz.stockboard import targeted_board, targeted_money, targeted_shares
from referee.fuzz.stockboard.long_games import LONG_GAMES
from referee.fuzz.stockboard.moves import Moves
from referee.fuzz.stockboard.shortcuts import shortcuts
from referee.fuzz.stockboard.weaknesses import WEAKNESSES
from referee.fuzz.stockboard.world import PLAYERS, TOKENS
from referee.spec.stockboard.money.outside import RECIPIENTS
from referee.spec.stockboard.parameters import CARDS, ITEMS, LUCKS, SQUARES


def search(spec: Spec) -> Search:
    players = st.sampled_from(PLAYERS)
    squares, cards, lucks, items = (
        st.integers(0, n - 1) for n in (SQUARES, CARDS, LUCKS, len(ITEMS))
    )
    return Search(
        handler=Moves,
        opening=Scenario(s.opening, st.integers(2, len(PLAYERS))),
        scenarios=[
            Scenario(s.a_turn),
            Scenario(s.visit, players, squares, cards, lucks),
            Scenario(s.round_of_turns, st.integers(2, 8), st.integers(1, 3)),
            Scenario(s.rolls_in_one_block, st.integers(2, 6)),
            Scenario(s.interrupted_roll, players, st.sampled_from(s.LATENESS), st.booleans()),
            Scenario(s.shopping, players, items),
            Scenario(s.next_morning, st.sampled_from((1, 1, 1, 2, 5))),
            Scenario(s.locking, players),
            Scenario(s.gift, st.sampled_from(list(TOKENS)), st.sampled_from(list(RECIPIENTS))),
            Scenario(s.turn_of_season, st.sampled_from((0, 0, 0, 1, 14, 70))),
            Scenario(s.probe, st.sampled_from(s.GAME_ACTIONS)),
            Scenario(s.solved_limits, players),
            Scenario(s.absent_landlords, st.integers(2, 9)),
        ],
        targeted=(*targeted_board.TARGETED, *targeted_shares.TARGETED, *targeted_money.TARGETED),
        long_games=LONG_GAMES,
        rules_per_game=140,
        default_calls={"revm": 60_000, "py-evm": 10_000},
        weaknesses=WEAKNESSES,
        shortcuts=shortcuts,
    )
