"""Swarmopoly's invariants, judged on the contracts' own views and on token transfers."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from referee.invariants.monitor import Monitor, Observed, Shown
from referee.invariants.swarmopoly.books import (
    BALANCE,
    FINALIZED,
    JAILED,
    POSITION,
    RESERVE,
    Books,
    Liability,
)
from referee.invariants.swarmopoly.fair_rent import FairRent
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.actions import OWNER_ACTIONS
from referee.spec.swarmopoly.parameters import (
    COARSEST_RENT_SCALE,
    HOLDERS_PERCENT,
    PRIZE_BUDGET_PERCENT,
    PRIZE_PERCENTS,
    Conventions,
)
from referee.spec.swarmopoly.state import GAME, POT, VAULT

_CLAIM_VIEWS = frozenset(
    ("player", "roll", "deed", "pending_rent", "prize", "award", "sponsorship", "season", "tile")
)


class SwarmopolyMonitor(Monitor):
    needs: ClassVar = {
        clauses.RESERVE_COVERED: frozenset(("reserve", "balance")),
        clauses.RENT_FRACTION: frozenset(("pending_rent", "weight", "balance", "pot")),
        clauses.PRIZE_CAP: frozenset(("prize", "pot")),
    }
    clauses = (
        clauses.SOLVENCY,
        clauses.CONSERVATION,
        clauses.RESERVE_COVERED,
        clauses.RENT_FRACTION,
        clauses.PRIZE_CAP,
        clauses.TOP_TEN,
        clauses.OWNER_TAKES_NOTHING,
    )

    def __init__(
        self,
        shown: Shown,
        conventions: Conventions,
        currency: int,
        custodians: Mapping[int, int],
        name_of: Callable[[int], str],
    ) -> None:
        super().__init__(shown)
        self.conventions, self.currency, self.name_of = conventions, currency, name_of
        self.custodians = {account: custodians[account] for account in (GAME, VAULT, POT)}
        self.now, self.before = Books(shown, currency), Books(shown, currency, before=True)
        self.fair_rent = FairRent(min(conventions.rent_scale, COARSEST_RENT_SCALE))
        self.donated: Counter[int] = Counter()
        self.blocked: set[tuple[int, int]] = set()

    def after_call(self, call: Observed) -> None:
        if claim := self._claim_made(call.action, call.sender, call.arguments):
            self._exit_pays_what_was_shown(call, claim)
        if not call.accepted:
            return
        self.held.update(call.moved)
        for action, _, arguments in (*call.nested, call[:3]):
            if action in ("claim_rent", "redeem"):
                deed = arguments["deed"]
                claimed = self.before.rent(deed).amount if action == "claim_rent" else 0
                self.fair_rent.settle(deed, claimed)
        self._reserve_is_covered(call.sender)

        if call.action == "reveal":
            self._share_out_rent(call.sender)
        elif call.action == "finalize":
            self._prizes_fit_the_budget()
        elif call.action == "donate":
            self.donated[call.arguments["token"]] += call.arguments["amount"]
        elif call.action == "block_wallet":
            change = self.blocked.add if call.arguments["blocked"] else self.blocked.discard
            change((call.arguments["token"], call.sender))
        elif call.action in OWNER_ACTIONS:
            self.no_claim_has_fallen()

    def at_rest(self) -> None:
        self._money_adds_up()
        for (user,) in self.shown.views["roll"]:
            self._reserve_is_covered(user)
        for deed in self.fair_rent.shares:
            self._rent_is_fair(deed)
        self._leaderboards_are_true()

    def after_foreign_call(self, call: Observed) -> None:
        """It may pay users what is theirs, and its caller may give. Nobody else may lose."""
        self.held.update(call.moved)
        clause, currency = clauses.OWNER_TAKES_NOTHING, self.currency
        change = self.now.wealth()
        change.subtract(self.before.wealth())
        change.update(
            {key: n for key, n in call.moved.items() if key[1] not in self.custodians.values()}
        )
        self._count_strays(call, change)
        self._money_adds_up()
        self._leaderboards_are_true()
        caller_paid = any(n < 0 for (_, user), n in change.items() if user == call.sender)
        finalized = self.now.total("season", FINALIZED) > self.before.total("season", FINALIZED)
        for (token, user), gain in sorted(change.items()):
            subject = f"the change in all that {self.name_of(user)} has"
            if user != call.sender:
                self.at_least(clause, subject, gain, 0, token)
            if not (caller_paid or finalized):
                self.at_most(clause, subject, gain, 0, token)
        if not finalized:
            self.at_least(
                clause, "the pot", self.now.word("pot"), self.before.word("pot"), currency
            )

        claimed = max(self.before.total("pending_rent") - self.now.total("pending_rent"), 0)
        scored = self.now.total("score") - self.before.total("score")
        self.at_most(clause, "the rise in scores", scored, claimed, currency)
        self.at_least(clause, "the rise in scores", scored, 0, currency)
        self._no_wait_has_grown()
        for (user,) in {*self.shown.views["roll"]} - {(call.sender,)}:
            new, old = (books.word("roll", user, at=RESERVE) for books in (self.now, self.before))
            self.at_most(clause, f"{self.name_of(user)}'s reserve", new, old, currency)

    def _count_strays(self, call: Observed, change: Counter[tuple[int, int]]) -> None:
        """A user who has their own money paid out to one of the contracts gives it away."""
        stays_inside = all(address in self.custodians.values() for _, address in call.moved)
        if stays_inside and self.now.word("pot") == self.before.word("pot"):
            paid = {(log.address, int.from_bytes(log.data)) for log in call.logs}
            for (token, user), gain in change.items():
                is_alone = gain == sum(n for (each, _), n in change.items() if each == token)
                if user == call.sender and is_alone and (token, -gain) in paid:
                    self.donated[token] -= gain

    def _no_wait_has_grown(self) -> None:
        due = {claim[:4]: claim.due for claim in self.before.claims()}
        for claim in self.now.claims():
            subject = f"the wait for what {self.name_of(claim.user)} can get by {claim.action}"
            self.at_most(
                clauses.OWNER_TAKES_NOTHING, subject, claim.due, due.get(claim[:4], claim.due)
            )

    def no_claim_has_fallen(self) -> None:
        """Hold what each user can take out against what they could before this call."""
        if not any(view in _CLAIM_VIEWS for view, _ in self.shown.earlier):
            self.upheld += [clauses.OWNER_TAKES_NOTHING] * bool(self.now.word("total_balance"))
            return
        after = {claim[:4]: claim for claim in self.now.claims()}
        for old in self.before.claims():
            new = after.get(old[:4], old._replace(amount=0))
            subject = f"what {self.name_of(old.user)} can get by {old.action}"
            self.at_least(clauses.OWNER_TAKES_NOTHING, subject, new.amount, old.amount, old.token)
        self._no_wait_has_grown()

    def _money_adds_up(self) -> None:
        books, currency = self.now, self.currency
        balances, prizes = books.total("player", BALANCE), books.total("prize")
        owed: Counter[tuple[int, int]] = Counter()
        owed[currency, self.custodians[GAME]] += balances
        owed[currency, self.custodians[POT]] += books.word("pot") + prizes
        owed[currency, self.custodians[VAULT]] += books.total("pending_rent")
        for token, amount in books.tile_tokens_owed().items():
            owed[token, self.custodians[VAULT]] += amount
        for (token, address), amount in owed.items():
            subject = f"what {self.name_of(address)} holds"
            self.at_least(clauses.SOLVENCY, subject, self.held[token, address], amount, token)

        addresses = set(self.custodians.values())
        for token in sorted({token for token, address in self.held if address in addresses}):
            taken_in = sum(self.held[token, each] for each in addresses) - self.donated[token]
            accounted = sum(owed[token, each] for each in addresses)
            dust = self.fair_rent.dust_allowed() if token == currency else 0
            subject = "the sum of all balances, claims and the pot"
            self.at_most(clauses.CONSERVATION, subject, accounted, taken_in, token)
            self.at_least(clauses.CONSERVATION, subject, accounted, taken_in - dust, token)
        total, reserved = books.word("total_balance"), books.word("reserved")
        self.equal(clauses.CONSERVATION, "the total play balance", total, balances, currency)
        self.equal(clauses.CONSERVATION, "the prizes reserved", reserved, prizes, currency)

    def _reserve_is_covered(self, user: int) -> None:
        if reserve := self.now.word("roll", user, at=RESERVE):
            balance = self.now.word("player", user, at=BALANCE)
            subject = f"{self.name_of(user)}'s reserve"
            self.at_most(clauses.RESERVE_COVERED, subject, reserve, balance, self.currency)

    def _share_out_rent(self, lander: int) -> None:
        slot = self.now.word("player", lander, at=POSITION)
        weights = {
            deed: weight
            for (deed,), (_, deed_slot, _, weight, _) in self.now.rows("deed")
            if deed_slot == slot and weight
        }
        if not weights or self.now.word("player", lander, at=JAILED):
            return
        # On a property the only income is the salary, and the score shows how much that was.
        season = self.now.word("current_season")
        salary = self.now.word("score", season, lander) - self.before.word("score", season, lander)
        fall = self.before.word("player", lander, at=BALANCE) - self.now.word(
            "player", lander, at=BALANCE
        )
        paid, to_pot = salary + fall, salary + self.now.word("pot") - self.before.word("pot")
        pots_part = paid - paid * HOLDERS_PERCENT // 100
        self.at_most(clauses.RENT_FRACTION, "the pot's part", to_pot, pots_part, self.currency)
        self.fair_rent.pay(paid, weights)
        for deed in weights:
            self._rent_is_fair(deed)

    def _rent_is_fair(self, deed: int) -> None:
        least, most = self.fair_rent.unclaimed_bounds(deed)
        pending, subject = self.now.rent(deed).amount, f"deed {deed}'s fraction of the rent"
        self.at_least(clauses.RENT_FRACTION, subject, pending, least, self.currency)
        self.at_most(clauses.RENT_FRACTION, subject, pending, most, self.currency)

    def _prizes_fit_the_budget(self) -> None:
        awarded = self.now.total("prize") - self.before.total("prize")
        budget = self.before.word("pot") * PRIZE_BUDGET_PERCENT // 100
        self.at_most(clauses.PRIZE_CAP, "the season's prizes", awarded, budget, self.currency)

    def _leaderboards_are_true(self) -> None:
        for (season,), leaders in self.now.rows("leaders"):
            self._leaders_are_the_top_ten(season, leaders)

    def _leaders_are_the_top_ten(self, season: int, leaders: tuple[int, ...]) -> None:
        """Scores are compared, not names: which way a tie falls is a convention."""
        scores = {user: score for (s, user), (score,) in self.now.rows("score") if s == season}
        ranks = len(PRIZE_PERCENTS)
        best = (sorted(scores.values(), reverse=True) + [0] * ranks)[:ranks]
        for rank, (leader, due) in enumerate(zip(leaders, best, strict=True), 1):
            subject = f"the score in rank {rank} of season {season}"
            self.equal(clauses.TOP_TEN, subject, scores.get(leader, 0), due, self.currency)
        named = [leader for leader in leaders if leader]
        subject = f"the number of different leaders of season {season}"
        self.equal(clauses.TOP_TEN, subject, len(set(named)), len(named))
        self.equal(clauses.TOP_TEN, subject, len(named), sum(map(bool, best)))

    def _claim_made(
        self, action: str, sender: int, arguments: Mapping[str, Any]
    ) -> Liability | None:
        books = self.before
        match action:
            case "withdraw":
                claim = books.withdrawal(sender)
                return claim._replace(amount=min(claim.amount, arguments["amount"]))
            case "claim_rent":
                return books.rent(arguments["deed"])
            case "redeem":
                return books.redemption(arguments["deed"])
            case "claim_prize":
                return books.prize(arguments["season"], sender)
            case "claim_sponsor":
                return books.award(arguments["slot"], sender)
            case "withdraw_sponsor":
                return books.refund(arguments["season"], arguments["slot"])
        return None

    def _exit_pays_what_was_shown(self, call: Observed, claim: Liability) -> None:
        entitled = (
            claim.user == call.sender
            and claim.due <= call.now
            and claim.amount >= call.arguments.get("amount", 0)
            and (claim.token, call.sender) not in self.blocked
        )
        due, paid = claim.amount * entitled, call.moved.get((claim.token, call.sender), 0)
        # Only a full exit is evidence for this clause, so success is not recorded here.
        if paid != due:
            subject = f"what {call.action} paid {self.name_of(call.sender)}"
            self.equal(clauses.FULL_EXIT, subject, paid, due, claim.token)
