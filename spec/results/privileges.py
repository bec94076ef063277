"""Who may call what, as the source reads. It is for readers, and never decides a verdict."""

from dataclasses import dataclass

from referee.spec.results.decisions import Target
from referee.spec.results.routes import SourceLine


@dataclass(frozen=True)
class Access:
    """A call can succeed for any one of `callers`. A role is named for what holds its address.

    `writes` pairs each role with storage that it can write by this call.
    """

    entry_point: Target
    callers: tuple[str, ...]
    guards: tuple[str, ...]
    writes: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class DetectorNote:
    """A result of one of Slither's own detectors."""

    check: str
    impact: str
    confidence: str
    description: str
    place: SourceLine | None


@dataclass(frozen=True)
class Privileges:
    """`not_run` says why the source was not read."""

    access: tuple[Access, ...] = ()
    detectors: tuple[DetectorNote, ...] = ()
    not_run: str | None = None
