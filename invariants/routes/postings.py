"""A path's transfers and ledger writes as double-entry bookkeeping."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from referee.invariants.routes.books import Formula
from referee.invariants.routes.path import Path
from referee.invariants.routes.policy import WALLET, Ledger
from referee.invariants.routes.state import Trail, Transfer, Write, stored
from referee.invariants.routes.surplus import in_terms_of_surplus, surplus_of
from referee.invariants.routes.terms import NOUGHT, Term, alternatives, operation, party_of, total
from referee.invariants.routes.wording import describe


class Asset(NamedTuple):
    name: str
    key: Term | None = None


@dataclass(frozen=True, eq=False)
class Posting:
    """An amount that leaves (a debit) or reaches a ledger, or a wallet outside the game."""

    is_debit: bool
    book: str
    holder: Term | None
    asset: Asset
    amount: Term
    trail: Trail
    is_new: bool = False
    keys: tuple[Term, ...] = ()


def asset_of(path: Path, token: Term) -> Asset:
    if name := party_of(token):
        return Asset(name)
    atom = token.atom
    if atom and (record := path.books.records.get(atom.name)) and record.token:
        return Asset(record.token, atom.parts[0] if atom.parts else None)
    return Asset(f"any token ({describe(path.books, token)})", token)


def postings(path: Path, contracts: Collection[str]) -> list[Posting]:
    found = [*_of_transfers(path, contracts), *_of_writes(path)]
    for formula in path.books.formulas:
        found += _of_accrual(path, formula)
    for ledger in path.books.ledgers.values():
        if ledger.part_of:
            found = _with_rest(found, ledger.record.name, ledger.part_of)
        if ledger.is_surplus:
            found = _with_surplus(path, found, ledger)
    return [each for each in found if not path.is_zero(each.amount)]


def _with_rest(found: list[Posting], part: str, whole: str) -> list[Posting]:
    """What the whole holds beyond its part changes by the difference of their changes."""
    mirrored = [
        Posting(not each.is_debit, whole, None, each.asset, each.amount, each.trail)
        for each in found
        if each.book == part
    ]
    if not mirrored:
        return found
    rest = [*(each for each in found if each.book == whole), *mirrored]
    growth = total(each.amount.times(-1 if each.is_debit else 1) for each in rest)
    if growth.is_sum:
        rest = [replace(rest[-1], is_debit=False, amount=growth)]
    elif growth.times(-1).is_sum:
        rest = [replace(rest[-1], is_debit=True, amount=growth.times(-1))]
    return [*(each for each in found if each.book != whole), *rest]


def _with_surplus(path: Path, found: list[Posting], ledger: Ledger) -> list[Posting]:
    """Credits that add up to the whole surplus are its debit too."""
    name = ledger.record.name
    restated = [replace(p, amount=in_terms_of_surplus(path, ledger, p.amount)) for p in found]
    shares = [p for p in restated if not p.is_debit and name in path.books.sources(p.amount)]
    amount = total(each.amount for each in shares)
    if not shares or not alternatives(amount) <= {surplus_of(path, ledger), NOUGHT}:
        return found
    return [*restated, Posting(True, name, None, Asset(ledger.asset), amount, shares[0].trail)]


def _of_transfers(path: Path, contracts: Collection[str]) -> Iterator[Posting]:
    for each in path.state.effects:
        if isinstance(each, Transfer):
            for is_debit, holder in ((True, each.sender), (False, each.recipient)):
                if party_of(holder) not in contracts:
                    asset, amount = asset_of(path, each.token), path.settled(each.amount)
                    yield Posting(is_debit, WALLET, holder, asset, amount, each.trail)


def _of_writes(path: Path) -> Iterator[Posting]:
    for write in path.writes:
        record = path.books.records.get(write.place)
        ledger = path.books.ledgers.get(record.name) if record else None
        if ledger is None or ledger.accrual:
            continue
        growth = write.new - write.old
        if write.direction == "-" or growth.times(-1).is_sum:
            yield _posting(path, ledger, write, True, growth.times(-1))
        elif write.direction == "+" or growth.is_sum:
            yield _posting(path, ledger, write, False, growth)
        else:
            yield _posting(path, ledger, write, True, write.old)
            yield _posting(path, ledger, write, False, write.new)


def _of_accrual(path: Path, formula: Formula) -> Iterator[Posting]:
    """Settling moves no money: only a change in what the view would answer is a posting."""
    ledger = formula.ledger
    by_keys: dict[tuple[Term, ...], list[Write]] = {}
    for write in path.writes:
        if write.place in formula.inputs:
            by_keys.setdefault(write.keys, []).append(write)
        elif write.place in formula.indexes:
            amount = _shared_out(path, formula, write)
            yield Posting(False, ledger.record.name, None, Asset(ledger.asset), amount, write.trail)
    for keys, writes in by_keys.items():
        steps = (formula.value(w.after, keys) - formula.value(w.before, keys) for w in writes)
        growth = path.settled(total(steps))
        falls = growth.times(-1).is_sum
        yield _posting(path, ledger, writes[-1], falls, growth.times(-1) if falls else growth)


def _shared_out(path: Path, formula: Formula, write: Write) -> Term:
    """The amount in `index += amount * scale / weight`. Any other change matches no debit."""
    assert formula.ledger.accrual
    growth = write.new - write.old
    weight = stored(write.before, path.books.places[formula.ledger.accrual.weight], write.keys)
    if (atom := growth.atom) and atom.name == "/" and atom.parts[1] == weight:
        scaled, scale = atom.parts[0], formula.scale
        factors = frozenset((each, factor // scale) for each, factor in scaled.atoms)
        amount = Term(scaled.constant // scale, factors)
        if amount.times(scale) == scaled:
            return amount
    return NOUGHT if growth == NOUGHT else operation("for each unit of weight", growth)


def _posting(path: Path, ledger: Ledger, write: Write, is_debit: bool, amount: Term) -> Posting:
    record, books = ledger.record, path.books
    storage = write.before if is_debit else path.state.storage
    holder = books.related(record.holder, write.keys, storage)
    asset = Asset(ledger.asset, books.related(record.group, write.keys, storage))
    is_new = path.is_new(record, write.keys)
    return Posting(is_debit, record.name, holder, asset, amount, write.trail, is_new, write.keys)
