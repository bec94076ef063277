"""Reads and replaces the files of `referee mutate`. A file that is not its own is left alone."""

import logging
import os
from pathlib import Path

from pydantic import ValidationError

from referee.chain.files import replace_whole
from referee.reports.folder import OutputError, OutputFolder, json_object
from referee.reports.mutation.markdown import render_mutation
from referee.reports.mutation.results import FORMAT, Conditions, Mutation, results_path

log = logging.getLogger("referee")


def earlier_results(out: Path, game: str, conditions: Conditions) -> Mutation | None:
    path = results_path(out, game)
    if not os.path.lexists(path):
        return None
    try:
        document = json_object(path)
    except OSError as error:
        raise OutputError(f"Cannot read {path}: {error.strerror}.") from error
    if document.get("format") != FORMAT or document.get("version") != 1:
        raise OutputError(
            f"{path} holds no results that this Referee can read, and is left as it is. "
            "Move it, or choose another folder with --out."
        )
    try:
        earlier = Mutation.model_validate(document)
    except ValidationError:
        log.warning("Starting anew: %s is damaged", path)
        return None
    if changed := [name for name, now in conditions if now != getattr(earlier.conditions, name)]:
        names = ", ".join(changed).replace("_", " ")
        log.warning("Starting anew: the results in %s differ in %s", path, names)
        return None
    log.info("Resuming from %s", path)
    return earlier


def save_results(out: Path, mutation: Mutation) -> None:
    try:
        replace_whole(
            results_path(out, mutation.game), f"{mutation.model_dump_json(indent=1)}\n".encode()
        )
    except OSError as error:
        raise OutputError(
            f"Cannot write the results to {out}: {error}. Choose another folder with --out."
        ) from error


def results_folder(out: Path, game: str) -> OutputFolder:
    return OutputFolder(out, f".referee-mutation-{game}.json")


def save_summary(folder: OutputFolder, mutation: Mutation) -> Path:
    name = f"mutation-{mutation.game}.md"
    folder.publish_forms({name: render_mutation(mutation)})
    return folder.place_of(name)
