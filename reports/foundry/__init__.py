"""A fault's script, written as a Foundry test."""
