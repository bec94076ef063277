"""Fresh processes, each held to its own cores."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple


class BenchError(Exception):
    """A measurement could not be taken."""


class Finished(NamedTuple):
    status: int
    output: str
    errors: str
    seconds: float


def usable_cores() -> list[int]:
    if not hasattr(os, "sched_getaffinity"):
        raise BenchError("The benchmark pins processes to cores, which needs Linux.")
    return sorted(os.sched_getaffinity(0))


def run_pinned(
    command: Sequence[str],
    cores: Set[int],
    folder: Path,
    *,
    settings: Mapping[str, str] | None = None,
    given: str = "",
    timeout: float | None = None,
) -> Finished:
    # The user's own Foundry settings would override the suite's.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("FOUNDRY_", "DAPP_"))}
    # pip compiles an installed package's bytecode, so a checkout's must be kept too.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    # Affinity belongs to the calling thread, and its children inherit it.
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        started = time.monotonic()
        done = subprocess.run(
            command,
            cwd=folder,
            env={**inherited, **(settings or {})},
            input=given,
            timeout=timeout,
            capture_output=True,
            text=True,
            check=False,
        )
        return Finished(done.returncode, done.stdout, done.stderr, time.monotonic() - started)
    finally:
        os.sched_setaffinity(0, before)
