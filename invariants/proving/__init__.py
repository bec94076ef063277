"""Proofs about any game's model, made by running it on symbolic integers."""
