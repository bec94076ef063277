"""What a game gives the harness, and the contracts that are tested as that game."""
