"""`referee.check`, and the errors that it raises. See docs/api.md."""

import logging
import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError, EngineError
from referee.chain.rpc.node import NodeError
from referee.commands.node_options import Where, read_where
from referee.config.file import ConfigurationError
from referee.config.settings import Settings, options_among, settle_check
from referee.exits import UsageError
from referee.fuzz.game.definition import UnknownGameError
from referee.fuzz.game.extensions import ExtensionError
from referee.interruption import Interruption
from referee.reports.folder import OutputError, OutputFolder
from referee.reports.schema import Report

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

_Path = str | os.PathLike[str]
# Z3's context and Hypothesis's caches belong to the whole process.
_one_at_a_time = threading.Lock()
# With no handler at all, logging would print warnings.
logging.getLogger("referee").addHandler(logging.NullHandler())


def check(
    *games: str,
    contracts: _Path | None = None,
    config: _Path | None = None,
    no_config: bool = False,
    profile: str | None = None,
    binding: str | None = None,
    invariants: str | Sequence[str] | None = None,
    parameters: Mapping[str, object] | None = None,
    only: str | Sequence[str] | None = None,
    engine: str | None = None,
    seed: int | None = None,
    calls: int | None = None,
    time: float | str | None = None,
    workers: int | None = None,
    fail_fast: bool | None = None,
    out: _Path | None = None,
    save_smt: _Path | None = None,
    coverage: bool | None = None,
    corpus: _Path | None = None,
    scheduler: str | None = None,
    lifetime: int | str | None = None,
    supply: int | str | None = None,
    odd_tokens: bool | None = None,
    baseline: _Path | None = None,
    rpc: str | None = None,
    address: str | Sequence[str] | None = None,
    block: int | None = None,
    player: str | Sequence[str] | None = None,
    from_block: int | None = None,
) -> Report:
    """Do what `referee check` does, and return the report. A finding is a result, not an error.

    Unless `workers` is given, here or in the configuration, it all runs in this process.
    """
    given = options_among(locals())
    folder = None if out is None else OutputFolder(Path(out))
    settings = settle_check(folder, game=list(games) or None, is_deployed=bool(address), **given)
    where = read_where(rpc, address, block, player, from_block)
    return run(settings, folder, None if save_smt is None else Path(save_smt), where)


def run(
    settings: Settings,
    folder: OutputFolder | None,
    smt_folder: Path | None = None,
    where: Where | None = None,
) -> Report:
    from referee.commands import checking  # Slow to import, and the errors have no need of it.

    request = checking.Request(settings, 1, smt_folder, folder is not None, where)
    with _one_at_a_time:
        # Never entered: signal handlers are the caller's, and only the main thread may set one.
        return checking.check(request, folder, None, Interruption())
