"""Which values a condition can have, and which would turn it."""
