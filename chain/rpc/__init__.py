"""A chain behind a node."""
