"""Builds a project again after a small edit, compiling no more than the edit can change."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from referee.chain.environment import MAX_CODE_SIZE, MAX_INITCODE_SIZE
from referee.chain.errors import BuildError
from referee.chain.solc.artifacts import Artifact, Build, without_metadata
from referee.chain.solc.compiler import digest, standard_input, syntax_input
from referee.chain.solc.linking import linked
from referee.chain.solc.outline import span_of
from referee.chain.solc.pool import SolcPool
from referee.chain.solc.settings import Settings
from referee.chain.solc.sources import Sources
from referee.chain.solc.syntax import Node, Syntax

log = logging.getLogger("referee")

_OUTPUTS = ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"]


class Unbuildable(Exception):
    """The edited sources do not compile, or give code that cannot be deployed."""


class Rebuilder:
    """`original` is the unedited project, built as the edited ones are. Threads may share it."""

    def __init__(self, build: Build, deployed: Sequence[Artifact], solc: SolcPool) -> None:
        self._solc, self.original = solc, build
        compiled = {each.full_name: each for each in deployed if each.source_ids}
        self._deployed = [each for each in compiled.values() if each.source in build.settings]
        if not self._deployed:
            raise BuildError("There is no source for the game's contracts. Give their project.")
        self.syntax = self._parse()
        self._definitions = {each: self.syntax.definitions_in(each) for each in self._deployed}
        self._needs_ir: set[Artifact] = set()
        for each in self._deployed:
            if build.settings[each.source].via_ir:
                self._try_without_ir(each)

    def definitions(self, file: str) -> list[Node]:
        """Those at the top of a file whose code is in a deployed contract."""
        used = set().union(*self._definitions.values())
        return [top for top in self.syntax.trees[file]["nodes"] if top["id"] in used]

    def rebuild(self, sources: Mapping[str, str], span: tuple[int, int] | None = None) -> Build:
        """`span` has the bytes that were replaced, if one edit of one file is all that changed."""
        files = [name for name, text in sources.items() if text != self.original.sources[name]]
        stale = [e for e in self._deployed if self.syntax.imported_by([e.source]) & {*files}]
        # What a function's body does is nothing to the contracts that only call it.
        if span and files and (holder := self._holder_of_body(files[0], span)):
            stale = [each for each in stale if holder["id"] in self._definitions[each]]
        fresh = []
        for each in stale:
            own = self.original.settings[each.source]
            try:
                settings = own if each in self._needs_ir else replace(own, via_ir=False)
                fresh.append(self._compile(each, sources, settings))
            except Unbuildable:
                if settings == own:
                    raise
                fresh.append(self._compile(each, sources, own))
        edited = replace(self.original, sources=sources, source_hash=digest(sources), outlines={})
        return _with_artifacts(edited, fresh)

    def is_unchanged(self, build: Build) -> bool:
        """Whether the code is the original's, but for the hashes of the sources."""
        return all(
            without_metadata(new.initcode) == without_metadata(old.initcode)
            for new, old in zip(build.artifacts, self.original.artifacts, strict=True)
            if new is not old
        )

    def _parse(self) -> Syntax:
        settings = self.original.settings[self._deployed[0].source]
        output = self._solc.compile(syntax_input(self.original, settings))
        if output["errors"]:
            raise BuildError(f"solc gives no AST: {_first_error(output)}")
        return Syntax({name: source["ast"] for name, source in output["sources"].items()})

    def _try_without_ir(self, artifact: Artifact) -> None:
        settings = replace(self.original.settings[artifact.source], via_ir=False)
        try:
            plain = self._compile(artifact, self.original.sources, settings)
        except Unbuildable:
            log.info("%s builds only via IR, so its mutants compile slowly", artifact.name)
            self._needs_ir.add(artifact)
        else:
            self.original = _with_artifacts(self.original, [plain])

    def _holder_of_body(self, file: str, span: tuple[int, int]) -> Node | None:
        for top in self.definitions(file):
            for member in top.get("nodes", [top]):
                if body := member.get("body"):
                    start, end = span_of(body)
                    if start <= span[0] and span[1] <= end:
                        return top
        return None

    def _compile(self, old: Artifact, texts: Mapping[str, str], settings: Settings) -> Artifact:
        needed = {name: texts[name] for name in sorted(self.syntax.imported_by([old.source]))}
        request = standard_input(Sources(needed, list(self.original.remappings)), settings)
        request["settings"]["outputSelection"] = {old.source: {old.name: _OUTPUTS}}
        output = self._solc.compile(request)
        if output["errors"]:
            raise Unbuildable(_first_error(output))
        contract = output["contracts"][old.source][old.name]
        initcode, runtime = (
            linked(contract["evm"][part]["object"]) for part in ("bytecode", "deployedBytecode")
        )
        if len(runtime) > MAX_CODE_SIZE or len(initcode) > MAX_INITCODE_SIZE:
            raise Unbuildable(f"{old.name} is too large to deploy")
        return Artifact(old.name, old.source, contract["abi"], initcode, runtime, "", {})


def _with_artifacts(build: Build, fresh: Sequence[Artifact]) -> Build:
    by_name = {each.full_name: each for each in fresh}
    artifacts = tuple(by_name.get(each.full_name, each) for each in build.artifacts)
    libraries = {at: by_name.get(e.full_name, e) for at, e in build.libraries.items()}
    return replace(build, artifacts=artifacts, libraries=libraries)


def _first_error(output: Mapping[str, Any]) -> str:
    error = output["errors"][0]
    return f"{error['type']}: {error['message']}"
