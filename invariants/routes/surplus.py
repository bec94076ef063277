"""Tokens that came by plain transfer: a contract's balance, less all that it owes."""

from referee.invariants.routes.books import Books
from referee.invariants.routes.path import Path
from referee.invariants.routes.policy import Ledger
from referee.invariants.routes.state import Transfer, opening_balance, stored
from referee.invariants.routes.terms import Term, origins, party, rewrite, symbol, total


def surplus_of(path: Path, ledger: Ledger) -> Term:
    return symbol("entry", path.books.places[ledger.record.name])


def in_terms_of_surplus(path: Path, ledger: Ledger, amount: Term) -> Term:
    """The amount with the balance written as surplus + debts, so that debts subtracted cancel.

    Both are taken as the path began to write. A balance read at another time stays as it is.
    """
    if not path.writes or any(isinstance(each, Transfer) for each in path.state.effects):
        return amount
    storage = path.writes[0].before
    balance = opening_balance(storage, party(ledger.asset), party(ledger.custodian)).atom
    if balance not in origins(amount) or (places := _debts(path.books, ledger)) is None:
        return amount
    held = surplus_of(path, ledger) + total(stored(storage, each, ()) for each in places)
    return rewrite(amount, lambda atom: held if atom == balance else None)


def _debts(books: Books, surplus: Ledger) -> list[str] | None:
    """The plain variables that add up to all that is owed. None if a ledger has no total."""
    totals = {each.total_of: at for at, each in books.records.items() if "[]" not in at}
    places = []
    for name, ledger in books.ledgers.items():
        alike = (ledger.asset, ledger.custodian) == (surplus.asset, surplus.custodian)
        if not alike or ledger.is_surplus or ledger.part_of:
            continue
        own = books.places.get(name)
        place = own if own and "[]" not in own else totals.get((name,))
        if place is None:
            return None
        places.append(place)
    return places
