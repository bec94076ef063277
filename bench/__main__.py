"""The benchmark's command line."""

import platform
import re
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bench.faults import measure_faults
from bench.figures import Record, progress, screen
from bench.growth import measure_length, measure_scale
from bench.narrow import measure_narrow, narrow_faults
from bench.processes import BenchError, usable_cores
from bench.rig import GAME, Rig
from bench.speed import measure_speed
from referee.chain.errors import BuildError
from referee.chain.solc.toolchain import FOUNDRY_VERSION
from referee.fuzz.game.definition import game_names, load_game
from referee.fuzz.game.mutants import KnownFault
from referee.fuzz.swarmopoly.known_faults import KNOWN_FAULTS


class Measure(StrEnum):
    SPEED = "speed"
    FAULTS = "faults"
    NARROW = "narrow"
    SCALE = "scale"
    LENGTH = "length"
    ALL = "all"


def main(
    measure: Annotated[Measure, typer.Argument()] = Measure.ALL,
    rounds: Annotated[int, typer.Option(min=1, help="Pairs of runs for speed and scale.")] = 5,
    seconds: Annotated[int, typer.Option(min=1, help="The length of a run for speed.")] = 15,
    seeds: Annotated[int, typer.Option(min=1, help="Seeds for each fault, and for length.")] = 3,
    first_seed: Annotated[int, typer.Option(min=0, help="Seeds count up from this.")] = 1,
    limit: Annotated[int, typer.Option(min=1, help="Seconds in which to find a fault.")] = 60,
    fault: Annotated[
        list[str] | None, typer.Option(help="Only faults whose names hold this. Repeatable.")
    ] = None,
    cores: Annotated[int, typer.Option(min=1, max=2, help="2 runs the tools side by side.")] = 1,
    game: Annotated[str, typer.Option(help="The game for scale and length.")] = GAME,
    calls: Annotated[
        int | None, typer.Option(min=1, help="The budget for scale and length, if not the game's.")
    ] = None,
    json: Annotated[Path | None, typer.Option(help="Save the raw figures here.")] = None,
) -> None:
    """Compare Referee with a Foundry invariant suite. bench/README.md gives the method."""
    wanted = set(Measure) if measure is Measure.ALL else {measure}
    compared = wanted & {Measure.SPEED, Measure.FAULTS, Measure.NARROW}
    each_round, each_seed = (range(first_seed, first_seed + n) for n in (rounds, seeds))
    try:
        (faults, patches), usable = _chosen(fault or [""]), usable_cores()
        if game not in game_names():
            raise BenchError(f"There is no game {game!r}. Choose from {', '.join(game_names())}.")
        if game != GAME and compared:
            raise BenchError(f"The Foundry suite is for {GAME}. --game goes with scale or length.")
        if cores > len(usable):
            raise BenchError("--cores 2 takes two cores.")
        record, budget = Record(json), calls or load_game(game).search.default_calls["revm"]
        _report_machine(record, cores)

        if compared:
            with tempfile.TemporaryDirectory(prefix="referee-bench-") as folder:
                rig = Rig(Path(folder), usable[-cores:])
                rig.report_compiling(record)
                if Measure.SPEED in wanted:
                    measure_speed(rig, record, each_round, seconds)
                if Measure.FAULTS in wanted and faults:
                    measure_faults(rig, record, faults, each_seed, limit)
                if Measure.NARROW in wanted and patches:
                    measure_narrow(rig, record, patches, first_seed, limit)
        if Measure.SCALE in wanted:
            measure_scale(record, game, each_round, budget)
        if Measure.LENGTH in wanted:
            measure_length(record, game, each_seed, budget, usable[-1])
    except (BenchError, BuildError) as error:
        progress.print(str(error))
        raise typer.Exit(2) from error


def _chosen(words: list[str]) -> tuple[list[KnownFault], list[Path]]:
    narrow = narrow_faults()
    names = [*(each.name for each in KNOWN_FAULTS), *(each.stem for each in narrow)]
    for word in words:
        if not any(word in each for each in names):
            raise BenchError(f"No known fault has {word!r} in its name.")
    return (
        [each for each in KNOWN_FAULTS if any(word in each.name for word in words)],
        [each for each in narrow if any(word in each.stem for word in words)],
    )


def _report_machine(record: Record, cores: int) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor, python = model[1] if model else platform.machine(), platform.python_version()
    record.note(processor=processor, python=python, forge=FOUNDRY_VERSION, cores=cores)
    screen.print(f"{processor}, Python {python}, forge {FOUNDRY_VERSION}")
    screen.print("Each figure is a median, with the least and the most in brackets.\n")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command()(main)
    app()
