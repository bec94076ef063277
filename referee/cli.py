"""The command line. Each command imports what it needs as it runs, so that --help is quick."""

import io
import itertools
import math
import os
import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from referee.exits import Exit, UsageError, exit_status, run_guarded
from referee.interruption import Interruption
from referee.reports.folder import OutputFolder

DEFAULT_OUT = Path("reports/out")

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


class EngineChoice(StrEnum):
    AUTO = "auto"
    REVM = "revm"
    PY_EVM = "py-evm"


Contracts = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The Solidity to check. [default: the reference contracts]"),
]
Engine = Annotated[
    EngineChoice, typer.Option(help="The EVM to run on. auto is revm where it is installed.")
]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A referee.toml that you trust.")]
Profile = Annotated[str | None, typer.Option(metavar="NAME", help="A profile of the referee.toml.")]
Binding = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="A binding for another ABI: module:Name or file.py:Name."),
]
Invariants = Annotated[
    list[str] | None,
    typer.Option(metavar="CODE", help="Your own invariants, named as a binding is. Repeatable."),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="Set a parameter of the game. Repeatable."),
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Also show calls, powers and weaknesses.")]
NoConfig = Annotated[bool, typer.Option("--no-config", help="Read no referee.toml.")]
SearchEngine = Annotated[
    EngineChoice | None,
    typer.Option(help="The EVM that searches. [default: auto, which is revm if installed]"),
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Processes to use. [default: all usable cores]"),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Search on this Dask cluster.")
]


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


@app.command()
def check(
    games: Annotated[
        list[str] | None,
        typer.Argument(metavar="GAME", help="The games to check. [default: all]"),
    ] = None,
    contracts: Contracts = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="STAGES", help="Stages to run, joined by commas: fuzz, prove, owner."),
    ] = None,
    engine: SearchEngine = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="The same seed and calls give the same run. [default: 0]"),
    ] = None,
    calls: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Calls to make. [default: the game's own budget]"),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option("--time", metavar="SECONDS", help="Search for this long instead."),
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    corpus: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep traces there between runs, and replay earlier failures first."
        ),
    ] = None,
    fail_fast: Annotated[
        bool | None,
        typer.Option("--fail-fast/--no-fail-fast", help="Stop searching at the first broken rule."),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the reports and traces.")
    ] = DEFAULT_OUT,
    coverage: Annotated[
        bool | None,
        typer.Option("--coverage/--no-coverage", help="Measure Solidity coverage. [default: on]"),
    ] = None,
    lifetime: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How long the game must last. [default: 50 years]"),
    ] = None,
    supply: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="The most of a token, in its smallest unit. [default: 1e33]"
        ),
    ] = None,
    odd_tokens: Annotated[
        bool | None,
        typer.Option(
            "--odd-tokens/--no-odd-tokens", help="Report what tokens with odd habits would break."
        ),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="REPORT", help="Mark findings against this earlier report.json."),
    ] = None,
    save_smt: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the prover's queries as SMT-LIB.")
    ] = None,
    config: Config = None,
    no_config: NoConfig = False,
    profile: Profile = None,
    binding: Binding = None,
    invariants: Invariants = None,
    parameters: Parameters = None,
    verbose: Verbose = False,
) -> None:
    """Give each rule a verdict, and each fault a short trace."""

    def run() -> Exit:
        with Interruption() as interruption:
            folder = OutputFolder(out)
            folder.spare(baseline)

            from referee.commands import checking
            from referee.config.parameters import split_assignments
            from referee.config.settings import settle
            from referee.notices import notices
            from referee.reports.render.screen import Screen
            from referee.reports.render.terminal import show_report

            with notices(), folder.withdrawing():
                _validate_budget(calls, seconds)
                settings = settle(
                    config,
                    no_config,
                    profile,
                    game=games or None,
                    contracts=contracts,
                    binding=binding,
                    invariants=invariants or None,
                    parameters=split_assignments(parameters or ()),
                    only=only,
                    engine=engine.value if engine else None,
                    seed=seed,
                    calls=calls,
                    time=seconds,
                    workers=workers,
                    scheduler=scheduler,
                    corpus=corpus,
                    fail_fast=fail_fast,
                    coverage=coverage,
                    lifetime=lifetime,
                    supply=supply,
                    odd_tokens=odd_tokens,
                    baseline=baseline,
                )
                settings.spare_reports_in(folder)
            with notices() as progress:
                request = checking.Request(settings, _usable_cores(), save_smt)
                report = checking.check(request, folder, progress, interruption)
            show_report(Screen(), report, folder, verbose=verbose)
            return exit_status(report)

    _exit_after(run)


