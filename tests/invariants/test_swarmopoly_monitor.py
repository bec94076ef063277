"""Each invariant holds on sound figures, and names its clause on a planted fault.

Views and transfers are written out here, so neither the model nor an EVM takes part.
"""

import pytest

from referee.invariants.monitor import Observed
from referee.invariants.shown import Accounts, Shown
from referee.invariants.swarmopoly.monitor import SwarmopolyMonitor
from referee.spec.swarmopoly import SPEC, clauses
from referee.spec.swarmopoly.parameters import Conventions

IMD = 10**18
CURRENCY, TOKEN = 900, 901
OWNER, ALICE, BOB, CAROL = 1, 11, 12, 13
GAME, VAULT, POT = 21, 22, 23
NAMES = {ALICE: "alice", BOB: "bob", CAROL: "carol", GAME: "game", VAULT: "vault", POT: "pot"}
SLOT, NOW, REDEEM_AT, END = 5, 1_000, 2_000, 3_000


class Scenario:
    """A sound game in its second season. Changes to views belong to the next call.

    Three players have 100 IMD each and the pot 1,000. Alice has a prize of 30 IMD. Her deed and
    Bob's share a tile 1 to 3, on which Carol has 40 tokens of sponsorship left and Bob an award
    of 10.
    """

    def __init__(self, **conventions):
        self.shown = Shown(SPEC)
        addresses = {"IMD": CURRENCY, "the game": GAME, "the vault": VAULT, "the pot": POT}
        accounts = Accounts(
            addresses, lambda e: NAMES.get(e, str(e)), {GAME, VAULT, POT}, OWNER, ()
        )
        self.monitor = SwarmopolyMonitor(self.shown, accounts, Conventions(**conventions))
        self.add("current_season", by=2)
        self.set("season", 2, end=END)
        for user in (ALICE, BOB, CAROL):
            self.set("player", user, season=2)
            self.credit(user, 100 * IMD)
        self.add("pot", by=1_000 * IMD)
        self.add("prize", 1, ALICE, by=30 * IMD)
        self.add("reserved", by=30 * IMD)
        self.set("tile", SLOT, token=TOKEN, tier=4, weight=800)
        self.set("deed", 1, holder=ALICE, slot=SLOT, tokens=100, weight=200, redeem_at=REDEEM_AT)
        self.set("deed", 2, holder=BOB, slot=SLOT, tokens=300, weight=600, redeem_at=REDEEM_AT)
        self.set("sponsorship", 2, SLOT, sponsor=CAROL, remaining=40, per_landing=10)
        self.add("award", SLOT, BOB, by=10)
        held = {(CURRENCY, GAME): 300 * IMD, (CURRENCY, POT): 1_030 * IMD, (TOKEN, VAULT): 450}
        self.call("deposit", ALICE, held)

    def set(self, view, *key, **changes):
        names = SPEC.views[view].word_names
        words = list(self.shown.now(view, *key) or [0] * len(names))
        for name, value in changes.items():
            words[names.index(name)] = value
        self.shown.record(view, key, tuple(words))

    def add(self, view, *key, by):
        (old,) = self.shown.now(view, *key) or (0,)
        self.shown.record(view, key, (old + by,))

    def credit(self, user, amount):
        self.set("player", user, balance=self.shown.now("player", user)[1] + amount)
        self.add("total_balance", by=amount)

    def call(self, action, sender, moved=None, *, accepted=True, now=NOW, **arguments):
        observed = Observed(action, sender, arguments, accepted, moved or {}, (), now)
        self.monitor.after_call(observed)
        self.shown.earlier.clear()

    def pay_rent(self, first=IMD, second=3 * IMD, to_pot=IMD, paid=5 * IMD, salary=0):
        """Carol lands on the tile, and the deeds are credited `first` and `second`."""
        self.set("player", CAROL, position=SLOT)
        self.credit(CAROL, salary - paid)
        self.add("score", 2, CAROL, by=salary)
        self.add("pot", by=to_pot - salary)
        self.add("pending_rent", 1, by=first)
        self.add("pending_rent", 2, by=second)
        moved = {GAME: salary - paid, POT: to_pot - salary, VAULT: paid - to_pot}
        self.call("reveal", CAROL, {(CURRENCY, each): gain for each, gain in moved.items()})

    def rank(self, scores, leaders):
        for user, score in scores.items():
            self.add("score", 2, user, by=score)
        self.shown.record("leaders", (2,), (*leaders, *[0] * (10 - len(leaders))))

    def without_books(self):
        """For a test that moves one figure, and leaves the totals behind."""
        self.monitor.broken |= {clauses.SOLVENCY, clauses.CONSERVATION}
        return self

    def rest(self):
        self.monitor.at_rest()
        return self

    def broken(self):
        return {violation.clause.id for violation in self.monitor.violations}

    def faults(self, clause):
        """The figures of the violations, all of which must be of `clause`."""
        assert self.broken() == {clause.id}
        return {(v.subject, v.relation, v.expected, v.actual) for v in self.monitor.violations}

    def upholds(self, clause):
        assert self.monitor.violations == []
        return clause in self.monitor.upheld


