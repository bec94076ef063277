"""Holds the money that a path moves against the flows of a policy."""

from collections.abc import Iterator
from itertools import combinations
from math import inf

from referee.invariants.routes.ceilings import ceiling, is_scaled
from referee.invariants.routes.facts import is_not_zero
from referee.invariants.routes.path import Path
from referee.invariants.routes.policy import CALLER, WALLET, Account, Flow, Policy
from referee.invariants.routes.postings import Asset, Posting, asset_of, postings
from referee.invariants.routes.state import Transfer, Write
from referee.invariants.routes.terms import (
    NOUGHT,
    SENDER,
    Term,
    alternatives,
    party,
    party_of,
    total,
)
from referee.invariants.routes.wording import describe
from referee.spec.routes import Route, RouteKind

_MOST_SHARES = 5


def judge_flows(path: Path, policy: Policy) -> list[Route]:
    contracts = [each.party for each in policy.contracts]
    posted = postings(path, contracts)
    credits = [each for each in posted if not each.is_debit]
    routes, debits = [], []
    for debit in (each for each in posted if each.is_debit):
        shares = _shares(path, policy, debit, credits)
        if not shares:
            debits.append(debit)
        for credit, flow in shares:
            credits.remove(credit)
            routes.append(_route(path, credit, flow.name, debit))

    if path.state.blind:
        # The other side of an entry may lie in the gap. Only what no flow could allow is certain.
        credits = [c for c in credits if not any(_could_allow(path, f, c) for f in policy.flows)]
    if path.state.blind or credits:
        debits = [d for d in debits if not any(_could_allow(path, f, d) for f in policy.flows)]
    routes += [_route(path, each, None) for each in (*debits, *credits)]
    if not (debits or credits or path.state.blind):
        routes += _custody(path, contracts, posted)
    return routes


def _shares(
    path: Path, policy: Policy, debit: Posting, credits: list[Posting]
) -> tuple[tuple[Posting, Flow], ...]:
    """Credits that allowed flows lead to from this debit, and that add up to it."""
    options = []
    for credit in credits:
        if flow := next((f for f in policy.flows if _allows(path, policy, f, debit, credit)), None):
            options.append((credit, flow))
    for size in range(1, _MOST_SHARES + 1):
        for shares in combinations(options, size):
            adds_up = path.is_zero(debit.amount - total(credit.amount for credit, _ in shares))
            if adds_up and _keeps_to_caps(path, policy, shares):
                return shares
    return ()


def _keeps_to_caps(path: Path, policy: Policy, shares: tuple[tuple[Posting, Flow], ...]) -> bool:
    """A cap holds for a flow's credits together, or two of them could each take it in full."""
    return all(
        _is_within_share(path, policy, flow, total(c.amount for c, f in shares if f == flow))
        for _, flow in shares
        if flow.most_bps is not None
    )


def _could_allow(path: Path, flow: Flow, posting: Posting) -> bool:
    account: Account = flow.source if posting.is_debit else flow.target
    return (
        (account.book, flow.asset) == (posting.book, posting.asset.name)
        and path.role.satisfies(flow.caller)
        and path.is_one_of(posting.holder, account.holders)
    )


def _allows(path: Path, policy: Policy, flow: Flow, debit: Posting, credit: Posting) -> bool:
    if not (_could_allow(path, flow, debit) and _could_allow(path, flow, credit)):
        return False
    if not _same(path, debit.asset, credit.asset) or (flow.new_entry and not credit.is_new):
        return False
    if flow.amount_from is not None and path.books.sources(credit.amount) - {*flow.amount_from}:
        return False
    if flow.most_bps is not None and not _is_within_share(path, policy, flow, credit.amount):
        return False
    if not (_is_scaled(path, flow, credit.amount) and _is_keyed(path, flow, credit)):
        return False
    user = SENDER if (CALLER,) in (flow.source.holders, flow.target.holders) else debit.holder
    return flow.clears is None or any(
        user is not None
        and path.is_zero(_holder(path, write) - user)
        and write.new == NOUGHT
        and is_not_zero(path.state.facts, write.old)
        for write in path.writes_to(flow.clears)
    )


