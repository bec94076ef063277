"""Each invariant holds on sound figures, and names its clause on a planted fault.

Views, events and transfers are written out here, so neither the model nor an EVM takes part.
"""

from collections import Counter, defaultdict

import pytest

from referee.chain.engine import Log
from referee.invariants.monitor import Observed
from referee.invariants.shown import Accounts, Shown
from referee.invariants.stockboard.coins import false_reasons
from referee.invariants.stockboard.events import TOPICS, Event, Reason
from referee.invariants.stockboard.monitor import StockboardMonitor
from referee.spec.stockboard import SPEC, clauses
from referee.spec.stockboard.parameters import Conventions
from referee.spec.stockboard.state import DEAD

ONE, UNIT, DAY = 10**18, 10**27, 86_400
GENESIS = 20_000 * DAY
TOKEN, QUOTE, GAME, VAULT, PLATFORM, PAIR, MALLORY = 900, 901, 21, 22, 23, 24, 25
ALICE, BOB = 101, 102
LOCK, SUPPLY, TICKET = 10_000, 1_000_000, 5
_NAMES = {"GAME": TOKEN, "QUOTE": QUOTE, "the vault": VAULT, "the dead address": DEAD}
ACCOUNTS = Accounts(_NAMES, str, {GAME, VAULT}, PLATFORM, ())


