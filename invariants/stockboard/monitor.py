"""Stockboard's invariants that take a game's history: its events and its token transfers."""

import copy
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, ClassVar

from referee.extending import DAY, Clause, Key, Monitor, Observed, Row, Spec, Values
from referee.invariants.stockboard.coins import CoinAudit, false_reasons
from referee.invariants.stockboard.events import BadEvent, Event, decode
from referee.invariants.stockboard.projection import Gap, Projection
from referee.invariants.stockboard.reader import RebuiltReader
from referee.invariants.stockboard.trespass import Trespass
from referee.spec.stockboard import SPEC, clauses
from referee.spec.stockboard.state import DEAD

_OUTSIDE_ACTIONS = ("trade", "donate")

Fresh = Mapping[tuple[str, Key], Values]


class StockboardMonitor(Monitor):
    """Judges only answers that have just been read, since time and others' rent change them."""

    from_history: ClassVar[Mapping[Clause, str]] = dict.fromkeys(
        (
            *(clauses.COIN_SUPPLY, clauses.NO_FREE_COINS, clauses.CONSERVATION),
            *(clauses.SUPPLY_NUMBERS, clauses.TOP_50, clauses.GAPLESS_SEQ, clauses.EVENTS_REBUILD),
        ),
        "",
    )

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        addresses = self.accounts.addresses
        self.vault, self.token, self.quote = (addresses[e] for e in ("the vault", "GAME", "QUOTE"))
        self.coins = CoinAudit(self)
        # None until the first reading, and again once the events have been caught out: whatever
        # was then judged by them would only repeat that fault under other clauses.
        self.projection: Projection | None = None
        self.started = False
        self.first_supply = self.tickets_burned = self.tokens_given = self.tax_waiting = 0

    @classmethod
    def judged(cls, spec: Spec) -> dict[Clause, frozenset[str]]:
        """The game has no owner, so no call of one can be judged."""
        judged = super().judged(spec)
        del judged[clauses.NO_ROLE]
        return judged

    def judge_exit(self, call: Observed) -> None:
        """A claim closes days first, so `follow` judges it by the events."""

    def follow(self, call: Observed) -> None:
        fresh = self.shown.take_fresh()
        if not call.accepted:
            self._exit_is_open(call)
            return
        self._count_transfers(call)
        self._start(fresh, call.now)
        events = self._follow_events(call)
        self._exit_pays_what_was_shown(call, events)
        self._judge_answers(fresh, call.now, None)

    def review(self) -> None:
        fresh, (now, block) = self.shown.take_fresh(), self.shown.swept_at
        self._start(fresh, now)
        self._judge_answers(fresh, now, block)

    def judge_harm(self, call: Observed, *, pools_may_pay: bool = False) -> None:
        """It may do the upkeep and pay anyone what is theirs, and its caller may give.

        Like any other call, it must announce each change.
        """
        fresh = self.shown.take_fresh()
        trespass = Trespass(self, call, self.token, self.quote)
        if state := self.projection:
            told = copy.deepcopy(state)
            try:
                events = self._apply_events(told, call)
                trespass.follow_upkeep(state, events)
            except BadEvent as fault:
                self.equal(clauses.NO_ROLE, f"the number of false events ({fault})", 1, 0)
                return
            self._awards_are_true(state, events, call.now)
            agents = _rows(fresh, "agentSnapshot")
            trespass.pawns_are_whole(RebuiltReader(state, call.now), agents, events)
            if board := _row(fresh, "boardSnapshot"):
                trespass.pot_is_whole(state, board)
            self._answers_are_rebuilt(fresh, RebuiltReader(told, call.now))
        trespass.nobody_else_gains(state, self.vault)

    def _start(self, fresh: Fresh, now: int) -> None:
        """The deployment is not seen, so its day and its one event come from the first answers."""
        if self.started:
            return
        self.started = True
        board, cursor = _row(fresh, "boardSnapshot"), _row(fresh, "feedCursor")
        if board is None or cursor is None:
            self.equal(clauses.EVENTS_REBUILD, "the number of views that fail to answer", 1, 0)
            return
        self.projection = Projection(self.conventions, (now // DAY - cursor.day) * DAY)
        prices = {"day": 0, "roll_ticket": board.roll_ticket, "shop_ticket": board.shop_ticket}
        self.projection.apply(Event(1, "TicketPriceSet", prices), self.projection.genesis)
        self.first_supply = board.circulating + board.dead_balance + self.held[self.token, 0]

    def _count_transfers(self, call: Observed) -> None:
        moved = call.moved
        if call.action in _OUTSIDE_ACTIONS:
            self.tax_waiting += moved.get((self.quote, self.vault), 0)
            self.tokens_given += moved.get((self.token, self.vault), 0)
        else:
            self.tickets_burned += moved.get((self.token, DEAD), 0)

    def _apply_events(self, state: Projection, call: Observed) -> list[Event]:
        events = list(decode(call.logs, self.accounts.contracts))
        for event in events:
            state.apply(event, call.now)
        return events

    def _follow_events(self, call: Observed) -> Sequence[Event]:
        if not (state := self.projection):
            return ()
        try:
            events = self._apply_events(state, call)
        except Gap as gap:
            self._caught_out(clauses.GAPLESS_SEQ, "the next event's seq", gap.actual, gap.expected)
            return ()
        except BadEvent as fault:
            self._caught_out(clauses.EVENTS_REBUILD, f"the number of false events ({fault})", 1, 0)
            return ()

        for reason in false_reasons(call.action, events, self.conventions):
            subject = f"the number of CoinsChanged events with the unfitting reason {reason}"
            self.equal(clauses.EVENTS_REBUILD, subject, 1, 0)
        square = next((each.fields["square"] for each in events if "book_units" in each.fields), 0)
        for _, name, fields in events:
            if name == "CoinsChanged":
                self.coins.record(state.season_at(call.now), square, **fields)
            elif name == "TaxCollected":
                self.tax_waiting -= fields["to_platform"] + fields["to_reserve"]
        self._awards_are_true(state, events, call.now)
        return events

    def _caught_out(self, clause: Clause, subject: str, actual: int, expected: int) -> None:
        self.equal(clause, subject, actual, expected)
        self.projection = None

    def _judge_answers(self, fresh: Fresh, now: int, block: int | None) -> None:
        state = self.projection
        if board := _row(fresh, "boardSnapshot"):
            self._game_token_adds_up(board)
            lost = state.rent_lost(state.season_at(now)) if state else None
            self.coins.supply_is_held(board, _coins(fresh), lost)
            if state:
                self.coins.supply_has_its_sources(state.season_at(now), board)
                self._quote_adds_up(board, fresh)
        if state:
            self._answers_are_rebuilt(fresh, RebuiltReader(state, now, block))

    def _answers_are_rebuilt(self, fresh: Fresh, reader: RebuiltReader) -> None:
        for (view, key), answer in fresh.items():
            differences = list(reader.differences(view, key, answer))
            for word, subject, actual, expected in differences:
                season = reader.state.seasons.get(key[0]) if word.startswith("pawns[") else None
                tied = season and reader.are_tied(season, actual, expected)
                clause = clauses.TIES if tied else _clause_of(view, word)
                self._caught_out(clause, subject, actual, expected)
            # The deployment's event alone is evidence of nothing.
            if not differences and reader.state.seq > 1:
                self.upheld.append(
                    clauses.GAPLESS_SEQ if view == "feedCursor" else clauses.EVENTS_REBUILD
                )

    def _quote_adds_up(self, board: Row, fresh: Fresh) -> None:
        clause, quote = clauses.CONSERVATION, self.quote
        collected = self.held[quote, self.vault] - self.tax_waiting
        booked = board.reserve + board.season_pools + board.rewards_owed + board.platform_owed
        subject = "the sum of the reserve, the pools and all that is owed"
        self.equal(clause, subject, booked, collected, quote)
        for todo in _rows(fresh, "todo").values():
            self.equal(clause, "the uncollected tax", todo.uncollected_tax, self.tax_waiting, quote)

    def _game_token_adds_up(self, board: Row) -> None:
        clause, token = clauses.SUPPLY_NUMBERS, self.token
        circulating = self.first_supply - self.held[token, 0] - self.held[token, DEAD]
        self.equal(clause, "the game's burns", board.game_burns, self.tickets_burned, token)
        if board.game_burns or board.circulating != circulating:
            self.equal(clause, "the circulating supply", board.circulating, circulating, token)
        taken_in = self.held[token, self.vault] - self.tokens_given
        self.equal(clauses.CONSERVATION, "the total locked", board.total_locked, taken_in, token)

    def _awards_are_true(self, state: Projection, events: Sequence[Event], now: int) -> None:
        for number in (each.fields["season"] for each in events if each.name == "SeasonFinalized"):
            season = state.seasons[number]
            reader = RebuiltReader(state, now)
            best = reader.true_top(season, len(season.seats))
            ranks = zip_longest(season.awards, best, fillvalue=(0, 0))
            for rank, (awarded, due) in enumerate(ranks, 1):
                place = f"in rank {rank} of season {number}"
                tied = reader.are_tied(season, awarded[0], due[0])
                clause = clauses.TIES if tied else clauses.TOP_50
                self.equal(clause, f"the pawn {place}", awarded[0], due[0])
                self.equal(clauses.TOP_50, f"the score {place}", awarded[1], due[1])
            subject = f"what is left of season {number}'s pool"
            self.equal(clauses.CONSERVATION, subject, season.pool, 0, self.quote)

    def _exit_pays_what_was_shown(self, call: Observed, events: Sequence[Event]) -> None:
        """A lock and the platform's part change only by calls after which they are read."""
        subject, clause = f"what {call.action} paid", clauses.FULL_EXIT
        if call.action == "pay_platform" and (board := self.shown.before("boardSnapshot")):
            token, due = self.quote, board.platform_owed
            paid = -call.moved.get((token, self.vault), 0)
        elif call.action == "withdraw_lock" and (agent := self._last_shown(call.sender)):
            token, due = self.token, agent.locked
            paid = call.moved.get((token, call.sender), 0)
        elif call.action == "claim" and (agent := self._last_shown(call.sender)):
            token, due = self.quote, agent.claimable
            paid = call.moved.get((token, call.sender), 0)
            # Days closed since that reading, some by this very call, may have added to it.
            if self.projection:
                pawns = self.projection.pawns.values()
                left = sum(pawn.claimable for pawn in pawns if pawn.wallet == call.sender)
                claimed = sum(each.fields["amount"] for each in events if each.name == "Claimed")
                due = max(due, left + claimed)
            else:
                due = max(due, paid)
        else:
            return
        # Only a full exit is evidence for this clause, so success is not recorded here.
        if paid != due:
            self.equal(clause, subject, paid, due, token)

    def _exit_is_open(self, call: Observed) -> None:
        if call.action not in ("claim", "withdraw_lock"):
            return
        if not ((state := self.projection) and (agent := self._last_shown(call.sender))):
            return
        if call.action == "claim":
            waiting = state.day_at(call.now) - state.open_day
            token, due = self.quote, agent.claimable * (waiting <= self.conventions.days_per_upkeep)
        else:
            token, due = self.token, agent.locked * (0 < agent.unlock_at <= call.now)
        if due and (token, call.sender) not in self.blocked:
            self.equal(clauses.FULL_EXIT, f"what {call.action} paid", 0, due, token)

    def _last_shown(self, wallet: int) -> Row | None:
        """The wallet's pawn, as last read before this call."""
        agents = self.state(before=True).rows("agentSnapshot").values()
        return next((agent for agent in agents if agent.wallet == wallet), None)


def _row(fresh: Fresh, view: str) -> Row | None:
    answer = fresh.get((view, ()))
    return SPEC.views[view].row(answer) if answer else None


def _rows(fresh: Fresh, view: str) -> dict[Key, Row]:
    row = SPEC.views[view].row
    return {key: row(answer) for (name, key), answer in fresh.items() if name == view}


def _coins(fresh: Fresh) -> dict[int, int]:
    coins: dict[int, int] = {}
    for (first,), page in _rows(fresh, "agentsPage").items():
        coins.update(enumerate(page.coins, first))
    return coins | {pawn: agent.coins for (pawn,), agent in _rows(fresh, "agentSnapshot").items()}


def _clause_of(view: str, word: str) -> Clause:
    if view == "seasonTop" and word.startswith(("pawns", "scores")):
        return clauses.TOP_50
    return clauses.GAPLESS_SEQ if word == "seq" else clauses.EVENTS_REBUILD
