"""Keeps Slither's results for as long as the sources and the analyser stay the same."""

import hashlib
import logging
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from referee.chain.cache import cache_folder, write_atomically
from referee.chain.solc import artifacts
from referee.chain.solc.artifacts import Build
from referee.spec.results import privileges
from referee.spec.results.privileges import Privileges

log = logging.getLogger("referee")

_CODEC = TypeAdapter(Privileges)


def entry_for(build: Build, contract_names: Sequence[str]) -> Path:
    code = [*sorted(Path(__file__).parent.glob("*.py")), Path(privileges.__file__)]
    code.append(Path(artifacts.__file__).with_name("slither_loader.py"))
    parts = [build.source_hash, build.compiler, *contract_names, version("slither-analyzer")]
    parts += [file.read_text(encoding="utf-8") for file in code]
    return cache_folder("privileges") / hashlib.sha256(repr(parts).encode()).hexdigest()


def load(entry: Path) -> Privileges | None:
    try:
        seal, _, payload = entry.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    except OSError as error:
        log.info("Cannot read the cached map %s (%s); analysing again", entry, error.strerror)
        return None
    if seal != _seal(entry, payload):
        log.info("The cached map %s is damaged; analysing again", entry)
        return None
    return _CODEC.validate_json(payload)


def store(entry: Path, found: Privileges) -> None:
    payload = _CODEC.dump_json(found)
    write_atomically(entry, _seal(entry, payload) + b"\n" + payload)


def _seal(entry: Path, payload: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + payload).hexdigest().encode()
