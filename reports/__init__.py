"""The result of a check, and its renderers."""
