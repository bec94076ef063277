"""The cases of the induction: the initial state, each action, a day's closing, and time."""

from collections.abc import Iterator
from typing import Any

from referee.invariants.proving.logic import all_of
from referee.invariants.proving.scene import Scene
from referee.invariants.proving.stand_ins import replaced
from referee.invariants.proving.theorem import Claim
from referee.invariants.stockboard import step_claims
from referee.invariants.stockboard.any_call import CALLERS, any_arguments
from referee.invariants.stockboard.any_state import (
    PLATFORM,
    PLAYER,
    QUOTE,
    STRANGER,
    TOKEN,
    any_game,
    any_rates,
)
from referee.invariants.stockboard.state_invariants import (
    SAVED_ROLLS,
    TOKENS,
    assume_invariants,
    invariants,
    spare_quote,
    spare_tokens,
)
from referee.invariants.stockboard.step_claims import Step
from referee.invariants.stockboard.summaries import summarised
from referee.spec.model import DAY
from referee.spec.stockboard import saved_rolls, tickets, upkeep
from referee.spec.stockboard.actions import ACTIONS
from referee.spec.stockboard.parameters import SEASON_DAYS, TOKEN_FEED, Conventions
from referee.spec.stockboard.state import Game

BOUNDS = (
    "A call finds 0 or 1 days waiting, or up to 3 for `advance` and `claim`. A longer catch-up is "
    "one day's closing repeated, which is a step of its own with up to 14 days waiting. The "
    "plan of a catch-up is checked for every length, to one past the limit. Anyone "
    "may resolve a roll, and the wallet with no pawn stands for all."
)
# Their guards and effects read the plans of several days.
_LONGEST_WAIT = {"advance": 3, "claim": 3}


def initial_state(conventions: Conventions, scene: Scene) -> Iterator[Claim]:
    genesis = scene.integer("genesis")
    game = Game(
        token=TOKEN,
        quote=QUOTE,
        platform=PLATFORM,
        conventions=conventions,
        genesis=genesis,
        now=genesis + scene.integer("second of the day", 0, DAY - 1),
        block=scene.integer("block"),
        prices=any_rates(scene),
    )
    scene.assume(game.prices[TOKEN_FEED].value > 0)
    tickets.launch(game)
    empty = all_of(spare(game) == 0 for spare in (spare_quote, spare_tokens))
    yield Claim("there is no pawn and no season", not game.pawns and not game.seasons)
    yield Claim("the vault holds what it owes", empty, TOKENS)
    yield from invariants(game)


def time_passes(conventions: Conventions, scene: Scene) -> Iterator[Claim]:
    before, after = _twins(scene, conventions, days_waiting=scene.integer("days waiting"))
    after.now += scene.integer("seconds passed")
    after.block += scene.integer("blocks passed")
    yield from _claims(Step("", STRANGER, {}, before, after, closes_days=False))


def one_day_closes(conventions: Conventions, scene: Scene) -> Iterator[Claim]:
    waiting = scene.integer("days waiting", 1, SEASON_DAYS)
    before, after = _twins(scene, conventions, days_waiting=waiting)
    with summarised(scene, conventions):
        # The summary stands in under the name by which the upkeep calls it.
        closing = vars(upkeep)["plan_closing"](after, after.open_day, after.reserve)
        plan = upkeep.Upkeep(
            [closing], False, tickets.Tickets(after.roll_ticket, after.shop_ticket)
        )
        upkeep.do_upkeep(after, scene.call("upkeep", STRANGER), plan)
    yield from _claims(Step("", STRANGER, {}, before, after, closes_days=True))


def catching_up(conventions: Conventions, scene: Scene) -> Iterator[Claim]:
    """That a catch-up of any length is `one_day_closes` repeated."""
    waiting = scene.choice("days waiting", range(conventions.days_per_upkeep + 2))
    game, asked = any_game(scene, conventions), []
    game.now += waiting * DAY
    with summarised(scene, conventions):
        any_closing = vars(upkeep)["plan_closing"]

        def noted(game: Game, day: int, reserve: int) -> Any:
            asked.append((day, reserve))
            return any_closing(game, day, reserve)

        with replaced(upkeep, plan_closing=noted):
            closings = upkeep.plan_upkeep(game).closings
    due = min(waiting, conventions.days_per_upkeep)
    yield Claim("each waiting day is planned, up to the limit", len(closings) == len(asked) == due)
    left = game.reserve
    for offset, (closing, (day, reserve)) in enumerate(zip(closings, asked, strict=False)):
        yield Claim("days close in order", day == game.open_day + offset)
        yield Claim("each day starts from what the day before left", reserve == left)
        left -= closing.to_pawns + closing.to_season


def one_call(name: str, conventions: Conventions, scene: Scene) -> Iterator[Claim]:
    sender = STRANGER if name == "resolve" else scene.choice("caller", CALLERS)
    waiting = scene.choice("days waiting", range(_LONGEST_WAIT.get(name, 1) + 1))
    ranked = scene.choice("entrants ranked", (0, 1)) if name == "finalize_season" else 0
    before, after = _twins(scene, conventions, days_waiting=waiting, ranked=ranked)
    arguments = any_arguments(scene, ACTIONS[name], conventions)
    with summarised(scene, conventions):
        scene.perform(ACTIONS[name], after, sender, **arguments)
    yield from _claims(Step(name, sender, arguments, before, after, closes_days=waiting > 0))


def rolls_as_shown(conventions: Conventions, scene: Scene) -> Iterator[Claim]:
    """The invariant is about the stored count. This ties it to the one with the refills since."""
    game = any_game(scene, conventions)
    assume_invariants(scene, game)
    saved = saved_rolls.bucket_of(game, game.player(PLAYER)).saved
    yield Claim("refills stop at 3", saved <= 3, SAVED_ROLLS)


def _twins(scene: Scene, conventions: Conventions, **shape: Any) -> tuple[Game, Game]:
    """Two copies of any state that satisfies the invariants."""
    shape["under_way"] = scene.choice("the season has a record", (True, False))
    before = any_game(scene, conventions, **shape)
    assume_invariants(scene, before)
    return before, any_game(scene, conventions, **shape)


def _claims(step: Step) -> Iterator[Claim]:
    yield from invariants(step.after)
    yield from step_claims.claims(step)
