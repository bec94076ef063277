"""Events in, views out. Every expected figure is worked out from the interface page."""

import pytest

from referee.chain.engine import Log
from referee.chain.hashing import keccak
from referee.invariants.stockboard.events import LAYOUTS, TOPICS, BadEvent, Event, decode
from referee.invariants.stockboard.projection import Gap, Projection
from referee.invariants.stockboard.reader import RebuiltReader
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.parameters import Conventions

ONE, UNIT, HOUR, DAY = 10**18, 10**27, 3_600, 86_400
GENESIS, GAME = 20_000 * DAY, 21


class Feed:
    """Three pawns have joined, with 1,500 coins each."""

    def __init__(self):
        self.state, self.now = Projection(Conventions(), GENESIS), GENESIS
        self.emit("TicketPriceSet", 0, 5, 25)
        for pawn in (1, 2, 3):
            self.emit("Registered", pawn, 100 + pawn, pawn)
            self.emit("Joined", pawn, 1)
            self.emit("CoinsChanged", pawn, 0, 1_500 * ONE, 0)

    def emit(self, name, *fields):
        data = b"".join(field.to_bytes(32) for field in fields)
        (event,) = decode([Log(GAME, (TOPICS[name], self.state.seq + 1), data)], {GAME})
        self.state.apply(event, self.now)

    def read(self, view, key, words, *, after=0, block=None):
        reader = RebuiltReader(self.state, self.now + after, block)
        answer = dict(zip(SPEC.views[view].word_names, reader.answer(view, key), strict=True))
        return [answer[word] for word in words.split()]

    def next_day(self, *released):
        self.now += DAY
        self.emit("DayClosed", self.state.open_day, *(released or (0, 0, 0, 0)))


@pytest.fixture
def feed():
    return Feed()


def test_typed_fields_are_in_the_signature():
    signature = b"Registered(uint256,uint256,address,uint256)"
    assert TOPICS["Registered"] == int.from_bytes(keccak(signature))
    assert len(set(TOPICS.values())) == len(LAYOUTS) == 26


def test_only_the_games_own_known_events_are_decoded():
    paid = Log(GAME, (TOPICS["PlatformPaid"], 7), (9).to_bytes(32))
    logs = [paid._replace(address=GAME + 1), Log(GAME, (1, 2), b""), Log(GAME, (), b""), paid]
    assert list(decode(logs, {GAME})) == [Event(7, "PlatformPaid", {"amount": 9})]


def test_a_gap_says_which_seq_was_next(feed):
    with pytest.raises(Gap) as gap:
        feed.state.apply(Event(12, "PlatformPaid", {"amount": 0}), feed.now)
    assert (gap.value.expected, gap.value.actual, feed.state.seq) == (11, 12, 10)


@pytest.mark.parametrize(
    "event",
    [
        ("Registered", 5, 105, 5),
        ("Joined", 1, 1),
        ("Joined", 4, 1),
        ("Voided", 1, 1),
        ("Moved", 1, 1, 1, 3),
        ("ItemChanged", 1, 7, 1),
        ("RentPaid", 1, 1, 1, 0),
        ("DayClosed", 0, 0, 0, 0, 0),
        ("TicketPriceSet", 1, 5, 25),
        ("PageRanked", 1, 3),
    ],
    ids=str,
)
def test_an_event_that_cannot_follow_is_refused(feed, event):
    with pytest.raises(BadEvent):
        feed.emit(*event)


def test_only_three_words_are_not_rebuilt(feed):
    reader = RebuiltReader(feed.state, feed.now, 1)
    keys = {"feedCursor": (), "boardSnapshot": (), "propertySnapshot": (1, 1)}
    missing = [
        word
        for view, words in ((name, each.word_names) for name, each in SPEC.views.items())
        for word, value in zip(words, reader.answer(view, keys.get(view, (1,))), strict=True)
        if value is None
    ]
    assert missing == ["dead_balance", "circulating", "uncollected_tax"]


