"""Holds a path's writes to the private storage that decides a ledger against who makes them."""

from collections.abc import Iterator, Mapping, Set

from referee.invariants.routes.books import Books
from referee.invariants.routes.policy import ARGUMENT, Inputs
from referee.invariants.routes.roles import DEPLOYER, EVERYONE, Role, role_of
from referee.invariants.routes.state import State, Write
from referee.invariants.routes.wording import describe, place_name
from referee.spec.routes import Route


def judge_inputs(
    state: State, role: Role, books: Books, inputs: Mapping[str, Inputs], pinned_files: Set[str]
) -> Iterator[Route]:
    """Findings only: the writes that are allowed are the game itself, and too many to list."""
    for write, facts in state.loose:
        rule = inputs.get(write.place)
        if rule is None or write.new == write.old or _is_reentrancy_guard(write, pinned_files):
            continue
        writer = role_of(facts) if role == EVERYONE else role
        if writer == EVERYONE:
            free = write.place.partition(":")[0] in rule.take_arguments
            allowed = free or ARGUMENT not in books.sources(write.new)
        else:
            allowed = writer == DEPLOYER and not write.keys
        if not allowed:
            asset = f"{place_name(books, write.place)}, which decides the {rule.ledger}"
            amount = f"set to: {describe(books, write.new)}"
            favoured = "whoever it then favours"
            yield Route("reassign", writer.label, asset, favoured, amount, write.trail, None)


def _is_reentrancy_guard(write: Write, pinned_files: Set[str]) -> bool:
    return write.place.endswith(":ReentrancyGuard._status") and write.trail[-1].file in pinned_files
