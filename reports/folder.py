"""The output folder. Referee replaces and removes only what it wrote there itself."""

import contextlib
import hashlib
import itertools
import json
import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from referee.chain.files import replace_whole

REPORT = "report.json"
# The hash of each attachment by its path. A trace that someone has since edited is theirs.
MANIFEST = ".referee-files.json"
FORMS = ("report.html", "report.md", "junit.xml", "report.sarif", "lcov.info", "report.schema.json")
_SUBFOLDERS = ("traces", "foundry")
# Each form names its maker near its top. The manifest would not do: archives drop hidden files.
_SIGNATURE, _SIGNED_WITHIN = re.compile(rb"evm[-_]referee"), 300

log = logging.getLogger("referee")


class OutputError(Exception):
    """The output folder cannot be used."""


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._attachments: dict[str, bytes] = {}

    def withdraw_report(self) -> None:
        """Remove an earlier run's report, so that nobody takes its verdict for this run's."""
        with self._explaining_errors():
            if {"schema_version", "verdict"} <= json_object(self.path / REPORT).keys():
                (self.path / REPORT).unlink()
            self._remove_forms()

    def prepare(self) -> None:
        """Find out before a long run whether its results can be written."""
        self.withdraw_report()
        with self._explaining_errors():
            if os.path.lexists(self.path / REPORT):
                raise OutputError(
                    f"{self.path / REPORT} is not a report of Referee's, and is left as it is. "
                    "Move it, or choose another folder with --out."
                )
            self.path.mkdir(parents=True, exist_ok=True)
            for folder in filter(
                os.path.lexists, (self.path, *(self.path / each for each in _SUBFOLDERS))
            ):
                tempfile.TemporaryFile(dir=folder).close()

    def attach(self, preferred: str, text: str) -> str:
        """Have a file written with the report. It gets another name if someone's file has this."""
        with self._explaining_errors():
            taken_over = self._earlier_attachments()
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
        manifest = {name: _hash(content) for name, content in self._attachments.items()}
        with self._explaining_errors():
            for name in self._earlier_attachments():
                (self.path / name).unlink()
            replace_whole(self.path / MANIFEST, json.dumps(manifest, indent=2).encode())
            for name, content in self._attachments.items():
                replace_whole(self.path / name, content)
            replace_whole(self.path / REPORT, report.encode())
        self.publish_forms(forms())

    def publish_forms(self, forms: Mapping[str, str]) -> None:
        with self._explaining_errors():
            for form, text in forms.items():
                paths = (self.path / name for name in _names_like(form))
                path = next(each for each in paths if _is_ours(each) or not os.path.lexists(each))
                if path.name != form:
                    log.warning(
                        "%s is not Referee's, so it is left; see %s", self.path / form, path
                    )
                replace_whole(path, text.encode())

    def _remove_forms(self) -> None:
        for form in map(PurePosixPath, FORMS):
            numbered = self.path.glob(f"{form.stem}.[0-9]{form.suffix}")
            others = (
                numbered if not _is_ours(self.path / form) and (self.path / form).exists() else ()
            )
            for path in filter(_is_ours, (self.path / form, *others)):
                path.unlink()

    def _earlier_attachments(self) -> list[str]:
        return [
            name
            for name, digest in json_object(self.path / MANIFEST).items()
            if not PurePosixPath(name).is_absolute()
            and ".." not in PurePosixPath(name).parts
            and (self.path / name).is_file()
            and _hash((self.path / name).read_bytes()) == digest
        ]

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


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_SIGNATURE.search(file.read(_SIGNED_WITHIN)))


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
