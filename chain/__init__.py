"""Compiling Solidity and running it in-process."""
