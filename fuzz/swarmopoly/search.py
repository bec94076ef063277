"""Swarmopoly's scenarios, with the choices that Hypothesis draws for each."""

from hypothesis import strategies as st

from referee.extending import Scenario, Search, Spec
from referee.fuzz.swarmopoly import scenarios as s
from referee.fuzz.swarmopoly.long_games import LONG_GAMES
from referee.fuzz.swarmopoly.moves import Moves
from referee.fuzz.swarmopoly.shortcuts import shortcuts
from referee.fuzz.swarmopoly.targeted import TARGETED
from referee.fuzz.swarmopoly.weaknesses import WEAKNESSES
from referee.fuzz.swarmopoly.world import ACTORS, POOL_NAMES
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.parameters import LOCKS, SQUARES, TIERS


def search(spec: Spec) -> Search:
    actors, actions = st.sampled_from(ACTORS), st.sampled_from(list(spec.actions))
    cards, purses, lateness = map(st.sampled_from, (CARDS, s.PURSES, s.LATENESS))
    return Search(
        handler=Moves,
        opening=Scenario(s.opening, st.integers(2, 12)),
        scenarios=[
            Scenario(s.a_turn),
            Scenario(s.visit, actors, st.integers(0, SQUARES - 1), cards, purses),
            Scenario(s.shop, actors, st.sampled_from(list(LOCKS)), purses),
            Scenario(s.round_of_turns, st.integers(2, len(ACTORS)), st.integers(1, 3)),
            Scenario(s.commit_only, actors, st.integers(2, 12), cards),
            Scenario(s.settle_roll, actors, lateness, lateness),
            Scenario(s.bank, actors),
            Scenario(s.collect, st.sampled_from((-1, 0, 1))),
            Scenario(s.sponsor, actors, st.integers(0, 3)),
            Scenario(Moves.list_lot, st.sampled_from(POOL_NAMES[:6]), st.integers(1, TIERS)),
            Scenario(s.paused_spell, st.booleans(), st.booleans()),
            Scenario(s.turn_of_season, st.booleans(), st.booleans()),
            Scenario(s.probe, actions),
            Scenario(s.solved_limits, actions),
        ],
        targeted=TARGETED,
        long_games=LONG_GAMES,
        rules_per_game=140,
        default_calls={"revm": 80_000, "py-evm": 10_000},
        weaknesses=WEAKNESSES,
        shortcuts=shortcuts,
    )
