"""Both tools, ready to be run on the same contracts."""

import json
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bench.figures import Record, show
from bench.forge import Suite
from bench.processes import BenchError, run_pinned
from bench.runs import Run
from referee.chain.solc.compiler import standard_input
from referee.chain.solc.sources import read_sources
from referee.chain.solc.toolchain import solc_executable
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.mutants import KnownFault
from referee.fuzz.game.subject import Subject

GAME = "swarmopoly"


class Pair(NamedTuple):
    referee: Run
    forge: Run


class Rig:
    def __init__(self, folder: Path, cores: list[int]) -> None:
        self.folder, self.cores, self.game = folder, cores, load_game(GAME)
        self.suite = Suite(folder / "foundry", cores[0])
        self._pairs = 0

    def load(self, fault: KnownFault | None = None) -> str | None:
        """Compile the game once for both tools. Give the folder, unless it is the reference."""
        folder = None
        if fault:
            folder, reference = self.folder / "contracts", self.game.contracts
            files = reference.rglob("*.sol")
            sources = {each.relative_to(reference).as_posix(): each.read_text() for each in files}
            for name, text in fault.applied_to(sources).items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
        self.suite.load(Subject.compile(self.game, folder))
        return str(folder) if folder else None

    def load_patched(self, patch: Path) -> str:
        folder = shutil.copytree(self.game.contracts, self.folder / patch.stem)
        subprocess.run(["patch", "-p1", "-s", "-i", patch], cwd=folder, check=True)
        self.suite.load(Subject.compile(self.game, folder))
        return str(folder)

    def pair(self, referee: Callable[[int], Run], forge: Callable[[int], Run]) -> Pair:
        """Give each a core. They take turns at going first, or at having the first of two cores."""
        self._pairs += 1
        step = 1 if self._pairs % 2 else -1
        with ThreadPoolExecutor(len(self.cores)) as pool:
            cores = self.cores[0], self.cores[-1]
            runs = list(map(pool.submit, [referee, forge][::step], cores))
            return Pair(*[each.result() for each in runs][::step])

    def report_compiling(self, record: Record) -> None:
        """solc is run directly, since Referee's cache would answer at once."""
        request = json.dumps(standard_input(read_sources(self.game.contracts)))
        command = [str(solc_executable()), "--standard-json"]
        done = run_pinned(command, {self.cores[0]}, self.folder, given=request)
        if done.status:
            raise BenchError(f"solc failed:\n{done.errors}")
        game, suite = done.seconds, self.suite.compile_seconds
        record.note(compiling={"game": game, "suite": suite})
        show(
            "Seconds to compile",
            ["", "Referee", "forge"],
            [["The game", f"{game:.1f}", f"{game:.1f}"], ["The suite", "-", f"{suite:.1f}"]],
        )