def transfer(source, target, amount, token=CURRENCY):
    return {(token, source): -amount, (token, target): amount}


@pytest.fixture
def scenario():
    return Scenario()


# Solvency and conservation

EVERYTHING = "the sum of all balances, claims and the pot"


def test_sound_books_are_solvent_and_add_up(scenario):
    scenario.pay_rent()
    assert scenario.rest().upholds(clauses.SOLVENCY)
    assert scenario.upholds(clauses.CONSERVATION)


@pytest.mark.parametrize(
    ("short", "other", "owed"),
    [(GAME, POT, 295 * IMD), (POT, VAULT, 1_031 * IMD), (VAULT, GAME, 4 * IMD)],
    ids=["game", "pot", "vault"],
)
def test_one_contracts_surplus_does_not_cover_another(scenario, short, other, owed):
    scenario.pay_rent()
    scenario.call("commit", ALICE, transfer(short, other, 1))
    assert scenario.rest().faults(clauses.SOLVENCY) == {
        (f"what {NAMES[short]} holds", "at least", owed, owed - 1)
    }


def test_the_vault_must_hold_the_tokens_of_deeds_sponsors_and_awards(scenario):
    scenario.call("commit", ALICE, transfer(VAULT, GAME, 1, TOKEN))
    assert scenario.rest().faults(clauses.SOLVENCY) == {("what vault holds", "at least", 450, 449)}
    assert {violation.token for violation in scenario.monitor.violations} == {TOKEN}


def test_money_that_leaves_the_contracts_breaks_both_clauses(scenario):
    scenario.call("set_paused", OWNER, transfer(POT, OWNER, 1))
    assert scenario.rest().broken() == {clauses.SOLVENCY.id, clauses.CONSERVATION.id}


def test_a_donation_is_owed_to_nobody(scenario):
    scenario.call("donate", BOB, transfer(BOB, GAME, 7), token=CURRENCY, amount=7)
    assert scenario.rest().upholds(clauses.CONSERVATION)


def test_more_is_accounted_for_than_was_taken_in(scenario):
    scenario.credit(BOB, 1)  # The donation keeps the game solvent.
    scenario.call("donate", BOB, transfer(BOB, GAME, 7), token=CURRENCY, amount=7)
    assert scenario.rest().faults(clauses.CONSERVATION) == {
        (EVERYTHING, "at most", 1_330 * IMD, 1_330 * IMD + 1)
    }


@pytest.mark.parametrize(
    ("token", "keeper", "accounted"), [(CURRENCY, GAME, 1_330 * IMD), (TOKEN, VAULT, 450)]
)
def test_less_is_accounted_for_than_was_taken_in(scenario, token, keeper, accounted):
    scenario.call("deposit", BOB, transfer(BOB, keeper, 1, token))
    assert scenario.rest().faults(clauses.CONSERVATION) == {
        (EVERYTHING, "at least", accounted + 1, accounted)
    }


def test_rent_excuses_only_two_wei_of_dust_a_deed(scenario):
    scenario.pay_rent()
    scenario.call("deposit", BOB, transfer(BOB, VAULT, 4))
    assert scenario.rest().upholds(clauses.CONSERVATION)
    scenario.call("deposit", BOB, transfer(BOB, VAULT, 1))
    assert scenario.rest().broken() == {clauses.CONSERVATION.id}


@pytest.mark.parametrize("error", [-1, 1])
@pytest.mark.parametrize(
    ("view", "subject", "total"),
    [
        ("total_balance", "the total play balance", 300 * IMD),
        ("reserved", "the prizes reserved", 30 * IMD),
    ],
)
def test_a_total_differs_from_its_parts(scenario, view, subject, total, error):
    scenario.add(view, by=error)
    assert scenario.rest().faults(clauses.CONSERVATION) == {(subject, "", total, total + error)}


