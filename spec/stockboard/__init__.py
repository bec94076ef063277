"""Stockboard's rules. `clauses` states them, and the other modules carry them out."""
