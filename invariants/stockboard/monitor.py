"""Stockboard's invariants, judged on the contracts' own views, events and token transfers."""

import copy
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import zip_longest

from referee.invariants.monitor import Key, Monitor, Observed, Shown, Values, Violation
from referee.invariants.stockboard.answers import WORDS, Agent, Board, Cursor
from referee.invariants.stockboard.coins import CoinAudit, false_reasons
from referee.invariants.stockboard.events import BadEvent, Event, decode
from referee.invariants.stockboard.projection import Gap, Projection
from referee.invariants.stockboard.reader import RebuiltReader
from referee.invariants.stockboard.trespass import Trespass
from referee.spec.clauses import Clause
from referee.spec.model import DAY
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import AGENTS_PER_PAGE, Conventions

DEAD = 0xDEAD
_OUTSIDE_ACTIONS = ("trade", "donate")

Fresh = Mapping[tuple[str, Key], Values]


class StockboardMonitor(Monitor):
    """Judges only answers that have just been read, since time and others' rent change them.

    The platform's address, if it is not given, is learned when `payPlatform` first pays it.
    """

    clauses = (
        clauses.COIN_SUPPLY,
        clauses.NO_FREE_COINS,
        clauses.QUOTE_SOLVENCY,
        clauses.LOCK_SOLVENCY,
        clauses.CONSERVATION,
        clauses.SUPPLY_NUMBERS,
        clauses.TOP_50,
        clauses.GAPLESS_SEQ,
        clauses.EVENTS_REBUILD,
    )

    def __init__(
        self,
        shown: Shown,
        conventions: Conventions,
        vault: int,
        token: int,
        quote: int,
        game_addresses: Collection[int],
        name_of: Callable[[int], str],
        platform: int | None = None,
    ) -> None:
        super().__init__(shown)
        self.conventions, self.name_of, self.platform = conventions, name_of, platform
        self.vault, self.token, self.quote = vault, token, quote
        self.game_addresses = frozenset(game_addresses)
        self.coins = CoinAudit(self)
        # None until the first reading, and again once the events have been caught out: whatever
        # was then judged by them would only repeat that fault under other clauses.
        self.state: Projection | None = None
        self.started = False
        # The token's supply and the dead balance at deployment.
        self.first_supply = self.first_dead = 0
        self.tickets_burned = self.tokens_given = self.tax_waiting = 0
        self.blocked: set[tuple[int, int]] = set()

    def after_call(self, call: Observed) -> None:
        fresh = self.shown.take_fresh()
        if not call.accepted:
            self._exit_is_open(call)
            return
        self._count_transfers(call)
        self._start(fresh, call.now)
        events = self._follow_events(call)
        self._exit_pays_what_was_shown(call, events)
        self._judge_answers(fresh, call.now, None)

    def at_rest(self) -> None:
        fresh, (now, block) = self.shown.take_fresh(), self.shown.swept_at
        self._start(fresh, now)
        self._judge_answers(fresh, now, block)

    def after_foreign_call(self, call: Observed) -> None:
        """It may do the upkeep and pay anyone what is theirs, and its caller may give.

        Like any other call, it must announce each change.
        """
        fresh = self.shown.take_fresh()
        self.held.update(call.moved)
        trespass = Trespass(self, call, self.token, self.quote, self.name_of)
        board, agents = _board(fresh), _agents(fresh)
        if board:
            self._vault_is_solvent(board, agents)
        entitled: Counter[tuple[int, int]] = Counter()
        if state := self.state:
            told = copy.deepcopy(state)
            try:
                events = list(decode(call.logs, self.game_addresses))
                for event in events:
                    told.apply(event, call.now)
                trespass.follow_upkeep(state, events)
            except BadEvent as fault:
                self.equal(clauses.NO_ROLE, f"the number of false events ({fault})", 1, 0)
                return
            self._awards_are_true(state, events, call.now)
            due = RebuiltReader(state, call.now)
            trespass.pawns_are_whole(due, agents, events)
            if board:
                trespass.pot_is_whole(due, board, self.platform)
            entitled = self._entitlements(state, call.now)
            self._answers_are_rebuilt(fresh, RebuiltReader(told, call.now))
        trespass.nobody_else_gains(entitled, self.vault, DEAD)

    def _entitlements(self, state: Projection, now: int) -> Counter[tuple[int, int]]:
        entitled: Counter[tuple[int, int]] = Counter()
        if self.platform is not None:
            entitled[self.quote, self.platform] = state.platform_owed
        for pawn in state.pawns.values():
            entitled[self.quote, pawn.wallet] += pawn.claimable
            entitled[self.token, pawn.wallet] += pawn.locked * pawn.may_withdraw(now)
        return entitled

    def _start(self, fresh: Fresh, now: int) -> None:
        """The deployment is not seen, so its day and its one event come from the first answers."""
        if self.started:
            return
        self.started = True
        board, cursor = _board(fresh), fresh.get(("feedCursor", ()))
        if board is None or cursor is None:
            self.equal(clauses.EVENTS_REBUILD, "the number of views that fail to answer", 1, 0)
            return
        self.state = Projection(self.conventions, (now // DAY - Cursor(*cursor).day) * DAY)
        prices = {"day": 0, "roll_ticket": board.roll_ticket, "shop_ticket": board.shop_ticket}
        self.state.apply(Event(1, "TicketPriceSet", prices), self.state.genesis)
        self.first_dead = board.dead_balance - self.held[self.token, DEAD]
        self.first_supply = board.circulating + board.dead_balance + self.held[self.token, 0]

    def _count_transfers(self, call: Observed) -> None:
        moved = call.moved
        self.held.update(moved)
        if call.action in _OUTSIDE_ACTIONS:
            self.tax_waiting += moved.get((self.quote, self.vault), 0)
            self.tokens_given += moved.get((self.token, self.vault), 0)
        else:
            self.tickets_burned += moved.get((self.token, DEAD), 0)
        if call.action == "block_wallet":
            change = self.blocked.add if call.arguments["blocked"] else self.blocked.discard
            change((call.arguments["token"], call.sender))
        elif call.action == "pay_platform" and self.platform is None:
            payees = (to for (token, to), gain in moved.items() if token == self.quote and gain > 0)
            self.platform = next(payees, None)

    def _follow_events(self, call: Observed) -> Sequence[Event]:
        if not (state := self.state):
            return ()
        try:
            events = list(decode(call.logs, self.game_addresses))
            for event in events:
                state.apply(event, call.now)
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
        self.violations.append(Violation(clause, subject, "", expected, actual, None))
        self.state = None

    def _judge_answers(self, fresh: Fresh, now: int, block: int | None) -> None:
        board, agents = _board(fresh), _agents(fresh)
        if board:
            self._vault_is_solvent(board, agents)
            self._three_numbers_are_true(board)
            self._totals_add_up(board, agents)
            self.coins.supply_is_held(board, _coins(fresh, agents), self._rent_lost(now))
        if not (state := self.state):
            return
        if board:
            self.coins.supply_has_its_sources(state.season_at(now), board)
            self._quote_adds_up(board, fresh)
        self._answers_are_rebuilt(fresh, RebuiltReader(state, now, block))

    def _answers_are_rebuilt(self, fresh: Fresh, reader: RebuiltReader) -> None:
        for (view, key), answer in fresh.items():
            self._answer_is_rebuilt(view, key, answer, reader)

    def _rent_lost(self, now: int) -> int | None:
        if not (state := self.state):
            return None
        season = state.seasons.get(state.season_at(now))
        return season.lost_credit // self.conventions.credit_scale if season else 0

    def _answer_is_rebuilt(
        self, view: str, key: Key, answer: Values, reader: RebuiltReader
    ) -> None:
        rebuilt, true = reader.answer(view, key), True
        if answer != rebuilt:
            for word, actual, expected in zip(WORDS[view], answer, rebuilt, strict=True):
                if expected is not None and actual != expected:
                    subject = f"{word} in {view}({', '.join(map(str, key))}), going by the events"
                    clause = _clause_of(view, word)
                    season = reader.state.seasons.get(key[0]) if word.startswith("pawns[") else None
                    if season and reader.are_tied(season, actual, expected):
                        clause = clauses.TIES
                    self._caught_out(clause, subject, actual, expected)
                    true = False
        # The deployment's event alone is evidence of nothing.
        if true and reader.state.seq > 1:
            self.upheld.append(
                clauses.GAPLESS_SEQ if view == "feedCursor" else clauses.EVENTS_REBUILD
            )

    def _vault_is_solvent(self, board: Board, agents: Mapping[int, Agent]) -> None:
        quote, token = self.quote, self.token
        claimable = sum(agent.claimable for agent in agents.values())
        locked = sum(agent.locked for agent in agents.values())
        # A pawn's claim counts even if the totals leave it out.
        owed = board.quote_booked + max(claimable - board.rewards_owed, 0)
        subject = "what the vault holds"
        self.at_least(clauses.QUOTE_SOLVENCY, subject, self.held[quote, self.vault], owed, quote)
        self.at_least(
            clauses.LOCK_SOLVENCY,
            subject,
            self.held[token, self.vault],
            max(board.total_locked, locked),
            token,
        )

    def _totals_add_up(self, board: Board, agents: Mapping[int, Agent]) -> None:
        clause, token = clauses.CONSERVATION, self.token
        taken_in = self.held[token, self.vault] - self.tokens_given
        self.equal(clause, "the total locked", board.total_locked, taken_in, token)
        if sum(1 <= pawn <= board.pawns for pawn in agents) == board.pawns:
            locked, subject = sum(agent.locked for agent in agents.values()), "the sum of all locks"
            self.equal(clauses.LOCK_SOLVENCY, subject, locked, board.total_locked, token)
        claimable = sum(agent.claimable for agent in agents.values())
        self.at_most(clause, "the sum of all rewards", claimable, board.rewards_owed, self.quote)

    def _quote_adds_up(self, board: Board, fresh: Fresh) -> None:
        clause, quote = clauses.CONSERVATION, self.quote
        collected = self.held[quote, self.vault] - self.tax_waiting
        subject = "the sum of the reserve, the pools and all that is owed"
        self.equal(clause, subject, board.quote_booked, collected, quote)
        for (view, _), answer in fresh.items():
            if view == "todo":
                self.equal(clause, "the uncollected tax", answer[1], self.tax_waiting, quote)

    def _three_numbers_are_true(self, board: Board) -> None:
        clause, token = clauses.SUPPLY_NUMBERS, self.token
        dead = self.first_dead + self.held[token, DEAD]
        supply = self.first_supply - self.held[token, 0]
        self.equal(clause, "the game's burns", board.game_burns, self.tickets_burned, token)
        if board.game_burns or board.dead_balance != dead or board.circulating != supply - dead:
            self.equal(clause, "the dead balance", board.dead_balance, dead, token)
            self.equal(clause, "the circulating supply", board.circulating, supply - dead, token)

    def _awards_are_true(self, state: Projection, events: Sequence[Event], now: int) -> None:
        for event in events:
            if event.name != "SeasonFinalized":
                continue
            number = event.fields["season"]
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
            token, due = self.quote, Board(*board).platform_owed
            paid = -call.moved.get((token, self.vault), 0)
        elif call.action == "withdraw_lock" and (agent := self._last_shown(call.sender)):
            token, due = self.token, agent.locked
            paid = call.moved.get((token, call.sender), 0)
        elif call.action == "claim" and (agent := self._last_shown(call.sender)):
            token, due = self.quote, agent.claimable
            paid = call.moved.get((token, call.sender), 0)
            # Days closed since that reading, some by this very call, may have added to it.
            if self.state:
                left = sum(
                    p.claimable for p in self.state.pawns.values() if p.wallet == call.sender
                )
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
        if not ((state := self.state) and (agent := self._last_shown(call.sender))):
            return
        if call.action == "claim":
            waiting = state.day_at(call.now) - state.open_day
            token, due = self.quote, agent.claimable * (waiting <= self.conventions.days_per_upkeep)
        else:
            token, due = self.token, agent.locked * (0 < agent.unlock_at <= call.now)
        if due and (token, call.sender) not in self.blocked:
            self.equal(clauses.FULL_EXIT, f"what {call.action} paid", 0, due, token)

    def _last_shown(self, wallet: int) -> Agent | None:
        """The wallet's pawn, as last read before this call."""
        for key in self.shown.views["agentSnapshot"]:
            if (answer := self.shown.before("agentSnapshot", *key)) and answer[0] == wallet:
                return Agent.of(answer)
        return None


def _board(fresh: Fresh) -> Board | None:
    answer = fresh.get(("boardSnapshot", ()))
    return Board(*answer) if answer else None


def _agents(fresh: Fresh) -> dict[int, Agent]:
    return {
        key[0]: Agent.of(words) for (view, key), words in fresh.items() if view == "agentSnapshot"
    }


def _coins(fresh: Fresh, agents: Mapping[int, Agent]) -> dict[int, int]:
    coins: dict[int, int] = {}
    for (view, key), answer in fresh.items():
        if view == "agentsPage":
            coins.update(enumerate(answer[AGENTS_PER_PAGE : 2 * AGENTS_PER_PAGE], key[0]))
    return coins | {number: agent.coins for number, agent in agents.items()}


def _clause_of(view: str, word: str) -> Clause:
    if view == "seasonTop" and word.startswith(("pawns", "scores")):
        return clauses.TOP_50
    return clauses.GAPLESS_SEQ if word == "seq" else clauses.EVENTS_REBUILD
