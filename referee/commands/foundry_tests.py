"""A finding as a Foundry test, which fails on the faulty contracts and passes on fixed ones."""

import re
from typing import TYPE_CHECKING

from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import Game
from referee.fuzz.game.subject import Subject
from referee.fuzz.scripting.script import NotExportable, script_of
from referee.reports.foundry.fork import fork_test
from referee.reports.foundry.source import Source

if TYPE_CHECKING:
    from referee.fuzz.deployed.forks import Forked

__all__ = ["NotExportable", "foundry_test", "foundry_test_on_fork"]


def foundry_test(subject: Subject, fault: Fault) -> tuple[str, str]:
    """The file's name and its Solidity text. Raises `NotExportable` if no test can show it."""
    name = _name(subject.game, fault)
    return f"{name}.t.sol", Source(subject, fault, script_of(subject, fault)).text(name)


def foundry_test_on_fork(forked: "Forked", fault: Fault) -> tuple[str, str]:
    name = f"{_name(forked.game, fault)}_Fork"
    return f"{name}.t.sol", fork_test(forked.game, fault, forked.answers_that_show(fault), name)


def _name(game: Game, fault: Fault) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", f"{game.name.title()} {fault.clause}")
    return name if name[0].isalpha() else f"Game_{name}"
