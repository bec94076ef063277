"""Chooses an engine by name. Neither EVM is imported until it is asked for."""

import importlib
import logging

from referee.chain.engine import Engine
from referee.chain.errors import EngineError

log = logging.getLogger("referee")

ENGINES = ("revm", "py-evm")


def resolve_engine(choice: str) -> str:
    """The engine that `choice` (`auto`, `revm` or `py-evm`) means in this installation."""
    if choice not in ("auto", *ENGINES):
        raise EngineError(f"There is no engine called {choice!r}. Choose auto, revm or py-evm.")
    if choice == "py-evm":
        return choice
    try:
        importlib.import_module("pyrevm")
    except ImportError as error:
        if choice == "revm":
            raise EngineError(
                f"The revm engine needs pyrevm, which is not available ({error}). "
                "Use Python 3.11 or 3.12, where it installs, or choose the py-evm engine."
            ) from error
        log.warning("pyrevm is not available (%s); using py-evm, which is much slower", error)
        return "py-evm"
    return "revm"


def fastest_engine() -> str:
    """As `auto`, for work that follows a search, which has given the notice."""
    try:
        return resolve_engine("revm")
    except EngineError:
        return "py-evm"


def new_engine(name: str) -> Engine:
    """An empty chain."""
    if resolve_engine(name) == "revm":
        from referee.chain.revm import RevmEngine

        return RevmEngine()

    from referee.chain.pyevm import PyEvmEngine

    return PyEvmEngine()
