"""Referee checks that a board game's contracts do what its published rules say."""

from pathlib import Path

# Python started in a checkout finds this folder first, and there the subpackages lie beside it.
_checkout = Path(__file__).parent.parent
if (_checkout / "spec" / "clauses.py").is_file():
    __path__.append(str(_checkout))
