"""Which referee.toml counts, and what it and the caller's options come to."""

import logging
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from referee.configuration import FILE_NAME, Configuration, ConfigurationError, load_configuration
from referee.exits import UsageError
from referee.options import Options, describe_problem
from referee.reports.schema import Acceptance, Provenance
from referee.trust import reason_to_distrust

log = logging.getLogger("referee")


@dataclass(frozen=True)
class Settings:
    options: Options
    accepted: tuple[Acceptance, ...]
    provenance: Provenance


def settle(
    config: Path | None = None, no_config: bool = False, profile: str | None = None, **given: Any
) -> Settings:
    """`given` has the fields of `Options`, and overrides the file."""
    try:
        flags = Options.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        raise UsageError(describe_problem(error)) from error
    if config is not None and no_config:
        raise UsageError("give --config or --no-config, not both")

    file, ignored = None, None
    if config is not None:
        file = load_configuration(config, profile)
    elif os.path.lexists(FILE_NAME):
        file = None if no_config else _come_across(Path(FILE_NAME), flags, profile)
        ignored = None if file else FILE_NAME
    if file is None:
        if profile is not None:
            raise UsageError(f"--profile needs a {FILE_NAME}: name one with --config")
        return Settings(flags, (), Provenance(ignored=ignored))

    options = file.options.overridden_by(flags)
    if options.contracts is None:
        log.warning("%s names no contracts, so this is about the reference contracts", file.path)
    provenance = Provenance(file=str(file.path), sha256=file.sha256, profile=profile)
    return Settings(options, file.accepted, provenance)


def settle_replay(config: Path | None, profile: str | None, **given: Any) -> Options:
    """A file counts only if it is named, so that a printed command means the same anywhere."""
    settings = settle(config, config is None, profile, **given)
    if settings.provenance.ignored and settings.options.contracts is None:
        log.warning("%s was not loaded, so this is about the reference contracts", FILE_NAME)
    # The trace has the parameters that it was found under.
    return settings.options.model_copy(update={"parameters": given["parameters"]})


def _come_across(path: Path, flags: Options, profile: str | None) -> Configuration | None:
    # Before it is parsed, so that a broken file cannot stop the audit of its project either.
    reason = reason_to_distrust(path, flags.contracts)
    if reason is None:
        file = load_configuration(path, profile)
        if file.options.contracts is None:
            return file
        if (reason := reason_to_distrust(path, file.options.contracts)) is None:
            return file
    notice = (
        f"{path} was not loaded: {reason}. If you trust it, give --config {shlex.quote(str(path))}"
    )
    if flags.contracts is None:
        # Going on would check the reference contracts, and pass.
        raise ConfigurationError(
            f"{notice}. Otherwise name what to check with --contracts, "
            "or give --no-config to check the reference contracts"
        )
    log.warning("%s", notice)
    return None
