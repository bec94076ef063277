"""The command line. Each command imports what it needs as it runs, so that --help is quick."""

import inspect
import io
import itertools
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from referee.config.flags import (
    DEFAULT_OUT,
    CheckFlags,
    InitFlags,
    MutateFlags,
    ReplayFlags,
    ReportFlags,
    RulesFlags,
    VerifyFlags,
    WatchFlags,
)
from referee.exits import Exit, UsageError, exit_status, run_guarded
from referee.interruption import Interruption
from referee.notices import notices
from referee.reports.folder import OutputFolder

Flags = TypeVar("Flags")

app = typer.Typer(
    help="Check that a board game's contracts do what its published rules say.",
    epilog="Exit status: 0 pass, 1 findings, 2 bad usage or build, 3 incomplete, 130 interrupted.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class _CommandEnded(SystemExit):
    pass


def _command(
    flags: Callable[..., Flags], **settings: Any
) -> Callable[[Callable[[Flags], Exit]], None]:
    """Add a command, whose arguments and options are the fields of `flags`."""

    def add(command: Callable[[Flags], Exit]) -> None:
        def run(**given: Any) -> None:
            raise _CommandEnded(int(run_guarded(lambda: command(flags(**given)))))

        run.__signature__ = inspect.signature(flags)  # type: ignore[attr-defined]
        app.command(command.__name__, help=command.__doc__, context_settings=settings)(run)

    return add


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"referee {version('evm-referee')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


@_command(CheckFlags)
def check(flags: CheckFlags) -> Exit:
    """Give each rule a verdict, and each fault a short trace."""
    with Interruption() as interruption:
        from referee.chain.processes import usable_cores
        from referee.commands import checking
        from referee.commands.node_options import read_where
        from referee.config.settings import settle
        from referee.reports.render.screen import Screen
        from referee.reports.render.terminal import show_report

        folder = OutputFolder(flags.out)
        with notices() as progress:
            with folder.withdrawing():
                folder.spare(flags.baseline)
                _validate_budget(flags.calls, flags.time)
                where = read_where(
                    flags.rpc, flags.address, flags.block, flags.player, flags.from_block
                )
                settings = settle(**_options_in(flags), is_deployed=bool(where))
                settings.spare_reports_in(folder)
            request = checking.Request(settings, usable_cores(), flags.save_smt, where=where)
            report = checking.check(request, folder, progress, interruption)
        show_report(Screen(), report, folder, verbose=flags.verbose)
        return exit_status(report)


@_command(MutateFlags)
def mutate(flags: MutateFlags) -> Exit:
    """Plant faults in the contracts, and score how many a check finds."""
    with Interruption() as interruption, notices():
        from referee.commands import mutating
        from referee.config.settings import settle

        return mutating.mutate(flags, settle(**_options_in(flags)).options, interruption)


@_command(ReportFlags)
def report(flags: ReportFlags) -> Exit:
    """Render a report again in every form, and exit as its check did."""
    from referee.commands.reporting import render_again
    from referee.reports.render.screen import Screen

    with notices():
        return exit_status(render_again(Screen(), flags.file, flags.out, verbose=flags.verbose))


@_command(ReplayFlags)
def replay(flags: ReplayFlags) -> Exit:
    """Run a trace again, and show where the contracts leave the rules."""
    from referee.commands.replaying import replay_trace
    from referee.config.settings import settle_replay

    with notices():
        return replay_trace(flags, settle_replay(**_options_in(flags)))


@_command(InitFlags)
def init(flags: InitFlags) -> Exit:
    """Write a commented referee.toml in this folder."""
    from referee.commands.initialising import initialise

    with notices():
        return initialise(flags.game, flags.contracts)


# Extra arguments are refused below, because the parser would quote a misplaced URL.
@_command(WatchFlags, allow_extra_args=True)
def watch(flags: WatchFlags) -> Exit:
    """Judge a deployed game's state and its transactions. It only reads."""
    from referee.commands import watching
    from referee.config.settings import settle

    _refuse_extras(flags)
    with notices():
        settings = settle(no_config=flags.config is None, **_options_in(flags), is_deployed=True)
        return watching.watch(flags, settings.options)


@_command(VerifyFlags, allow_extra_args=True)
def verify(flags: VerifyFlags) -> Exit:
    """Compare a deployed game's code, wiring and roles with the source. It only reads."""
    from referee.commands.verifying import verify_deployment
    from referee.config.settings import settle

    _refuse_extras(flags)
    with notices():
        return verify_deployment(flags, settle(**_options_in(flags)).options)


@_command(RulesFlags)
def rules(flags: RulesFlags) -> Exit:
    """List what is checked and what is assumed."""
    from referee.fuzz.game.definition import game_names, load_game
    from referee.reports.parameters import parameters_in_words
    from referee.reports.render.rulebook import show_rules, show_views
    from referee.reports.render.screen import Screen

    for each in map(load_game, game_names() if flags.game is None else [flags.game]):
        screen, spec = Screen(), each.spec
        show_rules(screen, each.name, each.rules, parameters_in_words(spec.conventions()))
        show_views(screen, spec.views.values())
    return Exit.PASS


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A revert string need not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(list(arguments), prog_name="referee")
    except SystemExit as ending:
        # A command line that does not parse never reaches `check`, which would have done this.
        unparsed = ending.code == Exit.UNUSABLE and not isinstance(ending, _CommandEnded)
        if unparsed and "check" in arguments[:1]:
            run_guarded(lambda: _withdraw_report(arguments))
        raise


def _refuse_extras(flags: VerifyFlags | WatchFlags) -> None:
    if flags.context.args:
        raise UsageError(f"{flags.context.info_name} takes one GAME; a URL goes after --rpc")


def _options_in(
    flags: CheckFlags | MutateFlags | ReplayFlags | VerifyFlags | WatchFlags,
) -> dict[str, Any]:
    from referee.config.parameters import split_assignments
    from referee.config.settings import options_among

    return options_among(vars(flags)) | {"parameters": split_assignments(flags.parameters or ())}


def _withdraw_report(arguments: Sequence[str]) -> Exit:
    words = [word for each in arguments for word in each.split("=", each.startswith("--"))]
    given = dict(itertools.pairwise(words))
    folder = OutputFolder(Path(given.get("--out", DEFAULT_OUT)))
    # The flag that names it as a baseline may be the mistyped one.
    if not any(map(folder.spare, words)):
        folder.withdraw_report()
    return Exit.UNUSABLE


def _validate_budget(calls: int | None, seconds: float | None) -> None:
    if calls is not None and seconds is not None:
        raise UsageError("give --calls or --time, not both")
    if seconds is not None and not 0 < seconds < math.inf:
        raise UsageError(f"--time must be a positive number of seconds, not {seconds:g}")
