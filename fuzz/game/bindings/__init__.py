"""Ties a game's declaration to the ABI of the contracts under test."""
