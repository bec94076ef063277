"""What one step may change. The numbers are the published ones, and not the model's constants."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from referee.invariants.proving.logic import all_of, between, implies, pick
from referee.invariants.proving.theorem import Obligation
from referee.invariants.stockboard.proofs.any_state import ACCOUNTS, PLATFORM, QUOTE, TOKEN
from referee.invariants.stockboard.proofs.state_invariants import (
    COINS,
    SHOP_BUYS,
    TOKENS,
    outside_burns,
    rent_dust,
    spare_quote,
    spare_tokens,
    unassigned_rewards,
)
from referee.spec.model import DAY
from referee.spec.stockboard import OUTSIDE_ACTIONS
from referee.spec.stockboard.state import VAULT, Pawn, Season, Stock, Stockboard

LOCK_WAIT = "a_lock_counts_after_3_days"
UNLOCK_WAIT = "unlocking_waits_7_days"
INDEX = "index_moves_at_most_10_percent_a_day"

_SOURCES = ("join", "resolve", "sell_shares")
_SINKS = ("resolve", "buy_shares", "build", "renew")


class Step(NamedTuple):
    action: str
    sender: int
    arguments: dict[str, Any]
    before: Stockboard
    after: Stockboard
    closes_days: bool

    def pawns(self) -> Iterator[tuple[Pawn, Pawn, bool]]:
        """Each pawn before and after, and whether it is the caller's."""
        for pawn_id, new in self.after.pawns.items():
            yield self.before.pawn(pawn_id), new, new.wallet == self.sender

    def seasons(self) -> Iterator[tuple[Season, Season]]:
        for number, new in self.after.seasons.items():
            yield self.before.season(number), new

    def gain(self, token: int, account: int) -> int:
        key = token, account
        return self.after.ledger.balances[key] - self.before.ledger.balances[key]


def claims(step: Step) -> Iterator[Obligation]:
    kept = step.before.pawns.keys() <= step.after.pawns.keys()
    yield Obligation("no pawn is forgotten", kept, TOKENS)
    yield Obligation(
        "no season is forgotten", len(step.after.seasons) >= len(step.before.seasons), COINS
    )
    for part in (_coins, _tokens, _quote_stock, _shop_buys, _lock_wait, _unlock_wait, _indexes):
        yield from part(step)


def _coins(step: Step) -> Iterator[Obligation]:
    for old, new in step.seasons():
        minted, burned = new.minted - old.minted, new.burned - old.burned
        yield Obligation(
            "only a source mints", _rises_only_if(step.action in _SOURCES, minted), COINS
        )
        yield Obligation("only a sink burns", _rises_only_if(step.action in _SINKS, burned), COINS)
        dust = rent_dust(step.after, new) - rent_dust(step.before, old)
        units = sum(each.units for pawn in old.players.values() for each in pawn.holdings.values())
        spend = sum(sum(stock.spend.values()) for stock in old.stocks.values())
        most = units + spend if step.action == "resolve" else 0
        yield Obligation("pawns hold all new coins but rent's dust", between(0, dust, most), COINS)


def _rises_only_if(may_rise: bool, change: int) -> bool:
    return change >= 0 if may_rise else change == 0


def _tokens(step: Step) -> Iterator[Obligation]:
    for token in (TOKEN, QUOTE):
        moved = sum(step.gain(token, account) for account in ACCOUNTS)
        yield Obligation("no token is made or lost", moved == 0, TOKENS)
    for text, spare in (("the vault", spare_tokens), ("the dead address", outside_burns)):
        change = spare(step.after) - spare(step.before)
        booked = _rises_only_if(step.action == "donate", change)
        yield Obligation(
            f"the books follow the game tokens of {text}, but for gifts", booked, TOKENS
        )


