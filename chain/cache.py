"""The user's cache folder, and how to write to it while other runs read it."""

import hashlib
import logging
import os
from pathlib import Path

import platformdirs

from referee.chain.errors import BuildError
from referee.chain.files import replace_whole

log = logging.getLogger("referee")


def cache_folder(name: str) -> Path:
    """A folder inside the cache, created if need be. `REFEREE_CACHE` moves the whole cache."""
    root = os.environ.get("REFEREE_CACHE") or platformdirs.user_cache_dir("referee")
    folder = Path(root).expanduser().absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unusable_cache(folder, error) from error
    return folder


def write_atomically(path: Path, content: bytes, *, executable: bool = False) -> None:
    try:
        replace_whole(path, content, executable=executable)
    except OSError as error:
        raise unusable_cache(path, error) from error


def write_sealed(path: Path, content: bytes) -> None:
    write_atomically(path, _seal(path, content) + b"\n" + content)


def read_sealed(path: Path) -> bytes | None:
    """None if it is missing, or is not what `write_sealed` wrote under this name."""
    try:
        seal, _, content = path.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    except OSError as error:
        log.info("Cannot read %s from the cache (%s); working it out again", path, error.strerror)
        return None
    if seal != _seal(path, content):
        log.info("The cache's %s is damaged; working it out again", path)
        return None
    return content


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).hexdigest().encode()


def unusable_cache(path: Path, error: OSError) -> BuildError:
    return BuildError(
        f"Cannot write to the cache at {path}: {error.strerror or error}. "
        "Set REFEREE_CACHE to a folder you can write to."
    )