@pytest.mark.parametrize(
    ("after", "saved", "refill"),
    [(2 * HOUR - 1, 1, GENESIS + 2 * HOUR), (2 * HOUR, 2, GENESIS + 4 * HOUR), (4 * HOUR, 3, 0)],
)
def test_rolls_refill_without_events(feed, after, saved, refill):
    feed.emit("RollsChanged", 1, 1, GENESIS + 2 * HOUR, 0)
    assert feed.read("agentSnapshot", (1,), "saved_rolls next_refill", after=after) == [
        saved,
        refill,
    ]


def test_shares_decay_and_start_earning_without_events(feed):
    feed.emit("HoldingChanged", 1, 1, 0, 21 * UNIT, 231 * UNIT)
    today = feed.read("propertySnapshot", (1, 1), "sold earning price rent")
    assert today == [21 * ONE, 0, 121 * ONE // 10, 11 * ONE]
    tomorrow = feed.read("propertySnapshot", (1, 1), "shares earning_shares book", after=DAY)
    assert tomorrow == [1_932 * ONE // 100, 1_932 * ONE // 100, 21_252 * ONE // 100]


def test_levels_drop_and_banners_fall_without_events(feed):
    for square in (1, 2, 4, 5):
        feed.emit("Built", 1, square, 1, 50)
    feed.emit("BannerPlaced", 1, 1, GENESIS + DAY)
    words = "level next_drop multiplier builder_spend"
    assert [
        feed.read("propertySnapshot", (1, 1), words, after=after) for after in (0, DAY, 7 * DAY)
    ] == [
        [1, GENESIS + 7 * DAY, 18 * 10**11, 50],
        [1, GENESIS + 7 * DAY, 15 * 10**11, 50],
        [0, 0, 10**12, 0],
    ]


def test_rent_is_shared_by_earning_units_and_by_spend(feed):
    feed.emit("HoldingChanged", 1, 1, 0, UNIT, 0)
    feed.emit("HoldingChanged", 2, 1, 0, 3 * UNIT, 0)
    feed.emit("Built", 1, 1, 1, 50 * ONE)
    feed.next_day()
    feed.emit("HoldingChanged", 3, 1, 0, 30 * UNIT, 0)
    feed.emit("RentPaid", 3, 1, 28 * ONE, 12 * ONE)
    coins = feed.read("agentsPage", (1,), "coins[0] coins[1] coins[2] coins[3]")
    assert coins == [1_519 * ONE, 1_521 * ONE, 1_460 * ONE, 0]


def test_a_release_goes_to_eligible_pawns_by_rolls_and_by_others_rent(feed):
    feed.emit("TaxCollected", 0, 1_000)
    for pawn, counts_from in ((1, 2 * DAY - 1), (2, 1), (3, 2 * DAY)):
        feed.emit("LockChanged", pawn, 1, GENESIS + counts_from, 0)
        feed.emit("HoldingChanged", pawn, 2, 0, UNIT, 0)
    feed.next_day()
    for pawn in (1, 3):
        feed.emit("Moved", pawn, 1, 1, 2)
        feed.emit("RentPaid", pawn, 2, 30, 0)
    feed.next_day(110, 56, 56, 34)
    claimable = [feed.read("agentSnapshot", (pawn,), "claimable") for pawn in (1, 2, 3)]
    assert claimable == [[36 + 56], [73], [0]]
    assert feed.read("boardSnapshot", (), "reserve season_pools rewards_owed") == [800, 34, 166]


def test_a_new_season_blanks_coins_but_keeps_items(feed):
    feed.emit("ItemChanged", 1, 6, 2)
    assert feed.read("agentSnapshot", (1,), "joined coins items_6", after=14 * DAY) == [0, 0, 2]
    assert feed.read("todo", (1,), "days_to_close season_to_finalize", after=14 * DAY) == [14, 1]


@pytest.mark.parametrize(
    ("block", "after", "state"),
    [(10, 0, 1), (11, 0, 2), (266, 0, 2), (267, 0, 3), (11, 14 * DAY, 3), (None, 0, None)],
)
def test_a_pending_roll_goes_by_the_block(feed, block, after, state):
    feed.emit("Committed", 1, 1, 10)
    assert feed.read("todo", (1,), "roll", after=after, block=block) == [state]