class Scenario:
    """Alice and Bob have joined and locked, and 1,000 of tax is collected.

    Changes to views and events belong to the next call.
    """

    def __init__(self, pawns=2):
        self.shown = Shown(SPEC)
        self.monitor = StockboardMonitor(self.shown, ACCOUNTS, Conventions())
        self.now, self.logs, self.moved = GENESIS + 100, [], Counter()
        self.cursor = Counter(season=1, seq=1)
        self.board = Counter(roll_ticket=TICKET, shop_ticket=25, circulating=SUPPLY)
        self.agents = defaultdict(Counter)
        for pawn in range(1, pawns + 1):
            self.enter(pawn)
        self.move(QUOTE, PAIR, VAULT, 1_000)
        self.call("trade", PAIR)
        self.emit("TaxCollected", 100, 900)
        self.board.update(platform_owed=100, reserve=900)
        self.call("advance")

    def enter(self, pawn):
        wallet = 100 + pawn
        self.emit("Registered", pawn, wallet, pawn)
        self.emit("Joined", pawn, 1)
        self.emit("RollsChanged", pawn, 3, 0, 0)
        self.agents[pawn].update(wallet=wallet, agent_id=pawn, joined=1, saved_rolls=3)
        self.board.update(pawns=1, entrants=1)
        self.coins(pawn, Reason.JOIN, 1_500 * ONE)
        self.emit("TicketsBurned", pawn, 10 * TICKET)
        self.move(TOKEN, wallet, DEAD, 10 * TICKET)
        self.board.update(game_burns=50, dead_balance=50, circulating=-50)
        self.emit("LockChanged", pawn, LOCK, self.now + 3 * DAY, 0)
        self.move(TOKEN, wallet, VAULT, LOCK)
        self.agents[pawn].update(locked=LOCK, counts_from=self.now + 3 * DAY)
        self.board.update(total_locked=LOCK)
        self.call("join", wallet)

    def emit(self, name, *fields, address=GAME):
        self.cursor["seq"] += 1
        data = b"".join(field.to_bytes(32) for field in fields)
        self.logs.append(Log(address, (TOPICS[name], self.cursor["seq"]), data))

    def move(self, token, source, target, amount):
        self.moved.update({(token, source): -amount, (token, target): amount})

    def coins(self, pawn, reason, change):
        minted, burned = max(change, 0), max(-change, 0)
        self.emit("CoinsChanged", pawn, reason, minted, burned)
        self.agents[pawn].update(coins=change, score=change)
        self.board.update(coins_minted=minted, coins_burned=burned)

    def buy(self):
        self.emit("HoldingChanged", 1, 1, 0, UNIT, 10 * UNIT)
        self.coins(1, Reason.PURCHASE, -10 * ONE)
        self.agents[1].update(book=10 * ONE, score=7 * ONE)
        self.call("buy_shares")

    def sell(self, proceeds):
        self.coins(1, Reason.SALE, proceeds)
        self.emit("HoldingChanged", 1, 1, 0, 0, 0)
        self.agents[1].update(book=-10 * ONE, score=-7 * ONE)
        self.call("sell_shares")

    def wait(self, days):
        self.now += days * DAY
        self.cursor["day"] += days
        if self.cursor["day"] >= 14:
            self.cursor["season"] = 2
            for word in ("entrants", "coins_minted", "coins_burned"):
                self.board[word] = 0
            for agent in self.agents.values():
                for word in ("joined", "coins", "score", "saved_rolls"):
                    agent[word] = 0

    def close_day(self, to_season=0):
        self.emit("DayClosed", self.cursor["open_day"], 0, 0, 0, to_season)
        self.cursor["open_day"] += 1
        self.board.update(reserve=-to_season, season_pools=to_season)

    def end_season(self):
        """It ends with a pool of 30, and Bob 200 coins ahead of everyone else."""
        self.coins(2, Reason.SALARY, 200 * ONE)
        self.call("resolve")
        self.wait(14)
        for day in range(14):
            self.close_day(0 if day else 30)
        self.call("advance")

    def finalize(self, ranking, prize=1):
        self.emit("PageRanked", 1, len(self.agents))
        for rank, (pawn, score) in enumerate(ranking, 1):
            won = prize * (rank == 1)
            self.emit("PrizeAwarded", 1, rank, pawn, score * ONE, won)
            self.agents[pawn].update(claimable=won)
        self.emit("SeasonFinalized", 1, 30 - prize)
        self.board.update(season_pools=-prize, rewards_owed=prize)

    def reward_bob(self):
        self.end_season()
        self.finalize([(2, 1_700), (1, 1_500)])
        self.call("finalize_season")

    def claim(self, paid=1, to=BOB):
        self.emit("Claimed", 2, 1)
        self.agents[2]["claimable"] = self.board["rewards_owed"] = 0
        self.move(QUOTE, VAULT, to, paid)

    def request_unlock(self):
        self.emit("LockChanged", 1, LOCK, 0, self.now + 7 * DAY)
        self.agents[1]["counts_from"], self.agents[1]["unlock_at"] = 0, self.now + 7 * DAY
        self.call("request_unlock")

    def withdraw(self, paid=LOCK, to=ALICE):
        self.emit("LockChanged", 1, 0, 0, 0)
        for word in ("locked", "counts_from", "unlock_at"):
            self.agents[1][word] = 0
        self.board.update(total_locked=-LOCK)
        self.move(TOKEN, VAULT, to, paid)

    def show(self, view, key, words):
        assert set(words) <= set(SPEC.views[view].word_names)
        self.shown.record(
            view, key, tuple(words.get(word, 0) for word in SPEC.views[view].word_names)
        )

    def read(self, pawns=None):
        self.show("feedCursor", (), self.cursor)
        self.show("boardSnapshot", (), self.board)
        for pawn in self.agents if pawns is None else pawns:
            self.show("agentSnapshot", (pawn,), self.agents[pawn])

    def observe(self, action, sender, accepted=True, **arguments):
        moved = {key: gain for key, gain in self.moved.items() if gain}
        logs, self.logs, self.moved = self.logs, [], Counter()
        return Observed(action, sender, arguments, accepted, moved, (), self.now, logs)

    def call(self, action, sender=ALICE, *, accepted=True, pawns=None, **arguments):
        if accepted:
            self.read(pawns)
        self.monitor.after_call(self.observe(action, sender, accepted, **arguments))
        self.shown.earlier.clear()

    def foreign(self, sender=MALLORY):
        self.read()
        self.monitor.after_foreign_call(self.observe("call", sender))

    def rest(self, *extra, pawns=None):
        self.shown.start_sweep(self.now, 1)
        self.read(pawns)
        for answer in extra:
            self.show(*answer)
        self.monitor.at_rest()

    def broken(self):
        return {violation.clause for violation in self.monitor.violations}


@pytest.fixture
def scenario():
    return Scenario()


def test_a_sound_game_upholds_every_invariant(scenario):
    scenario.buy()
    scenario.sell(10 * ONE)
    scenario.reward_bob()
    scenario.claim()
    scenario.call("claim", BOB)
    scenario.rest()
    assert scenario.monitor.violations == []
    assert set(scenario.monitor.upheld) == set(StockboardMonitor.judged(SPEC))


