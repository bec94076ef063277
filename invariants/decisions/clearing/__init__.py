"""The grounds on which a decision is cleared or stays open."""
