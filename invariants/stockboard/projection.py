"""Stockboard's state, rebuilt from its events alone. `reader.py` answers the views from it.

Three words are not rebuilt, because transfers from outside the game change them without an event:
`deadBalance` and `circulating` in `boardSnapshot`, and `uncollectedTax` in `todo`.

Events are taken at their word: nothing here asks whether the rules allowed them.
"""

import re
from collections import Counter, defaultdict
from functools import cache

from referee.extending import DAY
from referee.invariants.stockboard.events import BadEvent, Event
from referee.invariants.stockboard.rebuilt import Holding, Pawn, Season, Seat
from referee.spec.stockboard.parameters import ITEMS, SEASON_DAYS, SQUARES, TOP, Conventions


@cache
def method_for(name: str) -> str:
    """The name of an event or a view, in snake case."""
    return re.sub("(?=[A-Z])", "_", name).lower()


class Gap(BadEvent):
    """An event whose `seq` is not the next."""

    def __init__(self, event: Event, expected: int) -> None:
        super().__init__(f"{event.name} has seq {event.seq}, where {expected} was next")
        self.expected, self.actual = expected, event.seq


class Projection:
    """Takes every event from `seq` 1 on, in order. `genesis` is the time at which day 0 starts."""

    def __init__(self, conventions: Conventions, genesis: int) -> None:
        self.conventions, self.genesis = conventions, genesis
        self.seq = self.open_day = 0
        self.pawns: dict[int, Pawn] = {}
        self.seasons: defaultdict[int, Season] = defaultdict(Season)
        self.oldest_unfinalized = 1
        self.roll_ticket = self.shop_ticket = self.game_burns = 0
        self.reserve = self.rewards_owed = self.platform_owed = 0
        # By pawn, since the last day was closed. Play waits for the closing, so this is one day's.
        self._rolls: Counter[int] = Counter()
        self._weights: Counter[int] = Counter()
        self._now = genesis

    def day_at(self, now: int) -> int:
        return (now - self.genesis) // DAY

    def season_at(self, now: int) -> int:
        return self.day_at(now) // SEASON_DAYS + 1

    @property
    def pools(self) -> int:
        return sum(season.pool for season in self.seasons.values())

    def rent_lost(self, season: int) -> int:
        """The coins that rounding gave to nobody."""
        lost = self.seasons[season].lost_credit if season in self.seasons else 0
        return lost // self.conventions.credit_scale

    def apply(self, event: Event, now: int) -> None:
        """Take an event from a block with time `now`, or raise `BadEvent`."""
        if event.seq != self.seq + 1:
            raise Gap(event, self.seq + 1)
        self._now = now
        getattr(self, method_for(event.name))(**event.fields)
        self.seq = event.seq

    def _pawn(self, pawn: int) -> Pawn:
        if pawn not in self.pawns:
            raise BadEvent(f"pawn {pawn} was never registered")
        return self.pawns[pawn]

    @property
    def _current(self) -> Season:
        return self.seasons[self.season_at(self._now)]

    def _seat(self, pawn: int) -> Seat:
        if (seat := self._current.seats.get(pawn)) is None:
            raise BadEvent(f"pawn {pawn} has not joined this season")
        return seat

    def _registered(self, pawn: int, wallet: int, agent_id: int) -> None:
        if pawn != len(self.pawns) + 1:
            raise BadEvent(f"pawn {pawn} is registered after pawn {len(self.pawns)}")
        self.pawns[pawn] = Pawn(wallet, agent_id)

    def _joined(self, pawn: int, season: int) -> None:
        self._pawn(pawn)
        if season != self.season_at(self._now) or pawn in self._current.seats:
            raise BadEvent(f"pawn {pawn} joins season {season} out of time, or twice")
        self._current.seats[pawn] = Seat()

    def _tickets_burned(self, pawn: int, amount: int) -> None:
        self._pawn(pawn)
        self.game_burns += amount

    def _rolls_changed(self, pawn: int, saved_rolls: int, next_refill: int, delay: int) -> None:
        seat = self._seat(pawn)
        seat.saved_rolls, seat.next_refill, seat.delay = saved_rolls, next_refill, delay

    def _committed(self, pawn: int, nonce: int, target: int) -> None:
        seat, record = self._seat(pawn), self._pawn(pawn)
        seat.landed = seat.built = False
        record.nonce, record.target, record.committed_in = nonce, target, self.season_at(self._now)

    def _voided(self, pawn: int, nonce: int) -> None:
        record = self._pawn(pawn)
        if nonce != record.nonce:
            raise BadEvent(f"pawn {pawn}'s roll {nonce} is voided, but its last is {record.nonce}")
        record.target = 0

    def _moved(self, pawn: int, first_die: int, second_die: int, square: int) -> None:
        seat = self._seat(pawn)
        if square != (seat.position + first_die + second_die) % SQUARES:
            raise BadEvent(f"pawn {pawn}'s dice do not lead from {seat.position} to {square}")
        seat.position, seat.landed = square, True
        self._pawn(pawn).target = 0
        self._rolls[pawn] += 1

    def _coins_changed(self, pawn: int, reason: int, minted: int, burned: int) -> None:
        self._seat(pawn).purse += minted - burned
        self._current.minted += minted
        self._current.burned += burned

    def _item_changed(self, pawn: int, item: int, count: int) -> None:
        if item >= len(ITEMS):
            raise BadEvent(f"there is no item {item}")
        self._pawn(pawn).items[item] = count

    def _rebate_changed(self, pawn: int, armed: int) -> None:
        self._pawn(pawn).rebate_armed = bool(armed)

    def _shop_used(self, pawn: int, buys_today: int) -> None:
        record = self._pawn(pawn)
        record.shopped_on, record.shop_buys = self.day_at(self._now), buys_today

    def _rent_paid(self, pawn: int, square: int, to_holders: int, to_builders: int) -> None:
        self._seat(pawn).purse -= to_holders + to_builders
        stock, day = self._current.squares[square], self.day_at(self._now)
        earning = {holder: held.earning_on(day) for holder, held in stock.holdings.items()}
        self._share_out(pawn, to_holders, earning)
        self._share_out(pawn, to_builders, stock.spend if stock.level_at(self._now) else {})

    def _share_out(self, lander: int, part: int, stakes: dict[int, int]) -> None:
        if not part:
            return
        if not (total := sum(stakes.values())):
            raise BadEvent(f"pawn {lander} pays rent that nobody can receive")
        season = self._current
        rate, lost = divmod(part * self.conventions.credit_scale, total)
        season.lost_credit += lost
        for pawn, stake in stakes.items():
            season.seats[pawn].credit += stake * rate
            if pawn != lander:
                self._weights[pawn] += stake * rate

    def _holding_changed(
        self, pawn: int, square: int, earning_units: int, pending_units: int, book_units: int
    ) -> None:
        holding = Holding(earning_units, pending_units, book_units, self.day_at(self._now))
        self._seat(pawn).holdings[square] = self._current.squares[square].holdings[pawn] = holding

    def _built(self, pawn: int, square: int, level: int, spent: int) -> None:
        self._seat(pawn).built = True
        stock = self._current.squares[square]
        if not stock.level_at(self._now):
            stock.spend.clear()
        stock.spend[pawn] += spent
        stock.level, stock.renewed_at = level, self._now

    def _renewed(self, pawn: int, square: int, level: int) -> None:
        self._seat(pawn)
        stock = self._current.squares[square]
        stock.level, stock.renewed_at = level, self._now

    def _banner_placed(self, pawn: int, square: int, until: int) -> None:
        self._seat(pawn)
        self._current.squares[square].banner_until = until

    def _index_set(self, square: int, index: int, anchor: int) -> None:
        stock = self._current.squares[square]
        stock.index, stock.anchor, stock.indexed_on = index, anchor, self.day_at(self._now)

    def _lock_changed(self, pawn: int, locked: int, counts_from: int, unlock_at: int) -> None:
        record = self._pawn(pawn)
        record.locked, record.counts_from, record.unlock_at = locked, counts_from, unlock_at

    def _day_closed(
        self, day: int, to_landlords: int, per_roll: int, to_active: int, to_season: int
    ) -> None:
        if day != self.open_day or day >= self.day_at(self._now):
            raise BadEvent(f"day {day} is closed out of turn")
        end = self.genesis + (day + 1) * DAY
        eligible = {number for number, pawn in self.pawns.items() if 0 < pawn.counts_from < end}
        total_weight = sum(self._weights[pawn] for pawn in eligible)
        for pawn in eligible:
            as_landlord = to_landlords * self._weights[pawn] // total_weight if total_weight else 0
            self.pawns[pawn].claimable += as_landlord + per_roll * self._rolls[pawn]
        self._weights.clear()
        self._rolls.clear()

        season = self.seasons[day // SEASON_DAYS + 1]
        season.pool += to_season
        self.rewards_owed += to_landlords + to_active
        self.reserve -= to_landlords + to_active + to_season
        self.open_day += 1
        if self.open_day % SEASON_DAYS == 0:
            for pawn, seat in season.seats.items():
                seat.contends = pawn in eligible

    def _ticket_price_set(self, day: int, roll_ticket: int, shop_ticket: int) -> None:
        if day != self.day_at(self._now):
            raise BadEvent(f"tickets are priced for day {day} on day {self.day_at(self._now)}")
        self.roll_ticket, self.shop_ticket = roll_ticket, shop_ticket

    def _tax_collected(self, to_platform: int, to_reserve: int) -> None:
        self.platform_owed += to_platform
        self.reserve += to_reserve

    def _platform_paid(self, amount: int) -> None:
        self.platform_owed -= amount

    def _claimed(self, pawn: int, amount: int) -> None:
        self._pawn(pawn).claimable -= amount
        self.rewards_owed -= amount

    def _page_ranked(self, season: int, ranked: int) -> None:
        self._ending(season).ranked = ranked

    def _prize_awarded(self, season: int, rank: int, pawn: int, score: int, prize: int) -> None:
        ending = self._ending(season)
        if rank != len(ending.awards) + 1 or rank > TOP:
            raise BadEvent(f"rank {rank} is awarded after rank {len(ending.awards)}")
        self._pawn(pawn).claimable += prize
        ending.awards.append((pawn, score, prize))
        ending.pool -= prize
        self.rewards_owed += prize

    def _season_finalized(self, season: int, carried: int) -> None:
        ending = self._ending(season)
        ending.pool -= carried
        ending.finalized = True
        self.seasons[season + 1].pool += carried
        self.oldest_unfinalized += 1

    def _ending(self, season: int) -> Season:
        if season != self.oldest_unfinalized or self.open_day < season * SEASON_DAYS:
            raise BadEvent(f"season {season} is ranked out of turn")
        return self.seasons[season]