# Reserves


def test_a_reserve_may_take_the_whole_balance(scenario):
    scenario.set("roll", ALICE, commitment=1, reserve=100 * IMD)
    scenario.call("commit", ALICE)
    assert scenario.upholds(clauses.RESERVE_COVERED)


@pytest.mark.parametrize("sender", [ALICE, BOB], ids=["at her call", "at rest"])
def test_a_reserve_above_the_balance(scenario, sender):
    scenario.set("roll", ALICE, commitment=1, reserve=100 * IMD + 1)
    scenario.call("commit", sender)
    if sender != ALICE:
        scenario.rest()
    assert scenario.faults(clauses.RESERVE_COVERED) == {
        ("alice's reserve", "at most", 100 * IMD, 100 * IMD + 1)
    }


# Rent

FIRST, SECOND = "deed 1's fraction of the rent", "deed 2's fraction of the rent"


@pytest.mark.parametrize("salary", [0, IMD, 10 * IMD])
def test_rent_shared_by_weight_is_fair_whatever_the_salary(scenario, salary):
    for _ in range(3):
        scenario.pay_rent(salary=salary)
    assert scenario.rest().upholds(clauses.RENT_FRACTION)


def test_rent_may_round_down(scenario):
    scenario.pay_rent(first=1, second=3, to_pot=2, paid=7)  # 5 wei make 1.25 and 3.75.
    assert scenario.rest().upholds(clauses.RENT_FRACTION)


def test_a_fraction_too_high(scenario):
    scenario.pay_rent(first=IMD + 1, second=3 * IMD - 1)
    assert scenario.faults(clauses.RENT_FRACTION) == {(FIRST, "at most", IMD, IMD + 1)}


def test_a_fraction_too_low(scenario):
    scenario.pay_rent(second=3 * IMD - 2)
    assert scenario.faults(clauses.RENT_FRACTION) == {
        (SECOND, "at least", 3 * IMD - 1, 3 * IMD - 2)
    }


@pytest.mark.parametrize("rent_scale", [10**18, 10**27])
def test_a_skim_of_one_wei_passes_for_rounding_only_once(rent_scale):
    scenario = Scenario(rent_scale=rent_scale)
    scenario.pay_rent(first=IMD - 1)
    assert scenario.rest().upholds(clauses.RENT_FRACTION)
    scenario.pay_rent(first=IMD - 1)
    assert scenario.faults(clauses.RENT_FRACTION) == {(FIRST, "at least", 2 * IMD - 1, 2 * IMD - 2)}


def test_a_skim_of_one_wei_into_the_pot_shows_at_once(scenario):
    scenario.pay_rent(first=IMD - 1, to_pot=IMD + 1)
    assert scenario.faults(clauses.RENT_FRACTION) == {("the pot's part", "at most", IMD, IMD + 1)}


def test_claimed_rent_counts_towards_the_fraction(scenario):
    scenario.pay_rent()
    scenario.add("pending_rent", 1, by=-IMD)
    scenario.call("claim_rent", ALICE, transfer(VAULT, ALICE, IMD), deed=1)
    scenario.pay_rent()
    assert scenario.rest().upholds(clauses.RENT_FRACTION)


def test_rent_that_is_still_shown_after_its_claim(scenario):
    scenario.pay_rent()
    scenario.call("claim_rent", ALICE, transfer(VAULT, ALICE, IMD), deed=1)
    expected = {clauses.RENT_FRACTION.id, clauses.SOLVENCY.id, clauses.CONSERVATION.id}
    assert scenario.rest().broken() == expected


# Prizes and the top ten


def finalize(scenario, *prizes):
    for user, prize in zip((ALICE, BOB), prizes, strict=True):
        scenario.add("prize", 2, user, by=prize)
    scenario.add("pot", by=-sum(prizes))
    scenario.add("reserved", by=sum(prizes))
    scenario.call("finalize", CAROL, now=END)
    return scenario.rest()


def test_prizes_may_take_60_percent_with_an_old_one_unclaimed(scenario):
    assert finalize(scenario, 400 * IMD, 200 * IMD).upholds(clauses.PRIZE_CAP)


def test_prizes_above_60_percent(scenario):
    assert finalize(scenario, 400 * IMD, 200 * IMD + 1).faults(clauses.PRIZE_CAP) == {
        ("the season's prizes", "at most", 600 * IMD, 600 * IMD + 1)
    }


