"""Parts of a game that are imported on first use.

Listing the rules or replaying a trace should not wait for Hypothesis or Z3 to load.
"""

import pkgutil
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lazy:
    """Call it for the object that `module:name` names. It can be sent to another process."""

    reference: str

    def __call__(self) -> Any:
        return pkgutil.resolve_name(self.reference)

    def call(self, *arguments: Any) -> Any:
        return self()(*arguments)
