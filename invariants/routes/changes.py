"""Holds a path's writes to records and pointers against the changes that a policy allows."""

from collections.abc import Iterator, Mapping

from referee.invariants.routes.facts import is_not_negative, is_zero
from referee.invariants.routes.path import Path
from referee.invariants.routes.policy import ARGUMENT, Change, Policy, Record
from referee.invariants.routes.roles import DEPLOYER, EVERYONE, Role, role_of
from referee.invariants.routes.state import Write, stored
from referee.invariants.routes.terms import NOUGHT, Term, total
from referee.invariants.routes.wording import describe, place_name
from referee.spec.routes import Route


def judge_changes(
    path: Path, policy: Policy, pointers: Mapping[str, str | None]
) -> Iterator[Route]:
    """`pointers` are the places that hold a party, each with who may fill it once, if anyone."""
    books = path.books
    writes = [(each, path.role) for each in path.writes]
    for write, facts in path.state.loose:
        guarded = write.place in books.records or write.place in books.feeders
        if guarded and not is_zero(facts, write.new - write.old):
            writes.append((write, role_of(facts) if path.role == EVERYONE else path.role))
    for write, role in writes:
        record = books.records.get(write.place)
        if path.is_zero(write.new - write.old):
            continue
        if write.place in pointers:
            binder = pointers[write.place]
            once = binder is not None and role.party == binder and path.is_zero(write.old)
            yield _route(path, role, write, "binding, once" if once else None)
        elif record is None:
            computed = ARGUMENT not in books.sources(write.new) and not write.new.constant
            if role != EVERYONE or not computed:
                yield _route(path, role, write, None)
        elif record.preset and role == DEPLOYER:
            yield _route(path, role, write, "first value")
        elif not record.total_of and record.name not in books.ledgers:
            allowed = (c.name for c in policy.changes if _allows(path, role, c, record, write))
            yield _route(path, role, write, next(allowed, None))


def judge_totals(path: Path, policy: Policy) -> Iterator[Route]:
    for record in policy.records:
        if not record.total_of:
            continue
        steps = [(w, (*w.keys, NOUGHT)[0], w.new - w.old) for w in path.writes_to(record.name)]
        keyed = "[]" in path.books.places[record.name]
        for write in (each for name in record.total_of for each in path.writes_to(name)):
            group = path.books.records[write.place].group if keyed else None
            key = path.books.related(group, write.keys, path.state.storage) or NOUGHT
            steps.append((write, key, write.old - write.new))
        for write, key, _ in steps:
            if not path.is_zero(total(step for _, at, step in steps if path.is_zero(at - key))):
                yield _route(path, path.role, write, None)
                break


def _allows(path: Path, role: Role, change: Change, record: Record, write: Write) -> bool:
    books, growth = path.books, write.new - write.old
    if record.name not in change.records or not role.satisfies(change.caller):
        return False
    if change.new_entry and not path.is_new(record, write.keys):
        return False
    if record.inverse_of:
        back = books.related(record.inverse_of, (write.new,), path.state.storage)
        if back is None or not path.is_zero(back - write.keys[0]):
            return False
    holder = books.related(record.holder, write.keys, write.before)
    if not path.is_one_of(holder, (change.holder,)) or not path.is_one_of(write.new, change.value):
        return False
    if change.grows_by is not None:
        grows = growth.is_sum or write.direction == "+"
        if not grows or books.sources(growth) - {*change.grows_by}:
            return False
    if change.at_most is not None:
        room = Term(change.at_most) - write.new
        if not is_not_negative(path.state.facts, room):
            return False
    if change.alongside and not any(path.writes_to(name) for name in change.alongside):
        return False
    return all(
        any(path.is_zero(stored(at, books.places[name], write.keys)) for at in ({}, write.before))
        for name in change.while_zero
    )


def _route(path: Path, role: Role, write: Write, name: str | None) -> Route:
    books = path.books
    record = books.records.get(write.place)
    holder = books.related(record.holder, write.keys, write.after) if record else None
    recipient = describe(books, holder) if holder else "whoever it then favours"
    asset, amount = place_name(books, write.place), f"set to: {describe(books, write.new)}"
    return Route("reassign", role.label, asset, recipient, amount, write.trail, name)