@app.command()
def mutate(
    games: Annotated[
        list[str] | None,
        typer.Argument(metavar="GAME", help="The games to mutate. [default: all]"),
    ] = None,
    contracts: Contracts = None,
    known: Annotated[bool, typer.Option("--known", help="Only the known faults.")] = False,
    generated: Annotated[bool, typer.Option("--generated", help="Only generated mutants.")] = False,
    narrow: Annotated[
        bool,
        typer.Option("--narrow", help="Only mutants behind one value, a long life or a crowd."),
    ] = False,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Draw N generated mutants that compile."),
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only this mutant or known fault. Repeatable."),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Seeds the sample and the first campaign. [default: 0]"),
    ] = None,
    seeds: Annotated[
        int, typer.Option(metavar="N", min=1, help="Campaigns that must each kill a mutant.")
    ] = 1,
    calls: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Calls a campaign. [default: the game's own budget]"),
    ] = None,
    engine: SearchEngine = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fail_fast: Annotated[
        bool | None,
        typer.Option(
            "--fail-fast/--no-fail-fast",
            help="Stop a known fault's campaign at its first divergence, as a mutant's does.",
        ),
    ] = None,
    retry_survivors: Annotated[
        bool, typer.Option("--retry-survivors", help="Try earlier survivors again.")
    ] = False,
    equivalent: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="TOML of equivalent mutants, each with its reason."),
    ] = None,
    min_score: Annotated[
        float, typer.Option(metavar="PERCENT", help="The score to reach, without equivalents.")
    ] = 95,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the results, and to resume from.")
    ] = DEFAULT_OUT,
    config: Config = None,
    no_config: NoConfig = False,
    profile: Profile = None,
    binding: Binding = None,
    invariants: Invariants = None,
    parameters: Parameters = None,
) -> None:
    """Plant faults in the contracts, and score how many a check finds."""

    def run() -> Exit:
        with Interruption() as interruption:
            from referee.commands import mutating
            from referee.config.parameters import split_assignments
            from referee.config.settings import settle
            from referee.notices import notices
            from referee.reports.render.screen import Screen

            with notices():
                settings = settle(
                    config,
                    no_config,
                    profile,
                    game=games or None,
                    contracts=contracts,
                    binding=binding,
                    invariants=invariants or None,
                    parameters=split_assignments(parameters or ()),
                    engine=engine.value if engine else None,
                    seed=seed,
                    calls=calls,
                    workers=workers,
                    scheduler=scheduler,
                    fail_fast=fail_fast,
                )
                request = mutating.Request(
                    settings.options,
                    _usable_cores(),
                    out,
                    known=known,
                    generated=generated,
                    narrow=narrow,
                    sample=sample,
                    seeds=seeds,
                    names=name or (),
                    retry_survivors=retry_survivors,
                    equivalents=equivalent,
                    min_score=min_score,
                )
                return mutating.mutate(request, Screen(), interruption)

    _exit_after(run)


@app.command()
def report(
    file: Annotated[Path, typer.Argument(metavar="REPORT", help="A report.json.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. [default: beside REPORT]")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Render a report again in every form, and exit as its check did."""

    def run() -> Exit:
        from referee.commands.reporting import render_again
        from referee.notices import notices
        from referee.reports.render.screen import Screen

        with notices():
            return exit_status(render_again(Screen(), file, out, verbose=verbose))

    _exit_after(run)


@app.command()
def replay(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="A trace file.")],
    contracts: Contracts = None,
    engine: Engine = EngineChoice.PY_EVM,
    rpc: Annotated[
        str | None, typer.Option(metavar="URL", help="Run on this anvil node instead of --engine.")
    ] = None,
    config: Config = None,
    profile: Profile = None,
    binding: Binding = None,
    invariants: Invariants = None,
    parameters: Parameters = None,
) -> None:
    """Run a trace again, and show where the contracts leave the rules."""

    def run() -> Exit:
        from referee.commands.replaying import replay_trace
        from referee.config.parameters import split_assignments
        from referee.config.settings import settle_replay
        from referee.notices import notices
        from referee.reports.render.screen import Screen

        with notices():
            options = settle_replay(
                config,
                profile,
                contracts=contracts,
                binding=binding,
                invariants=invariants or None,
                parameters=split_assignments(parameters or ()),
            )
            return replay_trace(Screen(), trace, options, engine.value, rpc)

    _exit_after(run)


@app.command()
def init(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="The game to check.")] = None,
    contracts: Contracts = None,
) -> None:
    """Write a commented referee.toml in this folder."""

    def run() -> Exit:
        from referee.commands.initialising import initialise
        from referee.notices import notices
        from referee.reports.render.screen import Screen

        with notices():
            return initialise(Screen(), game, contracts)

    _exit_after(run)


# Extra arguments are refused below, because the parser would quote a misplaced URL.
@app.command(context_settings={"allow_extra_args": True})
def watch(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="The game that is deployed.")],
    rpc: Annotated[
        str | None, typer.Option(metavar="URL", help="The node. [default: $REFEREE_RPC_URL]")
    ] = None,
    address: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]ADDR", help="A contract of the game. Repeat it for each."),
    ] = None,
    player: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDR", help="A player, instead of searching logs. Repeatable."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Judge the newest block and stop.")] = False,
    block: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Judge this block and stop.")
    ] = None,
    from_block: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Where logs start. [default: the deployment]"),
    ] = None,
    interval: Annotated[
        float, typer.Option(metavar="SECONDS", help="Between polls. Every sixth reads the state.")
    ] = 5,
    invariants: Invariants = None,
) -> None:
    """Judge a deployed game's state invariants. It only reads."""

    def run() -> Exit:
        from referee.commands import watching
        from referee.notices import notices
        from referee.reports.render.screen import Screen

        if context.args:
            raise UsageError("watch takes one GAME; a URL goes after --rpc")
        request = watching.Request(
            game,
            rpc,
            address or [],
            player or [],
            once,
            block,
            from_block,
            interval,
            invariants or [],
        )
        with notices():
            return watching.watch(Screen(), request)

    _exit_after(run)


@app.command()
def rules(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="The game to list. [default: all]")
    ] = None,
) -> None:
    """List what is checked and what is assumed."""

    def run() -> Exit:
        from referee.fuzz.game.definition import game_names, load_game
        from referee.reports.parameters import parameters_in_words
        from referee.reports.render.rulebook import show_rules, show_views
        from referee.reports.render.screen import Screen

        for each in map(load_game, game_names() if game is None else [game]):
            screen, spec = Screen(), each.spec
            show_rules(screen, each.name, each.rules, parameters_in_words(spec.conventions()))
            show_views(screen, spec.views.values())
        return Exit.PASS

    _exit_after(run)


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


def _exit_after(command: Callable[[], Exit]) -> NoReturn:
    raise _CommandEnded(int(run_guarded(command)))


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


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
