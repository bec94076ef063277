"""The induction: the start, each action, a day's closing, and time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from referee.extending import DAY, Inputs, Kind, Obligation, all_of, replaced
from referee.invariants.stockboard.proofs.any_state import (
    AGENT_ID,
    IDLER,
    PLATFORM,
    PLAYER,
    QUOTE,
    STRANGER,
    TOKEN,
    any_game,
    any_rates,
    squares,
)
from referee.invariants.stockboard.proofs.state_invariants import (
    SAVED_ROLLS,
    TOKENS,
    any_sound_game,
    spare_quote,
    spare_tokens,
)
from referee.invariants.stockboard.proofs.step_claims import GameStep
from referee.invariants.stockboard.proofs.summaries import summarised
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.money import tickets, upkeep
from referee.spec.stockboard.parameters import (
    CARDS,
    ITEMS,
    LUCKS,
    SEASON_DAYS,
    TOKEN_FEED,
    Conventions,
)
from referee.spec.stockboard.play import saved_rolls
from referee.spec.stockboard.state import Stockboard

BOUNDS = (
    "A call finds 0 or 1 days waiting, or up to 3 for `advance` and `claim`. A longer catch-up is "
    "one day's closing repeated, which is a step of its own with up to 14 days waiting. The "
    "plan of a catch-up is checked for every length, to one past the limit. Anyone "
    "may resolve a roll, and the wallet with no pawn stands for all. Time passes "
    "by up to 14 days at once, and a longer wait is that repeated."
)
# Their guards and effects read the plans of several days.
_LONGEST_WAIT = {"advance": 3, "claim": 3}
_CALLERS = (PLAYER, IDLER, STRANGER)
_START = 0


def new_game(conventions: Conventions, inputs: Inputs) -> Stockboard:
    genesis = inputs.integer("genesis")
    game = Stockboard(
        token=TOKEN,
        quote=QUOTE,
        platform=PLATFORM,
        conventions=conventions,
        genesis=genesis,
        now=genesis + inputs.integer("second of the day", 0, DAY - 1),
        block=inputs.integer("block"),
        prices=any_rates(inputs),
    )
    inputs.assume(game.prices[TOKEN_FEED].value > 0)
    tickets.launch(game)
    return game


def initial_claims(game: Stockboard) -> Iterator[Obligation]:
    empty = all_of(spare(game) == 0 for spare in (spare_quote, spare_tokens))
    yield Obligation("there is no pawn and no season", not game.pawns and not game.seasons)
    yield Obligation("the vault holds what it owes", empty, TOKENS)


def _time_passes(conventions: Conventions, inputs: Inputs) -> GameStep:
    twins = _twins(inputs, conventions, days_waiting=inputs.integer("days waiting"))
    return GameStep(*twins).wait(inputs, SEASON_DAYS * DAY)


def _one_day_closes(conventions: Conventions, inputs: Inputs) -> GameStep:
    waiting = inputs.integer("days waiting", 1, SEASON_DAYS)
    before, after = _twins(inputs, conventions, days_waiting=waiting)
    with summarised(inputs, conventions):
        # The summary stands in under the name by which the upkeep calls it.
        closing = vars(upkeep)["plan_closing"](after, after.open_day, after.reserve)
        plan = upkeep.Upkeep(
            [closing], False, tickets.Tickets(after.roll_ticket, after.shop_ticket)
        )
        upkeep.do_upkeep(after, inputs.call("upkeep", STRANGER), plan)
    return GameStep(before, after, closes_days=True)


def catching_up(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    """That a catch-up of any length is `_one_day_closes` repeated."""
    waiting = inputs.choice("days waiting", range(conventions.days_per_upkeep + 2))
    game, asked = any_game(inputs, conventions), []
    game.now += waiting * DAY
    with summarised(inputs, conventions):
        any_closing = vars(upkeep)["plan_closing"]

        def noted(game: Stockboard, day: int, reserve: int) -> Any:
            asked.append((day, reserve))
            return any_closing(game, day, reserve)

        with replaced(upkeep, plan_closing=noted):
            closings = upkeep.plan_upkeep(game).closings
    due = min(waiting, conventions.days_per_upkeep)
    yield Obligation(
        "each waiting day is planned, up to the limit", len(closings) == len(asked) == due
    )
    left = game.reserve
    for offset, (closing, (day, reserve)) in enumerate(zip(closings, asked, strict=False)):
        yield Obligation("days close in order", day == game.open_day + offset)
        yield Obligation("each day starts from what the day before left", reserve == left)
        left -= closing.to_pawns + closing.to_season


def _one_call(name: str, conventions: Conventions, inputs: Inputs) -> GameStep:
    sender = STRANGER if name == "resolve" else inputs.choice("caller", _CALLERS)
    waiting = inputs.choice("days waiting", range(_LONGEST_WAIT.get(name, 1) + 1))
    ranked = inputs.choice("entrants ranked", (0, 1)) if name == "finalize_season" else 0
    twins = _twins(inputs, conventions, days_waiting=waiting, ranked=ranked)
    step = GameStep(*twins, closes_days=waiting > 0)
    # Keys take each kind of value that the state has, and one that it lacks.
    values: dict[str, Any] = {
        "square": (*squares(conventions), _START),
        "pawn": _CALLERS,
        "item": range(len(ITEMS) + 1),
        "agent_id": (PLAYER, AGENT_ID, AGENT_ID + 1),
        "feed": (*squares(conventions), TOKEN_FEED),
        "token": (TOKEN, QUOTE),
        **dict.fromkeys(("first_die", "second_die"), Kind(least=1, most=6)),
        "card": Kind(most=CARDS - 1),
        "luck": Kind(most=LUCKS - 1),
    }
    with summarised(inputs, conventions):
        return step.call(inputs, SPEC.actions[name], sender, values)


def rolls_as_shown(conventions: Conventions, inputs: Inputs) -> Iterator[Obligation]:
    """The invariant is about the stored count. This ties it to the one with the refills since."""
    game = any_sound_game(inputs, conventions)
    saved = saved_rolls.bucket_of(game, game.player(PLAYER)).saved
    yield Obligation("refills stop at 3", saved <= 3, SAVED_ROLLS)


def _twins(inputs: Inputs, conventions: Conventions, **shape: Any) -> tuple[Stockboard, Stockboard]:
    """Two copies of any state that satisfies the invariants."""
    shape["under_way"] = inputs.choice("the season has a record", (True, False))
    return any_sound_game(inputs, conventions, **shape), any_game(inputs, conventions, **shape)


# The longest come first, so that no worker is left with one at the end.
_NAMES = sorted(SPEC.actions, key=lambda name: name not in ("resolve", "sell_shares", "buy_shares"))
STEPS: dict[str, Callable[[Conventions, Inputs], GameStep]] = {
    **{name: partial(_one_call, name) for name in _NAMES},
    "a day closes": _one_day_closes,
    "time passes": _time_passes,
}
