"""Swarmopoly's invariants."""
