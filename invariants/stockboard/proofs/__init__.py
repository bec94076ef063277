"""The theorems about Stockboard's model."""
