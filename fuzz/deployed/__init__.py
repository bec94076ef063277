"""A game as it is deployed on a chain: its bytes, a fork of its state, and its transactions."""
