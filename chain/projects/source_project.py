"""A project with sources, whatever tool it was made for, and how it is built."""

import logging
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from referee.chain.errors import BuildError
from referee.chain.solc.artifacts import Build
from referee.chain.solc.compiler import compile_sources, merged
from referee.chain.solc.imports import Finder
from referee.chain.solc.linking import with_libraries
from referee.chain.solc.pragmas import allows, candidates, code_of, ranges_in, release
from referee.chain.solc.settings import Settings, require_runnable
from referee.chain.solc.sources import SourceTree, read_tree

log = logging.getLogger("referee")

_OLDEST = (0, 6, 0)


@dataclass(frozen=True)
class SourceProject:
    form: str
    finder: Finder
    entries: Sequence[str]
    """The project's own files, by source name."""
    settings_for: Callable[[str, Collection[str]], Settings | None]
    """Given a compiler, and a file with all that it imports. None if they may not have that one."""
    versions: Sequence[str] = ()
    """The compilers that it asks for, best first. With none, the pragmas decide."""
    favourites: Sequence[str] = ()
    """Those that come first if the pragmas decide."""
    overrides: Mapping[str, Settings] = field(default_factory=dict)
    shares_compilers: bool = True
    """Whether a file rather takes a compiler that others need than the best that it allows."""
    prefix: str = ""
    """What the tool puts before the names of the project's files."""
    evm_fix: str = "Set the EVM version to osaka or an earlier one in a copy of the project."


def build_project(project: SourceProject) -> Build:
    tree = read_tree(project.entries, project.finder)
    chosen = _choose_settings(project, tree)
    jobs: list[tuple[Settings, list[str]]] = []
    for name, settings in chosen.items():
        if not (alike := [names for each, names in jobs if each == settings]):
            jobs.append((settings, [name]))
        else:
            alike[0].append(name)
    _announce(project, tree, jobs)

    parts, taken = [], set(chosen)
    for settings, names in jobs:
        require_runnable(settings.evm_version, project.evm_fix)
        sources = tree.sources(names)
        # A dependency's contracts are built with the first file that imports them.
        only = sorted({*names} | (sources.texts.keys() - taken))
        taken.update(only)
        parts.append(compile_sources(sources, settings, project.finder.root, only))
    build = with_libraries(merged(parts), {})
    unbuilt = [name for name in project.entries if name not in chosen]
    return _noting_unbuilt(build, tree, unbuilt).without_prefix(project.prefix)


def _announce(
    project: SourceProject, tree: SourceTree, jobs: Sequence[tuple[Settings, Sequence[str]]]
) -> None:
    (usual, _), *others = sorted(jobs, key=lambda each: -len(each[1]))
    stand_ins = {str(each) for each in map(project.finder.stand_in, tree.texts) if each}
    log.info(
        "%s is %s: %s%s%s",
        project.finder.root,
        project.form,
        usual,
        "" if project.versions else "; the compiler follows the pragmas",
        f"; imports from Referee's {' and '.join(sorted(stand_ins))}" if stand_ins else "",
    )
    for settings, names in others:
        log.info("For %s: %s", ", ".join(e.removeprefix(project.prefix) for e in names), settings)


def _choose_settings(project: SourceProject, tree: SourceTree) -> dict[str, Settings]:
    """For each entry that any compiler suits."""
    ranges = {name: ranges_in(text) for name, text in tree.texts.items()}
    known = candidates(each for some in ranges.values() for each in some)
    versions = [
        e for e in project.versions or [*project.favourites, *known] if release(e) >= _OLDEST
    ]
    choices: dict[str, dict[str, Settings]] = {}
    for entry in project.entries:
        files = tree.reached_from([entry])
        needs = {each for name in files for each in ranges[name]}
        if own := project.overrides.get(entry):
            offers = [own] if release(own.version) >= _OLDEST else []
        else:
            suited = (e for e in versions if all(allows(each, e) for each in needs))
            offers = [each for e in suited if (each := project.settings_for(e, files))]
        if offers:
            choices[entry] = {each.version: each for each in offers}
    if not choices:
        raise _no_compiler(project, ranges)

    common = [e for e in versions if all(e in each for each in choices.values())]
    in_use, chosen = set(common[:1]), {}
    for entry, offered in choices.items():
        shared = (each for each in offered if each in in_use and project.shares_compilers)
        version = next(shared, next(iter(offered)))
        in_use.add(version)
        chosen[entry] = offered[version]
    return chosen


def _no_compiler(project: SourceProject, ranges: Mapping[str, Sequence[str]]) -> BuildError:
    examples = {each: name for name in sorted(ranges, reverse=True) for each in ranges[name]}
    wanted = "; ".join(f"{name} needs {each}" for each, name in examples.items())
    wanted = wanted or "no settings meet its restrictions"
    asked = " or ".join(project.versions)
    tried = f"solc {asked}, which it asks for" if asked else "any solc"
    return BuildError(
        f"{project.finder.root} cannot be compiled with {tried}: {wanted}.\n"
        "Make the pragmas and settings agree on a compiler from 0.6.0 up, or give the artifacts."
    )


def _noting_unbuilt(build: Build, tree: SourceTree, files: Sequence[str]) -> Build:
    """Their contracts stay known by name, so that a namesake is never checked in their place."""
    if not files:
        return build
    log.warning("Left out, as no compiler from 0.6.0 up suits them: %s", ", ".join(files))
    reason = (
        "needs another compiler than the project allows, or one older than 0.6.0. "
        "Build the project with its own tool, and give the artifacts."
    )
    unusable = {
        f"{file}:{name}": reason
        for file in files
        for name in re.findall(r"\bcontract\s+([\w$]+)", code_of(tree.texts[file]))
    }
    return replace(build, unusable=unusable)
