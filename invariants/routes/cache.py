"""Keeps a route map for as long as the sources, the policy and the analyser stay the same."""

import hashlib
import logging
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from referee.chain import toolchain
from referee.chain.artifacts import Build
from referee.chain.cache import cache_folder, write_atomically
from referee.invariants.routes.policy import Policy
from referee.spec import routes
from referee.spec.routes import RouteMap

log = logging.getLogger("referee")

_CODEC = TypeAdapter(RouteMap)


def entry_for(build: Build, policy: Policy) -> Path:
    chain = Path(toolchain.__file__)
    code = [*sorted(Path(__file__).parent.glob("*.py")), Path(routes.__file__), chain]
    code.append(chain.with_name("slither_loader.py"))
    parts = [build.source_hash, build.compiler, repr(policy), version("slither-analyzer")]
    # The bytecode is scanned too, and depends on the compiler's settings.
    parts += [each.runtime.hex() for each in build.artifacts]
    parts += [file.read_text(encoding="utf-8") for file in code]
    return cache_folder("routes") / hashlib.sha256(repr(parts).encode()).hexdigest()


def load(entry: Path) -> RouteMap | None:
    try:
        seal, _, payload = entry.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    except OSError as error:
        log.info("Cannot read the cached routes %s (%s); analysing again", entry, error.strerror)
        return None
    if seal != _seal(entry, payload):
        log.info("The cached routes %s are damaged; analysing again", entry)
        return None
    return _CODEC.validate_json(payload)


def store(entry: Path, found: RouteMap) -> None:
    payload = _CODEC.dump_json(found)
    write_atomically(entry, _seal(entry, payload) + b"\n" + payload)


def _seal(entry: Path, payload: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + payload).hexdigest().encode()
