"""Running `referee` as a user does, in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files

import jsonschema

from referee.fuzz.game.definition import load_game

REFEREE = (sys.executable, "-m", "referee")
SCHEMA = json.loads((files("referee.reports") / "report.schema.json").read_text())


def environment(**changes):
    """Wide, so that no phrase is split over two lines."""
    styling = ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
    plain = {name: value for name, value in os.environ.items() if name not in styling}
    return plain | {"COLUMNS": "400"} | changes


def referee(*arguments, cwd, **variables):
    """Coverage takes seconds, so a check measures it only if the test asks."""
    if arguments[:1] == ("check",) and not {"--coverage", "--help"} & set(map(str, arguments)):
        arguments = ("check", "--no-coverage", *arguments[1:])
    return subprocess.run(
        [*REFEREE, *map(str, arguments)],
        cwd=cwd,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def read_report(out):
    """Every report that a test reads is held to the published schema."""
    report = json.loads((out / "report.json").read_text())
    jsonschema.validate(report, SCHEMA)
    return report


def copy_contracts(target, *edits):
    """Each edit replaces the first occurrence of some text in SwarmopolyGame.sol."""
    shutil.copytree(load_game("swarmopoly").contracts, target)
    source = target / "SwarmopolyGame.sol"
    for old, new in edits:
        text = source.read_text()
        assert old in text
        source.write_text(text.replace(old, new, 1))
    return target
