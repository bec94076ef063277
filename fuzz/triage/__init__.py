"""From divergences to faults that are minimised and explained."""
