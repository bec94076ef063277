"""Referee against Foundry. Run `python -m bench --help` in the checkout."""
