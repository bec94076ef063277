"""Keeps a game's proofs for as long as its model, its theorems and the prover stay the same."""

import contextlib
import logging
import pickle
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import z3
from pydantic import TypeAdapter

from referee.chain.cache import cache_folder, read_sealed, write_sealed
from referee.chain.errors import BuildError
from referee.invariants.proving.content import content_hash
from referee.invariants.proving.prover import Theorems, prove
from referee.spec.results.proofs import Proof

log = logging.getLogger("referee")

_CODEC = TypeAdapter(list[Proof])
_MOST_SECONDS_TO_LOAD = 60
_COMPARE_KEYS = f"""
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from {__name__} import key_of
key, theorems, conventions = pickle.load(sys.stdin.buffer)
sys.exit(key_of(theorems, conventions) != key)
"""


def prove_once(theorems: Theorems, conventions: Any, **options: Any) -> list[Proof]:
    """Like `prove`, but a run that proves every theorem is kept. Kept proofs take 0 seconds."""
    try:
        entry = cache_folder("proofs") / key_of(theorems, conventions)
    except Exception as error:
        # The user's objects can fail in any way. If the theorems are at fault, `prove` says so.
        log.info("The proofs cannot be cached: %s", error)
        return prove(theorems, conventions, **options)
    if not options.get("smt_folder") and (kept := read_sealed(entry)):
        log.info("The model is unchanged, so its proofs are taken from the cache")
        return _CODEC.validate_json(kept)
    stamps = _stamps(getattr(each, "__file__", None) for each in list(sys.modules.values()))
    proofs = prove(theorems, conventions, **options)
    if (
        all(each.status == "proved" for each in proofs)
        and not options.get("interrupted", bool)()
        and _is_as_on_disk(entry.name, theorems, conventions)
        # Workers load the files anew, and may have seen an edit that has since been undone.
        and _stamps(stamps) == stamps
    ):
        _store(entry, proofs)
    return proofs


def key_of(theorems: Theorems, conventions: Any) -> str:
    versions = sys.version, z3.get_full_version()
    return content_hash((tuple(theorems(conventions)), conventions, prove, versions))


def _is_as_on_disk(key: str, theorems: Theorems, conventions: Any) -> bool:
    """Whether a new process finds the same key, which it does not if anything is patched."""
    try:
        subprocess.run(
            [sys.executable, "-P", "-c", _COMPARE_KEYS],
            input=pickle.dumps(sys.path) + pickle.dumps((key, theorems, conventions)),
            capture_output=True,
            timeout=_MOST_SECONDS_TO_LOAD,
            check=True,
        )
    except (pickle.PicklingError, AttributeError, TypeError, OSError, subprocess.SubprocessError):
        log.info("The proofs are not cached: a new process does not load the same model")
        return False
    return True


def _stamps(files: Iterable[str | None]) -> dict[str, int]:
    stamps = {}
    for file in filter(None, files):
        with contextlib.suppress(OSError):
            stamps[file] = Path(file).stat().st_mtime_ns
    return stamps


def _store(entry: Path, proofs: list[Proof]) -> None:
    payload = _CODEC.dump_json([replace(each, seconds=0.0) for each in proofs])
    try:
        write_sealed(entry, payload)
    except BuildError as error:
        log.info("The proofs are not cached: %s", error)
