"""Stockboard's invariants."""
