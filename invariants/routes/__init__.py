"""Finds every route by which a game's contracts can part a user from an asset."""
