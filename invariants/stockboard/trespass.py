"""Whether a call of which nothing is known reached the pot, the rewards or the locks.

Earlier answers may be stale, so the views are held against the state rebuilt up to the call. Of the
call's own events only the upkeep is believed, which anyone can cause, and only within its bounds.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from referee.extending import Key, Monitor, Observed, Row
from referee.invariants.stockboard.events import Event
from referee.invariants.stockboard.projection import Projection
from referee.invariants.stockboard.reader import RebuiltReader
from referee.invariants.stockboard.rebuilt import Pawn
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import (
    ACTIVE_PERCENT,
    LANDLORDS_PERCENT,
    LOCK_WAIT,
    PLATFORM_PERCENT,
    RELEASE_PERCENT,
    SEASON_PERCENT,
    UNLOCK_WAIT,
)
from referee.spec.stockboard.state import DEAD

_UPKEEP = {
    *("DayClosed", "TicketPriceSet", "TaxCollected"),
    *("PageRanked", "PrizeAwarded", "SeasonFinalized"),
}
_PLAY = {"Joined", "Moved", "HoldingChanged", "Built", "Renewed"}
_BUCKETS = {"landlords": LANDLORDS_PERCENT, "active": ACTIVE_PERCENT, "season": SEASON_PERCENT}
_CLAUSE = clauses.NO_ROLE


@dataclass
class Trespass:
    judge: Monitor
    call: Observed
    token: int
    quote: int

    def follow_upkeep(self, state: Projection, events: Sequence[Event]) -> None:
        names = Counter(event.name for event in events)
        priced, closed = names["TicketPriceSet"], names["DayClosed"]
        self.judge.at_most(_CLAUSE, "the times that tickets are priced", priced, closed)
        for event in events:
            if event.name in _UPKEEP:
                self._bound(state, event)
                state.apply(event._replace(seq=state.seq + 1), self.call.now)

    def pot_is_whole(self, state: Projection, board: Row) -> None:
        quote, platform = self.quote, self.judge.accounts.owner
        self.judge.at_least(_CLAUSE, "the reserve", board.reserve, state.reserve, quote)
        self.judge.at_least(_CLAUSE, "the season pools", board.season_pools, state.pools, quote)
        paid = self.call.moved.get((quote, platform), 0)
        claimable = sum(pawn.claimable for pawn in state.pawns.values())
        self.judge.at_most(_CLAUSE, "the sum of all rewards", claimable, state.rewards_owed, quote)
        subject = "what the platform is owed or was paid"
        self.judge.equal(_CLAUSE, subject, board.platform_owed + paid, state.platform_owed, quote)

    def pawns_are_whole(
        self, due: RebuiltReader, agents: Mapping[Key, Row], events: Sequence[Event]
    ) -> None:
        played = any(event.name in _PLAY for event in events)
        for (number,), agent in agents.items():
            pawn = due.state.pawns.get(number) or Pawn(agent.wallet)
            self.judge.equal(_CLAUSE, f"pawn {number}'s wallet", agent.wallet, pawn.wallet)
            self._funds_are_whole(pawn, agent)
            self._waits_stand(pawn, agent)
            # Scores share out the season pool.
            if not played:
                self.judge.equal(_CLAUSE, f"pawn {number}'s score", agent.score, due.score(number))

    def nobody_else_gains(self, state: Projection | None, vault: int) -> None:
        """Nobody is paid more than the rebuilt state, if there is one, shows as theirs."""
        entitled: Counter[tuple[int, int]] = Counter()
        if state:
            entitled[self.quote, self.judge.accounts.owner] = state.platform_owed
            for pawn in state.pawns.values():
                entitled[self.quote, pawn.wallet] += pawn.claimable
                entitled[self.token, pawn.wallet] += pawn.locked * pawn.may_withdraw(self.call.now)
        for (token, address), gain in sorted(self.call.moved.items()):
            subject = f"the gain of {self.judge.name_of(address)}"
            if address not in (vault, DEAD):
                self.judge.at_most(_CLAUSE, subject, gain, entitled[token, address], token)
            if address not in (vault, self.call.sender):
                self.judge.at_least(_CLAUSE, subject, gain, 0, token)

    def _funds_are_whole(self, pawn: Pawn, agent: Row) -> None:
        """A pawn may be paid what is its own, and the caller may give."""
        for what, token, shown, due in (
            ("reward", self.quote, agent.claimable, pawn.claimable),
            ("lock", self.token, agent.locked, pawn.locked),
        ):
            has = shown + self.call.moved.get((token, pawn.wallet), 0)
            subject = f"{self.judge.name_of(pawn.wallet)}'s {what}, with what the wallet gained"
            self.judge.at_most(_CLAUSE, subject, has, due, token)
            if pawn.wallet != self.call.sender:
                self.judge.at_least(_CLAUSE, subject, has, due, token)

    def _waits_stand(self, pawn: Pawn, agent: Row) -> None:
        """Only its own wallet may change a wait: by clearing it, or by starting it in full."""
        who = self.judge.name_of(pawn.wallet)
        waits = [(f"when {who}'s lock counts from", agent.counts_from, pawn.counts_from, LOCK_WAIT)]
        if agent.locked:
            waits.append((f"when {who} can unlock", agent.unlock_at, pawn.unlock_at, UNLOCK_WAIT))
        for subject, shown, due, wait in waits:
            if shown != due and pawn.wallet != self.call.sender:
                self.judge.equal(_CLAUSE, subject, shown, due)
            elif shown not in (due, 0):
                self.judge.at_least(_CLAUSE, subject, shown, self.call.now + wait)

    def _bound(self, state: Projection, event: Event) -> None:
        fields, at_most, quote = event.fields, self.judge.at_most, self.quote
        if event.name == "DayClosed":
            release = state.reserve * RELEASE_PERCENT // 100
            for bucket, percent in _BUCKETS.items():
                subject = f"day {fields['day']}'s release to the {bucket} bucket"
                at_most(_CLAUSE, subject, fields[f"to_{bucket}"], release * percent // 100, quote)
        elif event.name == "TaxCollected":
            tenth = (fields["to_platform"] + fields["to_reserve"]) * PLATFORM_PERCENT // 100
            at_most(_CLAUSE, "the platform's part", fields["to_platform"], tenth, quote)
        elif event.name == "PrizeAwarded" and (season := state.seasons.get(fields["season"])):
            pool = season.pool + sum(prize for _, _, prize in season.awards)
            weights, rank = state.conventions.prize_weights, fields["rank"]
            share = pool * sum(weights[rank - 1 : rank]) // sum(weights)
            at_most(_CLAUSE, f"the prize for rank {rank}", fields["prize"], share, quote)