ELEVEN = {101 + place: 11 - place for place in range(11)}


@pytest.mark.parametrize(
    ("scores", "leaders"),
    [
        (ELEVEN, range(101, 111)),
        ({ALICE: 5, BOB: 9, CAROL: 0}, [BOB, ALICE]),
        ({ALICE: 5, BOB: 5}, [ALICE, BOB]),
        ({ALICE: 5, BOB: 5}, [BOB, ALICE]),
    ],
    ids=["ten of eleven", "empty ranks", "a tie", "the tie reversed"],
)
def test_a_true_top_ten(scenario, scores, leaders):
    scenario.add("score", 1, CAROL, by=99)
    scenario.rank(scores, leaders)
    assert scenario.rest().upholds(clauses.TOP_TEN)


@pytest.mark.parametrize(
    ("scores", "leaders", "subject", "expected", "actual"),
    [
        (ELEVEN, [*range(101, 110), 111], "the score in rank 10", 2, 1),
        ({ALICE: 5, BOB: 9}, [ALICE, BOB], "the score in rank 1", 9, 5),
        ({ALICE: 5, BOB: 9}, [BOB], "the score in rank 10", 5, 0),
        ({ALICE: 5, BOB: 5}, [ALICE, ALICE], "the number of different leaders", 2, 1),
        ({ALICE: 5, BOB: 0}, [ALICE, BOB], "the score in rank 2", 1, 0),
    ],
    ids=["wrong tenth", "out of order", "left out", "named twice", "no score"],
)
def test_a_false_top_ten(scenario, scores, leaders, subject, expected, actual):
    scenario.rank(scores, leaders)
    fault = (f"{subject} of season 2", "at least" * ("score" in subject), expected, actual)
    assert fault in scenario.rest().faults(clauses.TOP_TEN)


# The owner


@pytest.mark.parametrize("action", ["start_season", "set_params", "set_paused", "list_tile"])
def test_each_call_of_the_owner_is_judged(scenario, action):
    scenario.call(action, OWNER)
    assert scenario.upholds(clauses.OWNER_TAKES_NOTHING)
    scenario.credit(BOB, -1)
    scenario.call(action, OWNER)
    assert scenario.faults(clauses.OWNER_TAKES_NOTHING) == {
        ("what bob can get by withdraw", "at least", 100 * IMD, 100 * IMD - 1)
    }


def test_the_owner_may_list_another_tile(scenario):
    scenario.set("tile", 6, token=902, tier=1)
    scenario.call("list_tile", OWNER)
    assert scenario.upholds(clauses.OWNER_TAKES_NOTHING)


@pytest.mark.parametrize(
    ("plant", "user", "action", "loss"),
    [
        (lambda s: s.set("roll", BOB, reserve=1), "bob", "withdraw", (100 * IMD, 100 * IMD - 1)),
        (lambda s: s.add("pending_rent", 1, by=-1), "alice", "claim_rent", (IMD, IMD - 1)),
        (lambda s: s.set("deed", 1, tokens=99), "alice", "redeem", (100, 99)),
        (lambda s: s.add("prize", 1, ALICE, by=-30 * IMD), "alice", "claim_prize", (30 * IMD, 0)),
        (lambda s: s.add("award", SLOT, BOB, by=-1), "bob", "claim_sponsor", (10, 9)),
        (
            lambda s: s.set("sponsorship", 2, SLOT, sponsor=OWNER),
            "carol",
            "withdraw_sponsor",
            (40, 0),
        ),
    ],
    ids=["reserve", "rent", "deed", "prize", "award", "sponsorship"],
)
def test_the_owner_lowers_a_claim(scenario, plant, user, action, loss):
    scenario.pay_rent()
    plant(scenario.without_books())
    scenario.call("set_params", OWNER)
    assert scenario.faults(clauses.OWNER_TAKES_NOTHING) == {
        (f"what {user} can get by {action}", "at least", *loss)
    }


def test_the_owner_swaps_the_token_behind_claims(scenario):
    scenario.without_books().set("tile", SLOT, token=902)
    scenario.call("list_tile", OWNER)
    losses = {fault[2:] for fault in scenario.faults(clauses.OWNER_TAKES_NOTHING)}
    assert losses == {(100, 0), (300, 0), (10, 0), (40, 0)}