def test_a_game_in_which_nothing_happened_is_no_evidence():
    shown = Shown(SPEC)
    monitor = StockboardMonitor(shown, ACCOUNTS, Conventions())
    shown.start_sweep(GENESIS, 1)
    shown.record("feedCursor", (), (0, 1, 0, 1))
    shown.record("boardSnapshot", (), (0, 0, 0, 0, 5, 25, 0, 0, SUPPLY, 0, 0, 0, 0, 0))
    monitor.at_rest()
    assert (monitor.violations, monitor.upheld) == ([], [])


@pytest.mark.parametrize(
    ("reason", "change"), [(Reason.TAX, 1), (Reason.SALARY, -1), (10, 1), (Reason.BUILDING, 1)]
)
def test_coins_have_only_their_own_sources_and_sinks(scenario, reason, change):
    scenario.coins(1, reason, change)
    scenario.call("resolve")
    unfitting = {clauses.EVENTS_REBUILD} if reason != Reason.SALARY else set()
    assert scenario.broken() == {clauses.COIN_SUPPLY} | unfitting


@pytest.mark.parametrize(("reason", "fits"), [(Reason.CHANCE, True), (Reason.TAX, False)])
def test_a_change_of_coins_gives_the_reason_of_its_square(reason, fits):
    chance = Conventions().chance_squares[0]
    events = [Event(2, "Moved", {"square": chance}), Event(3, "CoinsChanged", {"reason": reason})]
    assert false_reasons("resolve", events, Conventions()) == [reason] * (not fits)
    assert false_reasons("claim", events[1:], Conventions()) == [reason]


@pytest.mark.parametrize(("change", "caught"), [(1, True), (-2, False), (-3, True)])
def test_the_pawns_hold_the_supply_but_for_rounding(scenario, change, caught):
    scenario.agents[2].update(coins=change)
    scenario.rest()
    assert (clauses.COIN_SUPPLY in scenario.broken()) == caught


def test_a_round_trip_must_not_gain_even_one_unit(scenario):
    scenario.buy()
    scenario.sell(10 * ONE + 1)
    assert scenario.broken() == {clauses.NO_FREE_COINS}


@pytest.mark.parametrize(
    ("token", "clause"), [(QUOTE, clauses.QUOTE_SOLVENCY), (TOKEN, clauses.LOCK_SOLVENCY)]
)
def test_a_leak_from_the_vault_is_insolvency(scenario, token, clause):
    scenario.move(token, VAULT, MALLORY, 1)
    scenario.call("advance")
    assert scenario.broken() == {clause, clauses.CONSERVATION}


def test_a_leak_cannot_hide_behind_uncollected_tax(scenario):
    scenario.move(QUOTE, PAIR, VAULT, 50)
    scenario.call("trade", PAIR)
    scenario.move(QUOTE, VAULT, MALLORY, 1)
    scenario.call("advance")
    assert scenario.broken() == {clauses.CONSERVATION}


def test_tax_that_never_arrived_cannot_be_collected(scenario):
    scenario.emit("TaxCollected", 0, 1)
    scenario.board.update(reserve=1)
    scenario.call("advance")
    assert scenario.broken() == {clauses.QUOTE_SOLVENCY}


def test_gifts_break_nothing(scenario):
    for token, target in ((TOKEN, VAULT), (QUOTE, VAULT), (TOKEN, DEAD)):
        scenario.move(token, MALLORY, target, 7)
    scenario.board.update(dead_balance=7, circulating=-7)
    scenario.call("donate", MALLORY)
    assert scenario.broken() == set()


@pytest.mark.parametrize("word", ["dead_balance", "circulating"])
def test_the_supply_numbers_follow_the_token(scenario, word):
    scenario.board[word] += 1
    scenario.rest()
    assert scenario.broken() == {clauses.SUPPLY_NUMBERS}


def test_a_burn_must_reach_the_dead_address(scenario):
    scenario.emit("TicketsBurned", 1, TICKET)
    scenario.board.update(game_burns=TICKET)
    scenario.move(TOKEN, ALICE, MALLORY, TICKET)
    scenario.call("commit")
    assert scenario.broken() == {clauses.SUPPLY_NUMBERS}


@pytest.mark.parametrize(
    "ranking", [[(1, 1_500), (2, 1_700)], [(2, 1_700)], [(2, 1_701), (1, 1_500)]]
)
def test_a_false_ranking_is_caught(scenario, ranking):
    scenario.end_season()
    scenario.finalize(ranking)
    scenario.call("finalize_season")
    assert scenario.broken() == {clauses.TOP_50}


