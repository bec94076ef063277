"""The static half of the owner stage."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from referee.chain.artifacts import Build
from referee.chain.errors import BuildError
from referee.invariants.routes import cache
from referee.invariants.routes.policy import Policy
from referee.spec.routes import Gap, RouteMap

log = logging.getLogger("referee")


def map_routes(build: Build, policy: Policy) -> RouteMap:
    """Every entry point with its routes. Raises `BuildError` if a contract is missing."""
    if sourceless := [each.name for each in policy.contracts if not build.has_source(each.name)]:
        return RouteMap((), (), (), not_run=f"there is no source for {', '.join(sourceless)}")
    entry = cache.entry_for(build, policy)
    if found := cache.load(entry):
        return found
    try:
        found = _analyse(build, policy)
    except BuildError:
        raise
    except Exception as error:
        # Slither raises errors of any type. Not cached, as the cause may pass.
        log.debug("The static analysis failed", exc_info=True)
        reason = f"the static analysis failed: {type(error).__name__}: {error}"
        return RouteMap((), (Gap(reason, None),), ())
    cache.store(entry, found)
    return found


def _analyse(build: Build, policy: Policy) -> RouteMap:
    # Imported here so that a cache hit does not pay for Slither.
    from referee.chain.slither_loader import loaded
    from referee.invariants.routes.detectors import detector_notes
    from referee.invariants.routes.program import Program
    from referee.invariants.routes.survey import survey

    with _quiet(), _rare_collections(), loaded(build) as slither:
        program = Program(slither, build, policy)
        entry_points, gaps = survey(program, build, policy)
        notes = detector_notes(slither, program)
    return RouteMap(tuple(entry_points), tuple(sorted(gaps, key=repr)), notes)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Scanning Slither's large, live heap for cycles would take a sixth of the time."""
    before = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def _quiet() -> Iterator[None]:
    """Slither logs under a dozen unrelated names."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(before)
