"""A project with sources, whatever tool it was made for, and how it is built."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from referee.chain.artifacts import Build
from referee.chain.compiler import compile_sources
from referee.chain.errors import BuildError
from referee.chain.imports import Finder
from referee.chain.pragmas import allows, candidates, code_of, ranges_in
from referee.chain.settings import Settings, require_runnable
from referee.chain.sources import SourceTree, read_tree

log = logging.getLogger("referee")


@dataclass(frozen=True)
class SourceProject:
    form: str
    finder: Finder
    entries: Sequence[str]
    """The project's own files, by source name."""
    versions: Sequence[str]
    """The compilers that it asks for, best first. With none, the pragmas decide."""
    settings_for: Callable[[str], Settings]
    overrides: Mapping[str, Settings] = field(default_factory=dict)
    evm_mend: str = "Set the EVM version to osaka or an earlier one in a copy of the project."


def build_project(project: SourceProject) -> Build:
    root = project.finder.root
    tree = read_tree(project.entries, project.finder)
    version, fitting = _choose_compiler(project, tree)
    settings, sources = project.settings_for(version), tree.sources(fitting)
    stand_ins = {str(each) for each in map(project.finder.stand_in, sources.texts) if each}
    log.info(
        "%s is %s: %s%s%s",
        root,
        project.form,
        settings,
        "" if project.versions else "; the compiler follows the pragmas",
        f"; imports from Referee's {' and '.join(sorted(stand_ins))}" if stand_ins else "",
    )
    special = {name: each for name, each in project.overrides.items() if name in sources.texts}
    for each in (settings, *special.values()):
        require_runnable(each.evm_version, project.evm_mend)

    ordinary = [name for name in sources.texts if name not in special]
    build = compile_sources(sources, settings, root, ordinary if special else ("*",))
    unbuilt = [name for name in project.entries if name not in sources.texts]
    for name, override in special.items():
        if override.version != version:
            unbuilt.append(name)
            continue
        log.info("%s has its own settings: %s", name, override)
        part = compile_sources(sources, override, root, [name])
        build = replace(
            build,
            artifacts=build.artifacts + part.artifacts,
            unlinked={**build.unlinked, **part.unlinked},
            settings={**build.settings, **part.settings},
        )
    return _noting_unbuilt(build, tree, unbuilt)


def _choose_compiler(project: SourceProject, tree: SourceTree) -> tuple[str, list[str]]:
    """The version that suits the most files, and those files."""
    ranges = {name: ranges_in(text) for name, text in tree.texts.items()}
    needs = {
        entry: {each for name in tree.reached_from([entry]) for each in ranges[name]}
        for entry in project.entries
    }
    versions = project.versions or candidates(each for some in ranges.values() for each in some)

    def suited(version: str) -> list[str]:
        return [name for name, some in needs.items() if all(allows(e, version) for e in some)]

    best = max(versions, key=lambda version: len(suited(version)))
    if fitting := suited(best):
        return best, fitting
    examples = {each: name for name in sorted(ranges, reverse=True) for each in ranges[name]}
    wanted = "; ".join(f"{name} needs {each}" for each, name in examples.items())
    tried = f"solc {' or '.join(versions)}, which it asks for" if project.versions else "one solc"
    raise BuildError(
        f"{project.finder.root} cannot be compiled with {tried}: {wanted}.\n"
        "Make the pragmas agree on a compiler from 0.6.0 up, or give prebuilt artifacts."
    )


def _noting_unbuilt(build: Build, tree: SourceTree, files: Sequence[str]) -> Build:
    """Their contracts stay known by name, so that a namesake is never checked in their place."""
    if not files:
        return build
    log.warning("Left out, as they are not for solc %s: %s", build.compiler, ", ".join(files))
    reason = (
        f"needs another compiler than solc {build.compiler}, which suits most of the project. "
        "Build the project with its own tool, and give the artifacts."
    )
    unusable = {
        f"{file}:{name}": reason
        for file in files
        for name in re.findall(r"\bcontract\s+([\w$]+)", code_of(tree.texts[file]))
    }
    return replace(build, unusable=unusable)
