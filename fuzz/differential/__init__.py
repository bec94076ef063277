"""Playing steps on the model and the contracts, and comparing the two."""
