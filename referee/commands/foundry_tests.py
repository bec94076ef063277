"""A finding as a Foundry test, which fails on the faulty contracts and passes on fixed ones."""

import re

from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.subject import Subject
from referee.fuzz.scripting.script import NotExportable, script_of
from referee.reports.foundry.source import Source

__all__ = ["NotExportable", "foundry_test"]


def foundry_test(subject: Subject, fault: Fault) -> tuple[str, str]:
    """The file's name and its Solidity text. Raises `NotExportable` if no test can show it."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", f"{subject.game.name.title()} {fault.clause}")
    name = name if name[0].isalpha() else f"Game_{name}"
    return f"{name}.t.sol", Source(subject, fault, script_of(subject, fault)).text(name)
