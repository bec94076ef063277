"""The daily release of the reserve, and who has a part in it."""

from typing import NamedTuple

from referee.extending import Call
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import percent
from referee.spec.stockboard.parameters import (
    ACTIVE_PERCENT,
    LANDLORDS_PERCENT,
    RELEASE_PERCENT,
    SEASON_PERCENT,
)
from referee.spec.stockboard.state import Stockboard, season_of


class Closing(NamedTuple):
    """What closing one day takes from the reserve. `rewards` are by pawn."""

    day: int
    to_landlords: int
    per_roll: int
    rolls: int
    to_season: int
    rewards: dict[int, int]

    @property
    def to_pawns(self) -> int:
        return self.to_landlords + self.per_roll * self.rolls


def split_release(reserve: int) -> tuple[int, int, int]:
    """The landlords' part, the active pawns' and the season's."""
    release = percent(reserve, RELEASE_PERCENT)
    return (
        percent(release, LANDLORDS_PERCENT),
        percent(release, ACTIVE_PERCENT),
        percent(release, SEASON_PERCENT),
    )


def is_eligible(counts_from: int, day_end: int) -> bool:
    """`day_end` is the first second of the next day."""
    return (counts_from != 0) & (counts_from < day_end)


def landlord_reward(to_landlords: int, weight: int, total_weight: int) -> int:
    return to_landlords * weight // total_weight if total_weight > 0 else 0


def plan_closing(game: Stockboard, day: int, reserve: int) -> Closing:
    """Locks are as they were when the day ended, since whatever changes one closes days first."""
    day_end = game.day_start(day + 1)
    played = game.pawns if day == game.open_day else {}
    eligible = {key: pawn for key, pawn in played.items() if is_eligible(pawn.counts_from, day_end)}
    weight = sum(pawn.weight for pawn in eligible.values())
    rolls = sum(pawn.rolls for pawn in eligible.values())

    landlords, active, to_season = split_release(reserve)
    to_landlords = landlords if weight > 0 else 0
    per_roll = active // rolls if rolls > 0 else 0
    rewards = {
        key: landlord_reward(to_landlords, pawn.weight, weight) + per_roll * pawn.rolls
        for key, pawn in eligible.items()
    }
    return Closing(day, to_landlords, per_roll, rolls, to_season, rewards)


def close_day(game: Stockboard, call: Call, closing: Closing) -> None:
    to_active = closing.per_roll * closing.rolls
    call.effect(clauses.RELEASE, closing.to_season, closing=closing)
    call.effect(clauses.LANDLORD_REWARDS, closing.to_landlords, when=closing.to_landlords > 0)
    call.effect(clauses.ACTIVE_REWARDS, to_active, when=to_active > 0)
    call.rounds(clauses.RELEASE_ROUNDING, closing.to_season, dust=2 + closing.rolls)

    season = game.stored_season(season_of(closing.day))
    game.reserve -= closing.to_pawns + closing.to_season
    game.rewards_owed += closing.to_pawns
    season.pool += closing.to_season
    for pawn_id, reward in closing.rewards.items():
        game.pawns[pawn_id].claimable += reward
    for pawn in game.pawns.values():
        pawn.weight = pawn.rolls = 0
    if season_of(closing.day + 1) != season_of(closing.day):
        day_end = game.day_start(closing.day + 1)
        for pawn_id, player in season.players.items():
            player.eligible = is_eligible(game.pawns[pawn_id].counts_from, day_end)
    game.open_day = closing.day + 1
