"""The board, and what pawns do on it with coins."""
