"""What must always hold, whatever the model says."""
