"""Swarmopoly's invariants, beyond those that follow from its debts."""

from collections import defaultdict
from itertools import pairwise

from referee.extending import State, is_zero
from referee.spec.swarmopoly import clauses, seasons
from referee.spec.swarmopoly.declaration import SPEC


@SPEC.invariant(clauses.RESERVE_COVERED, needs="reserve balance")
def reserve_never_exceeds_balance(state: State) -> None:
    for (who,), roll in state.rows("roll").items():
        if not is_zero(roll.reserve):
            balance = state.row("player", who).balance
            state.at_most(f"{state.name(who)}'s reserve", roll.reserve, balance, "IMD")


@SPEC.invariant(clauses.CONSERVATION)
def sponsors_totals_add_up(state: State) -> None:
    """What a tile owes from sponsors is the sum of its sponsorships and awards."""
    parts: defaultdict[int, int] = defaultdict(int)
    for (slot, _), row in state.rows("award").items():
        parts[slot] += row.award
    for (_, slot), row in state.rows("sponsorship").items():
        parts[slot] += row.remaining
    for (slot,), row in state.rows("sponsor_liability").items():
        if not (is_zero(row.owed) and is_zero(parts[slot])):
            subject, token = f"what square {slot} owes from sponsors", state.row("tile", slot).token
            state.sums_to(subject, row.owed, parts[slot], token)


@SPEC.invariant(clauses.TOP_TEN)
def leaderboard_is_the_top_ten(state: State) -> None:
    """The leaders are the ten highest scorers, best first.

    Scores are compared, not names: which way a tie falls is a convention.
    """
    scores: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for (season, who), row in state.rows("score").items():
        scores[season][who] = row.score
    for (season,), row in state.rows("leaders").items():
        named = [each for each in row.leaders if each]
        state.equal(
            f"the number of different leaders of season {season}", len({*named}), len(named)
        )
        ranked = [scores[season].pop(each, 0) for each in row.leaders]
        for rank, (score, below) in enumerate(pairwise([*ranked, 0]), 1):
            if is_zero(row.leaders[rank - 1]) and is_zero(score) and is_zero(below):
                continue
            subject = f"the score in rank {rank} of season {season}"
            state.at_least(subject, score, below, "IMD")
            if row.leaders[rank - 1]:
                state.at_least(subject, score, 1, "IMD")
        subject = f"the score in rank {len(ranked)} of season {season}"
        for score in scores[season].values():
            state.at_least(subject, ranked[-1], score, "IMD")


@SPEC.invariant(clauses.PRIZE_CAP, after=[seasons.finalize], needs="prize pot")
def prizes_take_at_most_60_percent(before: State, after: State) -> None:
    new, old = (sum(row.prize for row in e.rows("prize").values()) for e in (after, before))
    after.at_most("the season's prizes", new - old, before.row("pot").pot * 60 // 100, "IMD")
