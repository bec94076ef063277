"""Reading a referee.toml."""

import hashlib
import io
import os
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli
from pydantic import AfterValidator, Field, ValidationError

from referee.config.options import GivenPath, Names, Options, Table, describe_problem
from referee.config.suggestions import unknown
from referee.exits import UsageError
from referee.fuzz.game.extensions import ABI_TABLE
from referee.reports.assembly.fingerprints import FINGERPRINT
from referee.reports.schema import Acceptance

FILE_NAME = "referee.toml"
VERSION = 1
MAX_BYTES = 256 * 1024


class ConfigurationError(UsageError):
    """A referee.toml cannot be read, makes no sense, or is not to be trusted."""


def _fingerprints(fingerprints: list[str]) -> list[str]:
    for each in fingerprints:
        if not re.fullmatch(FINGERPRINT, each):
            raise ValueError(f"{each!r} is not a fingerprint; copy one from a report")
    return fingerprints


def _reason(reason: str) -> str:
    if not reason.strip():
        raise ValueError("say why the finding is accepted")
    return reason.strip()


class _Accepted(Table):
    fingerprint: Annotated[Names, Field(min_length=1), AfterValidator(_fingerprints)]
    reason: Annotated[str, AfterValidator(_reason)]
    waives: Names = Field(default_factory=list)
    report: GivenPath | None = None


class _Document(Options):
    version: Literal[1]
    abi: dict[str, dict[str, Names]] = Field(default_factory=dict)
    profiles: dict[str, Options] = Field(default_factory=dict)
    accepted: list[_Accepted] = Field(default_factory=list)


@dataclass(frozen=True)
class Configuration:
    """Its paths lead from the working directory, and no longer from the file."""

    path: Path
    sha256: str
    options: Options
    accepted: tuple[Acceptance, ...]


def load_configuration(path: Path, profile: str | None = None) -> Configuration:
    content = _read(path)
    document = _validate(path, _parse(path, content))
    options = Options().overridden_by(document)
    if profile is not None:
        if profile not in document.profiles:
            raise ConfigurationError(f"{path}: {unknown('profile', profile, document.profiles)}")
        options = options.overridden_by(document.profiles[profile])
    if document.abi and options.binding:
        raise ConfigurationError(
            f"{path}: `abi` changes the stock binding, so give it or `binding`"
        )
    if document.abi and not (path.suffix == ".toml" and path.is_file()):
        raise ConfigurationError(f"{path}: a file with `abi` must be a regular one, named *.toml")
    folder = path.resolve().parent if path.is_symlink() and path.is_file() else path.parent
    accepted = tuple(
        Acceptance(
            fingerprints=each.fingerprint,
            reason=each.reason,
            waives=each.waives,
            report=str(_placed(folder, each.report)) if each.report else None,
        )
        for each in document.accepted
    )
    digest = hashlib.sha256(content).hexdigest()
    options = _anchored(options, folder)
    if document.abi:
        options = options.model_copy(update={"binding": f"{path}{ABI_TABLE}"})
    return Configuration(path, digest, options, accepted)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for.
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigurationError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise ConfigurationError(f"{path} is over the limit of {MAX_BYTES // 1024} KiB")
    return content


def _parse(path: Path, content: bytes) -> dict[str, Any]:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise ConfigurationError(f"{path}: line {number} is not UTF-8; save it as UTF-8") from error
    try:
        # A float would turn 1e27 into another number.
        return tomli.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise ConfigurationError(f"{path} is not TOML: {error}. {_hint(text, error)}") from error


def _hint(text: str, error: Exception) -> str:
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    culprit = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if not culprit.isascii():
        # A no-break space or a curly quote looks like the real thing.
        return f"Retype the {unicodedata.name(culprit, ascii(culprit)).lower()} there."
    return 'Put text such as "20h" in straight quotes, and write paths with /.'


def _validate(path: Path, table: dict[str, Any]) -> _Document:
    version = table.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ConfigurationError(
            f"{path} is of version {version}, and this Referee reads up to version {VERSION}: "
            "upgrade Referee"
        )
    try:
        return _Document.model_validate(table)
    except ValidationError as error:
        problem = describe_problem(error)
        if error.errors()[0]["loc"] == ("version",):
            problem = f"it must begin with `version = {VERSION}`, with no quotes"
        raise ConfigurationError(f"{path}: {problem}") from error


def _placed(folder: Path, path: str | Path) -> Path:
    # Path.expanduser raises on a name that only looks like a user's.
    return folder / os.path.expanduser(path)  # noqa: PTH111


def _anchored(options: Options, folder: Path) -> Options:
    place = partial(_placed, folder)

    def code(reference: str) -> str:
        file, colon, name = reference.rpartition(":")
        return f"{place(file)}:{name}" if colon and file.endswith((".py", ".toml")) else reference

    return options.model_copy(
        update={
            "contracts": options.contracts and place(options.contracts),
            "corpus": options.corpus and place(options.corpus),
            "baseline": options.baseline and place(options.baseline),
            "binding": options.binding and code(options.binding),
            "invariants": options.invariants and [code(each) for each in options.invariants],
        }
    )
