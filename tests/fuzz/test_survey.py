from dataclasses import dataclass, field

from referee.fuzz.game.survey import Guard, survey
from referee.spec.actions import Action
from referee.spec.clauses import Refusal, Rulebook
from referee.spec.model import Model

PLAY = Rulebook("T").published("PLAY", "1.1", "Anyone may play.")
ALWAYS, LATE, DEEP, LISTED, STRICT = (Refusal(PLAY, each) for each in "abcde")


@dataclass(frozen=True)
class Conventions:
    strict: bool = False


@dataclass(kw_only=True)
class Game(Model):
    conventions: Conventions
    round: int = 0
    stakes: dict = field(default_factory=dict)

    @property
    def is_strict(self):
        return self.conventions.strict


def play(game, call, amount):
    call.require(amount > 0, ALWAYS)
    if game.round > 3:
        call.at_most(amount, 10, LATE)
        if not game.stakes.get(call.sender) and amount == 7:
            call.require(game.now > 5, DEEP)
    for stake in game.stakes.values():
        call.require(stake != amount, LISTED)
    if game.is_strict:
        call.require(amount % 2 == 0, STRICT)
    call.admit(PLAY)


def stated(conventions):
    return set(survey(Action(play, 0, ()), Game(conventions=conventions), conventions))


def test_guards_under_branches_on_the_state_are_listed():
    plain = {Guard(each, is_limit=False) for each in (ALWAYS, DEEP, LISTED)}

    assert stated(Conventions()) == {*plain, Guard(LATE, is_limit=True), PLAY}


def test_a_guard_that_the_conventions_rule_out_is_not():
    assert stated(Conventions(strict=True)) - stated(Conventions()) == {Guard(STRICT, False)}
