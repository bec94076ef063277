"""Exit statuses, and the one that each way of going wrong leads to."""

import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from referee.reports.schema import Report


class Exit(IntEnum):
    PASS = 0
    FINDINGS = 1
    UNUSABLE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


class UsageError(Exception):
    """The options make no sense together."""


def exit_status(report: "Report") -> Exit:
    if report.interrupted:
        return Exit.INTERRUPTED
    return {"pass": Exit.PASS, "fail": Exit.FINDINGS, "incomplete": Exit.INCOMPLETE}[report.verdict]


def run_guarded(command: Callable[[], Exit]) -> Exit:
    """Python's own status for a crash is 1, which would read as a broken rule."""
    try:
        return command()
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    # Not only Exception: a panic in revm is none, nor is a library's call to exit.
    except BaseException as error:
        try:
            return _explain(error)
        except Exception:
            # A broken installation may lack what explaining needs.
            traceback.print_exc()
            return Exit.INCOMPLETE


def _explain(error: BaseException) -> Exit:
    from referee.chain.engine import DeploymentError
    from referee.chain.errors import BuildError, EngineError
    from referee.chain.rpc.development import UnfitNode
    from referee.chain.rpc.node import NodeError
    from referee.fuzz.game.definition import UnknownGameError
    from referee.fuzz.game.extensions import ExtensionError
    from referee.fuzz.game.trace import TraceError
    from referee.fuzz.search.pools import SchedulerError
    from referee.reports.folder import OutputError
    from referee.reports.render.screen import Screen

    screen = Screen(stderr=True)
    if isinstance(error, NodeError):
        screen.unbroken(("INCOMPLETE", "bold yellow"), f": {error}")
        return Exit.INCOMPLETE
    if isinstance(error, UnfitNode):
        screen.unbroken(("Error: ", "bold red"), str(error))
        return Exit.UNUSABLE
    users = (
        UsageError,
        OutputError,
        UnknownGameError,
        ExtensionError,
        TraceError,
        DeploymentError,
        SchedulerError,
    )
    if isinstance(error, (*users, BuildError, EngineError)):
        # Only the tools' messages have lines of their own. In others, a line break is quoted text.
        first, *rest = [str(error)] if isinstance(error, users) else str(error).split("\n")
        screen.unbroken(("Error: ", "bold red"), first)
        for line in rest:
            screen.unbroken(line, indent=2)
        return Exit.UNUSABLE

    for line in "".join(traceback.format_exception(error)).splitlines():
        screen.unbroken(line)
    screen.unbroken(("Referee itself failed. This says nothing about the contracts.", "bold red"))
    return Exit.INCOMPLETE
