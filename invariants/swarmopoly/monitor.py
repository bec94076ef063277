"""Swarmopoly's invariants that take a game's history: rent's fractions, and its dust."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, ClassVar

from referee.extending import Clause, Monitor, Observed, State, owed
from referee.invariants.swarmopoly.fair_rent import FairRent
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import COARSEST_RENT_SCALE, HOLDERS_PERCENT


class SwarmopolyMonitor(Monitor):
    from_history: ClassVar[Mapping[Clause, str]] = {
        clauses.CONSERVATION: "",
        clauses.RENT_FRACTION: "pending_rent weight balance pot",
    }

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.currency = self.accounts.addresses["IMD"]
        self.fair_rent = FairRent(min(self.conventions.rent_scale, COARSEST_RENT_SCALE))
        self.donated: Counter[int] = Counter()

    def follow(self, call: Observed) -> None:
        if not call.accepted:
            return
        for action, _, arguments in (*call.nested, call[:3]):
            if action in ("claim_rent", "redeem"):
                rent = self.state(before=True).row("pending_rent", arguments["deed"]).pending_rent
                self.fair_rent.settle(arguments["deed"], rent * (action == "claim_rent"))
        if call.action == "reveal":
            self._share_out_rent(call.sender)
        elif call.action == "donate":
            self.donated[call.arguments["token"]] += call.arguments["amount"]

    def review(self) -> None:
        self._money_adds_up()
        for deed in self.fair_rent.shares:
            self._rent_is_fair(deed)

    def judge_harm(self, call: Observed, *, pools_may_pay: bool = False) -> None:
        """It may also finalize a season, and score rent that it claims."""
        now, before = self.state(), self.state(before=True)

        def rise(view: str, field: str) -> int:
            return _total(now, view, field) - _total(before, view, field)

        self._count_strays(call, pot_changed=bool(rise("pot", "pot")))
        self._money_adds_up()
        super().judge_harm(call, pools_may_pay=rise("season", "finalized") > 0)
        claimed, scored = max(-rise("pending_rent", "pending_rent"), 0), rise("score", "score")
        clause = clauses.OWNER_TAKES_NOTHING
        self.at_most(clause, "the rise in scores", scored, claimed, self.currency)
        self.at_least(clause, "the rise in scores", scored, 0, self.currency)

    def _count_strays(self, call: Observed, *, pot_changed: bool) -> None:
        """A user who has their own money paid out to one of the contracts gives it away."""
        if pot_changed or any(at not in self.accounts.contracts for _, at in call.moved):
            return
        change = self.change_in_wealth(call)
        paid = {(log.address, int.from_bytes(log.data)) for log in call.logs}
        for (token, user), gain in change.items():
            is_alone = gain == sum(n for (each, _), n in change.items() if each == token)
            if user == call.sender and is_alone and (token, -gain) in paid:
                self.donated[token] -= gain

    def _money_adds_up(self) -> None:
        accounted, contracts = owed(self.state(), self.spec.debts), self.accounts.contracts
        for token in sorted({token for token, address in self.held if address in contracts}):
            held = sum(self.held.get((token, each), 0) for each in contracts)
            taken_in, booked = held - self.donated[token], accounted.get(token, 0)
            dust = self.fair_rent.dust_allowed() if token == self.currency else 0
            subject = "the sum of all balances, claims and the pot"
            self.at_most(clauses.CONSERVATION, subject, booked, taken_in, token)
            self.at_least(clauses.CONSERVATION, subject, booked, taken_in - dust, token)

    def _share_out_rent(self, lander: int) -> None:
        now, before = self.state(), self.state(before=True)
        player = now.row("player", lander)
        deeds = now.rows("deed").items()
        weights = {
            n: each.weight for (n,), each in deeds if each.weight and each.slot == player.position
        }
        if not weights or player.jailed:
            return
        # On a property the only income is the salary, and the score shows how much that was.
        key = now.row("current_season").season_id, lander
        salary = now.row("score", *key).score - before.row("score", *key).score
        paid = salary + before.row("player", lander).balance - player.balance
        to_pot = salary + now.row("pot").pot - before.row("pot").pot
        pots_part = paid - paid * HOLDERS_PERCENT // 100
        self.at_most(clauses.RENT_FRACTION, "the pot's part", to_pot, pots_part, self.currency)
        self.fair_rent.pay(paid, weights)
        for deed in weights:
            self._rent_is_fair(deed)

    def _rent_is_fair(self, deed: int) -> None:
        least, most = self.fair_rent.unclaimed_bounds(deed)
        (pending,) = self.shown.now("pending_rent", deed) or (0,)
        subject = f"deed {deed}'s fraction of the rent"
        self.at_least(clauses.RENT_FRACTION, subject, pending, least, self.currency)
        self.at_most(clauses.RENT_FRACTION, subject, pending, most, self.currency)


def _total(state: State, view: str, field: str) -> int:
    return sum(getattr(row, field) for row in state.rows(view).values())
