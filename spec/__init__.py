"""Clauses, parameters and models: the rules as plain Python."""
