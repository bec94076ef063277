"""From Solidity sources to artifacts."""
