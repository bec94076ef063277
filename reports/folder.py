"""The output folder. Referee replaces and removes only what it wrote, and nobody has changed."""

import contextlib
import hashlib
import itertools
import json
import logging
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from referee.chain.files import replace_whole

if TYPE_CHECKING:
    from filelock import BaseFileLock

REPORT, PAGE = "report.json", "report.html"
# The hash of each file that Referee wrote, by its path.
MANIFEST = ".referee-files.json"
_SUBFOLDERS = ("traces", "foundry")

log = logging.getLogger("referee")


class OutputError(Exception):
    """The output folder cannot be used."""


class OutputFolder:
    """Commands that share a folder and leave each other's files alone each have a `manifest`."""

    def __init__(self, path: Path, manifest: str = MANIFEST) -> None:
        self.path, self._manifest = path, path / manifest
        self._attachments: dict[str, bytes] = {}
        self._forms: dict[str, str] = {}
        self._spared = False

    def place_of(self, form: str) -> Path:
        """It has another name if someone else's file had that one."""
        return self.path / self._forms.get(form, form)

    def spare(self, report: str | os.PathLike[str] | None) -> bool:
        """If that is this folder's report, keep it until there is a new one, and say so."""
        is_here = os.path.realpath(report or "") == os.path.realpath(self.path / REPORT)
        self._spared |= is_here
        return is_here

    def withdraw_report(self) -> None:
        """Remove an earlier run's report, so that nobody takes its verdict for this run's."""
        if os.path.lexists(self._manifest) and not self._spared:
            with self.locked():
                self._remove(lambda name: "/" not in name)

    @contextlib.contextmanager
    def withdrawing(self) -> Iterator[None]:
        """Withdraw the report after a block that may `spare` it, or fail."""
        try:
            yield
        finally:
            self.withdraw_report()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out."""
        with self._explaining_errors():
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except TimeoutError:
                raise OutputError(
                    f"Another run is writing to {self.path}. Choose another folder with --out."
                ) from None
        try:
            yield
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Find out before a long run whether its results can be written, and keep it so."""
        with self.locked():
            self.withdraw_report()
            if os.path.lexists(self.path / REPORT) and REPORT not in self._unchanged():
                raise OutputError(
                    f"{self.path / REPORT} is left as it is: Referee has no record of writing it, "
                    "or it was changed since. Move it, or choose another folder with --out."
                )
            with self._explaining_errors():
                for folder in filter(os.path.lexists, (self.path / e for e in _SUBFOLDERS)):
                    tempfile.TemporaryFile(dir=folder).close()
            yield

    def attach(self, preferred: str, text: str) -> str:
        """Have a file written with the report. It gets another name if someone's file has this."""
        taken_over = self._unchanged()
        name = next(
            name
            for name in _names_like(preferred)
            if name not in self._attachments
            and (name in taken_over or not os.path.lexists(self.path / name))
        )
        self._attachments[name] = text.encode()
        return name

    def publish(self, report: str, forms: Callable[[], Mapping[str, str]] = dict) -> None:
        """The report comes after every file that it names, and before any form is rendered."""
        self._remove(lambda name: True)
        # Someone may have put a file there while the run went on.
        self._write(self._attachments | {self._free(REPORT): report.encode()})
        self.publish_forms(forms())

    def publish_forms(self, forms: Mapping[str, str]) -> None:
        with self.locked():
            self._remove(lambda name: "/" not in name and name != self.place_of(REPORT).name)
            self._write({self._free(form): text.encode() for form, text in forms.items()})

    def _free(self, form: str) -> str:
        name = next(e for e in _names_like(form) if not os.path.lexists(self.path / e))
        if name != form:
            log.warning(
                "%s is not as Referee wrote it, so it is left; see %s", self.path / form, name
            )
        self._forms[form] = name
        return name

    def _write(self, files: Mapping[str, bytes]) -> None:
        manifest = self._unchanged() | {name: _hash(content) for name, content in files.items()}
        with self._explaining_errors():
            replace_whole(self._manifest, json.dumps(manifest, indent=2).encode())
            for name, content in files.items():
                replace_whole(self.path / name, content)

    def _remove(self, is_meant: Callable[[str], bool]) -> None:
        with self._explaining_errors():
            for name in filter(is_meant, self._unchanged()):
                (self.path / name).unlink()

    def _unchanged(self) -> dict[str, str]:
        with self._explaining_errors():
            return {
                name: digest
                for name, digest in json_object(self._manifest).items()
                if not PurePosixPath(name).is_absolute()
                and ".." not in PurePosixPath(name).parts
                and (self.path / name).is_file()
                and _hash((self.path / name).read_bytes()) == digest
            }

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock  # Slow to import, and --help has no need of it.

        return FileLock(self._manifest.with_suffix(".lock"))

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(
                f"Cannot write the report to {self.path}: {error}. "
                "Choose another folder with --out."
            ) from error


def _names_like(name: str) -> Iterator[str]:
    path = PurePosixPath(name)
    stem, dot, suffixes = path.name.partition(".")
    yield name
    for number in itertools.count(2):
        yield str(path.with_name(f"{stem}.{number}{dot}{suffixes}"))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def json_object(path: Path) -> dict[str, Any]:
    """Empty if the file is absent or holds something else: then it vouches for nothing."""
    if not path.is_file():
        return {}
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
