"""A report for the terminal, for a reviewer and for CI."""
