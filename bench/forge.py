"""The Foundry suite in a project of its own, run on the bytecode that Referee compiled."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from bench.processes import BenchError, Finished, run_pinned
from bench.runs import Minimised, Run
from referee.chain.solc.toolchain import foundry_executable, solc_executable
from referee.fuzz.game.subject import Subject

_SUITE = Path(__file__).parent / "foundry"
_UNLIMITED_RUNS = 10**9
# A difference between two runs means nothing below this.
_NOISE = 0.01
_UNITS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9, "m": 60.0, "h": 3600.0}


class Suite:
    def __init__(self, folder: Path, core: int) -> None:
        self.folder = folder
        shutil.copytree(_SUITE, folder)
        (folder / "artifacts").mkdir()
        built = self._forge(core, ["build"], {})
        if built.status:
            raise BenchError(f"The Foundry suite does not compile:\n{built.output}{built.errors}")
        self.compile_seconds = built.seconds

    def load(self, subject: Subject) -> None:
        common, uniswap, manager = subject.fixtures
        artifacts = [
            *map(subject.build.artifact, ("SwarmopolyGame", "DeedVault", "SeasonPot")),
            *map(uniswap.artifact, ("LiquidityDesk", "RationingHook", "ReentrantHook")),
            common.artifact("TestToken"),
            manager,
        ]
        for each in artifacts:
            built = {"abi": each.abi, "bytecode": {"object": f"0x{each.initcode.hex()}"}}
            (self.folder / "artifacts" / f"{each.name}.json").write_text(json.dumps(built))

    def run(
        self, core: int, seed: int, *, seconds: int = 0, runs: int = 0, eager: bool = False
    ) -> Run:
        """Search for `seconds` or for `runs`, or until the first failure, which is not shrunk.

        An `eager` run checks the invariants after every call, as forge does by default.
        """
        settings = {"RUNS": runs or _UNLIMITED_RUNS, "SHRINK_RUN_LIMIT": 0}
        if eager:
            settings["CHECK_INTERVAL"] = 1
        if seconds:
            settings["TIMEOUT"] = seconds
        result, whole = self._test(core, seed, settings)
        lines = (self.folder / "writes.log").read_text().splitlines()
        counts = [[int(word) for word in line.split()] for line in lines]
        searched = _seconds(result["duration"])
        return Run(
            start_up=whole - searched,
            seconds=searched,
            writes=sum(sent for sent, _ in counts),
            accepted=sum(accepted for _, accepted in counts),
            finding=None if result["status"] == "Success" else result["reason"] or "no reason",
        )

    def shrink(self, core: int, seed: int, failed: Run, limit: int) -> Minimised:
        """forge does not time its shrinking, so repeat the run with it and take the difference."""
        timeout = failed.start_up + failed.seconds + limit
        try:
            result, _ = self._test(core, seed, {"RUNS": _UNLIMITED_RUNS}, timeout)
        except subprocess.TimeoutExpired:
            return Minimised(limit, None)
        _, calls = (result["counterexample"] or {}).get("Sequence", (0, []))
        return Minimised(max(_seconds(result["duration"]) - failed.seconds, _NOISE), len(calls))

    def _test(
        self, core: int, seed: int, invariant: dict[str, int], timeout: float | None = None
    ) -> tuple[dict[str, Any], float]:
        (self.folder / "writes.log").write_text("")
        # forge would begin by replaying the last failure.
        shutil.rmtree(self.folder / "cache" / "invariant", ignore_errors=True)
        done = self._forge(core, ["test", "--json", "--fuzz-seed", str(seed)], invariant, timeout)
        if not done.output.startswith("{"):
            raise BenchError(f"forge did not run the suite:\n{done.output}{done.errors}")
        (suite,) = json.loads(done.output).values()
        ((name, result),) = suite["test_results"].items()
        if not name.startswith("invariant_"):
            raise BenchError(f"The suite's {name} failed: {result['reason']}")
        return result, done.seconds

    def _forge(
        self,
        core: int,
        arguments: list[str],
        invariant: dict[str, int],
        timeout: float | None = None,
    ) -> Finished:
        options = ["--offline", "--use", str(solc_executable()), "--threads", "1"]
        settings = {f"FOUNDRY_INVARIANT_{name}": str(value) for name, value in invariant.items()}
        command = [str(foundry_executable("forge")), *arguments, *options]
        return run_pinned(command, {core}, self.folder, settings=settings, timeout=timeout)


def _seconds(duration: str) -> float:
    """From forge's form, such as "1s 20ms 3µs"."""
    return sum(int(count) * _UNITS[unit] for count, unit in re.findall(r"(\d+)(\D+?)\b", duration))
