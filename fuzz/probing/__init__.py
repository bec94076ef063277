"""Calls to functions that the binding does not know."""
