"""The daily release of the reserve, and who has a part in it."""

from typing import NamedTuple

from referee.spec.call import Call
from referee.spec.stockboard import clauses
from referee.spec.stockboard.arithmetic import percent
from referee.spec.stockboard.parameters import (
    ACTIVE_PERCENT,
    LANDLORDS_PERCENT,
    RELEASE_PERCENT,
    SEASON_DAYS,
    SEASON_PERCENT,
)
from referee.spec.stockboard.state import Pawn, Stockboard, season_of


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
    _note(game, call, closing)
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


def _note(game: Stockboard, call: Call, closing: Closing) -> None:
    released, to_active = closing.to_season, closing.per_roll * closing.rolls
    all_three = (closing.to_landlords > 0) & (to_active > 0)
    last_day = closing.day % SEASON_DAYS == SEASON_DAYS - 1
    call.effect(clauses.RELEASE, released)
    call.effect(clauses.RELEASE, released, "all three parts", when=all_three)
    call.effect(clauses.RELEASE, released, "a season's last day", when=last_day)
    call.effect(clauses.LANDLORD_REWARDS, closing.to_landlords, when=closing.to_landlords > 0)
    call.effect(clauses.ACTIVE_REWARDS, to_active, when=to_active > 0)
    call.effect(clauses.EMPTY_PARTS, released, "no landlord", when=closing.to_landlords == 0)
    call.effect(clauses.EMPTY_PARTS, released, "no roll", when=closing.rolls == 0)
    call.rounds(clauses.RELEASE_ROUNDING, released, dust=2 + closing.rolls)
    for pawn_id, pawn in game.pawns.items():
        _note_pawn(game, call, closing, pawn, closing.rewards.get(pawn_id, 0))


def _note_pawn(game: Stockboard, call: Call, closing: Closing, pawn: Pawn, reward: int) -> None:
    released, rolled = closing.to_season, pawn.rolls > 0
    early_by = game.day_start(closing.day + 1) - pawn.counts_from
    rent_reward = reward - closing.per_roll * pawn.rolls
    shared = (rent_reward > 0) & (rent_reward < closing.to_landlords)
    unequal = (reward > 0) & (pawn.rolls > 1) & (pawn.rolls < closing.rolls)
    call.effect(clauses.LANDLORD_REWARDS, reward, "several landlords", when=shared)
    call.effect(clauses.ACTIVE_REWARDS, reward, "several rolls and pawns", when=unequal)
    for case, happened in (
        ("counts from the day's last second", rolled & (early_by == 1)),
        ("counts a second too late", rolled & (early_by == 0)),
        ("a roller without a lock", rolled & (pawn.locked == 0)),
        ("a roller who asked to unlock", rolled & (pawn.unlock_at != 0)),
        ("a landlord who does not count", (pawn.weight > 0) & (pawn.counts_from == 0)),
    ):
        call.effect(clauses.ELIGIBILITY, released, case, when=happened)
