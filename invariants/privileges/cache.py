"""Keeps Slither's results for as long as the sources and the analyser stay the same."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from referee.chain.cache import cache_folder, read_sealed, write_sealed
from referee.chain.solc import artifacts
from referee.chain.solc.artifacts import Build
from referee.spec.results import privileges
from referee.spec.results.privileges import Privileges

_CODEC = TypeAdapter(Privileges)


def entry_for(build: Build, contract_names: Sequence[str]) -> Path:
    code = [*sorted(Path(__file__).parent.glob("*.py")), Path(privileges.__file__)]
    code.append(Path(artifacts.__file__).with_name("slither_loader.py"))
    parts = [build.source_hash, build.compiler, *contract_names, version("slither-analyzer")]
    parts += [file.read_text(encoding="utf-8") for file in code]
    return cache_folder("privileges") / hashlib.sha256(repr(parts).encode()).hexdigest()


def load(entry: Path) -> Privileges | None:
    return _CODEC.validate_json(kept) if (kept := read_sealed(entry)) else None


def store(entry: Path, found: Privileges) -> None:
    write_sealed(entry, _CODEC.dump_json(found))
