"""The tokens: revenue, locks, tickets, rewards and prizes."""
