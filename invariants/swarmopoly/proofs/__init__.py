"""The theorems about Swarmopoly's model."""
