"""Options, from flags and from referee.toml."""
