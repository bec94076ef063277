"""Which referee.toml counts, and what it and the caller's options come to."""

import logging
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from referee.chain.projects.foundry import BUILD_VARIABLES
from referee.config.file import FILE_NAME, Configuration, ConfigurationError, load_configuration
from referee.config.options import Options, describe_problem
from referee.config.trust import reason_to_distrust
from referee.exits import UsageError
from referee.fuzz.game.extensions import ABI_TABLE
from referee.reports.folder import OutputFolder
from referee.reports.schema import Acceptance, Provenance, Report
from referee.reports.stored import load_report

log = logging.getLogger("referee")

_RUNNING_CODE = ("binding", "invariants", "scheduler")
_RECORDED = (
    *("game", "contracts", "binding", "invariants", "parameters"),
    *("only", "engine", "seed", "calls", "lifetime", "supply"),
)


@dataclass(frozen=True)
class Settings:
    options: Options
    accepted: tuple[Acceptance, ...]
    provenance: Provenance

    def spare_reports_in(self, folder: OutputFolder) -> None:
        folder.spare(self.options.baseline)
        # It would come to accept whatever the run before had found.
        if any(folder.spare(each.report) for each in self.accepted):
            raise ConfigurationError(
                f"{self.provenance.file}: an acceptance names the report that each run replaces. "
                f"Copy it out of {folder.path}, and name the copy"
            )

    def earlier_reports(self) -> dict[str, Report]:
        """The baseline and the reports that acceptances name, by path."""
        paths = [self.options.baseline, *(each.report for each in self.accepted)]
        return {str(each): load_report(Path(each), UsageError) for each in {*paths} if each}


def options_among(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's or a function's arguments that `settle` takes."""
    taken = {"config", "no_config", "profile", *Options.model_fields}
    return {name: value for name, value in arguments.items() if name in taken}


def settle(
    config: str | os.PathLike[str] | None = None,
    no_config: bool = False,
    profile: str | None = None,
    *,
    is_deployed: bool = False,
    **given: Any,
) -> Settings:
    """`given` has the fields of `Options`, and overrides the file. A deployment needs no source."""
    try:
        flags = Options.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        raise UsageError(describe_problem(error)) from error
    if config is not None and no_config:
        raise UsageError("give --config or --no-config, not both")

    file, ignored = None, None
    if config is not None:
        file = load_configuration(Path(config), profile)
    elif os.path.lexists(FILE_NAME):
        file = None if no_config else _come_across(Path(FILE_NAME), flags, profile)
        ignored = None if file else FILE_NAME
    if file is None:
        if profile is not None:
            raise UsageError(f"--profile needs a {FILE_NAME}: name one with --config")
        return Settings(flags, (), Provenance(ignored=ignored, **_repeating(flags)))

    options = file.options.overridden_by(flags)
    if options.contracts is None and not is_deployed:
        # Going on would check the reference contracts, and pass.
        raise ConfigurationError(
            f"{file.path} names no contracts: set `contracts` in it, or give --contracts"
        )
    provenance = Provenance(file=str(file.path), sha256=file.sha256, profile=profile)
    return Settings(options, file.accepted, provenance.model_copy(update=_repeating(options)))


def _repeating(options: Options) -> dict[str, Any]:
    """What it takes to repeat a run, besides what its results record."""
    flags = []
    for name, value in options:
        if name in _RECORDED or value is None:
            continue
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags += [f"--{flag}" if value else f"--no-{flag}"]
        else:
            flags += [f"--{flag}", str(value)]
    variables = {name: os.environ[name] for name in BUILD_VARIABLES if name in os.environ}
    return {"options": flags, "environment": variables if options.contracts else {}}


def settle_check(folder: OutputFolder | None, **given: Any) -> Settings:
    """Even if it fails, the folder is left with no earlier report but one that the check reads."""
    if folder is None:
        return settle(**given)
    with folder.withdrawing():
        folder.spare(given.get("baseline"))
        settings = settle(**given)
        settings.spare_reports_in(folder)
    return settings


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
        if (reason := reason_to_distrust(path, file.options.contracts)) is None:
            running = [key for key in _RUNNING_CODE if getattr(file.options, key)]
            if (file.options.binding or "").endswith(f".toml{ABI_TABLE}"):
                running.remove("binding")
            if running:
                raise ConfigurationError(
                    f"{path} sets `{running[0]}`, which runs code. If you trust it, give "
                    f"--config {shlex.quote(str(path))}. Otherwise give --no-config"
                )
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