def _holder(path: Path, write: Write) -> Term:
    record = path.books.records[write.place]
    return path.books.related(record.holder, write.keys, write.before) or write.keys[-1]


def _is_scaled(path: Path, flow: Flow, amount: Term) -> bool:
    scales = flow.scaled_by
    return scales is None or is_scaled(amount, lambda atom: path.books.source_of(atom) in scales)


def _is_keyed(path: Path, flow: Flow, credit: Posting) -> bool:
    if flow.key_from is None:
        return True
    options = (path.books.key_sources(each) for key in credit.keys for each in alternatives(key))
    # A key without a source is a constant, and so favours one entry.
    return all(sources and sources <= {*flow.key_from} for sources in options)


def _is_within_share(path: Path, policy: Policy, flow: Flow, amount: Term) -> bool:
    # With 10,000 in the source, an amount is its own share in basis points.
    bounds = {name: c.at_most for c in policy.changes if c.at_most for name in c.records}
    bounds[flow.source.book] = 10_000
    most = ceiling(amount, lambda atom: bounds.get(path.books.source_of(atom), inf))
    return flow.most_bps is not None and most <= flow.most_bps


def _same(path: Path, one: Asset, other: Asset) -> bool:
    return one.name == other.name and path.is_zero((one.key or NOUGHT) - (other.key or NOUGHT))


def _custody(path: Path, contracts: list[str], posted: list[Posting]) -> Iterator[Route]:
    """Each contract's tokens must change by exactly as much as what it owes."""
    transfers = [each for each in path.state.effects if isinstance(each, Transfer)]
    surplus: list[tuple[str | None, Asset, Term]] = []
    for each in transfers:
        asset, amount = asset_of(path, each.token), path.settled(each.amount)
        surplus.append((party_of(each.recipient), asset, amount))
        surplus.append((party_of(each.sender), asset, amount.times(-1)))
    owed = [
        (path.books.ledgers[each.book].custodian, each) for each in posted if each.book != WALLET
    ]
    surplus += [
        (at, each.asset, each.amount.times(1 if each.is_debit else -1)) for at, each in owed
    ]

    def balances(contract: str | None, asset: Asset) -> bool:
        own = (
            amount for at, held, amount in surplus if at == contract and _same(path, held, asset)
        )
        return contract not in contracts or path.is_zero(total(own))

    for each in transfers:
        asset, ends = asset_of(path, each.token), (party_of(each.sender), party_of(each.recipient))
        backed = all(balances(end, asset) for end in ends)
        if not path.is_zero(each.amount) and (not backed or set(ends) <= set(contracts)):
            recipient, size = (describe(path.books, x) for x in (each.recipient, each.amount))
            name = "backing of a ledger entry" if backed else None
            yield Route("move", path.role.label, asset.name, recipient, size, each.trail, name)
    for contract, posting in owed:
        moved = any(party(contract) in (each.sender, each.recipient) for each in transfers)
        if not balances(contract, posting.asset) and not (moved and posting.is_debit):
            yield _route(path, posting, None)


def _route(path: Path, posting: Posting, name: str | None, source: Posting | None = None) -> Route:
    in_wallet = WALLET in (posting.book, source and source.book)
    kind: RouteKind = "move" if in_wallet else "reassign"
    amount = describe(path.books, posting.amount)
    origin = posting if posting.is_debit else source
    if origin:
        amount += f", out of {_account(path, origin)}"
    recipient = "no account that the rules allow" if posting.is_debit else _account(path, posting)
    return Route(kind, path.role.label, posting.asset.name, recipient, amount, posting.trail, name)


def _account(path: Path, posting: Posting) -> str:
    if posting.holder is None:
        return f"the {posting.book}"
    is_caller = path.role.party is None and path.is_zero(posting.holder - SENDER)
    return f"the {posting.book} of {describe(path.books, SENDER if is_caller else posting.holder)}"
