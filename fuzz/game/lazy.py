"""Parts of a game that are imported on first use.

Listing the rules or replaying a trace should not wait for Hypothesis or Z3 to load.
"""

import pkgutil
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lazy:
    """Stands for the function that `module:name` names."""

    reference: str

    def load(self) -> Any:
        return pkgutil.resolve_name(self.reference)

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*arguments)
