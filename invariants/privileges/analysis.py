"""Runs Slither on a build, quietly and only once."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from referee.chain.processes import collecting_rarely
from referee.chain.solc.artifacts import Artifact, Build
from referee.invariants.privileges import cache
from referee.spec.results.privileges import Privileges

log = logging.getLogger("referee")


def map_privileges(build: Build, contract_names: Iterable[str]) -> Privileges:
    """Each name is `Name` or `path/File.sol:Name`. Raises `BuildError` if the build lacks one."""
    names = sorted(contract_names)
    artifacts = [build.artifact(name) for name in names]
    if sourceless := [build.artifact(name).name for name in names if not build.has_source(name)]:
        return Privileges(not_run=f"there is no source for {', '.join(sourceless)}")
    version, *others = build.compilers_of(artifacts)
    if others:
        return Privileges(not_run="the game's contracts are built by several versions of solc")
    build = build.of_compiler(version)
    entry = cache.entry_for(build, names)
    if found := cache.load(entry):
        return found
    try:
        found = _analyse(build, artifacts)
    except Exception as error:
        # Slither raises errors of any type. Not cached, as the cause may pass.
        log.debug("Slither failed", exc_info=True)
        return Privileges(not_run=f"Slither failed: {type(error).__name__}: {error}")
    cache.store(entry, found)
    return found


def _analyse(build: Build, artifacts: Sequence[Artifact]) -> Privileges:
    # Imported here so that a cache hit does not pay for Slither.
    from referee.chain.solc.slither_loader import loaded
    from referee.invariants.privileges.access import map_access
    from referee.invariants.privileges.detectors import detector_notes

    with _silenced(), collecting_rarely(), loaded(build) as slither:
        by_name = {(c.source_mapping.filename.used, c.name): c for c in slither.contracts}
        contracts = [by_name[each.source, each.name] for each in artifacts]
        return Privileges(map_access(contracts), detector_notes(slither, build))


@contextmanager
def _silenced() -> Iterator[None]:
    """Slither logs under a dozen unrelated names."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(level)
