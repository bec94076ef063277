"""Asks forge for a project's settings, without letting it run anything of the project's."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import tomli

from referee.chain.errors import BuildError
from referee.chain.solc.project_files import member, read_text
from referee.chain.solc.toolchain import CommandFailed, foundry_executable, run

CONFIG = "foundry.toml"
_SOLC_KEYS = ("solc", "solc_version", "solc-version")
# forge runs a `solc` that is a path, even a library's, to ask its version. These take its place.
_NO_SOLC = {"FOUNDRY_SOLC": "0.8.99", "FOUNDRY_SOLC_VERSION": "0.8.99"}
_SECONDS = 120


def profile_name() -> str:
    return os.environ.get("FOUNDRY_PROFILE") or "default"


def forge_config(root: Path) -> dict[str, Any]:
    solc = _stated_solc(root)
    command = [str(foundry_executable("forge")), "config", "--json", "--root", str(root.absolute())]
    # Anywhere else, it would load the project's .env.
    with tempfile.TemporaryDirectory(prefix="referee-") as empty:
        try:
            answer = run(command, Path(empty), _SECONDS, _NO_SOLC | {"NO_COLOR": "1"})
        except CommandFailed as failure:
            raise BuildError(f"forge cannot read {root / CONFIG}:\n{failure}") from failure
    return {**json.loads(answer), "solc": solc}


def _stated_solc(root: Path) -> str | None:
    name, document = profile_name(), _document(root / CONFIG)
    documents = [document]
    extends = _profile(document, name).get("extends")
    if isinstance(base := member(extends, "path") or extends, str):
        documents.append(_document(root / base))
    if name != "default" and not any(name in _profiles(each) for each in documents):
        # forge would go on with the default one.
        raise BuildError(f"{root / CONFIG} has no profile {name}. Correct FOUNDRY_PROFILE.")
    tables = [_profile(each, profile) for profile in (name, "default") for each in documents]
    stated = [os.environ.get(each) for each in reversed(_NO_SOLC)]
    stated += [table.get(key) for table in tables for key in _SOLC_KEYS]
    return next((re.sub("^[v=]", "", str(each)) for each in stated if each), None)


def _document(file: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_text(file))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise BuildError(f"{file} is not valid TOML: {error}.") from error


def _profiles(document: dict[str, Any]) -> dict[str, Any]:
    # Older projects write [default] for [profile.default].
    nested = document.get("profile")
    return document | (nested if isinstance(nested, dict) else {})


def _profile(document: dict[str, Any], name: str) -> dict[str, Any]:
    table = _profiles(document).get(name)
    return table if isinstance(table, dict) else {}
