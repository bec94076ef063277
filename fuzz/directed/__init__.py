"""Games that are aimed at what the search did not meet: one value, a long life, a crowd."""
