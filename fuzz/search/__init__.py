"""Choosing the steps to play."""