@pytest.mark.parametrize(("last", "broken"), [(50, set()), (51, {clauses.TIES})])
def test_the_fiftieth_place_goes_to_the_lower_id(last, broken):
    scenario = Scenario(pawns=52)
    scenario.end_season()
    scenario.finalize([(2, 1_700), *((pawn, 1_500) for pawn in (1, *range(3, 50), last))])
    scenario.call("finalize_season")
    assert scenario.broken() == broken


def test_a_pawn_without_a_lock_is_not_ranked(scenario):
    scenario.request_unlock()
    scenario.reward_bob()
    assert scenario.broken() == {clauses.TOP_50}


@pytest.mark.parametrize(("leader", "broken"), [(1, set()), (2, {clauses.TOP_50})])
def test_the_top_so_far_is_that_of_the_entrants_ranked(scenario, leader, broken):
    scenario.end_season()
    scenario.emit("PageRanked", 1, 1)
    scenario.call("finalize_season")
    top = {"pool": 30, "entrants": 2, "ranked": 1, "pawns[0]": leader, "scores[0]": 1_500 * ONE}
    scenario.rest(("seasonTop", (1,), top))
    assert scenario.broken() == broken


@pytest.mark.parametrize("step", [1, -1])
def test_a_skipped_or_repeated_seq_is_blamed_on_seq_alone(scenario, step):
    scenario.cursor["seq"] += step
    scenario.coins(1, Reason.SALARY, ONE)
    scenario.call("resolve")
    scenario.rest()
    assert scenario.broken() == {clauses.GAPLESS_SEQ}


def test_views_must_return_the_last_seq(scenario):
    scenario.cursor["seq"] -= 1
    scenario.rest()
    assert scenario.broken() == {clauses.GAPLESS_SEQ}


def test_a_change_without_an_event_is_caught(scenario):
    scenario.agents[1]["items_3"] = 1
    scenario.call("shop")
    assert [(v.clause, v.subject) for v in scenario.monitor.violations] == [
        (clauses.EVENTS_REBUILD, "items_3 in agentSnapshot(1), going by the events")
    ]


@pytest.mark.parametrize("event", [("ItemChanged", 9, 0, 1), ("ItemChanged", 1, 0)])
def test_a_false_or_malformed_event_is_caught(scenario, event):
    scenario.emit(*event)
    scenario.call("shop")
    assert scenario.broken() == {clauses.EVENTS_REBUILD}


def test_a_stale_answer_is_never_judged(scenario):
    scenario.coins(2, Reason.SALARY, 200 * ONE)
    scenario.call("resolve", pawns=[1])
    scenario.rest(pawns=[1])
    assert scenario.shown.now("agentSnapshot", 2)[3] == 1_500 * ONE
    assert scenario.broken() == set()


def test_a_sweep_is_judged_at_its_own_time(scenario):
    scenario.wait(14)
    scenario.rest()
    assert scenario.broken() == set()


@pytest.mark.parametrize(("paid", "short"), [(LOCK, False), (LOCK - 1, True)])
def test_a_withdrawal_pays_the_lock_shown(scenario, paid, short):
    scenario.request_unlock()
    scenario.wait(7)
    scenario.withdraw(paid)
    scenario.call("withdraw_lock")
    assert (clauses.FULL_EXIT in scenario.broken()) == short


def test_a_claim_pays_its_own_wallet(scenario):
    scenario.reward_bob()
    scenario.claim(to=MALLORY)
    scenario.call("claim", BOB)
    assert scenario.broken() == {clauses.FULL_EXIT}


def test_the_platform_is_paid_what_was_shown(scenario):
    scenario.emit("PlatformPaid", 99)
    scenario.board.update(platform_owed=-99)
    scenario.move(QUOTE, VAULT, PLATFORM, 99)
    scenario.call("pay_platform")
    assert scenario.broken() == {clauses.FULL_EXIT}


@pytest.mark.parametrize(
    ("days", "blocked", "broken"),
    [(6, False, set()), (7, False, {clauses.FULL_EXIT}), (7, True, set())],
)
def test_a_due_withdrawal_must_not_be_refused(scenario, days, blocked, broken):
    scenario.request_unlock()
    scenario.call("block_wallet", token=TOKEN, blocked=blocked)
    scenario.wait(days)
    scenario.call("withdraw_lock", accepted=False)
    assert scenario.broken() == broken


