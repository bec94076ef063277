"""Loads a build into Slither."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crytic_compile import CryticCompile
from crytic_compile.compilation_unit import CompilationUnit
from crytic_compile.compiler.compiler import CompilerVersion
from crytic_compile.platform.solc_standard_json import SolcStandardJson, run_solc_standard_json
from crytic_compile.utils.naming import Filename
from slither.slither import Slither

from referee.chain.solc.artifacts import Build
from referee.chain.solc.compiler import syntax_input
from referee.chain.solc.toolchain import solc_executable


@contextmanager
def loaded(build: Build) -> Iterator[Slither]:
    """Slither reads source files lazily, so they exist for as long as the block runs.

    A file's `used` name is its name in `build.sources`.
    """
    with tempfile.TemporaryDirectory(prefix="referee-") as folder:
        platform = _SyntaxTrees(build, Path(folder))
        yield Slither(CryticCompile(platform), triage_database=str(Path(folder, "triage.json")))


class _SyntaxTrees(SolcStandardJson):
    """Asks solc for syntax trees alone, and looks no name up in the working directory."""

    def __init__(self, build: Build, folder: Path) -> None:
        super().__init__()
        self._build, self._folder = build, folder

    def compile(self, crytic_compile: CryticCompile, **_: Any) -> None:
        build = self._build
        request = syntax_input(build, next(iter(build.settings.values())))
        unit = CompilationUnit(crytic_compile, "referee")
        unit.compiler_version = CompilerVersion("solc", build.compiler, optimized=True)
        output = run_solc_standard_json(
            request,
            unit.compiler_version,
            solc_disable_warnings=True,
            working_dir=str(self._folder),
            solc=str(solc_executable(build.compiler)),
        )
        for number, (name, source) in enumerate(output["sources"].items()):
            # Numbered, as a source name can be absolute or climb out of the folder.
            file = self._folder / f"{number}.sol"
            file.write_bytes(build.sources[name].encode())
            filename = Filename(absolute=str(file), used=name, relative=name, short=name)
            unit.create_source_unit(filename).ast = source["ast"]
