"""Stockboard's rules. Importing a module declares its actions, views or invariants."""

from referee.spec.stockboard import invariants, views
from referee.spec.stockboard.declaration import SPEC
from referee.spec.stockboard.money import outside
from referee.spec.stockboard.play import index, levels, pawns

__all__ = ["OUTSIDE_ACTIONS", "SPEC", "index", "invariants", "levels", "outside", "pawns", "views"]

OUTSIDE_ACTIONS = frozenset(name for name, each in SPEC.actions.items() if not each.signatures)