def _quote_stock(step: Step) -> Iterator[Obligation]:
    before, after = step.before, step.after
    spare = spare_quote(after) - spare_quote(before)
    if step.action in OUTSIDE_ACTIONS:
        booked = (spare == step.gain(QUOTE, VAULT)) & (spare >= 0)
        yield Obligation("what arrives waits to be collected", booked, TOKENS)
        return
    collected = (step.closes_days or step.action == "advance") & (spare_quote(after) == 0)
    yield Obligation("the books follow the quote stock", (spare == 0) | collected, TOKENS)
    payee = {"claim": step.sender, "pay_platform": PLATFORM}.get(step.action)
    others = (account for account in ACCOUNTS if account not in (VAULT, payee))
    unpaid = all_of(step.gain(QUOTE, account) == 0 for account in others)
    yield Obligation("only a claimant or the platform is paid", unpaid, TOKENS)
    if not step.closes_days:
        assigned = unassigned_rewards(after) == unassigned_rewards(before)
        yield Obligation("the rewards owed follow the pawns' claims", assigned, TOKENS)
    for old, new, is_callers in step.pawns():
        paid = step.gain(QUOTE, new.wallet) if is_callers else 0
        yield Obligation(
            "a claim falls only when paid", new.claimable + paid >= old.claimable, TOKENS
        )


def _shop_buys(step: Step) -> Iterator[Obligation]:
    def today(pawn: Pawn) -> int:
        return pick(pawn.shop_day == step.after.day, pawn.shop_buys, 0)

    for old, new, is_callers in step.pawns():
        if is_callers and step.action in ("shop", "place_banner"):
            yield Obligation("a shop buy is counted", today(new) == today(old) + 1, SHOP_BUYS)
        else:
            same = (new.shop_day == old.shop_day) & (new.shop_buys == old.shop_buys)
            yield Obligation("nothing else changes the count", same, SHOP_BUYS)


def _lock_wait(step: Step) -> Iterator[Obligation]:
    for old, new, is_callers in step.pawns():
        expected = old.counts_from
        if is_callers and step.action == "lock":
            starts = (expected == 0) & (new.locked >= step.before.conventions.lock_threshold)
            expected = pick(starts, step.before.now + 3 * DAY, expected)
        elif is_callers and step.action == "request_unlock":
            expected = 0
        text = "a lock counts from 3 days after it reaches the threshold, until a request"
        yield Obligation(text, new.counts_from == expected, LOCK_WAIT)


def _unlock_wait(step: Step) -> Iterator[Obligation]:
    now = step.before.now
    for old, new, is_callers in step.pawns():
        action = step.action if is_callers else ""
        dates = {"request_unlock": now + 7 * DAY, "lock": 0, "withdraw_lock": 0}
        dated = new.unlock_at == dates.get(action, old.unlock_at)
        yield Obligation("only a request sets the date, 7 days on", dated, UNLOCK_WAIT)
        if action == "withdraw_lock":
            waited = (old.unlock_at != 0) & (now >= old.unlock_at)
            returned = (new.locked == 0) & (step.gain(TOKEN, new.wallet) == old.locked)
            yield Obligation("a withdrawal waits for that date", waited, UNLOCK_WAIT)
            yield Obligation("a withdrawal returns the whole lock", returned, UNLOCK_WAIT)
        else:
            added = step.arguments["amount"] if action == "lock" else 0
            yield Obligation(
                "nothing else lowers a lock", new.locked == old.locked + added, UNLOCK_WAIT
            )


def _indexes(step: Step) -> Iterator[Obligation]:
    for old_season, season in step.seasons():
        for square, new in season.stocks.items():
            old = old_season.stocks.get(square) or Stock()
            same = (new.index == old.index) & (new.updated_on == old.updated_on)
            if step.action != "update_index":
                yield Obligation("only an update moves an index", same, INDEX)
                continue
            today = step.before.day
            first = (old.updated_on != today) & (new.updated_on == today)
            small = between(9 * old.index, 10 * new.index, 11 * old.index)
            yield Obligation("it moves once a day, by 10% at most", same | (first & small), INDEX)
            anchored = implies(old.anchor != 0, new.anchor == old.anchor)
            yield Obligation("its anchor stays", anchored, INDEX)