@pytest.mark.parametrize(
    ("view", "word", "claim", "due"),
    [
        ("deed", "redeem_at", "bob can get by redeem", REDEEM_AT),
        ("season", "end", "carol can get by withdraw_sponsor", END),
    ],
)
def test_the_owner_delays_a_claim(scenario, view, word, claim, due):
    scenario.set(view, 2, **{word: due + 1})
    scenario.call("set_params", OWNER)
    assert scenario.faults(clauses.OWNER_TAKES_NOTHING) == {
        (f"the wait for what {claim}", "at most", due, due + 1)
    }


# Exits

# By action: the user, the arguments, the payer, the token, the amount and when it is due.
EXITS = {
    "withdraw": (BOB, {"amount": 100 * IMD}, GAME, CURRENCY, 100 * IMD, NOW),
    "claim_rent": (ALICE, {"deed": 1}, VAULT, CURRENCY, IMD, NOW),
    "redeem": (ALICE, {"deed": 1}, VAULT, TOKEN, 100, REDEEM_AT),
    "claim_prize": (ALICE, {"season": 1}, POT, CURRENCY, 30 * IMD, NOW),
    "claim_sponsor": (BOB, {"slot": SLOT}, VAULT, TOKEN, 10, NOW),
    "withdraw_sponsor": (CAROL, {"season": 2, "slot": SLOT}, VAULT, TOKEN, 40, END),
}


@pytest.mark.parametrize("error", [-1, 1])
@pytest.mark.parametrize("action", EXITS)
def test_an_exit_must_pay_exactly_what_was_shown(action, error):
    user, arguments, payer, token, amount, due = EXITS[action]
    sound, faulty = Scenario().without_books(), Scenario().without_books()
    for scenario, paid in ((sound, amount), (faulty, amount + error)):
        scenario.pay_rent()
        scenario.call(action, user, transfer(payer, user, paid, token), now=due, **arguments)
    # One good exit is no evidence that everyone can leave.
    assert not sound.upholds(clauses.FULL_EXIT)
    assert faulty.faults(clauses.FULL_EXIT) == {
        (f"what {action} paid {NAMES[user]}", "", amount, amount + error)
    }


@pytest.mark.parametrize("action", EXITS)
def test_an_exit_that_is_due_is_refused(scenario, action):
    user, arguments, _, _, amount, due = EXITS[action]
    scenario.pay_rent()
    scenario.call(action, user, accepted=False, now=due, **arguments)
    assert scenario.faults(clauses.FULL_EXIT) == {
        (f"what {action} paid {NAMES[user]}", "", amount, 0)
    }


@pytest.mark.parametrize(
    ("action", "sender", "now", "arguments", "token"),
    [
        ("redeem", ALICE, REDEEM_AT - 1, {"deed": 1}, TOKEN),
        ("redeem", BOB, REDEEM_AT, {"deed": 1}, TOKEN),
        ("withdraw_sponsor", CAROL, END - 1, {"season": 2, "slot": SLOT}, TOKEN),
        ("withdraw", BOB, NOW, {"amount": 70 * IMD + 1}, CURRENCY),
        ("claim_prize", BOB, NOW, {"season": 1}, CURRENCY),
    ],
    ids=["locked", "another's deed", "in season", "reserved", "no prize"],
)
def test_an_exit_that_is_not_due_must_pay_nothing(scenario, action, sender, now, arguments, token):
    scenario.without_books().set("roll", BOB, commitment=1, reserve=30 * IMD)
    scenario.call("commit", BOB)
    scenario.call(action, sender, accepted=False, now=now, **arguments)
    assert scenario.broken() == set()
    scenario.call(action, sender, transfer(VAULT, sender, 1, token), now=now, **arguments)
    assert scenario.faults(clauses.FULL_EXIT) == {(f"what {action} paid {NAMES[sender]}", "", 0, 1)}


def test_a_refusal_is_excused_only_while_the_token_blocks_the_wallet(scenario):
    scenario.call("block_wallet", BOB, token=CURRENCY, blocked=True)
    scenario.call("withdraw", BOB, accepted=False, amount=IMD)
    assert scenario.broken() == set()
    scenario.call("block_wallet", BOB, token=CURRENCY, blocked=False)
    scenario.call("withdraw", BOB, accepted=False, amount=IMD)
    assert scenario.faults(clauses.FULL_EXIT) == {("what withdraw paid bob", "", IMD, 0)}
