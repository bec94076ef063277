"""The calls and assertions of a test that shows a fault."""
