"""`referee init`: write a referee.toml to start from."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

from referee.chain.errors import BuildError
from referee.chain.projects.loading import load_project
from referee.config.file import FILE_NAME, VERSION, ConfigurationError
from referee.config.trust import reason_to_distrust
from referee.exits import Exit, UsageError
from referee.fuzz.game.bindings.abi import interfaces_of
from referee.fuzz.game.bindings.guessing import guesses
from referee.fuzz.game.definition import Game, game_names, load_game
from referee.reports.render.screen import Screen

log = logging.getLogger("referee")

_TEMPLATE = """\
# Referee's configuration. Flags override it, and paths are relative to this file.
# Next to contracts, or to run code, it must be named: referee check --config referee.toml
version = {version}

{game}

# The project to check.
{contracts}

# For contracts with other dice or deployment, and for rules of your own. Both run as Python code.
# binding = "audit/binding.py:Binding"
# invariants = ["audit/invariants.py:INVARIANTS"]

# only = ["fuzz", "prove", "owner"]
# engine = "auto"
# seed = 0
# workers = 4
# fail_fast = false
# coverage = true
# lifetime = "50 years"
# supply = "1e33"
# odd_tokens = false
# baseline = "last-release.json"

# The budget: calls or time. By default, the game's own number of calls.
# calls = 200_000
# time = "10 min"

# Where the rules are silent and the contracts choose otherwise than Referee does.
# `referee rules` lists the parameters. Durations and amounts take units: "20h", "5 IMD".
[parameters]
{abi}
# `--profile NAME` lays a profile over the keys above.
[profiles.ci]
# The same seed and calls give the same run.
seed = 0

[profiles.nightly]
time = "1h"

# A known finding is still shown, but does not fail the run. The report gives its fingerprint.
# [[accepted]]
# fingerprint = "CLAUSE-1/0123456789ab"
# reason = "Why this may stay."
# A copy of the report.json that showed it. Only the behaviour of that build is accepted.
# report = "accepted.json"
# Clauses that it also breaks, or keeps the run from reaching. The verdict leaves them out.
# waives = []
"""


def initialise(game: str | None, contracts: Path | None) -> Exit:
    if game is not None:
        game = load_game(game).name
    choices = " or ".join(map(_quoted, game_names()))
    text = _TEMPLATE.format(
        version=VERSION,
        game=f"game = {_quoted(game)}" if game else f"# game = {choices}",
        contracts=f"contracts = {_quoted(contracts.as_posix())}"
        if contracts
        else '# contracts = "."',
        abi="".join(_abi(load_game(game), contracts)) if game and contracts else "",
    )
    try:
        content = text.encode()
    except UnicodeEncodeError as error:
        raise UsageError(f"TOML cannot hold the path {contracts}: it is not UTF-8") from error
    path = Path(FILE_NAME)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError as error:
        raise ConfigurationError(f"{path} exists already, and is left as it is") from error
    except OSError as error:
        raise ConfigurationError(f"cannot write {path}: {error.strerror}") from error
    naming = f" --config {path}" if reason_to_distrust(path, contracts) else ""
    first = "Run" if game and contracts else "Set its game and contracts, then run"
    Screen().unbroken(f"Wrote {path}. {first}: ", (f"referee check{naming}", "cyan"))
    return Exit.PASS


def _abi(game: Game, contracts: Path) -> Iterator[str]:
    """The lines that fit the stock binding to these contracts, as far as that can be guessed."""
    if Path(FILE_NAME).exists():
        return
    try:
        found = guesses(load_project(contracts), interfaces_of(game.spec))
    except BuildError as error:
        log.warning(
            "The ABI is not compared with the stock one: %s", " ".join(str(error).split("\n")[:2])
        )
        return
    for contract, entries in found.items():
        yield f"\n[abi.{contract}]\n"
        for key, texts in entries:
            value = ", ".join(map(_quoted, texts))
            value = value if len(texts) == 1 else f"[{value}]"
            yield (
                f"{key} = {value}  # A guess: check it.\n" if texts else f"# {key}: nothing fits.\n"
            )
    if found:
        log.warning(
            "The ABI differs from the stock one. Check the guesses under [abi] in %s", FILE_NAME
        )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
