"""An error in the model is excused only if a faulty contract's value caused it."""

from dataclasses import replace

import pytest

from referee.fuzz.differential.replay import replay
from referee.fuzz.game.trace import Intent
from support.mutants import GAME, Mutant
from support.rebuilt import with_faults

pytestmark = pytest.mark.revm

ONE_TOO_MANY = Mutant("", GAME, "emit Deposited(", "++player[msg.sender].balance; emit Deposited(")
STEPS = [Intent(action, "player 1", {"amount": 5}) for action in ("deposit", "withdraw")]


@pytest.fixture
def replay_with(monkeypatch):
    def run(withdraw):
        subject = with_faults("swarmopoly", [ONE_TOO_MANY])
        actions = subject.game.spec.actions
        broken = replace(actions["withdraw"], run=withdraw)
        monkeypatch.setitem(actions, "withdraw", broken)
        return replay(subject, "revm", {}, STEPS)

    return run


def test_one_that_an_adopted_value_causes_ends_the_game(replay_with):
    outcome = replay_with(lambda game, call, amount: 1 // (game.players[call.sender].balance - 6))

    assert (outcome.took_effect, outcome.divergences[0].action) == ([True], "deposit")


def test_one_that_the_model_has_anyway_is_raised(replay_with):
    with pytest.raises(KeyError):
        replay_with(lambda game, call, amount: game.deeds[amount])
