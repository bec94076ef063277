"""Slither's reading of who may call what, and of which storage each role can write."""

from referee.invariants.privileges.analysis import map_privileges

__all__ = ["map_privileges"]
