"""What Swarmopoly's views say that each user is owed."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from referee.invariants.monitor import Key, Shown, Values

# Positions in the views' answers.
BALANCE, POSITION, JAILED = 1, 5, 6
RESERVE, TOKENS, REMAINING = 3, 2, 1
SEASON_END, FINALIZED = 1, 4


class ShownDeed(NamedTuple):
    holder: int = 0
    slot: int = 0
    tokens: int = 0
    weight: int = 0
    redeem_at: int = 0


class Liability(NamedTuple):
    """`action` with `arguments` should pay `user` this much, from time `due` on."""

    user: int
    action: str
    arguments: tuple[tuple[str, int], ...]
    token: int
    amount: int
    due: int = 0


class Books:
    """The views as they are now, or as they were `before` the current call."""

    def __init__(self, shown: Shown, currency: int, *, before: bool = False) -> None:
        self.shown, self.currency, self._before = shown, currency, before
        self._read = shown.before if before else shown.now

    def word(self, view: str, *key: int, at: int = 0) -> int:
        answer = self._read(view, *key)
        return answer[at] if answer else 0

    def rows(self, view: str) -> Iterable[tuple[Key, Values]]:
        return self.shown.table(view, before=self._before).items()

    def total(self, view: str, at: int = 0) -> int:
        return sum(answer[at] for _, answer in self.rows(view))

    def deed(self, deed_id: int) -> ShownDeed:
        return ShownDeed(*self._read("deed", deed_id) or ())

    def withdrawal(self, user: int) -> Liability:
        free = self.word("player", user, at=BALANCE) - self.word("roll", user, at=RESERVE)
        return Liability(user, "withdraw", (), self.currency, free)

    def rent(self, deed: int) -> Liability:
        amount = self.word("pending_rent", deed)
        return Liability(
            self.deed(deed).holder, "claim_rent", (("deed", deed),), self.currency, amount
        )

    def redemption(self, deed: int) -> Liability:
        holder, slot, tokens, _, redeem_at = self.deed(deed)
        return Liability(
            holder, "redeem", (("deed", deed),), self.word("tile", slot), tokens, redeem_at
        )

    def prize(self, season: int, user: int) -> Liability:
        amount = self.word("prize", season, user)
        return Liability(user, "claim_prize", (("season", season),), self.currency, amount)

    def award(self, slot: int, user: int) -> Liability:
        amount = self.word("award", slot, user)
        return Liability(user, "claim_sponsor", (("slot", slot),), self.word("tile", slot), amount)

    def refund(self, season: int, slot: int) -> Liability:
        sponsor, remaining, _ = self._read("sponsorship", season, slot) or (0, 0, 0)
        arguments = (("season", season), ("slot", slot))
        end = self.word("season", season, at=SEASON_END)
        return Liability(
            sponsor, "withdraw_sponsor", arguments, self.word("tile", slot), remaining, end
        )

    def claims(self) -> list[Liability]:
        """Everything that anyone can take out, now or by waiting."""
        claims = [
            claim(*key)
            for view, claim, amount in (
                ("player", self.withdrawal, BALANCE),
                ("deed", self.redemption, TOKENS),
                ("pending_rent", self.rent, 0),
                ("prize", self.prize, 0),
                ("award", self.award, 0),
                ("sponsorship", self.refund, REMAINING),
            )
            for key, answer in self.rows(view)
            if answer[amount]
        ]
        return [claim for claim in claims if claim.amount > 0]

    def wealth(self) -> Counter[tuple[int, int]]:
        """All that each user has in the game, reserves included, by (token, user)."""
        wealth: Counter[tuple[int, int]] = Counter()
        for claim in self.claims():
            wealth[claim.token, claim.user] += claim.amount
        for (user,), roll in self.rows("roll"):
            wealth[self.currency, user] += roll[RESERVE]
        return wealth

    def tile_tokens_owed(self) -> Counter[int]:
        owed: Counter[int] = Counter()
        for claim in self.claims():
            if claim.action in ("redeem", "claim_sponsor", "withdraw_sponsor"):
                owed[claim.token] += claim.amount
        return owed