@pytest.mark.parametrize(("days", "broken"), [(32, {clauses.FULL_EXIT}), (33, set())])
def test_a_claim_may_be_refused_only_behind_a_backlog(scenario, days, broken):
    scenario.reward_bob()
    scenario.wait(days)
    scenario.call("claim", BOB, accepted=False)
    assert scenario.broken() == broken


def nothing(scenario):
    scenario.wait(1)


def lawful_upkeep(scenario):
    scenario.wait(1)
    scenario.close_day(30)


def pay_bob(scenario):
    scenario.reward_bob()
    scenario.claim()


def pay_platform(scenario, to=PLATFORM):
    scenario.emit("PlatformPaid", 100)
    scenario.board.update(platform_owed=-100)
    scenario.move(QUOTE, VAULT, to, 100)


def return_a_due_lock(scenario, days=7):
    scenario.request_unlock()
    scenario.wait(days)
    scenario.withdraw()


def take_the_reserve(scenario):
    scenario.board.update(reserve=-1)
    scenario.move(QUOTE, VAULT, MALLORY, 1)


def take_uncollected_tax(scenario):
    scenario.move(QUOTE, PAIR, VAULT, 50)
    scenario.call("trade", PAIR)
    scenario.move(QUOTE, VAULT, MALLORY, 50)


def book_the_reserve_to_a_pawn(scenario):
    scenario.board.update(reserve=-1, rewards_owed=1)
    scenario.agents[1].update(claimable=1)


def release_too_much(scenario):
    scenario.wait(1)
    scenario.close_day(31)


def reward_rolls_out_of_nothing(scenario):
    scenario.wait(3)
    for _ in range(3):
        scenario.close_day()
    scenario.emit("Moved", 1, 1, 1, 2)
    scenario.agents[1].update(position=2, landed=1)
    scenario.call("resolve")
    scenario.wait(1)
    scenario.emit("DayClosed", 3, 0, 5, 0, 0)
    scenario.cursor["open_day"] += 1
    scenario.agents[1].update(claimable=5)


def take_a_reward(scenario):
    scenario.reward_bob()
    scenario.claim(to=MALLORY)


def spend_an_approval(scenario):
    scenario.move(TOKEN, MALLORY + 1, DEAD, 1)


FOREIGN_CALLS = {
    "nothing": (nothing, False),
    "lawful upkeep": (lawful_upkeep, False),
    "paying a reward to its owner": (pay_bob, False),
    "paying the platform": (pay_platform, False),
    "returning a lock that is due": (return_a_due_lock, False),
    "returning a lock early": (lambda s: return_a_due_lock(s, 6), True),
    "taking a lock": (lambda s: s.withdraw(to=MALLORY), True),
    "taking the platform's part": (lambda s: pay_platform(s, MALLORY), True),
    "taking the reserve": (take_the_reserve, True),
    "taking uncollected tax": (take_uncollected_tax, True),
    "booking the reserve to a pawn": (book_the_reserve_to_a_pawn, True),
    "releasing too much": (release_too_much, True),
    "closing a day early": (lambda s: s.close_day(30), True),
    "rewarding rolls out of nothing": (reward_rolls_out_of_nothing, True),
    "taking a reward": (take_a_reward, True),
    "spending an approval": (spend_an_approval, True),
    "pricing tickets": (lambda s: s.emit("TicketPriceSet", 0, TICKET, 25), True),
    "minting coins": (lambda s: s.coins(1, Reason.SALARY, 1), True),
    "changing a wallet": (lambda s: s.agents[1].update(wallet=1), True),
    "delaying eligibility": (lambda s: s.agents[1].update(counts_from=1), True),
    "starting another's unlock": (lambda s: s.agents[1].update(unlock_at=s.now + 7 * DAY), True),
}


@pytest.mark.parametrize("name", FOREIGN_CALLS)
def test_a_foreign_call_may_not_reach_the_pot_or_the_locks(scenario, name):
    prepare, harmful = FOREIGN_CALLS[name]
    prepare(scenario)
    scenario.foreign()
    assert clauses.NO_ROLE in scenario.broken() if harmful else not scenario.broken()


def test_a_foreign_call_must_announce_what_it_changes(scenario):
    scenario.agents[1]["items_0"] = 1
    scenario.foreign()
    assert scenario.broken() == {clauses.EVENTS_REBUILD}
