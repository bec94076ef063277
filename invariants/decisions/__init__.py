"""Accounts for each decision in the bytecode that the search did not compare both ways."""
