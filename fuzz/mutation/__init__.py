"""Faults planted in a copy of the contracts, to measure what the campaign finds."""
