"""Chooses an engine by name. Neither EVM is imported until it is asked for."""

import importlib
import logging

from referee.chain.errors import EngineError
from referee.chain.evm.recording import Frame, Identify, Recorder, RecordingEngine, Witness

log = logging.getLogger("referee")

ENGINES = ("revm", "py-evm")
_FIX = "Install Rust and a linker, and then Referee again"


def resolve_engine(choice: str) -> str:
    """The engine that `choice` (`auto`, `revm` or `py-evm`) means in this installation."""
    if choice not in ("auto", *ENGINES):
        raise EngineError(f"There is no engine called {choice!r}. Choose auto, revm or py-evm.")
    if choice == "py-evm":
        return choice
    try:
        importlib.import_module("referee.chain._revm")
    except ImportError as error:
        if choice == "revm":
            raise EngineError(
                f"The revm engine was not built ({error}). {_FIX}, or choose the py-evm engine."
            ) from error
        log.warning("The revm engine was not built; using py-evm, which is much slower. %s", _FIX)
        return "py-evm"
    return "revm"


def fastest_engine() -> str:
    """As `auto`, for work that follows a search, which has given the notice."""
    try:
        return resolve_engine("revm")
    except EngineError:
        return "py-evm"


def new_engine(name: str, fork: str = "cancun") -> RecordingEngine:
    """An empty chain."""
    if resolve_engine(name) == "revm":
        from referee.chain.evm.revm import RevmEngine

        return RevmEngine(fork)

    from referee.chain.evm.pyevm import PyEvmEngine

    return PyEvmEngine(fork)


def new_recorder(name: str, identify: Identify) -> Recorder:
    """A recorder that engines of this name can share."""
    if resolve_engine(name) == "revm":
        from referee.chain.evm.revm import RevmRecorder

        return RevmRecorder(identify)

    from referee.chain.evm.pyevm_recording import PyEvmRecorder

    return PyEvmRecorder(identify)


def trace_again(name: str, fork: str, witness: Witness) -> Frame:
    return state_of(name, fork, witness).trace(*witness.call)


def state_of(name: str, fork: str, witness: Witness) -> RecordingEngine:
    """A chain on which its transaction runs as it did."""
    engine = new_engine(name, fork)
    engine.set_chain_id(witness.chain_id)
    engine.set_block(*witness.clock)
    for address, nonce, code in witness.accounts:
        engine.set_account(address, nonce, code)
    for address, before, _ in witness.balances:
        engine.set_balance(address, before)
    for address, slot, before, _ in witness.storage:
        engine.set_storage(address, slot, before)
    return engine
