"""Referee checks that a board game's contracts do what its published rules say."""

# Nothing is imported that Python has not loaded already: under `python -m referee` the working
# directory, which may be the project under audit, still leads the import path here.
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from referee.api import (
        BuildError,
        ConfigurationError,
        DeploymentError,
        EngineError,
        ExtensionError,
        NodeError,
        OutputError,
        Report,
        UnknownGameError,
        UsageError,
        check,
    )

__all__ = [
    "BuildError",
    "ConfigurationError",
    "DeploymentError",
    "EngineError",
    "ExtensionError",
    "NodeError",
    "OutputError",
    "Report",
    "UnknownGameError",
    "UsageError",
    "check",
]

# Python started in a checkout finds this folder first, and there the subpackages lie beside it.
_checkout = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120
if os.path.isfile(os.path.join(_checkout, "spec", "clauses.py")):  # noqa: PTH113, PTH118
    __path__.append(_checkout)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'referee' has no attribute {name!r}")
        from referee import api

        return getattr(api, name)
