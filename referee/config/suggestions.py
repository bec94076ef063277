"""Saying what was probably meant."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 16


def unknown(what: str, name: str, choices: Iterable[str], hint: str = "") -> str:
    """`hint` says where to look if there are too many choices to list."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        hint = f"did you mean {by_folded[close[0]]!r}?"
    elif not by_folded:
        hint = "there are none"
    elif len(by_folded) <= _MOST_LISTED or not hint:
        hint = f"choose from {', '.join(by_folded.values())}"
    return f"unknown {what} {name!r}; {hint}"
