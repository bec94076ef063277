"""What a check finds, as plain records."""
