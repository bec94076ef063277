"""The seven reader views, answered from a `Projection` at a given time."""

from collections.abc import Iterator
from math import isqrt

from referee.extending import BPS, Key, Values
from referee.invariants.stockboard.projection import Projection, method_for
from referee.invariants.stockboard.rebuilt import Pawn, Season, Seat, Square
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.parameters import (
    AGENTS_PER_PAGE,
    DECAY_KEEPS_PERCENT,
    MAX_MULTIPLIER,
    MULTIPLIER_SCALE,
    ONE,
    SCORE_BOOK_PERCENT,
    SEASON_DAYS,
    SKYLINE_BPS,
    SKYLINE_LEVEL,
    STREET_BPS,
    TOP,
)

# None stands for a word that events cannot give.
Answer = tuple[int | None, ...]
# A word's name, the subject of a judgement on it, its shown value and its rebuilt one.
Difference = tuple[str, str, int, int]

_DECAY = [ONE]
while len(_DECAY) < SEASON_DAYS:
    _DECAY.append(_DECAY[-1] * DECAY_KEEPS_PERCENT // 100)
# Read, never written.
_NO_PAWN, _NO_SEASON, _NO_SQUARE = Pawn(), Season(), Square()


class RebuiltReader:
    """Answers leave out `blockNumber` and `seq`, except that `feedCursor` ends with `seq`.

    `now` is no earlier than the last event. Without a `block`, the state of a pending roll in
    `todo` is not given either.
    """

    def __init__(self, state: Projection, now: int, block: int | None = None) -> None:
        self.state, self.conventions, self.now, self.block = state, state.conventions, now, block
        self.day = state.day_at(now)
        self.season = self.day // SEASON_DAYS + 1
        self._current = state.seasons.get(self.season, _NO_SEASON)
        self._decay = _DECAY[self.day % SEASON_DAYS]

    def answer(self, view: str, key: Key) -> Answer:
        answer: Answer = getattr(self, method_for(view))(*key)
        return answer

    def differences(self, view: str, key: Key, shown: Values) -> Iterator[Difference]:
        if (rebuilt := self.answer(view, key)) == shown:
            return
        for word, actual, expected in zip(SPEC.views[view].word_names, shown, rebuilt, strict=True):
            if expected is not None and actual != expected:
                subject = f"{word} in {view}({', '.join(map(str, key))}), going by the events"
                yield word, subject, actual, expected

    def feed_cursor(self) -> Answer:
        return self.day, self.season, self.state.open_day, self.state.seq

    def board_snapshot(self) -> Answer:
        state, season = self.state, self._current
        return (
            *(len(state.pawns), len(season.seats), season.minted, season.burned),
            *(state.roll_ticket, state.shop_ticket, state.game_burns, None, None, state.reserve),
            *(state.pools, state.rewards_owed, state.platform_owed),
            sum(pawn.locked for pawn in state.pawns.values()),
        )

    def agent_snapshot(self, number: int) -> Answer:
        pawn, play = self.state.pawns.get(number, _NO_PAWN), (0,) * 10
        if seat := self._current.seats.get(number):
            coins, book = self._coins(seat), self._book(seat, self._decay)
            play = (
                *(1, coins, book, _score(coins, book), seat.position),
                *(int(seat.landed), int(seat.built), *seat.rolls_at(self.now), seat.delay),
            )
        return (
            *(pawn.wallet, pawn.agent_id, *play, pawn.nonce, pawn.target, int(pawn.rebate_armed)),
            pawn.shop_buys if pawn.shopped_on == self.day else 0,
            *(*pawn.items, pawn.locked, pawn.counts_from, pawn.unlock_at, pawn.claimable),
        )

    def property_snapshot(self, square: int, pawn: int) -> Answer:
        if not self.conventions.is_stock(square):
            return (0,) * len(SPEC.views["propertySnapshot"].word_names)
        terms, stock = self.conventions, self._square(square)
        holdings, level = stock.holdings.values(), stock.level_at(self.now)
        sold = self._live(sum(each.earning + each.pending for each in holdings))
        earning = self._live(sum(each.earning_on(self.day) for each in holdings))
        banner = stock.banner_until if self.now < stock.banner_until else 0
        mult = self._multiplier(square, level, bool(banner))
        base, depth = terms.base(square) * stock.index, terms.curve_shares
        price = _divide_up(base * (depth * ONE + sold), depth * ONE**2)
        root = isqrt((ONE + sold // depth) * ONE)
        rent = _divide_up(
            terms.rent_base(square) * stock.index * root * mult, ONE**2 * MULTIPLIER_SCALE
        )
        own = (0, 0, 0)
        if held := stock.holdings.get(pawn):
            units = held.earning + held.pending
            own = self._live(units), self._live(held.earning_on(self.day)), self._live(held.book)
        return (
            *(stock.index, stock.anchor, sold, earning, level, stock.drops_at(self.now), banner),
            *(mult, price, rent, *own, stock.spend[pawn] if level else 0),
        )

    def agents_page(self, first: int) -> Answer:
        numbers = range(first, first + AGENTS_PER_PAGE)
        seats = [self._current.seats.get(number) for number in numbers]
        return (
            *(self.state.pawns.get(number, _NO_PAWN).wallet for number in numbers),
            *(self._coins(seat) if seat else 0 for seat in seats),
            *map(self.score, numbers),
        )

    def season_top(self, number: int) -> Answer:
        season = self.state.seasons.get(number, _NO_SEASON)
        rows = season.awards
        if not season.finalized:
            rows = [(pawn, score, 0) for pawn, score in self.true_top(season, season.ranked)]
        padded = [*rows, *[(0, 0, 0)] * (TOP - len(rows))]
        return (
            *(season.pool, len(season.seats), season.ranked, int(season.finalized)),
            *(word for column in zip(*padded, strict=True) for word in column),
        )

    def todo(self, number: int) -> Answer:
        state, pawn = self.state, self.state.pawns.get(number, _NO_PAWN)
        due = state.oldest_unfinalized if state.oldest_unfinalized < self.season else 0
        stocks = self.conventions.stocks
        indexes = sum(1 << each for each in stocks if self._square(each).indexed_on != self.day)
        withdraws = int(pawn.may_withdraw(self.now))
        return self.day - state.open_day, None, due, indexes, self._roll_state(pawn), withdraws

    def score(self, pawn: int) -> int:
        seat = self._current.seats.get(pawn)
        return _score(self._coins(seat), self._book(seat, self._decay)) if seat else 0

    def final_score(self, season: Season, pawn: int) -> int | None:
        """None if the pawn does not contend for that ended season's prizes."""
        if (seat := season.seats.get(pawn)) and seat.contends:
            return _score(self._coins(seat), self._book(seat, _DECAY[-1]))
        return None

    def are_tied(self, season: Season, one: int, other: int) -> bool:
        """Whether two different pawns have both been ranked, with the same score."""
        ranked = list(season.seats)[: season.ranked]
        if one == other or one not in ranked or other not in ranked:
            return False
        score = self.final_score(season, one)
        return score is not None and score == self.final_score(season, other)

    def true_top(self, season: Season, entrants: int) -> list[tuple[int, int]]:
        """The best (pawn, score) among that many of an ended season's first entrants."""
        scores = {pawn: self.final_score(season, pawn) for pawn in list(season.seats)[:entrants]}
        contenders = [(pawn, score) for pawn, score in scores.items() if score is not None]
        tie = 1 if self.conventions.lower_id_wins_tie else -1
        return sorted(contenders, key=lambda row: (-row[1], tie * row[0]))[:TOP]

    def _roll_state(self, pawn: Pawn) -> int | None:
        if not pawn.target:
            return 0
        if self.block is None:
            return None
        if self.block <= pawn.target:
            return 1
        expired = self.block > pawn.target + self.conventions.hash_window
        return 3 if expired or pawn.committed_in != self.season else 2

    def _multiplier(self, square: int, level: int, banner: bool) -> int:
        terms = self.conventions
        lowest = min(self._square(each).level_at(self.now) for each in terms.group_of(square))
        bonus = SKYLINE_BPS if lowest >= SKYLINE_LEVEL else STREET_BPS if lowest else BPS
        # A level beyond the table must show as a difference, not as a crash.
        level_bps = terms.level_bps[min(level, terms.top_level)]
        return min(MAX_MULTIPLIER, level_bps * bonus * (terms.banner_bps if banner else BPS))

    def _coins(self, seat: Seat) -> int:
        return seat.purse + seat.credit // self.conventions.credit_scale

    def _book(self, seat: Seat, decay: int) -> int:
        scale = self.conventions.unit_scale
        return sum(each.book * decay // scale for each in seat.holdings.values())

    def _square(self, square: int) -> Square:
        return self._current.squares.get(square, _NO_SQUARE)

    def _live(self, units: int) -> int:
        return units * self._decay // self.conventions.unit_scale


def _score(coins: int, book: int) -> int:
    return coins + book * SCORE_BOOK_PERCENT // 100


def _divide_up(top: int, bottom: int) -> int:
    return -(-top // bottom)
