"""Swarmopoly's rules. Importing a module declares its actions, views or invariants."""

from referee.spec.swarmopoly import deployment, invariants, owner, rolls, views
from referee.spec.swarmopoly.declaration import SPEC

__all__ = ["EXITS", "OWNER_ACTIONS", "SPEC", "deployment", "invariants", "owner", "rolls", "views"]

OWNER_ACTIONS = frozenset(name for name, each in SPEC.actions.items() if each.by_owner)
EXITS = tuple(each.by for each in SPEC.debts if each.by)
