"""Shows what one block of a deployed game was found to keep and to break."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from referee.chain.rpc.node import hex_address
from referee.invariants.monitor import Violation
from referee.invariants.watcher import Audit, Watcher
from referee.reports.render.screen import Part, Screen
from referee.reports.render.terminal import show_clause_at_fault, show_divergence
from referee.reports.schema import Difference
from referee.reports.wording import abridged

if TYPE_CHECKING:
    from referee.fuzz.deployed.following import Followed
    from referee.fuzz.game.definition import Game

_MOST_SHOWN = 5


def audit_rows(watcher: Watcher, audit: Audit) -> list[list[Part]]:
    broken = {each.clause for each in audit.violations}
    rows: list[list[Part]] = []
    for clause in watcher.clauses:
        if clause in broken:
            rows.append([clause.id, ("broken", "bold red"), audit.scope.get(clause, "")])
        elif clause in audit.gaps:
            rows.append([clause.id, ("incomplete", "yellow"), audit.gaps[clause]])
        else:
            rows.append([clause.id, ("holds", "green"), audit.scope[clause]])
    for clause, reason in watcher.beyond_state.items():
        rows.append([clause.id, ("not evaluated", "dim"), reason])
    return rows


def show_violations(screen: Screen, audit: Audit) -> None:
    for clause in dict.fromkeys(each.clause for each in audit.violations):
        show_clause_at_fault(screen, clause.id, clause.text, published=True)
        own = dict.fromkeys(each for each in audit.violations if each.clause is clause)
        for line in abridged([*map(_describe, own)], _MOST_SHOWN):
            screen.unbroken(line, indent=2)


def show_followed(
    screen: Screen, game: "Game", followed: "Followed", differences: Sequence[Difference]
) -> None:
    """`differences` are those of the transaction that is flagged."""
    if flagged := followed.flagged:
        clause, divergence = game.rules.clauses[flagged.divergence.clauses[0]], flagged.divergence
        show_clause_at_fault(screen, clause.id, clause.text, published=clause.tier == "published")
        made, sender = flagged.transaction, hex_address(flagged.transaction.sender)
        screen.unbroken(f"In {made.hash:#066x}, from {sender}, in block {flagged.block}", indent=2)
        show_divergence(screen, None, f"{divergence.action}: {divergence.summary}", differences)
    counts = [f"{count:,} {how}" for how, count in followed.judged.items()]
    counts += [f"{followed.skipped:,} earlier ones not followed"] * bool(followed.skipped)
    screen.unbroken(
        f"Transactions from block {followed.first_block}: {', '.join(counts) or 'none'}"
    )
    for line in abridged([f"{each:#066x}" for each in followed.unjudged], _MOST_SHOWN):
        screen.unbroken(("Not judged, as it runs otherwise here: ", "yellow"), line, indent=2)


def _describe(violation: Violation) -> str:
    _, subject, relation, expected, actual, token = violation
    due = f"{relation} {expected:,}".strip()
    unit = "" if token is None else f" (raw units of {hex_address(token)})"
    return f"{subject}: expected {due}, actual {actual:,}{unit}"
