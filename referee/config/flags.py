"""Each command's flags, in the order of its help. One named as in `Options` sets that."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_OUT = Path("reports/out")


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
Rpc = Annotated[
    str | None, typer.Option(metavar="URL", help="The node. [default: $REFEREE_RPC_URL]")
]
Addresses = Annotated[
    list[str] | None,
    typer.Option(metavar="[NAME=]ADDR", help="A contract of the deployed game. Repeatable."),
]
Players = Annotated[
    list[str] | None,
    typer.Option(metavar="ADDR", help="A player, instead of searching logs. Repeatable."),
]
Block = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The block. [default: the newest]")
]
FromBlock = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, help="Where logs start. [default: the deployment]"),
]


@dataclass(frozen=True)
class CheckFlags:
    game: Annotated[
        list[str] | None,
        typer.Argument(metavar="GAME", help="The games to check. [default: all]"),
    ] = None
    contracts: Contracts = None
    address: Addresses = None
    rpc: Rpc = None
    block: Block = None
    player: Players = None
    from_block: FromBlock = None
    only: Annotated[
        str | None,
        typer.Option(
            metavar="STAGES", help="Stages to run, with commas: fuzz, prove, owner, fork."
        ),
    ] = None
    engine: SearchEngine = None
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="The same seed and calls give the same run. [default: 0]"),
    ] = None
    calls: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Calls to make. [default: the game's own budget]"),
    ] = None
    time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Search for this long instead.")
    ] = None
    workers: Workers = None
    scheduler: Scheduler = None
    corpus: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep traces there between runs, and replay earlier failures first."
        ),
    ] = None
    fail_fast: Annotated[
        bool | None,
        typer.Option("--fail-fast/--no-fail-fast", help="Stop searching at the first broken rule."),
    ] = None
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the reports and traces.")
    ] = DEFAULT_OUT
    coverage: Annotated[
        bool | None,
        typer.Option("--coverage/--no-coverage", help="Measure Solidity coverage. [default: on]"),
    ] = None
    lifetime: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How long the game must last. [default: 50 years]"),
    ] = None
    supply: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="The most of a token, in its smallest unit. [default: 1e33]"
        ),
    ] = None
    odd_tokens: Annotated[
        bool | None,
        typer.Option(
            "--odd-tokens/--no-odd-tokens", help="Report what tokens with odd habits would break."
        ),
    ] = None
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="REPORT", help="Mark findings against this earlier report.json."),
    ] = None
    save_smt: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the prover's queries as SMT-LIB.")
    ] = None
    config: Config = None
    no_config: NoConfig = False
    profile: Profile = None
    binding: Binding = None
    invariants: Invariants = None
    parameters: Parameters = None
    verbose: Verbose = False


@dataclass(frozen=True)
class MutateFlags:
    game: Annotated[
        list[str] | None,
        typer.Argument(metavar="GAME", help="The games to mutate. [default: all]"),
    ] = None
    contracts: Contracts = None
    known: Annotated[bool, typer.Option("--known", help="Only the known faults.")] = False
    generated: Annotated[bool, typer.Option("--generated", help="Only generated mutants.")] = False
    narrow: Annotated[
        bool,
        typer.Option("--narrow", help="Only mutants behind one value, a long life or a crowd."),
    ] = False
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Draw N generated mutants that compile."),
    ] = None
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only this mutant or known fault. Repeatable."),
    ] = None
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Seeds the sample and the first campaign. [default: 0]"),
    ] = None
    seeds: Annotated[
        int, typer.Option(metavar="N", min=1, help="Campaigns that must each kill a mutant.")
    ] = 1
    calls: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Calls a campaign. [default: the game's own budget]"),
    ] = None
    engine: SearchEngine = None
    workers: Workers = None
    scheduler: Scheduler = None
    fail_fast: Annotated[
        bool | None,
        typer.Option(
            "--fail-fast/--no-fail-fast",
            help="Stop a known fault's campaign at its first divergence, as a mutant's does.",
        ),
    ] = None
    retry_survivors: Annotated[
        bool, typer.Option("--retry-survivors", help="Try earlier survivors again.")
    ] = False
    equivalent: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="TOML of equivalent mutants, each with its reason."),
    ] = None
    min_score: Annotated[
        float, typer.Option(metavar="PERCENT", help="The score to reach, without equivalents.")
    ] = 95
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the results, and to resume from.")
    ] = DEFAULT_OUT
    config: Config = None
    no_config: NoConfig = False
    profile: Profile = None
    binding: Binding = None
    invariants: Invariants = None
    parameters: Parameters = None


@dataclass(frozen=True)
class ReportFlags:
    file: Annotated[Path, typer.Argument(metavar="REPORT", help="A report.json.")]
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. [default: beside REPORT]")
    ] = None
    verbose: Verbose = False


@dataclass(frozen=True)
class ReplayFlags:
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="A trace file.")]
    contracts: Contracts = None
    engine: Engine = EngineChoice.PY_EVM
    rpc: Annotated[
        str | None, typer.Option(metavar="URL", help="Run on this anvil node instead of --engine.")
    ] = None
    config: Config = None
    profile: Profile = None
    binding: Binding = None
    invariants: Invariants = None
    parameters: Parameters = None


@dataclass(frozen=True)
class InitFlags:
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="The game to check.")] = None
    contracts: Contracts = None


@dataclass(frozen=True)
class WatchFlags:
    context: typer.Context
    game: Annotated[str, typer.Argument(metavar="GAME", help="The game that is deployed.")]
    rpc: Rpc = None
    address: Addresses = None
    player: Players = None
    once: Annotated[bool, typer.Option("--once", help="Judge the newest block and stop.")] = False
    block: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Judge this block and stop.")
    ] = None
    from_block: FromBlock = None
    transactions: Annotated[
        int, typer.Option(metavar="N", min=0, help="Start the model so many ago. 0 turns it off.")
    ] = 1_000
    interval: Annotated[
        float, typer.Option(metavar="SECONDS", help="Between polls. Every sixth reads the state.")
    ] = 5
    contracts: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The source, for a binding in Python.")
    ] = None
    config: Config = None
    profile: Profile = None
    binding: Binding = None
    invariants: Invariants = None
    parameters: Parameters = None


@dataclass(frozen=True)
class VerifyFlags:
    context: typer.Context
    game: Annotated[str, typer.Argument(metavar="GAME", help="The game that is deployed.")]
    contracts: Contracts = None
    rpc: Rpc = None
    address: Addresses = None
    block: Block = None
    from_block: FromBlock = None
    config: Config = None
    no_config: NoConfig = False
    profile: Profile = None
    binding: Binding = None
    parameters: Parameters = None


@dataclass(frozen=True)
class RulesFlags:
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="The game to list. [default: all]")
    ] = None
