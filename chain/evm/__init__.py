"""The two in-process engines, and what they record."""
