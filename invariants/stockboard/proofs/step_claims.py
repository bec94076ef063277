"""What one step may change. The numbers are the published ones, and not the model's constants."""

from collections.abc import Iterator
from dataclasses import dataclass

from referee.extending import (
    DAY,
    Inputs,
    Obligation,
    Step,
    all_of,
    between,
    for_theorem,
    implies,
    pick,
)
from referee.invariants.stockboard.proofs.any_state import ACCOUNTS, PLATFORM, QUOTE, TOKEN
from referee.invariants.stockboard.proofs.state_invariants import (
    COINS,
    SHOP_BUYS,
    TOKENS,
    Facts,
    outside_burns,
    rent_dust,
    spare_quote,
    spare_tokens,
    unassigned_rewards,
)
from referee.spec.stockboard import OUTSIDE_ACTIONS
from referee.spec.stockboard.state import VAULT, Pawn, Season, Stock, Stockboard

LOCK_WAIT = "a_lock_counts_after_3_days"
UNLOCK_WAIT = "unlocking_waits_7_days"
INDEX = "index_moves_at_most_10_percent_a_day"

_SOURCES = ("join", "resolve", "sell_shares")
_SINKS = ("resolve", "buy_shares", "build", "renew")


@dataclass
class GameStep(Step[Stockboard]):
    closes_days: bool = False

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


def claims(inputs: Inputs, step: GameStep) -> Iterator[Obligation]:
    before, after = step.before, step.after
    yield Obligation("no pawn is forgotten", before.pawns.keys() <= after.pawns.keys(), TOKENS)
    yield Obligation("no season is forgotten", len(after.seasons) >= len(before.seasons), COINS)
    for theorem, facts in (
        (COINS, _coins),
        (TOKENS, _tokens),
        (TOKENS, _quote_stock),
        (SHOP_BUYS, _shop_buys),
        (LOCK_WAIT, _lock_wait),
        (UNLOCK_WAIT, _unlock_wait),
        (INDEX, _indexes),
    ):
        yield from for_theorem(theorem, facts(step))


def _coins(step: GameStep) -> Facts:
    for old, new in step.seasons():
        minted, burned = new.minted - old.minted, new.burned - old.burned
        yield "only a source mints", _rises_only_if(step.action in _SOURCES, minted)
        yield "only a sink burns", _rises_only_if(step.action in _SINKS, burned)
        dust = rent_dust(step.after, new) - rent_dust(step.before, old)
        units = sum(each.units for pawn in old.players.values() for each in pawn.holdings.values())
        spend = sum(sum(stock.spend.values()) for stock in old.stocks.values())
        most = units + spend if step.action == "resolve" else 0
        yield "pawns hold all new coins but rent's dust", between(0, dust, most)


def _rises_only_if(may_rise: bool, change: int) -> bool:
    return change >= 0 if may_rise else change == 0


def _tokens(step: GameStep) -> Facts:
    for token in (TOKEN, QUOTE):
        moved = sum(step.gain(token, account) for account in ACCOUNTS)
        yield "no token is made or lost", moved == 0
    for text, spare in (("the vault", spare_tokens), ("the dead address", outside_burns)):
        change = spare(step.after) - spare(step.before)
        booked = _rises_only_if(step.action == "donate", change)
        yield f"the books follow the game tokens of {text}, but for gifts", booked


def _quote_stock(step: GameStep) -> Facts:
    before, after = step.before, step.after
    spare = spare_quote(after) - spare_quote(before)
    if step.action in OUTSIDE_ACTIONS:
        booked = (spare == step.gain(QUOTE, VAULT)) & (spare >= 0)
        yield "what arrives waits to be collected", booked
        return
    collected = (step.closes_days or step.action == "advance") & (spare_quote(after) == 0)
    yield "the books follow the quote stock", (spare == 0) | collected
    payee = {"claim": step.sender, "pay_platform": PLATFORM}.get(step.action)
    others = (account for account in ACCOUNTS if account not in (VAULT, payee))
    unpaid = all_of(step.gain(QUOTE, account) == 0 for account in others)
    yield "only a claimant or the platform is paid", unpaid
    if not step.closes_days:
        assigned = unassigned_rewards(after) == unassigned_rewards(before)
        yield "the rewards owed follow the pawns' claims", assigned
    for old, new, is_callers in step.pawns():
        paid = step.gain(QUOTE, new.wallet) if is_callers else 0
        yield "a claim falls only when paid", new.claimable + paid >= old.claimable


def _shop_buys(step: GameStep) -> Facts:
    def today(pawn: Pawn) -> int:
        return pick(pawn.shop_day == step.after.day, pawn.shop_buys, 0)

    for old, new, is_callers in step.pawns():
        if is_callers and step.action in ("shop", "place_banner"):
            yield "a shop buy is counted", today(new) == today(old) + 1
        else:
            same = (new.shop_day == old.shop_day) & (new.shop_buys == old.shop_buys)
            yield "nothing else changes the count", same


def _lock_wait(step: GameStep) -> Facts:
    for old, new, is_callers in step.pawns():
        expected = old.counts_from
        if is_callers and step.action == "lock":
            starts = (expected == 0) & (new.locked >= step.before.conventions.lock_threshold)
            expected = pick(starts, step.before.now + 3 * DAY, expected)
        elif is_callers and step.action == "request_unlock":
            expected = 0
        text = "a lock counts from 3 days after it reaches the threshold, until a request"
        yield text, new.counts_from == expected


def _unlock_wait(step: GameStep) -> Facts:
    now = step.before.now
    for old, new, is_callers in step.pawns():
        action = step.action if is_callers else ""
        dates = {"request_unlock": now + 7 * DAY, "lock": 0, "withdraw_lock": 0}
        dated = new.unlock_at == dates.get(action, old.unlock_at)
        yield "only a request sets the date, 7 days on", dated
        if action == "withdraw_lock":
            waited = (old.unlock_at != 0) & (now >= old.unlock_at)
            returned = (new.locked == 0) & (step.gain(TOKEN, new.wallet) == old.locked)
            yield "a withdrawal waits for that date", waited
            yield "a withdrawal returns the whole lock", returned
        else:
            added = step.arguments["amount"] if action == "lock" else 0
            yield "nothing else lowers a lock", new.locked == old.locked + added


def _indexes(step: GameStep) -> Facts:
    for old_season, season in step.seasons():
        for square, new in season.stocks.items():
            old = old_season.stocks.get(square) or Stock()
            same = (new.index == old.index) & (new.updated_on == old.updated_on)
            if step.action != "update_index":
                yield "only an update moves an index", same
                continue
            today = step.before.day
            first = (old.updated_on != today) & (new.updated_on == today)
            small = between(9 * old.index, 10 * new.index, 11 * old.index)
            yield "it moves once a day, by 10% at most", same | (first & small)
            anchored = implies(old.anchor != 0, new.anchor == old.anchor)
            yield "its anchor stays", anchored
