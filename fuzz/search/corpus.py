"""Traces that are kept between runs. Each is an ordinary trace file, named by its content."""

import contextlib
import hashlib
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from referee.chain.files import replace_whole
from referee.fuzz.game.definition import Game
from referee.fuzz.game.trace import Trace, TraceError, dump_trace, load_trace

log = logging.getLogger("referee")

Shelf = Literal["failures", "discoveries"]


class CorpusError(Exception):
    """The corpus folder cannot be used."""


class Corpus:
    """An entry appears whole or not at all, so runs may share a folder, and be killed."""

    def __init__(self, folder: Path, game: Game) -> None:
        self.folder, self.game = folder / game.name, game
        for shelf in ("failures", "discoveries"):
            with self._explaining_errors():
                (self.folder / shelf).mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=self.folder / shelf).close()

    def read(self, shelf: Shelf) -> Iterator[tuple[Path, Trace]]:
        for path in sorted((self.folder / shelf).glob("*.json")):
            try:
                if not path.is_file():
                    raise TraceError("it is not a regular file")
                trace = load_trace(path)
                if trace.game != self.game.name:
                    raise TraceError(f"it is a trace of {trace.game}")
                trace = self.game.fit(trace)
            except TraceError as error:
                pass_over(path, error)
            else:
                yield path, trace

    def keep(self, shelf: Shelf, trace: Trace) -> Path | None:
        """Give the entry's path, or None if it was there already."""
        content = dump_trace(trace).encode()
        path = self.folder / shelf / f"{hashlib.sha256(content).hexdigest()[:16]}.json"
        with self._explaining_errors():
            if path.is_file() and path.read_bytes() == content:
                return None
            replace_whole(path, content)
        return path

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CorpusError(f"Cannot keep a corpus in {self.folder}: {error}") from error


def pass_over(path: Path, error: TraceError) -> None:
    log.warning("The corpus entry %s is left as it is, and not used: %s", path, error)
